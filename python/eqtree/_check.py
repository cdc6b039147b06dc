"""The result of the independent check of a tree."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from . import _display, _results
from ._display import Field, Shown
from ._engine import Json
from ._results import Fidelity, Named, Names
from ._wording import reword


@dataclass(frozen=True, repr=False)
class Check(Named, Shown):
    """The result of Tree.check. It is true only if the check passed.

    After a failure, mismatch says how the model differs from the tree's network,
    or counterexample is an input at which the tree does: if it is simplified, by more than its bound.
    """

    passed: bool
    counterexample: tuple[Fraction, ...] | None
    mismatch: str | None
    domain: str
    assumed: tuple[str, ...] = ()
    simplified: Fidelity | None = None
    """Set if what was checked is a simplified tree's bounds."""
    _answers: tuple[Field, ...] = field(default=(), compare=False, kw_only=True)

    def __bool__(self) -> bool:
        return self.passed

    def _fields(self) -> Iterator[Field]:
        claim = "equal its network" if self.simplified is None else "stay within its bounds"
        if self.passed:
            yield "passed", f"the tree is proved to {claim} on the whole domain"
        else:
            yield "failed", self.mismatch or f"the tree does not {claim}"
        if self.counterexample is not None:
            yield "  at", self._names.place(_results.exact_texts(self.counterexample))
        yield from self._answers
        yield from _results.caveat(self.simplified)


def read_check(result: Json) -> Check:
    names, point, answers = Names.read(result), None, []
    if (found := result.get("counterexample")) is not None:
        point = tuple(map(Fraction, found["exact"]))
        for who in ("tree", "network"):
            outputs = _display.values(names.outputs, found[who].get("outputs", ()))
            answers.append((f"  {who}", names.action(found[who].get("action")) or outputs))
    return Check(
        result["verdict"] == "passed",
        point,
        reword(result["mismatch"]) if "mismatch" in result else None,
        result["domain"],
        tuple(result["assumed"]),
        _results.read_fidelity(result.get("simplified")),
        _names=names,
        _answers=tuple(answers),
    )
