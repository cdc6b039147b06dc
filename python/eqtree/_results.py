"""What the results share: names, numbers, a simplified tree's fidelity, and the points that witness a claim."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Self

import pandas as pd

from . import _display
from ._display import Field, Part
from ._engine import Json

Vector = tuple[float, ...]
Intervals = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Names:
    """The user's words for a policy."""

    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()
    states: tuple[str, ...] = ()
    counters: tuple[str, ...] = ("run", "step", "time")  # columns of ours, which give way to the user's names

    @classmethod
    def read(cls, result: Json) -> Self:
        given = result.get("names", {}) | result.get("loop", {})
        return cls(**{key: tuple(names) for key, names in given.items() if names})

    def action(self, index: int | None) -> str | None:
        return None if index is None else self.actions[index] if self.actions else str(index)

    def action_column(self, indices: Iterable[int | None]) -> Any:
        """Return names whose codes are the indices."""
        return pd.Categorical.from_codes([-1 if i is None else i for i in indices], pd.Index(self.actions))

    def point(self, inputs: Sequence[float]) -> dict[str, float]:
        return dict(zip(self.inputs, inputs, strict=False))

    def place(self, inputs: Sequence[object]) -> str:
        """Write every digit, as a rounded witness may witness nothing."""
        return _display.values(self.inputs, inputs)

    def answer(self, outputs: Sequence[float] | None, action: int | None) -> Iterator[Field]:
        if action is not None:
            yield "action", str(self.action(action))
        if outputs:
            yield "outputs" if action is None else "scores", _display.values(self.actions or self.outputs, outputs)

    def own(self, column: str, table: str) -> str:
        """Name a column of ours, so that no input or output has the same name."""
        return f"{table}.{column}" if column in self.inputs or column in self.outputs else column


@dataclass(frozen=True, repr=False, eq=False)
class Named:
    """A result that knows the user's names. They play no part in comparisons."""

    _names: Names = field(default=Names(), repr=False, compare=False, kw_only=True)


@dataclass(frozen=True)
class Fidelity:
    """How close a simplified tree, or one leaf, is to the network.

    bound is proved for the error on the whole domain, and seen is the largest error met at a point.
    agreement is sampled: the share of the recorded points that get the network's action.
    mean_error and largest_error are sampled at those points too. Only a new tree has them, as its file does not.
    """

    bound: float
    seen: float
    agreement: float | None = None
    mean_error: float | None = field(default=None, compare=False)
    largest_error: float | None = field(default=None, compare=False)

    def __str__(self) -> str:
        sampled = "" if self.agreement is None else f"; sampled agreement {self.agreement:.1%}"
        if not sampled and self.mean_error is not None:
            sampled = f"; sampled error {self.mean_error:.3g} on average"
        return f"simplified, not the network: error <= {self.bound} proved, {self.seen:.3g} seen{sampled}"

    def _repr_html_(self) -> str:
        return _display.table([("tree", str(self))])


def caveat(simplified: Fidelity | None) -> list[Field]:
    return [] if simplified is None else [("note", f"this is about a tree that is {simplified}")]


class Decision(Named, Part):
    """An input, and what the policy does there."""

    inputs: Vector
    exact: tuple[Fraction, ...]
    outputs: Vector
    action: int | None

    @property
    def point(self) -> dict[str, float]:
        """The inputs by name, as predict and explain take them."""
        return self._names.point(self.inputs)

    @property
    def action_name(self) -> str | None:
        return self._names.action(self.action)

    def _fields(self) -> Iterator[Field]:
        yield "at", self._names.place(exact_texts(self.exact))
        yield from self._names.answer(self.outputs, self.action)


@dataclass(frozen=True, repr=False)
class Run(Decision):
    """The network at a point that at(...) moved, or if other is set, the network of against."""

    other: bool
    inputs: Vector
    exact: tuple[Fraction, ...]
    outputs: Vector
    action: int | None


