"""Make the fixtures in agents/, with stable-baselines3 and sb3-contrib 2.

With stable-baselines3 1.7 and gym 0.23 it makes those in old_agents/.
"""

import functools
import io
import json
import warnings
import zipfile
from collections import OrderedDict
from typing import Any

import numpy as np
import stable_baselines3 as sb3
import torch
from cases import Array, Cases
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize
from torch import nn

OLD = sb3.__version__.startswith("1.")
if OLD:
    import gym
else:
    import gymnasium as gym
    import sb3_contrib as contrib

cases = Cases("old_agents" if OLD else "agents")
spaces = gym.spaces
LARGEST = np.finfo(np.float32).max
OBSERVATIONS = spaces.Box(np.float32([-2.1, -LARGEST, -np.inf]), np.float32([2.5, LARGEST, 3]))
TORQUES = spaces.Box(np.float32([-0.3, 0.5]), np.float32([0.7, 3.25]))
CHOICES = spaces.Discrete(3)
RELU = {"activation_fn": nn.ReLU}


class Spaces(gym.Env):  # type: ignore[misc]
    """An environment that only has spaces."""

    def __init__(self, observations: Any, actions: Any) -> None:
        self.observation_space, self.action_space = observations, actions


class Doubling(FlattenExtractor):
    """An extractor that leaves no trace among the weights."""

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return 2 * observations


def agent(
    name: str,
    algorithm: Any,
    actions: Any,
    arguments: dict[str, Any] | None = None,
    observations: Any = OBSERVATIONS,
    policy: str = "MlpPolicy",
    **options: Any,
) -> Any:
    """Save an agent with random weights."""
    if policy != "LinearPolicy":
        arguments = {"net_arch": [4, 4], **(arguments or {})}
    if issubclass(algorithm, sb3.common.off_policy_algorithm.OffPolicyAlgorithm):
        options["buffer_size"] = 1
    model = algorithm(policy, Spaces(observations, actions), policy_kwargs=arguments, **options)
    torch.manual_seed(4)
    for key, tensor in model.policy.named_parameters():
        tensor.data.normal_(std=0.2 if key.endswith("bias") else 0.8)
    for key, tensor in model.policy.named_buffers():
        if key.endswith(("ra_mean", "ra_var")):
            tensor.uniform_(0.01, 1)
    file = io.BytesIO()
    model.save(file)
    shrink(file, name, keep_weights=not name.startswith("refuse"))
    return model


def shrink(file: io.BytesIO, name: str, keep_weights: bool) -> None:
    """Keep what describes the policy. Schedules hold code, with the machine's folders."""
    with zipfile.ZipFile(file) as source, zipfile.ZipFile(cases.folder / name, "w") as target:
        data = json.loads(source.read("data"))
        for key, value in data.items():
            if isinstance(value, dict) and ":serialized:" in value:
                needed = key in ("policy_class", "policy_kwargs", "observation_space", "action_space")
                data[key] = {":serialized:": value[":serialized:"]} if needed else {}
        for member, content in ("data", json.dumps(data)), ("policy.pth", source.read("policy.pth") if keep_weights else ""):
            target.writestr(zipfile.ZipInfo(member), content, zipfile.ZIP_DEFLATED)


def reads(name: str, says: str, *arguments: Any, **options: Any) -> Any:
    model = agent(name, *arguments, **options)
    shape = model.observation_space.shape
    cases.reads(name, lambda x: model.predict(x.reshape(-1, *shape), deterministic=True)[0], int(np.prod(shape)), says)
    return model


def refuses(name: str, words: list[str], *arguments: Any, **options: Any) -> None:
    agent(f"refuse_{name}.zip", *arguments, **options)
    cases.refuses(f"refuse_{name}.zip", *words)


def normalized(model: Any, name: str, statistics: str, says: str, **options: Any) -> None:
    wrapper = VecNormalize(DummyVecEnv([lambda: Spaces(OBSERVATIONS, TORQUES)]), **options)
    if wrapper.norm_obs:
        wrapper.obs_rms.update(np.random.default_rng(2).normal(0.3, 0.8, (20, 3)))
    wrapper.save(str(cases.folder / statistics))

    def predict(x: Array) -> Array:
        return np.asarray(model.predict(wrapper.normalize_obs(x), deterministic=True)[0])

    cases.reads(f"{name} --normalize {statistics}", predict, 3, says)


def old_agents() -> None:
    model = reads("shared.zip", "shared_net", sb3.PPO, TORQUES, {**RELU, "net_arch": [4, {"pi": [3], "vf": [2]}]})
    normalized(model, "shared.zip", "vecnormalize.pkl", "raw observations", clip_obs=1.5)
    reads("all_shared.zip", "A2C", sb3.A2C, CHOICES, RELU)
    reads("sac_sde.zip", "gSDE", sb3.SAC, TORQUES, use_sde=True)
    reads("ppo_squash.zip", "tanh", sb3.PPO, TORQUES, {**RELU, "squash_output": True}, use_sde=True)
    agent("unsquashed.zip", sb3.PPO, TORQUES, {**RELU, "squash_output": True})
    cases.refuses("unsquashed.zip", "squash_output")


