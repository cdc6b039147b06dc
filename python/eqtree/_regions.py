"""regions, and the rules and formulas of which they consist."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Unpack

import pandas as pd

from . import _display, _results
from ._arguments import Invariants, ModelOptions
from ._display import Field, Part
from ._engine import Json
from ._episodes import EPISODES, Recorded, record
from ._results import Fidelity, Intervals, Named, Names, Vector
from ._source import Source, keep_partial

SHOWN_REGIONS = 6


@dataclass(frozen=True, repr=False)
class Rule(Part):
    """w·x + b > 0 if then, and else w·x + b <= 0. The coefficients are rounded."""

    w: Vector
    b: float
    then: bool
    text: str
    bounding: bool = field(default=True, compare=False)
    """False for a rule on an explanation's path that the domain and the other rules imply."""

    def _fields(self) -> Iterator[Field]:
        yield "", self.text

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Region(Named, Part):
    """A leaf: its rules, and its action or its formula w·x + b before the final step.

    Only regions gives a point inside, the bounds of each input and the range of each output.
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
    """How many recorded points lie in it, if regions knows of any."""
    fidelity: Fidelity | None = None
    """That of a simplified tree's leaf."""
    leaf: int | None = None
    """Its number in a tree, from 1."""
    inner: Intervals | None = None
    """A box that lies wholly inside."""
    where: str | None = None
    """Whether the condition of where holds "throughout", "somewhere" (as at example), or is "unknown"."""
    example: Vector | None = None

    @property
    def action_name(self) -> str | None:
        return self._names.action(self.action)

    def _answers(self) -> list[str]:
        return list(self.formula) if self.action is None else [f"action {self.action_name}"]

    def _sentence(self, rules: Iterable[Rule]) -> list[Field]:
        conditions = [("and" if i else "if", rule.text) for i, rule in enumerate(rules)]
        return [*conditions, *(("then" if conditions else "", answer) for answer in self._answers())]

    def _fields(self) -> list[Field]:
        return self._sentence(rule for rule in self.rules if rule.bounding)

    def __str__(self) -> str:
        return "\n".join(" ".join(words).strip() for words in self._sentence(self.rules))

    def __repr__(self) -> str:
        answers = _display.shorten("; ".join(self._answers()), 120)
        return f"<eqtree.Region of {_display.count(len(self.rules), 'rule')}: {answers}>"


class Regions(list[Region]):
    """A list of regions that shows itself as a short table."""

    complete: bool = True
    """False if limit or an early stop ended the list."""
    unreachable: tuple[range, ...] = ()
    """The numbers of a tree's leaves that the invariants rule out."""
    _head: Json  # the result without its regions

    def to_frame(self) -> pd.DataFrame:
        """Return the table that eqtree.regions gives."""
        return self._frame(self)

    def _frame(self, regions: list[Region]) -> pd.DataFrame:
        names, head = Names.read(self._head), self._head
        own: dict[str, Any] = {}
        if names.actions:
            own["action"] = names.action_column(r.action for r in regions)
        else:
            own["formula"] = ["; ".join(r.formula) for r in regions]
        own["rules"] = [" and ".join(rule.text for rule in r.rules) for r in regions]
        if "points" in head:
            own["visits"] = [r.visits for r in regions]
        if "simplified" in head:
            own |= {key: [getattr(r.fidelity, key, None) for r in regions] for key in ("bound", "seen")}
        if "where" in head:
            own["where"] = [r.where for r in regions]
        columns = {names.own(name, "region"): column for name, column in own.items()}

        def add(labels: Iterable[str], member: str, *suffixes: str) -> None:
            for i, label in enumerate(labels):
                cells: list[Any] = [v[i] if (v := getattr(r, member)) else None for r in regions]
                for k, suffix in enumerate(suffixes):
                    ends = (math.nan if c is None else c[k] if len(suffixes) > 1 else c for c in cells)
                    columns[label + suffix] = list(ends)

        if not names.actions:
            add((f"raw({y})" if head["final"] == "softmax" else y for y in names.outputs), "ranges", ".min", ".max")
        add(names.inputs, "point", "")
        add(names.inputs, "bounds", ".min", ".max")
        add(names.inputs, "inner", ".inner_min", ".inner_max")
        add(names.inputs if "where" in head else (), "example", ".example")
        numbers = [r.leaf or i for i, r in enumerate(regions, 1)]
        frame = pd.DataFrame(columns, index=pd.Index(numbers, name="leaf" if "leaves" in head else "region"))
        return _results.marked(frame, head, unreachable=[[s.start, s.stop - 1] for s in self.unreachable])

    def _summary(self) -> str:
        notes = [_display.count(len(self), "region") + ("" if self.complete else ", which need not be all")]
        if self.unreachable:
            notes.append(_display.count(sum(map(len, self.unreachable)), "unreachable leaf", "unreachable leaves"))
        if simplified := _results.read_fidelity(self._head.get("simplified")):
            notes.append(str(simplified))
        return "; ".join(notes)

    def __repr__(self) -> str:
        more = [f"... {len(self) - SHOWN_REGIONS:,} more"] if len(self) > SHOWN_REGIONS else []
        return "\n  ".join([self._summary(), *map(repr, self[:SHOWN_REGIONS]), *more])

    def _repr_html_(self) -> str:
        more = f"; these are the first {SHOWN_REGIONS}, and .to_frame() has all" if len(self) > SHOWN_REGIONS else ""
        frame = self._frame(self[:SHOWN_REGIONS])
        words = frame.loc[:, : self._head["inputs"][0]].iloc[:, :-1]  # the columns before the point and the boxes
        shown = words.map(lambda cell: _display.shorten(cell) if isinstance(cell, str) else cell)
        return _display.preformatted(self._summary() + more) + shown.to_html(max_cols=8, index_names=False)


