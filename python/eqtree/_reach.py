"""reach: the ranges of one decision, or the tube of a closed loop."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Unpack, overload

import pandas as pd

from . import _arguments, _display, _engine, _results
from ._arguments import Invariants, ModelOptions, StrPath
from ._display import Field, Part, Shown
from ._engine import Json
from ._errors import tell_assumed
from ._results import Fidelity, Named, Names, Vector
from ._source import Source, keep_partial


@dataclass(frozen=True, repr=False)
class Range(Named, Part):
    """The infimum and supremum of an output or term, rounded outward, and inputs that reach them."""

    min: float
    max: float
    min_attained: bool
    max_attained: bool
    argmin: Vector | None
    argmax: Vector | None
    approximate: bool = False
    """Whether an end lies behind a curve, and so is enclosed to the precision."""

    def _interval(self) -> str:
        low, high = _display.bound(self.min, False), _display.bound(self.max, True)
        closed = [attained or self.approximate for attained in (self.min_attained, self.max_attained)]
        return f"{'[' if closed[0] else '('}{low}, {high}{']' if closed[1] else ')'}"

    def _fields(self) -> Iterator[Field]:
        yield "range", self._interval()
        for label, inputs in (("  min", self.argmin), ("  max", self.argmax)):
            if inputs is not None:
                yield label, f"{'about ' if self.approximate else ''}at {self._names.place(inputs)}"


@dataclass(frozen=True)
class Unfinished:
    """What a search that did not end knows of a range: it is proved to lie within min and max."""

    min: float
    max: float
    lowest_seen: float | None
    highest_seen: float | None


@dataclass(frozen=True, repr=False)
class Reach(Named, Shown):
    """The result of reach: ranges by name, and an example input for each reachable action's index."""

    outputs: dict[str, Range]
    actions: dict[int, Vector]
    domain: str
    assumed: tuple[str, ...]
    simplified: Fidelity | None = None
    """Set if the result is about a simplified tree, and so not about its network."""
    complete: bool = True
    """False if the work stopped early. What is here is still proved, but outputs and actions may lack some."""
    unfinished: dict[str, Unfinished] = field(default_factory=dict)
    never: tuple[str, ...] = ()
    """The actions that are proved to occur nowhere."""
    unknown: tuple[str, ...] = ()
    """Those of which an incomplete result does not tell."""

    @property
    def examples(self) -> dict[str, dict[str, float]]:
        """actions by name, with each input by name."""
        return {str(self._names.action(index)): self._names.point(x) for index, x in self.actions.items()}

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each range in outputs."""
        columns = ["min", "max", "min_attained", "max_attained", "approximate"]
        rows = [[getattr(r, column) for column in columns] for r in self.outputs.values()]
        return pd.DataFrame(rows, index=list(self.outputs), columns=columns)

    def _fields(self) -> Iterator[Field]:
        if not self.complete:
            yield "incomplete", "the work stopped early, and this is what it had proved"
        yield from _results.caveat(self.simplified)
        for index, inputs in self.actions.items():
            yield "action", f"{self._names.action(index)}, as at {self._names.place(inputs)}"
        yield from (("never", name) for name in self.never)
        yield from (("unknown", f"whether any input leads to {name}") for name in self.unknown)
        scored = dict(zip(self._names.outputs, self._names.actions, strict=False))
        for name, r in self.outputs.items():
            yield "range", f"{name} in {r._interval()}" + (f", the score of {scored[name]}" if name in scored else "")
            yield from list(r._fields())[1:]
        for name, e in self.unfinished.items():
            low, high = _display.bound(e.min, False), _display.bound(e.max, True)
            yield "unfinished", f"{name} is proved to lie within [{low}, {high}]"
            if seen := [_display.number(value) for value in (e.lowest_seen, e.highest_seen) if value is not None]:
                yield "  seen", " and ".join(seen)


@overload
def reach(
    source: object,
    invariants: Invariants = None,
    *,
    of: str | Sequence[str] | None = None,
    precision: float | None = None,
    against: object = None,
    against_normalize: object = None,
    partial: bool = False,
    **options: Unpack[ModelOptions],
) -> Reach: ...
@overload
def reach(
    source: object,
    invariants: Invariants = None,
    *,
    steps: float,
    output: StrPath | None = None,
    partial: bool = False,
    **options: Unpack[ModelOptions],
) -> pd.DataFrame: ...
def reach(
    source: object,
    invariants: Invariants = None,
    *,
    of: str | Sequence[str] | None = None,
    precision: float | None = None,
    against: object = None,
    against_normalize: object = None,
    steps: float | None = None,
    output: StrPath | None = None,
    partial: bool = False,
    **options: Unpack[ModelOptions],
) -> Reach | pd.DataFrame:
    """Find the exact range of each output, or of each term in of, and the reachable actions.

    source and against are as for verify. A range behind a curve is enclosed to precision, 1e-6 by default.

    With steps, return the closed loop's tube instead: a row for each step, with its time and the proved STATE.min and
    STATE.max. For math.inf it is one row that holds at all steps. attrs["ended"] says that every run has stopped.
    output then writes invariants that hold for every input that the network meets, for build to prune with.

    If the work stops early, what was proved is the NoAnswerError's partial. partial=True returns that, with a warning.
    """
    with Source(source, invariants, options, against) as policy:
        policy.set_against(against, against_normalize)
        own = _engine.flags(of=_arguments.listed(of), precision=precision, steps=steps)
        own += _engine.flags(output=_engine.optional_argument(output))

        def read(result: Json) -> Reach | pd.DataFrame:
            if steps is not None:
                policy.tell_of_table(result)
                return _read_tube(result)
            tell_assumed(result["assumed"])
            return _read_reach(result)

        return keep_partial(lambda: policy.run("reach", *own), read, partial)


def _read_reach(result: Json) -> Reach:
    names = Names.read(result)
    outputs = {
        r["name"]: Range(
            *_results.interval(r["min"], r["max"]),
            r["min_attained"],
            r["max_attained"],
            _results.optional_vector(r.get("argmin")),
            _results.optional_vector(r.get("argmax")),
            r.get("approximate", False),
            _names=names,
        )
        for r in result["outputs"]
    }
    unfinished = {
        r["name"]: Unfinished(
            *_results.interval(r["min"]["proved"], r["max"]["proved"]), r["min"].get("seen"), r["max"].get("seen")
        )
        for r in result.get("unfinished", ())
    }
    search = result.get("unfinished_actions") or {"found": result.get("actions", ()), "unknown": ()}
    actions, unknown = {a["index"]: _results.vector(a["example"]) for a in search["found"]}, tuple(search["unknown"])
    searched = names.actions if actions or unknown else ()  # with terms, none is
    never = tuple(name for i, name in enumerate(searched) if i not in actions and name not in unknown)
    scope = result["domain"], tuple(result["assumed"]), _results.read_fidelity(result.get("simplified"))
    return Reach(outputs, actions, *scope, result["complete"], unfinished, never, unknown, _names=names)


def _read_tube(result: Json) -> pd.DataFrame:
    steps = [result["always"] | {"step": math.inf, "time": math.inf}] if "always" in result else result["steps"]
    columns = {"time": [s["time"] for s in steps]}
    for i, state in enumerate(result["states"]):
        columns |= {f"{state}.{end}": [s[end][i] for s in steps] for end in ("min", "max")}
    frame = pd.DataFrame(columns, index=pd.Index([s["step"] for s in steps], name="step"), dtype=float)
    return _results.marked(frame, result, ended=result.get("ended", False))