def algorithms() -> None:
    model = reads("ppo.zip", "PPO", sb3.PPO, TORQUES, RELU, max_grad_norm=float("inf"))
    normalized(model, "ppo.zip", "vecnormalize.pkl", "raw observations", clip_obs=1.5, epsilon=0.1)
    normalized(model, "ppo.zip", "rewards_only.pkl", "norm_obs is off", norm_obs=False)
    cases.refuses("ppo.zip --activation relu", "leave out")
    cases.refuses("vecnormalize.pkl", "--normalize")
    reads("ppo_sde.zip", "clip to the action space", sb3.PPO, TORQUES, {**RELU, "share_features_extractor": False}, use_sde=True)
    reads("ppo_squash.zip", "tanh", sb3.PPO, TORQUES, {**RELU, "squash_output": True}, use_sde=True)
    reads("ppo_linear.zip", "action_net", sb3.PPO, CHOICES, {"net_arch": []})
    reads("ppo_masked.zip", "no action is masked", contrib.MaskablePPO, CHOICES, RELU)
    reads("a2c.zip", "A2C", sb3.A2C, CHOICES, {"activation_fn": functools.partial(nn.LeakyReLU, negative_slope=0.3)})
    reads("trpo.zip", "TRPO", contrib.TRPO, TORQUES, {"activation_fn": nn.PReLU})
    reads("dqn.zip", "flattened", sb3.DQN, CHOICES, observations=spaces.Box(-2, 2, (2, 2)))
    cases.refuses("dqn.zip --normalize vecnormalize.pkl", "3 observations", "4 inputs")
    reads("qrdqn.zip", "mean of 5 quantiles", contrib.QRDQN, CHOICES, {"n_quantiles": 5})
    reads("ddpg.zip", "DDPG", sb3.DDPG, TORQUES, {"activation_fn": nn.ReLU6})
    reads("td3.zip", "TD3", sb3.TD3, TORQUES, {"n_critics": 1})
    reads("sac.zip", "actor.log_std.weight", sb3.SAC, TORQUES, {"n_critics": 1})
    reads("sac_unclipped.zip", "SAC", sb3.SAC, TORQUES, {"n_critics": 1, "clip_mean": 0}, use_sde=True)
    reads("tqc.zip", "TQC", contrib.TQC, TORQUES, {"n_critics": 1, "n_quantiles": 3})
    reads("tqc_sde.zip", "±0.5", contrib.TQC, TORQUES, {"n_critics": 1, "n_quantiles": 3, "clip_mean": 0.5}, use_sde=True)
    reads("crossq.zip", "BatchRenorm", contrib.CrossQ, TORQUES, {"n_critics": 1, "batch_norm_eps": 0.25})
    reads("crossq_sde.zip", "gSDE", contrib.CrossQ, TORQUES, {"n_critics": 1, "net_arch": [3]}, use_sde=True)
    reads("crossq_plain.zip", "!BatchRenorm", contrib.CrossQ, TORQUES, {"n_critics": 1, "batch_norm": False})
    model = reads("tanh.zip", "Tanh", sb3.A2C, TORQUES)
    normalized(model, "tanh.zip", "curved_vecnormalize.pkl", "raw observations")
    reads("gelu.zip", "GELU", sb3.TD3, TORQUES, {"n_critics": 1, "activation_fn": nn.GELU})
    reads("ars.zip", "tanh", contrib.ARS, TORQUES)
    reads("ars_clipped.zip", "clip", contrib.ARS, TORQUES, {"squash_output": False})
    reads("ars_discrete.zip", "argmax", contrib.ARS, CHOICES)
    reads("ars_linear.zip", "clip", contrib.ARS, TORQUES, policy="LinearPolicy")


def draw(space: Any) -> tuple[Any, Array]:
    """Some observations, and the same as rows of inputs."""
    space.seed(0)
    samples = [space.sample() for _ in range(24)]
    if isinstance(space, spaces.Dict):
        batch: Any = {key: np.stack([sample[key] for sample in samples]) for key in space.spaces}
        return batch, np.hstack([part.reshape(len(samples), -1) for part in batch.values()])
    return np.stack(samples), np.stack(samples).reshape(len(samples), -1)


def predicts(command: str, model: Any, *says: str, prepare: Any = lambda batch: batch) -> None:
    batch, rows = draw(model.observation_space)
    cases.reads_at(command, lambda _: model.predict(prepare(batch), deterministic=True)[0], rows, *says)