@dataclass(frozen=True, repr=False)
class Counterexample(Decision):
    """An input that breaks an assert, or shows a difference. inputs holds the floats nearest to exact.

    Of an assert over time, it is the last step of the run in trace, which simulate(starts=trace) replays.
    """

    inputs: Vector
    exact: tuple[Fraction, ...]
    outputs: Vector
    action: int | None
    bools: dict[str, bool]
    vars: dict[str, float]
    runs: tuple[Run, ...] = ()
    trace: pd.DataFrame | None = field(default=None, compare=False)
    between_steps: bool = False
    """Whether the run fails after its last step, before the next."""
    endless: bool = False
    """Whether the run is proved to go on for ever without meeting an eventually."""
    survives_float32: bool | None = None
    """Whether it still breaks the assert when rounded to float32, if that was tried."""

    def _fields(self) -> Iterator[Field]:
        if self.trace is not None:
            start = self.trace[list(self._names.states)].iloc[0]
            yield "start", _display.values(self._names.states, start.tolist())
            yield "run", f"{_display.count(len(self.trace) - 1, 'step')}, all in .trace; this is the last"
        yield from super()._fields()
        if given := self.vars | self.bools:
            yield "with", _display.values(given, given.values())
        for run in self.runs:
            who = "the other's" if run.other else "moved,"
            yield from ((f"{who} {label}".replace("'s at", " at"), text) for label, text in run._fields())
        if self.between_steps:
            yield "note", "it fails after that step, before the next"
        if self.endless:
            yield "note", "with the same choices, this run is proved to go on for ever without meeting it"
        if self.survives_float32 is False:
            yield "note", "it is exact, but none was found that survives rounding to float32"


def exact_texts(values: Iterable[Fraction]) -> list[str]:
    """Write each number as a float's decimal if it is one, and else as a fraction."""
    return [repr(float(v)) if abs(v) < 1e308 and Fraction(repr(float(v))) == v else str(v) for v in values]


def number(value: float | str | None, null: float) -> float:
    return null if value is None else float(Fraction(value) if isinstance(value, str) else value)


def vector(values: list[float | None] | None) -> Vector:
    return tuple(number(v, math.nan) for v in values or ())  # null stands for an overflow


def optional_vector(values: list[float | None] | None) -> Vector | None:
    return None if values is None else vector(values)


def interval(low: float | None, high: float | None) -> tuple[float, float]:
    return number(low, -math.inf), number(high, math.inf)


def read_fidelity(claims: Json | None) -> Fidelity | None:
    if claims is None or "bound" not in claims:
        return None
    return Fidelity(number(claims["bound"], math.inf), float(claims["seen"]), claims.get("agreement"))


def _decision(c: Json) -> tuple[Vector, tuple[Fraction, ...], Vector, int | None]:
    return vector(c["inputs"]), tuple(map(Fraction, c["exact"])), vector(c["outputs"]), c.get("action")


def read_witness(c: Json, names: Names) -> Counterexample:
    return Counterexample(
        *_decision(c),
        c["bools"] or {},
        c["vars"],
        tuple(Run(run["other"], *_decision(run), _names=names) for run in c.get("runs", ())),
        read_runs([c["trace"]], names) if "trace" in c else None,
        c.get("between_steps", False),
        c.get("endless", False),
        c.get("survives_float32"),
        _names=names,
    )


def read_runs(runs: Sequence[Sequence[Json]], names: Names) -> pd.DataFrame:
    """Return a row for each step of a closed loop, with the columns of `eqtree simulate`."""
    rows, (run, step, time) = [], names.counters
    for index, steps in enumerate(runs):
        for s in steps:
            row = {run: index, step: s["step"], time: float(s["time"])}
            row |= {name: float(s["states"][name]) for name in names.states}
            row |= {name: x for name, x in names.point(vector(s["inputs"])).items() if name not in row}
            row |= {name: float(value) for name, value in s["vars"].items()} | s["bools"]
            row |= {"action": s["action"]} if "action" in s else dict(zip(names.outputs, vector(s["outputs"])))
            rows.append(row)
    frame = pd.DataFrame(rows)
    return frame.assign(action=names.action_column(frame["action"])) if names.actions and rows else frame


def marked(frame: pd.DataFrame, result: Json, **more: object) -> pd.DataFrame:
    """Keep in a table's attrs what its result rests on. They are plain data, so that pandas can save them."""
    scope: Json = {key: result[key] for key in ("domain", "assumed", "simplified", "complete") if key in result}
    frame.attrs = dict((scope | more).items())
    return frame
