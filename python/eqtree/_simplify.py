"""simplify, and the loop that teaches a small tree in an environment."""

import contextlib
import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _engine
from ._arguments import Invariants, ModelOptions, StrPath
from ._engine import Json
from ._episodes import Environment, Player, Recorded, record
from ._errors import InputError, tell_assumed
from ._source import Source, require_writable
from ._tree import Tree
from ._tuning import Sketch, tune


def simplify(
    source: object,
    invariants: Invariants = None,
    *,
    leaves: int | None = None,
    error: float | None = None,
    prove: StrPath | Tree | None = None,
    points: Recorded = None,
    weigh_gaps: bool = False,
    seed: int = 0,
    env: Environment | None = None,
    episodes: int = 50,
    rounds: int = 3,
    tuning_steps: int = 60,
    output: StrPath | None = None,
    **options: Unpack[ModelOptions],
) -> Tree:
    """Fit a small tree to a model or an exact Tree, and prove how far apart they are.

    Give leaves for the most faithful tree of that size, or error for the smallest tree
    within it, or prove for the bound of that Tree or JSON file. points are recorded
    inputs, to which the leaves are fitted. output also writes the tree to that file. The result is not
    the network: its `simplified` says how close it is.

    With a Gymnasium env in place of points, the network plays so many episodes to record
    some. While the tree's mean return falls short of the network's, the points that the
    tree itself visits are added and it is fitted again, at most rounds times in all. If the
    best of those trees still falls short, and chooses actions, its rules are moved for a higher
    return, in at most tuning_steps steps. A timeout applies to each fit with its proof.
    """
    if sum(goal is not None for goal in (leaves, error, prove)) != 1:
        raise InputError("give leaves= for a tree of that size or error= for one that close, not both; or prove= alone")
    if env is not None and (leaves is None or points is not None or rounds < 1):
        raise InputError("env needs leaves= and at least one round, and takes the place of points=")
    if output is not None:
        require_writable(output, source, prove, points)
    with Source(source, invariants, options) as policy:

        def run(**flags: object) -> Tree:
            result: Json = {}

            def write(path: Path) -> None:
                policy.hide.append(path.parent)
                result.update(policy.run("simplify", seed=seed, output=path, **flags))

            tree = Tree._create(write)
            assert tree.simplified is not None
            sampled = {name: result[name] for name in ("mean_error", "largest_error") if name in result}
            tree.simplified = replace(tree.simplified, **sampled)
            return tree

        if env is not None and leaves is not None:
            course = _Course(Player(policy), env, episodes, seed, policy.folder, run)
            tree = course.teach(leaves, weigh_gaps, rounds, tuning_steps)
        else:
            if isinstance(prove, Tree):
                prove.export(prove := policy.folder / "given.json")
            given, recorded = _engine.optional_argument(prove), record(policy, points, episodes, seed)
            tree = run(leaves=leaves, error=error, prove=given, points=recorded, weigh_gaps=weigh_gaps)
    if output is not None:
        tree.save(output)
    tell_assumed(tree.assumed)
    return tree


@dataclass
class _Course:
    """Teaches a tree in an environment, and keeps every point that was visited."""

    network: Player
    env: Environment
    episodes: int
    seed: int
    folder: Path
    run: Callable[..., Tree]  # the command, given more flags
    visited: list[NDArray[Any]] = field(default_factory=list)

    def teach(self, leaves: int, weigh_gaps: bool, rounds: int, tuning_steps: int) -> Tree:
        tree, falls_short = self._imitate(leaves, weigh_gaps, rounds)
        if not (falls_short and self.network.chooses and tree.leaves > 1 and tuning_steps > 0):
            return tree
        with contextlib.ExitStack() as cleanup:
            cleanup.enter_context(tree)
            start = Sketch.from_json(tree.export(format="json"))
            sketch = tune(start, self.network, self.env, self.episodes, tuning_steps, self.seed)
            if sketch is start:
                cleanup.pop_all()
                return tree
        self.visited.append(sketch.play(self.env, self.episodes, self.seed).points)
        file = self.folder / "tuned.json"
        file.write_text(sketch.to_json())
        return self.run(prove=file, points=self._write_points())

    def _imitate(self, leaves: int, weigh_gaps: bool, rounds: int) -> tuple[Tree, bool]:
        """DAgger, with errors weighed by the gap between scores in every other round, as VIPER weighs them."""
        goal = self._play(self.network)
        trees: list[Tree] = []
        means: list[float] = []
        try:
            while len(trees) < rounds and not any(mean >= goal for mean in means):
                weigh = weigh_gaps or (self.network.chooses and len(trees) % 2 == 1)
                trees.append(self.run(leaves=leaves, points=self._write_points(), weigh_gaps=weigh))
                with Source(trees[-1], None, {}) as pupil:
                    means.append(self._play(Player(pupil)))
                logging.getLogger("eqtree").info(
                    "round %d: mean return %.6g, the network's %.6g", len(trees), means[-1], goal
                )
            return trees.pop(int(np.argmax(means))), max(means) < goal
        finally:
            for tree in trees:
                tree.close()

    def _play(self, player: Player) -> float:
        played = player.play(self.env, self.episodes, self.seed)
        self.visited.append(played.points)
        return float(played.returns.mean())

    def _write_points(self) -> str:
        return self.network.policy.write(self.network.policy.read(np.concatenate(self.visited)))
