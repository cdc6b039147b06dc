"""Train an agent, turn it into a tree, drive with the tree, and prove a property of it.

pip install . stable-baselines3
python examples/python/cartpole.py
"""

import sys
from collections.abc import Callable
from typing import Any

import gymnasium
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

import eqtree

ENVIRONMENT = "CartPole-v1"

# An episode ends before position or angle leaves these bounds.
INVARIANTS = """
input position in [-2.5, 2.5]
input speed
input angle in [-0.25, 0.25]
input spin
action left, right
"""

PROPERTY = """
let calm = abs(position) <= 0.5 and abs(speed) <= 0.5 and abs(spin) <= 2
assert "catches right": calm and angle >= 0.05 and spin >= 1 -> action == right
assert "catches left": calm and angle <= -0.05 and spin <= -1 -> action == left
"""


def mean_return(policy: Callable[[Any], Any], episodes: int = 5) -> float:
    total = 0.0
    with gymnasium.make(ENVIRONMENT) as env:
        for seed in range(episodes):
            observation, _ = env.reset(seed=seed)
            ended = False
            while not ended:
                observation, reward, terminated, truncated, _ = env.step(policy(observation))
                total += float(reward)
                ended = terminated or truncated
    return total / episodes


def main() -> int:
    torch.set_num_threads(1)  # more only slow down so small a network
    env = VecNormalize(make_vec_env(ENVIRONMENT, n_envs=8, seed=0))
    # PPO's default activation is Tanh, which has no exact tree.
    policy = {"activation_fn": torch.nn.ReLU, "net_arch": {"pi": [8, 8], "vf": [32, 32]}}
    agent = PPO(
        "MlpPolicy", env, policy_kwargs=policy, n_steps=128, batch_size=256, learning_rate=3e-3, seed=0, device="cpu"
    )
    agent.learn(20_000)

    # The tree includes VecNormalize, so it takes raw observations.
    tree = eqtree.build(agent, INVARIANTS)
    print(tree)
    print(tree.explain([0, 0, 0.1, 1]))

    by_agent = mean_return(lambda x: agent.predict(env.normalize_obs(x), deterministic=True)[0])
    by_tree = mean_return(tree.predict)
    print(f"mean return: {by_agent} by the agent, {by_tree} by the tree")

    proof = eqtree.verify(tree, PROPERTY)
    print(proof)
    return 0 if proof and by_agent == by_tree else 1


if __name__ == "__main__":
    sys.exit(main())
