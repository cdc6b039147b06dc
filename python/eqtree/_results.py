"""The engine's JSON results as small objects."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from ._engine import Json

Verdict = Literal["holds", "violated", "unknown"]
Vector = tuple[float, ...]
Intervals = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Fidelity:
    """How close a simplified tree, or one leaf, is to the network.

    bound is proved for the error on the whole domain, and seen is the largest error met at a point.
    agreement is sampled: the share of the recorded points that get the network's action.
    """

    bound: float
    seen: float
    agreement: float | None = None

    def __str__(self) -> str:
        sampled = "" if self.agreement is None else f"; sampled agreement {self.agreement:.1%}"
        return f"simplified, not the network: error <= {self.bound} proved, {self.seen:.3g} seen{sampled}"


@dataclass(frozen=True)
class Run:
    """The network at a point that at(...) moved, or if other is set, the network of against."""

    other: bool
    inputs: Vector
    exact: tuple[Fraction, ...] = field(repr=False)
    outputs: Vector
    action: int | None


@dataclass(frozen=True)
class Counterexample:
    """An input that breaks an assert. inputs holds the floats nearest to exact."""

    inputs: Vector
    exact: tuple[Fraction, ...] = field(repr=False)
    outputs: Vector
    action: int | None
    bools: dict[str, bool]
    vars: dict[str, float]
    runs: tuple[Run, ...] = ()


@dataclass(frozen=True)
class Standing:
    """How far the search for an unknown verdict got. The assert can fail only within the proved bound on the term."""

    narrow: list[str]
    term: str | None = None
    limit: float | None = None
    proved_at_most: float | None = None
    proved_at_least: float | None = None
    seen: float | None = None
    inputs: list[float] | None = None
    outputs: list[float] | None = None


@dataclass(frozen=True)
class Assert:
    """The verdict on one assert, and the reason if that is unknown. It is true only if it holds."""

    text: str
    name: str | None
    verdict: Verdict
    vacuous: bool
    counterexample: Counterexample | None
    reason: str | None
    standing: Standing | None = None

    def __bool__(self) -> bool:
        return self.verdict == "holds"


@dataclass(frozen=True)
class Verification:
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

    def __str__(self) -> str:
        lines = []
        for a in self.asserts:
            lines.append(f"{a.verdict}{' vacuously' if a.vacuous else ''}: {a.text}")
            if a.counterexample is not None:
                lines.append(f"  at {a.counterexample.inputs}, with outputs {a.counterexample.outputs}")
                for run in a.counterexample.runs:
                    lines.append(f"  {'the other' if run.other else 'and'} at {run.inputs}, with outputs {run.outputs}")
            if a.reason is not None:
                lines.append(f"  {a.reason}")
            if a.standing is not None:
                lines.append(f"  {a.standing}")
        if self.simplified is not None:
            lines.append(f"of a tree that is {self.simplified}")
        return "\n".join([*lines, describe_domain(self.domain, self.assumed)])


@dataclass(frozen=True)
class Range:
    """The infimum and supremum of an output or term, rounded outward, and inputs that reach them."""

    min: float
    max: float
    min_attained: bool
    max_attained: bool
    argmin: Vector | None
    argmax: Vector | None


@dataclass(frozen=True)
class Reach:
    """The result of reach: ranges by name, and an example input for each reachable action's index."""

    outputs: dict[str, Range]
    actions: dict[int, Vector]
    domain: str
    assumed: tuple[str, ...]
    simplified: Fidelity | None = None
    """Set if the result is about a simplified tree, and so not about its network."""


@dataclass(frozen=True)
class Check:
    """The result of Tree.check. It is true only if the check passed.

    After a failure, mismatch says how the model differs from the tree's network,
    or counterexample is an input at which the tree does: if it is simplified, by more than its bound.
    """

    passed: bool
    counterexample: tuple[Fraction, ...] | None
    mismatch: str | None
    domain: str
    assumed: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.passed


@dataclass(frozen=True)
class Rule:
    """w·x + b > 0 if then, and else w·x + b <= 0. The coefficients are rounded."""

    w: Vector
    b: float
    then: bool
    text: str


@dataclass(frozen=True)
class Region:
    """A leaf: its rules, and its action or its formula w·x + b before the final step.

    Only Tree.regions gives a point inside, the bounds of each input and the range of each output.
    """

    rules: tuple[Rule, ...]
    action: int | None
    w: tuple[Vector, ...] | None
    b: Vector | None
    formula: tuple[str, ...]
    point: Vector | None
    bounds: Intervals | None
    ranges: Intervals | None
    visits: int | None = None
    """How many recorded points lie in it, if Tree.regions knows of any."""
    fidelity: Fidelity | None = None
    """That of a simplified tree's leaf."""

    def __str__(self) -> str:
        conditions = [f"{'and' if i else 'if'} {rule.text}" for i, rule in enumerate(self.rules)]
        answers = self.formula if self.action is None else [f"action {self.action}"]
        return "\n".join([*conditions, *(f"then {answer}" if conditions else answer for answer in answers)])


