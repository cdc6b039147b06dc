"""verify, and its verdicts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, Unpack

import pandas as pd

from . import _arguments, _display, _engine, _results
from ._arguments import Invariants, ModelOptions, StrPath
from ._display import Field, Part, Shown
from ._engine import Json
from ._errors import tell_assumed
from ._results import Counterexample, Fidelity, Named, Names
from ._source import Source
from ._wording import reword

Verdict = Literal["holds", "violated", "unknown"]


@dataclass(frozen=True, repr=False)
class Standing(Named, Part):
    """How far the search for an unknown verdict got. The assert can fail only within the proved bound on the term."""

    narrow: list[str]
    term: str | None = None
    limit: float | None = None
    proved_at_most: float | None = None
    proved_at_least: float | None = None
    seen: float | None = None
    inputs: list[float] | None = None
    outputs: list[float] | None = None

    def _fields(self) -> Iterator[Field]:
        if self.proved_at_most is not None:
            yield "proved", f"it can fail only where {self.term} <= {_display.bound(self.proved_at_most, True)}"
        if self.proved_at_least is not None:
            yield "proved", f"it can fail only where {self.term} >= {_display.bound(self.proved_at_least, False)}"
        if self.term is not None:
            yield "seen", f"{self.term} = {self.seen}, against a limit of {self.limit}"
        if self.inputs is not None:
            yield "closest at", self._names.place(self.inputs)
        if self.narrow:
            yield "narrow", ", ".join(self.narrow)


@dataclass(frozen=True, repr=False)
class Assert(Part):
    """The verdict on one assert, and the reason if that is unknown. It is true only if it holds."""

    text: str
    name: str | None
    verdict: Verdict
    vacuous: bool
    counterexample: Counterexample | None
    reason: str | None
    standing: Standing | None = None
    indices: str | None = None
    """Those for which a forall fails."""
    by: float | None = None
    """A time by which every run has met an eventually. It need not be the earliest."""
    inductive: bool = False
    """Whether an always holds for ever because one step keeps its condition."""
    sets: tuple[Json, ...] = field(default=(), compare=False)
    """The sets of cells that prove an always for ever, as the command's JSON has them."""
    proved_until: float | None = None
    """The time before which an unknown assert cannot fail."""
    grew: str | None = None
    """The state whose enclosure grew most before the proof ended."""

    def __bool__(self) -> bool:
        return self.verdict == "holds"

    def _fields(self) -> Iterator[Field]:
        title = self.text if self.name is None else f'"{self.name}": {self.text}'
        yield self.verdict + (" vacuously" if self.vacuous else ""), title
        yield from ((f"  {label}", text) for label, text in self._details())

    def _details(self) -> Iterator[Field]:
        if self.indices is not None:
            yield "fails for", self.indices
        if self.by is not None:
            yield "by", f"time {_display.bound(self.by, True)}, on every run"
        if self.inductive:
            yield "for ever", "the states that meet the condition map into themselves in 1 step"
        for s in self.sets:
            cells, steps = _display.count(s["cells"], "cell"), _display.count(s["steps"], "step")
            yield "for ever", f"a set of {cells} maps into itself within {steps}"
        if self.proved_until is not None and "always" in self.text:  # no eventually fails before its window ends
            yield "proved", f"it does not fail before time {_display.bound(self.proved_until, False)}"
        if self.grew is not None:
            yield "grew", f"the enclosure of {self.grew}"
        if self.reason is not None:
            yield "reason", self.reason
        for part in (self.counterexample, self.standing):
            yield from () if part is None else part._fields()


@dataclass(frozen=True, repr=False)
class Verification(Shown):
    """The result of verify. It is true only if every assert holds."""

    verdict: Verdict
    asserts: tuple[Assert, ...]
    domain: str
    assumed: tuple[str, ...]
    simplified: Fidelity | None = None
    """Set if the verdict is about a simplified tree, and so not about its network."""

    def __bool__(self) -> bool:
        return self.verdict == "holds"

    @property
    def counterexample(self) -> Counterexample | None:
        """That of the first violated assert."""
        return next((a.counterexample for a in self.asserts if a.counterexample is not None), None)

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each assert."""
        columns = ["name", "text", "verdict", "vacuous", "by", "reason"]
        return pd.DataFrame([[getattr(a, column) for column in columns] for a in self.asserts], columns=columns)

    def _fields(self) -> Iterator[Field]:
        if len(self.asserts) > 1:  # first, since a long list is cut short
            verdicts = [a.verdict for a in self.asserts]
            yield "verdict", f"{self.verdict}, with {verdicts.count('holds')} of {len(verdicts)} asserts proved"
        yield from _results.caveat(self.simplified)
        for a in self.asserts:
            yield from a._fields()


def verify(
    source: object,
    invariants: Invariants = None,
    *,
    asserts: str | Sequence[str] | None = None,
    against: object = None,
    against_normalize: object = None,
    result: StrPath | None = None,
    **options: Unpack[ModelOptions],
) -> Verification:
    """Prove every assert of the invariants and of asserts, or find a counterexample.

    source is a Tree, or anything that build takes. So is against, which other(...) means; it is read with the same
    options, but for against_normalize. A time-out gives the verdict "unknown". An assert with always or eventually is
    about every run of the closed loop. result also writes the verdict to that file, in VNN-COMP's format.
    """
    with Source(source, invariants, options, against) as policy:
        policy.set_against(against, against_normalize)
        own = _engine.flags(**{"assert": _arguments.listed(asserts)}, result=_engine.optional_argument(result))
        report = policy.run("verify", *own)
        has_runs = any("trace" in a.get("counterexample", ()) for a in report["asserts"])
        names = Names.read(policy.labels if has_runs else report)
    tell_assumed(report["assumed"])
    verdicts = tuple(_read_assert(a, names) for a in report["asserts"])
    simplified = _results.read_fidelity(report.get("simplified"))
    return Verification(report["verdict"], verdicts, report["domain"], tuple(report["assumed"]), simplified)


def _read_assert(a: Json, names: Names) -> Assert:
    return Assert(
        a["text"],
        a.get("name"),
        a["verdict"],
        a["vacuous"],
        _results.read_witness(a["counterexample"], names) if "counterexample" in a else None,
        reword(a["reason"]) if "reason" in a else None,
        Standing(**a["standing"], _names=names) if "standing" in a else None,
        sets=tuple(a.get("sets", ())),
        **{key: a[key] for key in ("indices", "by", "inductive", "proved_until", "grew") if key in a},
    )
