"""Runs a tree or a network in a Gymnasium environment."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeAlias, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _display, _engine
from ._arguments import Invariants, ModelOptions, StrPath
from ._display import Field, Shown
from ._errors import InputError, tell_assumed
from ._progress import ProgressLine
from ._results import Named
from ._source import Source

# How many are played where an environment stands for recorded points.
EPISODES = 20


class Environment(Protocol):
    """What is used of gymnasium.Env."""

    observation_space: Any
    action_space: Any

    def reset(self, *, seed: int | None = None) -> tuple[Any, Any]: ...
    def step(self, action: Any, /) -> tuple[Any, Any, bool, bool, Any]: ...


@dataclass(frozen=True, eq=False, repr=False)
class Episodes(Named, Shown):
    """What a policy did in an environment. It is a sample, and proves nothing."""

    returns: NDArray[np.float64]
    """The sum of the rewards in each episode."""
    points: NDArray[Any]
    """A row for each observation on which the policy acted."""
    actions: NDArray[Any]
    """What it did at each of those."""
    lengths: NDArray[np.int64]
    """The steps of each episode."""
    _first_action: int = field(default=0, kw_only=True)  # a Discrete space may start elsewhere

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each step: its episode and number, the inputs, and the action or the outputs."""
        names = self._names
        columns: dict[str, Any] = {
            names.own("episode", "play"): np.repeat(np.arange(len(self.lengths)), self.lengths),
            names.own("step", "play"): np.concatenate([np.arange(length) for length in self.lengths]),
            **dict(zip(names.inputs, self.points.T, strict=True)),
        }
        if names.actions:
            return pd.DataFrame(columns | {"action": names.action_column(self.actions - self._first_action)})
        return pd.DataFrame(columns | dict(zip(names.outputs, self.actions.reshape(len(self.points), -1).T)))

    def _fields(self) -> Iterator[Field]:
        yield "sampled", f"{_display.count(len(self.returns), 'episode')}, {_display.count(len(self.points), 'step')}"
        mean, least, most = (_display.number(float(f(self.returns))) for f in (np.mean, np.min, np.max))
        yield "return", f"{mean} on average, from {least} to {most}"


Recorded: TypeAlias = StrPath | ArrayLike | pd.DataFrame | Mapping[str, Any] | Episodes | Environment | None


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
    with Source(source, invariants, options) as policy:
        tell_assumed(policy.labels["assumed"])
        return Player(policy).play(env, episodes, seed)


def is_environment(points: object) -> bool:
    return all(hasattr(points, name) for name in ("observation_space", "reset", "step"))


def record(policy: Source, points: Any, episodes: int, seed: int) -> str | None:
    """Return a CSV file of the points. The policy itself plays an environment."""
    if points is None or isinstance(points, str | os.PathLike):
        return _engine.optional_argument(points)
    if is_environment(points):
        points = Player(policy).play(points, episodes, seed)
    return policy.write(policy.read(points.points if isinstance(points, Episodes) else points))


class Player:
    """A policy in an environment, as the engine runs it."""

    def __init__(self, policy: Source) -> None:
        self.policy, self.chooses = policy, bool(policy.names.actions)
        self.inputs, self._outputs = len(policy.names.inputs), len(policy.names.outputs)

    def play(self, env: Environment, episodes: int, seed: int) -> Episodes:
        if episodes < 1:
            raise InputError(f"episodes is {episodes}, and must be at least 1")
        if hasattr(env, "num_envs"):
            raise InputError("this is a vector of environments; give one, as gymnasium.make returns it")
        self._require_fit(env.action_space)

        def act(point: NDArray[Any]) -> Any:
            if len(point) != self.inputs:
                raise InputError(f"an observation has {len(point)} values, and the policy takes {self.inputs}")
            answer = self.policy.server.answer(self.policy.read(point), 1 if self.chooses else self._outputs)
            return self._action(answer[0, :-1], env.action_space)

        first = int(getattr(env.action_space, "start", 0))
        return replace(run_episodes(act, env, episodes, seed), _names=self.policy.names, _first_action=first)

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
    lengths = np.zeros(episodes, dtype=np.int64)
    try:
        for episode in range(episodes):
            line.show(f"episode {episode + 1} of {episodes}" if episodes > 1 else "")
            observation, over = env.reset(seed=seed + episode)[0], False
            while not over:
                rows.append(_flatten(observation, env.observation_space))
                actions.append(act(rows[-1]))
                observation, reward, terminated, truncated, _ = env.step(actions[-1])
                returns[episode] += float(reward)
                lengths[episode] += 1
                over = terminated or truncated
    finally:
        line.show("")
    return Episodes(returns, np.array(rows), np.array(actions), lengths)


def _flatten(observation: Any, space: Any) -> NDArray[Any]:
    """Copy an observation into one row, with its parts in the space's order."""
    if isinstance(observation, Mapping):
        return np.concatenate([_flatten(observation[key], part) for key, part in space.spaces.items()])
    if isinstance(observation, tuple):
        return np.concatenate([_flatten(*pair) for pair in zip(observation, space.spaces, strict=True)])
    return np.array(observation).ravel()
