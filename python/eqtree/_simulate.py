"""simulate: runs of the closed loop that the invariants describe."""

import os
from typing import Any, Unpack

import pandas as pd

from . import _engine, _points, _results
from ._arguments import Invariants, ModelOptions
from ._errors import InputError
from ._results import Names
from ._source import Source


def simulate(
    source: object,
    invariants: Invariants,
    *,
    steps: int,
    runs: int | None = None,
    starts: Any = None,
    seed: int = 0,
    **options: Unpack[ModelOptions],
) -> pd.DataFrame:
    """Run a model or a Tree in the plant of the invariants, and return a row for each step. Nothing here is proved.

    The columns are run, step and time, the states, the other inputs, what was chosen, and the outputs or the action.
    So many runs begin at random, one by default. starts gives one for each of its rows instead: it is a CSV file, a
    table or dict with the states by name, or an array of them in order. A table with a step column, such as this
    function's or a counterexample's trace, is replayed with its choices.
    """
    if "workers" in options:
        raise TypeError("unexpected keyword argument 'workers'; a simulation has one thread")
    with Source(source, invariants, options) as policy:
        names = Names.read(policy.labels)
        own = _engine.flags(**{"from": _starts(starts, names, policy)}, steps=steps, runs=runs, seed=seed)
        result = policy.run("simulate", *own)
        policy.tell_of_table(result)
    return _results.marked(_results.read_runs(result["runs"] or (), names), result)


def _starts(starts: Any, names: Names, policy: Source) -> str | None:
    if starts is None or isinstance(starts, str | os.PathLike):
        return _engine.optional_argument(starts)
    if not names.states:
        raise InputError("the invariants describe no plant, so nothing can start; add a `next` line for each state")
    table = _points.table(starts)
    if table is None or not table.is_labelled:
        rows = _points.read(starts, names.states, lambda _: ())
        kinds = ["float32" if single else "float64" for single in rows.float32]
        table = _points.table(pd.DataFrame(rows.rows, columns=names.states).astype(dict(zip(names.states, kinds))))
        assert table is not None
    return str(_points.write_table(table, names.states, policy.folder / _engine.STARTS_FILE))
