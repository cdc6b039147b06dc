"""Runs a tree or a network in a Gymnasium environment."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _arguments, _engine, _points
from ._arguments import Invariants, ModelOptions
from ._commands import source_arguments
from ._errors import InputError, tell_assumed
from ._progress import ProgressLine
from ._server import Server


class Environment(Protocol):
    """What is used of gymnasium.Env."""

    observation_space: Any
    action_space: Any

    def reset(self, *, seed: int | None = None) -> tuple[Any, Any]: ...
    def step(self, action: Any, /) -> tuple[Any, Any, bool, bool, Any]: ...


@dataclass(frozen=True, eq=False)
class Episodes:
    """What a policy did in an environment. It is a sample, and proves nothing."""

    returns: NDArray[np.float64]
    """The sum of the rewards in each episode."""
    points: NDArray[Any]
    """A row for each observation on which the policy acted."""
    actions: NDArray[Any]
    """What it did at each of those."""


def play(
    source: object,
    env: Environment,
    invariants: Invariants = None,
    *,
    episodes: int = 100,
    seed: int = 0,
    **options: Unpack[ModelOptions],
) -> Episodes:
    """Let a Tree, or anything that build takes, act in a Gymnasium environment.

    Episode i starts from env.reset(seed=seed + i), and lasts until the environment ends it.
    """
    with _arguments.workspace() as folder:
        player = Player(*source_arguments(source, invariants, options, folder))
        tell_assumed(player.assumed)
        return player.play(env, episodes, seed)


class Player:
    """The policy of `SOURCE [SPEC...]` with its flags, as the engine runs it."""

    def __init__(self, source: Sequence[str], hide: Sequence[Path]) -> None:
        info = _engine.run("info", *source, hide=hide)
        self.assumed: list[str] = info["assumed"]
        self.chooses = "actions" in info
        self.inputs, self._outputs = len(info["inputs"]), len(info["outputs"])
        self._source, self._hide = source, hide

    @contextlib.contextmanager
    def serving(self) -> Iterator[Server]:
        with contextlib.closing(Server(self._source, self._hide, 1 if self.chooses else self._outputs)) as server:
            yield server

    def play(self, env: Environment, episodes: int, seed: int) -> Episodes:
        if episodes < 1:
            raise InputError(f"episodes is {episodes}, and must be at least 1")
        self._require_fit(env.action_space)
        with self.serving() as server:

            def act(point: NDArray[Any]) -> Any:
                if len(point) != self.inputs:
                    raise InputError(f"an observation has {len(point)} values, and the policy takes {self.inputs}")
                answer = server.answer(_points.read(point, self.inputs, server.columns))[0, :-1]
                return self._action(answer, env.action_space)

            return run_episodes(act, env, episodes, seed)

    def _require_fit(self, actions: Any) -> None:
        if isinstance(actions, _arguments.Box):
            fits = not self.chooses and np.size(actions.low) == self._outputs
        else:
            fits = self.chooses and np.array_equal(getattr(actions, "n", 0), self._outputs)
        if not fits:
            does = f"chooses among {self._outputs} actions" if self.chooses else f"gives {self._outputs} numbers"
            hint = "" if self.chooses else '; final="argmax" makes it choose the largest'
            raise InputError(f"the environment's actions are {actions}, but the policy {does}{hint}")

    def _action(self, answer: NDArray[np.float64], actions: Any) -> Any:
        if self.chooses:
            return int(getattr(actions, "start", 0)) + int(answer[0])
        return answer.reshape(np.shape(actions.low)).astype(actions.low.dtype)


def run_episodes(act: Callable[[NDArray[Any]], Any], env: Environment, episodes: int, seed: int) -> Episodes:
    """Play with act, which takes an observation as one row."""
    returns, rows, actions, line = np.zeros(episodes), [], [], ProgressLine()
    try:
        for episode in range(episodes):
            line.show(f"episode {episode + 1} of {episodes}" if episodes > 1 else "")
            observation, over = env.reset(seed=seed + episode)[0], False
            while not over:
                rows.append(_flatten(observation, env.observation_space))
                actions.append(act(rows[-1]))
                observation, reward, terminated, truncated, _ = env.step(actions[-1])
                returns[episode] += float(reward)
                over = terminated or truncated
    finally:
        line.show("")
    return Episodes(returns, np.array(rows), np.array(actions))


def _flatten(observation: Any, space: Any) -> NDArray[Any]:
    """Copy an observation into one row, with its parts in the space's order."""
    if isinstance(observation, Mapping):
        return np.concatenate([_flatten(observation[key], part) for key, part in space.spaces.items()])
    if isinstance(observation, tuple):
        return np.concatenate([_flatten(*pair) for pair in zip(observation, space.spaces, strict=True)])
    return np.array(observation).ravel()
