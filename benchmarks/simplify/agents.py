"""Compares small trees with the agents that they stand for, and with scikit-learn's.

    python benchmarks/simplify/agents.py ppo-CartPole-v1.zip dqn-Acrobot-v1.zip ...

Each agent is a Stable-Baselines3 file named ALGORITHM-ENVIRONMENT.zip, with its VecNormalize,
if it has one, beside it as .pkl. This needs eqtree, scikit-learn, and gymnasium[box2d].
"""

import importlib
import logging
import sys
import warnings
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import eqtree

LEAVES = 8
TRAINING_EPISODES = 50  # from seed 0
TEST_EPISODES, TEST_SEED = 100, 100_000  # far from every seed of the training
# Gymnasium no longer has the version that these were trained in.
SUCCESSORS = {"LunarLander-v2": "LunarLander-v3"}


def play_classifier(classifier: Any, env: gymnasium.Env[Any, Any]) -> list[float]:
    returns = []
    for episode in range(TEST_EPISODES):
        observation, total, over = env.reset(seed=TEST_SEED + episode)[0], 0.0, False
        while not over:
            observation, reward, terminated, truncated, _ = env.step(int(classifier.predict([observation])[0]))
            total, over = total + float(reward), terminated or truncated
        returns.append(total)
    return returns


def standard_error(returns: Any) -> float:
    return float(np.std(returns, ddof=1) / np.sqrt(len(returns)))


def mean(returns: Any) -> str:
    return f"{np.mean(returns):.1f} ± {standard_error(returns):.1f}"


def compare(agent: Path) -> list[str]:
    name = agent.stem.partition("-")[2]
    env = gymnasium.make(SUCCESSORS.get(name, name))
    normalize = agent.with_suffix(".pkl") if agent.with_suffix(".pkl").exists() else None
    training = eqtree.play(agent, env, episodes=TRAINING_EPISODES, normalize=normalize)
    test = eqtree.play(agent, env, episodes=TEST_EPISODES, seed=TEST_SEED, normalize=normalize)

    cart = importlib.import_module("sklearn.tree").DecisionTreeClassifier(max_leaf_nodes=LEAVES, random_state=0)
    cart.fit(training.points, training.actions)
    tree = eqtree.simplify(agent, leaves=LEAVES, points=training.points, normalize=normalize)
    assert tree.simplified is not None
    returns = eqtree.play(tree, env, episodes=TEST_EPISODES, seed=TEST_SEED).returns
    shortfall, after_loop = test.returns - returns, ""
    if shortfall.mean() > standard_error(shortfall):
        taught = eqtree.simplify(agent, leaves=LEAVES, env=env, episodes=TRAINING_EPISODES, normalize=normalize)
        assert taught.simplified is not None
        after_loop = mean(eqtree.play(taught, env, episodes=TEST_EPISODES, seed=TEST_SEED).returns)
        agreement = np.mean(taught.predict(test.points) == test.actions)
        print(f"after the loop: {taught.simplified}; agreement in the test {agreement:.1%}", file=sys.stderr)
    return [
        agent.stem,
        str(tree.leaves),
        *(f"{np.mean(fitted.predict(test.points) == test.actions):.1%}" for fitted in (tree, cart)),
        *(mean(test.returns), mean(returns), after_loop, mean(play_classifier(cart, env))),
        *(f"{tree.simplified.seen:g}", f"{tree.simplified.bound:g}"),
    ]


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    logging.basicConfig(level=logging.INFO, format="%(message)s")  # the loop's rounds
    warnings.filterwarnings("ignore", "a point lies outside", eqtree.EngineWarning)  # new episodes go farther
    header = ["Agent", "Leaves", "Agreement", "scikit-learn's", "Network's return", "Tree's", "After the loop"]
    header += ["scikit-learn's", "Error seen", "Proved"]
    print("|", " | ".join(header), "|\n|" + "---|" * len(header))
    for agent in sys.argv[1:]:
        print("|", " | ".join(compare(Path(agent))), "|", flush=True)


if __name__ == "__main__":
    main()