@dataclass(frozen=True)
class Explanation:
    """The answer at a point, and its region. Outside the domain there is none, and the network answers.

    A simplified tree answers there too, from a region that then has no fidelity.
    """

    outputs: Vector | None
    action: int | None
    region: Region | None

    def __str__(self) -> str:
        answer = f"outputs {self.outputs}" if self.action is None else f"action {self.action}"
        if self.region is None:
            return f"outside the domain, where the network gives {answer}"
        return f"{self.region}\nso {answer}" if self.action is None else str(self.region)


def describe_domain(domain: str, assumed: Iterable[str]) -> str:
    # An enclosure can fill pages.
    lines = (s if len(s) <= 500 else f"{s[:80]} ... ({len(s):,} characters)" for s in domain.splitlines())
    return "\n".join(["domain:", *(f"  {line}" for line in lines), *(f"assumed: {a}" for a in assumed)])


def _number(value: float | str | None, null: float) -> float:
    return null if value is None else float(Fraction(value) if isinstance(value, str) else value)


def _vector(values: list[float | None]) -> Vector:
    return tuple(_number(v, math.nan) for v in values)  # null stands for an overflow


def _optional_vector(values: list[float | None] | None) -> Vector | None:
    return None if values is None else _vector(values)


def _interval(low: float | None, high: float | None) -> tuple[float, float]:
    return _number(low, -math.inf), _number(high, math.inf)


def _intervals(pairs: list[list[float | None]] | None) -> Intervals | None:
    return None if pairs is None else tuple(_interval(*pair) for pair in pairs)


def read_fidelity(claims: Json | None) -> Fidelity | None:
    if claims is None or "bound" not in claims:
        return None
    return Fidelity(_number(claims["bound"], math.inf), float(claims["seen"]), claims.get("agreement"))


def _decision(c: Json) -> tuple[Vector, tuple[Fraction, ...], Vector, int | None]:
    return _vector(c["inputs"]), tuple(map(Fraction, c["exact"])), _vector(c["outputs"]), c.get("action")


def _counterexample(c: Json) -> Counterexample:
    runs = tuple(Run(run["other"], *_decision(run)) for run in c.get("runs", ()))
    return Counterexample(*_decision(c), c["bools"], c["vars"], runs)


def read_verification(result: Json) -> Verification:
    asserts = tuple(
        Assert(
            a["text"],
            a.get("name"),
            a["verdict"],
            a["vacuous"],
            _counterexample(a["counterexample"]) if "counterexample" in a else None,
            a.get("reason"),
            Standing(**a["standing"]) if "standing" in a else None,
        )
        for a in result["asserts"]
    )
    simplified = read_fidelity(result.get("simplified"))
    return Verification(result["verdict"], asserts, result["domain"], tuple(result["assumed"]), simplified)


def read_reach(result: Json) -> Reach:
    outputs = {
        r["name"]: Range(
            *_interval(r["min"], r["max"]),
            r["min_attained"],
            r["max_attained"],
            _optional_vector(r.get("argmin")),
            _optional_vector(r.get("argmax")),
        )
        for r in result["outputs"]
    }
    actions = {a["index"]: _vector(a["example"]) for a in result.get("actions", ())}
    return Reach(outputs, actions, result["domain"], tuple(result["assumed"]), read_fidelity(result.get("simplified")))


def read_check(result: Json) -> Check:
    point = tuple(map(Fraction, result["counterexample"]["exact"])) if "counterexample" in result else None
    return Check(
        result["verdict"] == "passed", point, result.get("mismatch"), result["domain"], tuple(result["assumed"])
    )


def read_region(region: Json) -> Region:
    rules = tuple(Rule(_vector(r["w"]), float(r["b"]), r["then"], r["text"]) for r in region["rules"])
    extent = _optional_vector(region.get("point")), _intervals(region.get("bounds")), _intervals(region.get("ranges"))
    recorded = region.get("visits"), read_fidelity(region)
    if (formula := region.get("formula")) is None:
        return Region(rules, region["action"], None, None, (), *extent, *recorded)
    w, b = tuple(map(_vector, formula["w"])), _vector(formula["b"])
    return Region(rules, None, w, b, tuple(formula["text"]), *extent, *recorded)


def read_explanation(point: Json) -> Explanation:
    region = read_region(point) if "rules" in point else None
    return Explanation(_optional_vector(point.get("outputs")), point.get("action"), region)
