"""simplify, and the loop that teaches a small tree in an environment."""

import logging
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _arguments, _engine, _points
from ._arguments import Invariants, ModelOptions, StrPath
from ._commands import source_arguments
from ._episodes import Environment, Player
from ._errors import InputError, tell_assumed
from ._tree import Tree


def simplify(
    source: object,
    invariants: Invariants = None,
    *,
    leaves: int | None = None,
    error: float | None = None,
    points: StrPath | ArrayLike | None = None,
    weigh_gaps: bool = False,
    seed: int = 0,
    env: Environment | None = None,
    episodes: int = 50,
    rounds: int = 5,
    output: StrPath | None = None,
    **options: Unpack[ModelOptions],
) -> Tree:
    """Fit a small tree to a model or an exact Tree, and prove how far apart they are.

    Give leaves for the most faithful tree of that size, or error for the smallest tree
    within it. points is a CSV file, or what Tree.predict takes. output also writes the
    tree to that file. The result is not the network: its `simplified` says how close it is.

    With a Gymnasium env in place of points, the network plays so many episodes to record
    some. While the tree's mean return falls short of the network's, the points that the
    tree itself visits are added and it is fitted again, at most rounds times in all. The
    tree with the best return is the result. A timeout applies to each fit.
    """
    if (leaves is None) == (error is None):
        raise InputError("give leaves= for a tree of that size, or error= for a tree that close, and not both")
    if env is not None and (leaves is None or points is not None or rounds < 1):
        raise InputError("env needs leaves= and at least one round, and takes the place of points=")
    if output is not None:
        _require_writable(output, source)
    with _arguments.workspace() as folder:
        arguments, hide = source_arguments(source, invariants, options, folder)
        command = [
            *arguments,
            *_arguments.run_arguments(options),
            *_engine.flags(leaves=leaves, error=error, seed=seed),
        ]

        def fit(recorded: StrPath | None, weigh: bool) -> Tree:
            own = _engine.flags(points=recorded, weigh_gaps=weigh or weigh_gaps)
            return Tree._create(
                lambda path: _engine.run("simplify", *command, *own, f"--output={path}", hide=[*hide, path.parent])
            )

        if env is not None:
            tree = _imitate(Player(arguments, hide), fit, env, episodes, rounds, seed, folder / "points.csv")
        else:
            tree = fit(_recorded(points, arguments, hide, folder / "points.csv"), False)
    if output is not None:
        tree.save(output)
    tell_assumed(tree.assumed)
    return tree


def _require_writable(output: StrPath, source: object) -> None:
    """Refuse before the work what would fail after it, or would lose the model."""
    target = Path(output).expanduser().resolve()
    if target.is_dir() or not target.parent.is_dir():
        raise InputError(f"cannot write {output}: name a file in a folder that exists")
    if isinstance(source, str | os.PathLike) and Path(source).expanduser().resolve() == target:
        raise InputError(f"{output} is the source; name another file for the tree")


def _recorded(points: object, source: Sequence[str], hide: Sequence[Path], file: Path) -> StrPath | None:
    """Return the value of --points."""
    if points is None or isinstance(points, str | os.PathLike):
        return None if points is None else _engine.argument(points)
    network = Player(source, hide)
    with network.serving() as server:
        return _points.write(_points.read(points, network.inputs, server.columns), file)


def _imitate(
    network: Player,
    fit: Callable[[Path, bool], Tree],
    env: Environment,
    episodes: int,
    rounds: int,
    seed: int,
    file: Path,
) -> Tree:
    """DAgger, with errors weighed by the gap between scores in every other round, as VIPER weighs them."""
    taught = network.play(env, episodes, seed)
    goal, points = taught.returns.mean(), taught.points
    trees: list[Tree] = []
    means: list[float] = []
    try:
        while len(trees) < rounds and max(means, default=-np.inf) < goal:
            rows = _points.Points(points, [points.dtype == np.float32] * network.inputs, ())
            trees.append(fit(_points.write(rows, file), network.chooses and len(trees) % 2 == 1))
            played = Player([str(trees[-1]._file())], []).play(env, episodes, seed)
            means.append(played.returns.mean())
            points = np.concatenate([points, played.points])
            logging.getLogger("eqtree").info(
                "round %d: mean return %.6g, the network's %.6g", len(trees), means[-1], goal
            )
        return trees.pop(int(np.argmax(means)))
    finally:
        for tree in trees:
            tree.close()
