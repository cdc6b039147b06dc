"""Trains dqn.zip, the tutorial's agent: python train.py [SEED]. Another machine may give other weights."""

import sys

import gymnasium
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

ENVIRONMENT = "MountainCar-v0"


def train(seed: int) -> None:
    torch.set_num_threads(1)
    # The RL Baselines3 Zoo's settings for this task, with a smaller network.
    agent = DQN(
        "MlpPolicy",
        ENVIRONMENT,
        learning_rate=4e-3,
        batch_size=128,
        buffer_size=10_000,
        learning_starts=1000,
        gamma=0.98,
        target_update_interval=600,
        train_freq=16,
        gradient_steps=8,
        exploration_fraction=0.2,
        exploration_final_eps=0.07,
        policy_kwargs={"net_arch": [64, 64]},
        seed=seed,
    )
    judge, best = Monitor(gymnasium.make(ENVIRONMENT)), -200.0
    judge.reset(seed=seed)
    agent.learn(60_000)
    # DQN's return swings widely from one stage to the next, so keep the best.
    agent.exploration_schedule = lambda _: 0.07
    for _ in range(30):
        agent.learn(3000, reset_num_timesteps=False)
        returns, _ = evaluate_policy(agent, judge, n_eval_episodes=20, return_episode_rewards=True)
        assert isinstance(returns, list)
        if min(returns) > best:
            best = min(returns)
            agent.save("dqn.zip", exclude=["exploration_schedule", "lr_schedule", "ep_info_buffer"])
            print(f"{agent.num_timesteps} steps: the worst of 20 returns is {best}", flush=True)


if __name__ == "__main__":
    train(int(sys.argv[1]) if sys.argv[1:] else 0)