# The keys are not in sorted order.
PARTS = spaces.Dict(
    OrderedDict(
        speed=spaces.Box(-2, 2, (1,)),
        gear=spaces.Discrete(3),
        **{"goal xy": spaces.Box(-1, 3, (2,))},
        doors=spaces.MultiBinary(2),
    )
)


def observation_spaces() -> None:
    for name, space, says in [
        ("one_hot", spaces.Discrete(6), "one-hot"),
        ("one_hots", spaces.MultiDiscrete([3, 1, 2]), "one-hot"),
        ("bits", spaces.MultiBinary([2, 2]), "flattened"),
    ]:
        predicts(f"{name}.zip", agent(f"{name}.zip", sb3.TD3, TORQUES, {"n_critics": 1}, observations=space), says)
    for name, algorithm, actions in [
        ("PPO", sb3.PPO, TORQUES),
        ("MaskablePPO", contrib.MaskablePPO, CHOICES),
        ("DQN", sb3.DQN, CHOICES),
        ("TD3", sb3.TD3, TORQUES),
    ]:
        file = f"dict_{name.lower()}.zip"
        predicts(file, agent(file, algorithm, actions, {**RELU, "net_arch": [5]}, observations=PARTS, policy="MultiInputPolicy"), name)


def action_spaces() -> None:
    for name, algorithm, space in [
        ("multi_discrete", sb3.PPO, spaces.MultiDiscrete([2, 4, 3])),
        ("multi_binary", sb3.PPO, spaces.MultiBinary(3)),
        ("masked_bits", contrib.MaskablePPO, spaces.MultiBinary(3)),
    ]:
        model = agent(f"{name}.zip", algorithm, space, {"net_arch": []})
        for k in 0, 2:
            cases.reads(f"{name}.zip --outputs {k}", lambda x, k=k, model=model: model.predict(x, deterministic=True)[0][:, k], 3)
        for flags in "", " --outputs 3", " --outputs 0,1":
            cases.refuses(f"{name}.zip{flags}", type(space).__name__, "--outputs K", "0 to 2")
    cases.refuses("ppo.zip --outputs 0", "none to choose from")


def wrappers() -> None:
    def statistics(name: str, space: Any, **options: Any) -> Any:
        wrapper = VecNormalize(DummyVecEnv([lambda: Spaces(space, TORQUES)]), clip_obs=1.25, **options)
        batch, _ = draw(space)
        for key, running in wrapper.obs_rms.items() if isinstance(space, spaces.Dict) else [(..., wrapper.obs_rms)]:
            running.update(batch[key])
        wrapper.save(str(cases.folder / name))
        return wrapper

    model = agent("dict_sac.zip", sb3.SAC, TORQUES, {"n_critics": 1}, observations=PARTS, policy="MultiInputPolicy")
    for name, keys in ("all_keys.pkl", ["goal xy", "speed"]), ("one_key.pkl", ["goal xy"]):
        wrapper = statistics(name, PARTS, norm_obs_keys=keys)
        predicts(f"dict_sac.zip --normalize {name}", model, "raw observations", prepare=wrapper.normalize_obs)
    cases.refuses("dict_sac.zip --normalize vecnormalize.pkl", "for a Box observation")
    cases.refuses("ppo.zip --normalize one_key.pkl", "6 observations", "3 inputs")
    cases.refuses("dict_sac.zip --input-mean 1", "discrete")

    wrapper = statistics("frame.pkl", spaces.Box(np.float32([-1, 0]), np.float32([2, 3])))
    model = agent("stacked.zip", sb3.PPO, TORQUES, RELU, observations=VecFrameStack(wrapper, 3).observation_space)
    predicts(
        "stacked.zip --normalize frame.pkl",
        model,
        "3 frames of 2",
        prepare=lambda x: np.hstack([wrapper.normalize_obs(f) for f in np.hsplit(x, 3)]),
    )
    predicts("stacked.zip --input-mean 1 --input-std 2", model, "standardised", prepare=lambda x: (x - 1) / 2)
    cases.refuses("dqn.zip --normalize frame.pkl", "2 observations", "4 inputs")


def refusals() -> None:
    image = spaces.Box(0, 255, (1, 36, 36), np.uint8)
    refuses("cnn", ["CNN"], sb3.DQN, CHOICES, observations=image, policy="CnnPolicy")
    refuses("image", ["is an image"], sb3.DQN, CHOICES, observations=image)
    camera = spaces.Dict(camera=image, pose=OBSERVATIONS)
    refuses("camera", ['"camera"', "is an image"], sb3.DQN, CHOICES, observations=camera, policy="MultiInputPolicy")
    refuses("extractor", ["features extractor", "ONNX"], sb3.DQN, CHOICES, {"features_extractor_class": Doubling})
    refuses("recurrent", ["recurrent", "hidden state"], contrib.RecurrentPPO, CHOICES, policy="MlpLstmPolicy")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for group in [old_agents] if OLD else [algorithms, observation_spaces, action_spaces, wrappers, refusals]:
        group()
    cases.save()
