"""Moves the rules of a tree of actions for a higher return, where imitation falls short of it.

A few wrong actions at the right moments can cost more than many elsewhere, and neither their
number nor their gaps show which. Only the environment does. This proposes; the engine proves.

The method is an evolution strategy with mirrored samples. Each pair plays a new episode, and
only its winner counts, so neither a lucky start nor one disaster steers the search.
"""

import itertools
import json
import logging
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ._episodes import Environment, Episodes, Player, run_episodes
from ._progress import ProgressLine

# A sample moves each rule by about this share of the spread of its value at the points.
NOISE = 0.08
# After so many steps the tree is examined, on so many times the usual number of episodes.
STEPS_PER_EXAM, EXAM_LENGTH = 10, 4


@dataclass(frozen=True, eq=False)
class Sketch:
    """A tree that runs in floats, and has no bound."""

    nodes: list[dict[str, Any]]  # as in the JSON export, for the shape and the actions
    forms: NDArray[np.float64]  # for each node its w and then b, or zeros for a leaf

    @classmethod
    def from_json(cls, text: str) -> Self:
        nodes = json.loads(text)["nodes"]
        zeros = [0] * len(nodes[0]["w"])
        return cls(nodes, np.array([[*node.get("w", zeros), node.get("b", 0)] for node in nodes], dtype=float))

    def to_json(self) -> str:
        pairs = zip(self.nodes, self.forms.tolist(), strict=True)
        return json.dumps({"nodes": [n if "action" in n else n | {"w": f[:-1], "b": f[-1]} for n, f in pairs]})

    def action(self, point: NDArray[Any]) -> int:
        values, index = self.forms[:, :-1] @ point + self.forms[:, -1], 0
        while "action" not in self.nodes[index]:
            index = self.nodes[index]["then" if values[index] > 0 else "else"]
        return int(self.nodes[index]["action"])

    def play(self, env: Environment, episodes: int, seed: int) -> Episodes:
        first = int(getattr(env.action_space, "start", 0))
        return run_episodes(lambda point: first + self.action(point), env, episodes, seed)

    def moved(self, change: NDArray[np.float64]) -> Self:
        return replace(self, forms=self.forms + change)


class Noise:
    """Tilts rules about the points' centre, and shifts them. A coefficient of 0 or ±1 stays."""

    def __init__(self, sketch: Sketch, points: NDArray[np.float64]) -> None:
        weights, spreads = sketch.forms[:, :-1], points.std(axis=0)
        shifts = NOISE * (points @ weights.T).std(axis=0)
        free = ~np.isin(weights, (0, 1, -1)) & (spreads > 0)
        tilts = np.divide(shifts[:, None], 2 * spreads, out=np.zeros_like(weights), where=free)
        self._sizes, self._centre = np.column_stack([tilts, shifts]), points.mean(axis=0)

    def sample(self, random: np.random.Generator) -> NDArray[np.float64]:
        change: NDArray[np.float64] = random.normal(scale=self._sizes)
        change[:, -1] -= change[:, :-1] @ self._centre
        return change

    def rounded(self, sketch: Sketch) -> Sketch:
        """Drop the digits that are finer than the noise. Each constant makes up for its row."""
        forms = sketch.forms.copy()
        for row, column in np.argwhere(self._sizes > 0):
            if column == len(self._centre):
                forms[row, -1] -= (forms - sketch.forms)[row, :-1] @ self._centre
            forms[row, column] = round(float(forms[row, column]), -int(np.floor(np.log10(self._sizes[row, column]))))
        return replace(sketch, forms=forms)


def tune(start: Sketch, network: Player, env: Environment, episodes: int, steps: int, seed: int) -> Sketch:
    """Return the first tree that does as well as the network in an exam, or else the best, which may be start."""
    exam = EXAM_LENGTH * episodes
    taught = network.play(env, exam, seed)
    goal, noise = taught.returns.mean(), Noise(start, taught.points.astype(float))
    random, seeds, line = np.random.default_rng(seed), itertools.count(seed + exam), ProgressLine()

    def examine(sketch: Sketch, step: int) -> tuple[float, Sketch]:
        line.show("")
        mean = float(sketch.play(env, exam, seed).returns.mean())
        logging.getLogger("eqtree").info("step %d: mean return %.6g, the network's %.6g", step, mean, goal)
        return mean, sketch

    def vote(sketch: Sketch) -> NDArray[np.float64]:
        change, episode = noise.sample(random), next(seeds)
        ahead, back = (sketch.moved(side).play(env, 1, episode).returns[0] for side in (change, -change))
        return change * (int(ahead > back) - int(ahead < back))

    sketch, best = start, examine(start, 0)
    for step in range(1, steps + 1):
        if best[0] >= goal:
            break
        line.show(f"tuning: step {step} of {steps}")
        sketch = sketch.moved(np.mean([vote(sketch) for _ in range(episodes)], axis=0))
        if step % STEPS_PER_EXAM == 0 or step == steps:
            best = max(best, examine(noise.rounded(sketch), step), key=lambda result: result[0])
    return best[1]
