"""bench: what each pruning strategy costs."""

import contextlib
import importlib
import os
from collections.abc import Sequence
from typing import Any, Literal, Unpack

import pandas as pd

from . import _arguments, _engine, _results
from ._arguments import Invariants, ModelOptions, StrPath
from ._engine import Json
from ._errors import InputError, tell_assumed
from ._source import Source, keep_partial
from ._wording import reword

LEADING = ["model", "invariants", "strategy", "run", "status", "seconds", "leaves", "nodes", "depth"]
COUNTS = ["leaves", "nodes", "depth", "lp_calls", "pivots", "sat_calls", "exact_fallbacks"]


def bench(
    source: object = None,
    invariants: Invariants = None,
    *,
    strategies: str | Sequence[str] | None = None,
    runs: int | None = None,
    compress: Literal["prune", "merge", "best"] | None = None,
    max_leaves: int | None = None,
    plot: StrPath | bool = False,
    **options: Unpack[ModelOptions],
) -> pd.DataFrame:
    """Build a model, or each of a list, with each strategy, with and without the invariants. Return a row for each run.

    timeout limits one run, to 60 s by default. A run that times out or is refused is a row with that status.
    Without a source it repeats the paper's experiment. plot writes the box plot to that file, or if it is True,
    displays it in the notebook.
    """
    _arguments.require_known(options, ModelOptions.__annotations__)
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(_arguments.workspace())
        models = [stack.enter_context(Source(model, invariants, options)) for model in _arguments.listed(source)]
        if not models and (invariants is not None or options.keys() - {"workers", "timeout"}):
            raise InputError("the paper's experiment has its own model and invariants; give a model for these keywords")
        if any(model.reading != models[0].reading for model in models):
            raise InputError("each of these agents has its own VecNormalize; bench them one at a time")
        arguments = [model.path for model in models] + (models[0].domain + models[0].reading if models else [])
        picture = folder / "times.png" if plot is True else plot or None
        arguments += _engine.flags(strategy=_engine.csv_argument(strategies), runs=runs, compress=compress)
        arguments += _engine.flags(max_leaves=max_leaves, plot=_engine.optional_argument(picture))
        arguments += _arguments.run_arguments(options)
        hide = [folder, *(temporary for model in models for temporary in model.hide)]
        # A live model has no name, so it goes by its class and its place in the list.
        given = zip(models, _arguments.listed(source), strict=True)
        live = {
            m.path: f"{type(s).__name__} {i}" for i, (m, s) in enumerate(given) if not isinstance(s, str | os.PathLike)
        }
        frame = keep_partial(lambda: _engine.run("bench", *arguments, hide=hide), lambda r: _read_runs(r, live), False)
        if plot is True:
            notebook: Any = importlib.import_module("IPython.display")
            notebook.display(notebook.Image((folder / "times.png").read_bytes(), retina=True))
    return frame


def _read_runs(result: Json, live: dict[str, str]) -> pd.DataFrame:
    tell_assumed(result["assumed"])
    rows = [
        run | {"model": live.get(run["model"], run["model"]), "note": reword(run["note"])} for run in result["runs"]
    ]
    frame = pd.DataFrame(rows)
    frame = frame.reindex(columns=list(dict.fromkeys([*LEADING, *COUNTS, "compression_ratio", *frame.columns])))
    return _results.marked(frame.astype(dict.fromkeys(COUNTS, "Int64")), result)
