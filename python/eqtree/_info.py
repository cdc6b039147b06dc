"""info: what the engine reads in a model or a tree."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Unpack

from . import _display, _results
from ._arguments import Invariants, ModelOptions
from ._display import Field, Shown
from ._episodes import EPISODES, Recorded, record
from ._results import Fidelity
from ._source import Source
from ._wording import reword


@dataclass(frozen=True)
class Visits:
    """How recorded points lie in the regions. cover90 and cover99 regions hold that percentage of those inside.

    For a simplified tree, seen is its largest error at them, and agreement the share that get the network's action.
    """

    count: int
    outside: int
    regions: int
    cover90: int
    cover99: int
    seen: float | None = None
    agreement: float | None = None


@dataclass(frozen=True, repr=False, kw_only=True)
class Info(Shown):
    """What was read, assumed and left unused. The fields are those of `eqtree info --json`."""

    kind: str
    format: str
    widths: tuple[int, ...]
    units: int
    curves: tuple[str, ...] = ()
    final: str
    scale: tuple[float, ...] | None = None
    offset: tuple[float, ...] | None = None
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    actions: tuple[str, ...] | None = None
    domain: str
    asserts: int
    understood: tuple[str, ...]
    assumed: tuple[str, ...]
    unused: tuple[str, ...]
    leaves: int | None = None
    nodes: int | None = None
    depth: int | None = None
    simplified: Fidelity | None = None
    estimated_leaves: float | None = None
    estimated_regions: float | None = None
    estimated_seconds: float | None = None
    estimate_unfinished: bool = False
    points: Visits | None = None

    def _fields(self) -> Iterator[Field]:
        size = f"{_display.count(self.leaves or 0, 'leaf', 'leaves')}, depth {self.depth}"
        yield self.kind, self.format if self.leaves is None else size
        yield from _results.caveat(self.simplified)
        inside = f"{' and '.join(self.curves)} inside, so it has no exact tree"
        units = inside if self.curves else f"{_display.count(self.units, 'unit')} that can become rules"
        yield "network", f"{'-'.join(map(str, self.widths))}, with {units}"
        yield "final step", self.final + (f", then scale {self.scale} and offset {self.offset}" if self.scale else "")
        yield "inputs", ", ".join(self.inputs)
        yield ("actions", ", ".join(self.actions)) if self.actions else ("outputs", ", ".join(self.outputs))
        if self.asserts:
            yield "asserts", f"{self.asserts}, for eqtree.verify"
        yield from (("" if i else "understood", note) for i, note in enumerate(self.understood))
        if self.unused:
            yield "unused", ", ".join(self.unused)
        if (p := self.points) is not None:
            yield "points", f"{p.count:,} in {_display.count(p.regions, 'region')}; {p.outside:,} outside the domain"
            yield "", f"of those inside, 90% lie in {_display.count(p.cover90, 'region')}, and 99% in {p.cover99:,}"
            if p.seen is not None:
                agreement = "" if p.agreement is None else f"; {p.agreement:.1%} get the network's action"
                yield "sampled", f"the largest error at them is {_display.number(p.seen)}{agreement}"
        if self.estimated_leaves is not None and self.estimated_regions is not None:
            about = "over" if self.estimate_unfinished else "about"
            yield "estimate", f'{about} {_roughly(self.estimated_leaves)} leaves under compress="prune"'
            time = f"{about} {_roughly(self.estimated_seconds or 0)} s on one core"
            yield "", f"a default build visits {about} {_roughly(self.estimated_regions)} regions, in {time}"


def _roughly(value: float) -> str:
    return f"{float(f'{value:.2g}'):,.9g}"


def info(
    source: object,
    invariants: Invariants = None,
    *,
    estimate: bool = False,
    points: Recorded = None,
    episodes: int = EPISODES,
    seed: int = 0,
    **options: Unpack[ModelOptions],
) -> Info:
    """Show what is read of a model or a Tree. Run it first, to see that this is the network that you mean.

    estimate guesses the size of the tree and the time to build it. points tells how many regions hold most of them.
    """
    with Source(source, invariants, options) as policy:
        result = policy.run("info", estimate=estimate, points=record(policy, points, episodes, seed))
    result["understood"] = [reword(note) for note in result["understood"]]
    result["simplified"] = _results.read_fidelity(result.get("simplified"))
    result["points"] = Visits(**result["points"]) if "points" in result else None
    known = {f.name: result[f.name] for f in fields(Info) if f.name in result}
    known |= {name: tuple(value) for name, value in known.items() if isinstance(value, list)}
    return Info(**known)
