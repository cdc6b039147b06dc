"""diff: how far two policies differ."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Unpack

import pandas as pd

from . import _display, _results
from ._arguments import Invariants, ModelOptions
from ._display import Field, Shown
from ._engine import Json
from ._episodes import EPISODES, Recorded, record
from ._results import Fidelity, Named, Names
from ._source import Source, keep_partial
from ._tree import Tree


@dataclass(frozen=True)
class Disagreement:
    """How many recorded points get another action, or an output more than tolerance away. It proves nothing."""

    count: int
    differing: int
    share: float
    tolerance: float
    largest: list[float] | None = None
    """The largest difference in each output."""


@dataclass(frozen=True, repr=False, eq=False)
class Difference(Named, Shown):
    """The result of diff. Each table ends with the inputs of an example."""

    outputs: pd.DataFrame
    """A row for each output: the proved bound on its difference, the largest one seen, and whether that is tight."""
    actions: pd.DataFrame
    """A row for each pair of an action and the other's: whether it occurs, which is NA where that is not known."""
    points: Disagreement | None
    complete: bool
    """Whether every bound is tight, and every pair is decided."""
    domain: str
    assumed: tuple[str, ...]
    simplified: Fidelity | None
    """Set if the source is a simplified tree."""
    other_simplified: Fidelity | None
    """Set if the other is a simplified Tree."""

    @property
    def equal(self) -> bool:
        """Whether it is proved that the two give the same action, or else the same outputs, on the whole domain."""
        pairs = list(self.actions.itertuples(index=False, name=None))
        if pairs:
            return all(own == other or (occurs is not pd.NA and not occurs) for own, other, occurs, *_ in pairs)
        return not self.outputs.empty and bool((self.outputs.iloc[:, 0] == 0).all())

    def _fields(self) -> Iterator[Field]:
        if self.simplified is not None:
            yield "note", f"the source is {self.simplified}"
        if self.other_simplified is not None:
            yield "note", f"the other is {self.other_simplified}"
        for own, other, occurs, *inputs in self.actions.itertuples(index=False, name=None):
            both = f"{own} where the other takes {other}"
            if occurs is pd.NA or not occurs:
                yield "unknown" if occurs is pd.NA else "never", both
            else:
                yield "agree" if own == other else "differ", f"{both}, as at {self._names.place(inputs)}"
        for name, bound, seen, _, *inputs in self.outputs.itertuples(name=None):
            if bound == 0:
                yield "equal", f"{name} is proved to be the same everywhere"
                continue
            if math.isinf(bound):
                yield "unknown", f"{name} has no proved bound on its difference; bound every input"
            else:
                yield "proved", f"{name} differs by at most {_display.bound(bound, True)}"
            yield "  seen", f"{_display.number(seen)} at {self._names.place(inputs)}"
        if (p := self.points) is not None:
            how = "in their action" if p.largest is None else f"by more than {p.tolerance:g}"
            yield "sampled", f"{p.differing:,} of {_display.count(p.count, 'point')} ({p.share:.1%}) differ {how}"
        if not self.complete:
            yield "note", "not every search has ended; timeout= or precision= lets them go on"


def diff(
    source: object,
    other: object,
    invariants: Invariants = None,
    *,
    points: Recorded = None,
    tolerance: float | None = None,
    precision: float | None = None,
    against_normalize: object = None,
    episodes: int = EPISODES,
    seed: int = 0,
    **options: Unpack[ModelOptions],
) -> Difference:
    """Bound how far the outputs of two models or Trees differ, or find which of their actions occur together.

    other is read with the same options, but for against_normalize. A model beside a Tree gets the tree's domain.
    points counts those on which the two differ, by more than tolerance. The search ends when each bound is within 1%
    of a difference seen, or else after a fixed amount of work. precision or timeout lets it go on instead, and after
    a time-out the bounds so far are returned.
    """
    if other is None:
        raise TypeError("diff needs a second model or Tree")
    with Source(source, invariants, options, other) as policy:
        path, statistics = policy.set_against(other, against_normalize)
        policy.arguments.append("--as-diff")  # for the points, whose names either may bring
        recorded = record(policy, points, episodes, seed)

        def run() -> Json:
            arguments = [policy.path, path, *policy.domain, *policy.reading, *statistics]
            return policy.run_bare("diff", *arguments, points=recorded, tolerance=tolerance, precision=precision)

        def read(result: Json) -> Difference:
            policy.tell(result)
            return _read_difference(result, other.simplified if isinstance(other, Tree) else None)

        return keep_partial(run, read, accept=True)


def _read_difference(result: Json, other: Fidelity | None) -> Difference:
    names = Names.read(result)

    def example(witness: Json | None) -> _results.Vector:
        return _results.vector(witness["inputs"]) if witness else (math.nan,) * len(names.inputs)

    def columns(*own: str) -> list[str]:
        return [*(names.own(column, "diff") for column in own), *names.inputs]

    gaps, pairs = result["outputs"], result.get("actions", ())
    outputs = pd.DataFrame(
        [(_results.number(g["bound"], math.inf), float(abs(g["seen"])), g["tight"], *example(g["at"])) for g in gaps],
        index=pd.Index([g["name"] for g in gaps], name="output"),
        columns=columns("bound", "seen", "tight"),
    )
    actions = pd.DataFrame(
        [(p["name"], p["other_name"], p["occurs"], *example(p.get("example"))) for p in pairs],
        columns=columns("action", "other", "occurs"),
    ).astype({names.own("occurs", "diff"): "boolean"})
    points = Disagreement(**result["points"]) if "points" in result else None
    scope = result["domain"], tuple(result["assumed"]), _results.read_fidelity(result.get("simplified"))
    return Difference(outputs, actions, points, result["complete"], *scope, other, _names=names)
