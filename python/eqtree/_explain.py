"""explain and evaluate: what a policy does at given points, and why. Neither builds a tree."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, TypeAlias, Unpack

import pandas as pd
from numpy.typing import ArrayLike

from . import _arguments, _display, _points, _results
from ._arguments import Invariants, ModelOptions
from ._display import Field, Part, Shown
from ._engine import Json
from ._episodes import EPISODES, Recorded, record
from ._errors import InputError
from ._regions import Region, Rule, read_region
from ._results import Counterexample, Named, Names
from ._source import Source, keep_partial

Unit: TypeAlias = ArrayLike | Mapping[str, float] | None


@dataclass(frozen=True, repr=False)
class Nearest(Part):
    """The nearest input of the domain that gets another action.

    A distance is the largest change in any input, counted in that input's unit. It is proved that no input closer than
    distance gets another action; infinity means that none does at all. at is the closest one found, as far as seen.
    """

    distance: float
    units: dict[str, float]
    at: Counterexample | None
    seen: float | None

    @property
    def point(self) -> dict[str, float] | None:
        return None if self.at is None else self.at.point

    @property
    def action(self) -> int | None:
        return None if self.at is None else self.at.action

    @property
    def action_name(self) -> str | None:
        return None if self.at is None else self.at.action_name

    def _fields(self) -> Iterator[Field]:
        if math.isinf(self.distance):
            yield "nearest", "none: it is proved that no input of the domain gets another action"
            return
        if self.at is not None:
            yield "nearest", f"{self.action_name} at {_display.values(self.units, _results.exact_texts(self.at.exact))}"
        # One step down makes up for the rounding of the product.
        moves = (f"{x} by {_display.bound(math.nextafter(self.distance * u, 0), False)}" for x, u in self.units.items())
        yield "distance", f"{_display.bound(self.distance, False)}, proved"
        yield "", f"within the domain, the action stays if each input moves less: {', '.join(moves)}"


@dataclass(frozen=True, repr=False)
class Explanation(Named, Shown):
    """The answer at a point, and its region. Outside the domain there is none, and the network answers.

    A simplified tree answers there too, from a region that then has no fidelity. A curved network has no regions.
    """

    outputs: _results.Vector | None
    action: int | None
    region: Region | None
    scores: dict[str, float] | None = None
    """On request, the score of each action."""
    nearest: Nearest | None = None
    inside: bool = True
    point: dict[str, float] = field(default_factory=dict, compare=False)

    @property
    def action_name(self) -> str | None:
        return self._names.action(self.action)

    @property
    def rules(self) -> tuple[Rule, ...]:
        """Only the rules that bound the region. region.rules has the whole path to it."""
        return () if self.region is None else tuple(rule for rule in self.region.rules if rule.bounding)

    def _fields(self) -> Iterator[Field]:
        if not self.inside:
            who = "network" if self.region is None else "simplified tree"
            yield "note", f"the point is outside the domain, where the {who} answers and nothing is proved"
        elif self.region is None:
            yield "note", "a network with curves has no regions; a tree from eqtree.simplify has"
        if self.region is not None:
            yield from self.region._fields()
        if self.region is None or self.action is None:
            yield from self._names.answer(self.outputs, self.action)
        if self.scores is not None:
            yield "scores", _display.values(self.scores, map(_display.number, self.scores.values()))
        if self.nearest is not None:
            yield from self.nearest._fields()
        if self.region is not None and self.region.fidelity is not None:
            yield "leaf", str(self.region.fidelity)

    def _lines(self, of_domain: int) -> list[str]:
        return [" ".join(f) if f[0] in ("if", "and", "then") else _display.line(*f) for f in self._fields()]


def explain(
    source: object,
    x: Any,
    invariants: Invariants = None,
    *,
    scores: bool = False,
    nearest: bool = False,
    unit: Unit = None,
    partial: bool = False,
    **options: Unpack[ModelOptions],
) -> Explanation:
    """Explain the decision of a model or a Tree at one point, by the rules that bound its region.

    x is what Tree.predict takes, such as a dict by name. It may also hold Fractions, like a counterexample's exact.
    scores adds those behind the action, such as a DQN's Q-values. nearest adds the nearest input with another action,
    and the proved distance to it. That is counted in unit: one number, or one for each input, in order or by name.
    The default is each input's range. partial is as for reach.
    """
    with Source(source, invariants, options) as policy:
        if not policy.is_plain_tree:
            policy.tell(policy.labels)
        names = policy.names
        at = _exact_point(x, policy)
        if at is None:
            point = policy.read(x)
            if len(point.rows) != 1:
                raise InputError(f"explain takes one point, not {len(point.rows)}")
            if policy.is_plain_tree and not nearest and unit is None:  # spares a new process
                return _read_explanation(policy.server.explain(point, scores), names)
            (at,) = policy.server.decimals(point)

        def run() -> Json:
            return policy.run("eval", at=at, explain=True, scores=scores, nearest=nearest, unit=_units(unit, policy))

        return keep_partial(run, lambda result: _read_explanation(result["points"][0], names), partial)


def evaluate(
    source: object,
    points: Recorded,
    invariants: Invariants = None,
    *,
    scores: bool = False,
    nearest: bool = False,
    unit: Unit = None,
    episodes: int = EPISODES,
    seed: int = 0,
    partial: bool = False,
    **options: Unpack[ModelOptions],
) -> pd.DataFrame:
    """Return a row for each point: its inputs, the outputs or action, and whether it is inside the domain.

    scores adds score.ACTION. nearest adds the proved distance, nearest.action and nearest.INPUT, as for explain.
    A DataFrame keeps its index. partial is as for reach.
    """
    if points is None:
        raise TypeError("evaluate needs points")
    with Source(source, invariants, options) as policy:
        recorded = str(record(policy, points, episodes, seed))

        def run() -> Json:
            return policy.run("eval", recorded, scores=scores, nearest=nearest, unit=_units(unit, policy))

        def read(result: Json) -> pd.DataFrame:
            policy.tell_of_table(result)
            frame = _read_answers(result["points"], Names.read(result), scores, nearest)
            if isinstance(points, pd.DataFrame):
                frame.index = points.index[: len(frame)]
            return _results.marked(frame, result, complete="error" not in result)

        return keep_partial(run, read, partial)


def _exact_point(x: Any, policy: Source) -> str | None:
    """Write a point that holds Fractions as --at takes it. Return None for any other."""
    values = list(x.values() if isinstance(x, Mapping) else x if isinstance(x, tuple | list) else [x])
    if not any(isinstance(value, Fraction) for value in values):
        return None
    if isinstance(x, Mapping):
        values = [values[place] for place in policy.server.columns(tuple(map(str, x)))]
    _points.require_width(len(values), policy.names.inputs, "this one has")
    return ",".join(map(str, values))


def _units(unit: Unit, policy: Source) -> str | None:
    if isinstance(unit, Mapping | pd.Series):
        return policy.server.decimals(policy.read(unit))[0]
    return _arguments.numbers(unit)


def _read_nearest(nearest: Json, names: Names) -> Nearest:
    at = nearest["at"] and _results.read_witness(nearest["at"], names)
    units = names.point(_results.vector(nearest["units"]))
    return Nearest(_results.number(nearest["distance"], math.inf), units, at, nearest["seen"])


def _read_explanation(point: Json, names: Names) -> Explanation:
    return Explanation(
        _results.optional_vector(point.get("outputs")),
        point.get("action"),
        read_region(point, names) if "rules" in point else None,
        dict(zip(names.actions, _results.vector(point["scores"]), strict=True)) if "scores" in point else None,
        _read_nearest(point["nearest"], names) if "nearest" in point else None,
        point["inside"],
        names.point(_results.vector(point["inputs"])),
        _names=names,
    )


def _read_answers(points: list[Json], names: Names, scores: bool, nearest: bool) -> pd.DataFrame:
    def block(rows: list[Any], labels: tuple[str, ...], prefix: str = "") -> pd.DataFrame:
        return pd.DataFrame(rows, columns=[prefix + label for label in labels], dtype=float)

    blocks = [block([p["inputs"] for p in points], names.inputs)]
    if names.actions:
        blocks.append(pd.DataFrame({"action": names.action_column(p["action"] for p in points)}))
    else:
        blocks.append(block([p["outputs"] for p in points], names.outputs))
    if scores:
        blocks.append(block([p["scores"] for p in points], names.actions, "score."))
    if nearest:
        found = [_read_nearest(p["nearest"], names) for p in points]
        blocks.append(block([[n.distance] for n in found], (names.own("distance", "point"),)))
        blocks.append(pd.DataFrame({"nearest.action": names.action_column(n.action for n in found)}))
        nowhere = [math.nan] * len(names.inputs)
        blocks.append(block([nowhere if n.at is None else n.at.inputs for n in found], names.inputs, "nearest."))
    blocks.append(pd.DataFrame({names.own("inside", "point"): [p["inside"] for p in points]}, dtype=bool))
    return pd.concat(blocks, axis=1)