def regions(
    source: object,
    invariants: Invariants = None,
    *,
    where: str | None = None,
    limit: int | None = None,
    points: Recorded = None,
    visited: bool = False,
    digits: int | None = None,
    episodes: int = EPISODES,
    seed: int = 0,
    partial: bool = False,
    **options: Unpack[ModelOptions],
) -> pd.DataFrame:
    """Return a row for each reachable region of a model, or leaf of a tree. No tree is built.

    A row has the action or formula, the rules, each OUTPUT.min and .max, a point inside under the inputs' names,
    the bounding box as INPUT.min and .max, and a box inside as INPUT.inner_min and .inner_max.

    where keeps the regions in which that condition can hold, and limit stops after so many. With points, those with
    the most visits come first, and visited leaves out those with none. partial is as for reach.
    """
    with Source(source, invariants, options) as policy:
        recorded = record(policy, points, episodes, seed)

        def run() -> Json:
            return policy.run("regions", where=where, limit=limit, points=recorded, visited=visited, digits=digits)

        def read(result: Json) -> pd.DataFrame:
            policy.tell_of_table(result)
            return read_regions(result).to_frame()

        return keep_partial(run, read, partial)


def read_regions(result: Json) -> Regions:
    names = Names.read(result)
    found = Regions(read_region(region, names) for region in result["regions"])
    found.complete = result["complete"]
    found.unreachable = tuple(range(s["first"], s["last"] + 1) for s in result.get("unreachable", ()))
    found._head = {key: value for key, value in result.items() if key != "regions"}
    return found


def _intervals(pairs: list[list[float | None]] | None) -> Intervals | None:
    return None if pairs is None else tuple(_results.interval(*pair) for pair in pairs)


def read_region(region: Json, names: Names) -> Region:
    formula, where = region.get("formula"), region.get("where", {})
    return Region(
        tuple(
            Rule(_results.vector(r["w"]), float(r["b"]), r["then"], r["text"], r.get("bounding", True))
            for r in region["rules"]
        ),
        region["action"] if formula is None else None,
        None if formula is None else tuple(map(_results.vector, formula["w"])),
        None if formula is None else _results.vector(formula["b"]),
        () if formula is None else tuple(formula["text"]),
        _results.optional_vector(region.get("point")),
        _intervals(region.get("bounds")),
        _intervals(region.get("ranges")),
        region.get("visits"),
        _results.read_fidelity(region),
        region.get("leaf"),
        _intervals(region.get("inner")),
        where.get("holds"),
        _results.optional_vector(where.get("example")),
        _names=names,
    )
