"""What a build did."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from decimal import Decimal

from ._display import Field, Shown
from ._engine import Json


@dataclass(frozen=True, repr=False)
class Statistics(Shown):
    """The work of a build, as `eqtree build --json` reports it."""

    seconds: float
    full_nodes: int
    """The nodes of the tree without any pruning."""
    stages: dict[str, int]
    """The leaves after each stage, from the regions that were visited on."""
    pruned_linear: int
    pruned_boolean: int
    lp_calls: int
    pivots: int
    sat_calls: int
    exact_fallbacks: int

    def _fields(self) -> Iterator[Field]:
        bits = self.full_nodes.bit_length()
        yield "full tree", f"{self.full_nodes:,} nodes" if bits <= 40 else f"2^{bits} - 1 nodes"
        stages = (f"{n:,} {f'after {name}' if i else 'visited'}" for i, (name, n) in enumerate(self.stages.items()))
        yield "leaves", ", ".join(stages)
        yield "pruned", f"{self.pruned_linear:,} by linear constraints, {self.pruned_boolean:,} by Boolean reasoning"
        yield "solver", f"{self.lp_calls:,} LP calls, {self.pivots:,} pivots, {self.sat_calls:,} SAT calls"
        yield "time", f"{self.seconds:.3f} s"


def read_statistics(result: Json) -> Statistics:
    stages = {stage["name"]: stage["leaves"] for stage in result["stages"] or ()}
    known = {f.name: result[f.name] for f in fields(Statistics)}
    known |= {"stages": stages, "full_nodes": int(Decimal(result["full_nodes"]))}  # int alone refuses many digits
    return Statistics(**known)
