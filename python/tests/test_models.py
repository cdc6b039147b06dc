"""Live PyTorch modules, Stable-Baselines3 agents and Gymnasium spaces."""

import copy
import runpy
from pathlib import Path

import numpy as np
import pytest
from kit import CAR, ROOT

import eqtree

torch = pytest.importorskip("torch")
gymnasium = pytest.importorskip("gymnasium")
sb3 = pytest.importorskip("stable_baselines3")
nn = torch.nn


@pytest.fixture(autouse=True)
def seeded():
    torch.set_num_threads(1)
    torch.manual_seed(0)


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second, self.head = nn.Linear(3, 4), nn.Linear(4, 4), nn.Linear(4, 2)
        self.norm, self.drop = nn.BatchNorm1d(4), nn.Dropout()

    def forward(self, x):
        x = self.norm(self.first(x * (1 + 2**-20))).relu()
        return 2 * self.head(x + self.drop(self.second(x)).clamp(-0.5, 0.5)).tanh()


class Pair(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(3, 2)

    def forward(self, a, b):
        return self.layer(torch.cat([a, b], 1)).abs()


class Branching(nn.Linear):
    def forward(self, x):
        return super().forward(x) if x.sum() > 0 else -super().forward(x)


def sequential():
    return nn.Sequential(nn.Linear(3, 5), nn.BatchNorm1d(5), nn.LeakyReLU(0.25), nn.Dropout(), nn.Linear(5, 2))


def hooked():
    module = sequential()
    module[0].register_forward_hook(lambda _module, _inputs, output: -output)
    return module


def assert_same_function(tree, forward):
    x = torch.randn(200, 3, dtype=torch.float64)
    # Tighter than float32's precision: the weights must arrive unrounded.
    np.testing.assert_allclose(tree.predict(x), forward(x).detach(), rtol=0, atol=1e-9)


@pytest.mark.parametrize("make", [sequential, hooked, Residual])
def test_a_module_in_training_is_read_for_evaluation_and_left_alone(make):
    module = make()
    module(torch.randn(16, 3))  # gives BatchNorm some statistics
    next(module.children()).eval()
    modes, state = [part.training for part in module.modules()], copy.deepcopy(module.state_dict())
    randomness = torch.get_rng_state()
    tree = eqtree.build(module)
    assert [part.training for part in module.modules()] == modes
    assert all(torch.equal(value, state[name]) for name, value in module.state_dict().items())
    assert torch.equal(randomness, torch.get_rng_state())
    assert_same_function(tree, module.double().eval())


def test_a_pruned_module():
    from torch.nn.utils import prune

    module = sequential()
    prune.l1_unstructured(module[0], "weight", 0.5)
    assert_same_function(eqtree.build(module), module.double().eval())


def test_statistics_beside_the_weights(tmp_path: Path) -> None:
    module = nn.Sequential(nn.Linear(3, 4), nn.ReLU(), nn.Linear(4, 2)).double()
    mean, path = torch.tensor([0.5, -1, 2]), tmp_path / "checkpoint.pt"
    torch.save({"model": module.state_dict(), "obs_mean": mean, "temperature": 0.5}, path)
    with pytest.raises(eqtree.InputError, match='input_mean="obs_mean"'):
        eqtree.build(path)
    tree = eqtree.build(path, input_mean="obs_mean", input_std=[1, 2, 4], input_clip=1, ignore="temperature")
    assert_same_function(tree, lambda x: module(((x - mean) / torch.tensor([1, 2, 4])).clamp(-1, 1)))


def test_a_layer_norm_in_a_state_dict(tmp_path: Path) -> None:
    module, path = nn.Sequential(nn.Linear(3, 4), nn.LayerNorm(4), nn.ReLU(), nn.Linear(4, 1)), tmp_path / "policy.pt"
    torch.save(module.state_dict(), path)
    y = module(torch.ones(3)).item()
    assert eqtree.verify(path, f"assert abs(y0 - ({y:.9f})) < 1e-4", box=[(1, 1)] * 3, hidden_norm="layer")


def test_several_arguments():
    module = Pair()
    with pytest.raises(eqtree.InputError, match="example="):
        eqtree.build(module)
    tree = eqtree.build(module, example=(torch.zeros(1, 2), np.zeros((1, 1))))
    assert_same_function(tree, lambda x: module.double()(x[:, :2], x[:, 2:]))


def test_what_has_no_tree_is_refused():
    with pytest.raises(eqtree.InputError, match="branch"):
        eqtree.build(Branching(3, 1))
    with pytest.raises(eqtree.InputError, match="Tanh"):
        eqtree.build(nn.Sequential(nn.Linear(3, 3), nn.Tanh(), nn.Linear(3, 1)))
    with pytest.raises(eqtree.InputError, match="Tanh"):
        eqtree.build(sb3.PPO("MlpPolicy", "CartPole-v1", device="cpu"))

    class Shielded(sb3.DQN):
        def predict(self, *arguments, **options):
            return 0, None

    with pytest.raises(eqtree.InputError, match="predict of its own"):
        eqtree.build(Shielded("MlpPolicy", "CartPole-v1", buffer_size=1, device="cpu"))


def test_a_curved_module_is_verified_but_has_no_tree() -> None:
    module = nn.Sequential(nn.Linear(1, 3), nn.LayerNorm(3), nn.GELU(), nn.Linear(3, 1))
    domain = "input x in [-1, 1]"
    with pytest.raises(eqtree.InputError, match="LayerNorm"):
        eqtree.build(module, domain)
    sampled = module(torch.linspace(-1, 1, 10_001)[:, None]).max().item()
    assert eqtree.verify(module, domain, asserts=f"y0 <= {sampled + 1e-3}")
    assert not eqtree.verify(module, domain, asserts=f"y0 <= {sampled - 1e-3}")
    assert eqtree.reach(module, domain).outputs["y0"].max == pytest.approx(sampled, abs=1e-4)
    assert sampled + 1e-3 < eqtree.reach(module, domain, precision=0.01).outputs["y0"].max < sampled + 0.03
    with pytest.raises(eqtree.InputError, match="curved"):
        eqtree.build(nn.Linear(1, 1), domain).check(model=module)


def test_a_box_bounds_the_inputs():
    box = gymnasium.spaces.Box(np.float32([-1.2, -np.inf]), np.float32([0.6, np.finfo("float32").max]))
    tree = eqtree.build(CAR, [box, "input position\ninput velocity"])
    assert tree.inputs == ("position", "velocity")
    assert tree.contains([[0, 1e300], [0, -1e300], [0.61, 0]]).tolist() == [True, True, False]


@pytest.mark.parametrize(("algorithm", "name"), [("SAC", "Pendulum-v1"), ("DQN", "MountainCar-v0")])
def test_an_agent_with_its_normalisation(algorithm, name):
    env = sb3.common.vec_env.VecNormalize(sb3.common.env_util.make_vec_env(name, seed=0), clip_obs=1.5)
    agent = getattr(sb3, algorithm)("MlpPolicy", env, policy_kwargs={"net_arch": [6]}, buffer_size=99, device="cpu")
    agent.learn(60)
    space = env.observation_space
    space.seed(0)
    x = np.array([space.low, space.high, *(space.sample() for _ in range(200))])
    tree = eqtree.build(agent)
    np.testing.assert_allclose(tree.predict(x), agent.predict(env.normalize_obs(x), deterministic=True)[0], atol=1e-5)
    assert env.training

    agent.save("agent.zip")
    assert tree.check(model="agent.zip", normalize=env)
    joined = eqtree.Normalized("agent.zip", env)
    assert tree.check(model=joined) and not tree.check(model="agent.zip")
    with pytest.raises(eqtree.InputError, match="statistics already"):
        eqtree.info(joined, normalize=env)
    with pytest.raises(eqtree.InputError, match="name another file"):
        eqtree.draft(joined, output="agent.zip")
    assert not tree.check(model="agent.zip")


def test_the_example(capsys):
    assert runpy.run_path(str(ROOT / "examples/python/cartpole.py"))["main"]() == 0
    assert capsys.readouterr().out.count("holds: ") == 2


def test_outputs_chooses_among_a_modules_results() -> None:
    class Heads(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.actor, self.critic = nn.Linear(2, 3), nn.Linear(2, 1)

        def forward(self, x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
            return self.actor(x), self.critic(x.relu())

    module, x = Heads(), torch.randn(20, 2)
    actor, critic = (y.detach().numpy() for y in module(x))
    np.testing.assert_allclose(eqtree.build(module, outputs=1).predict(x), critic, atol=1e-5)
    np.testing.assert_allclose(eqtree.build(module, outputs=[1, 0]).predict(x), np.hstack([critic, actor]), atol=1e-5)


def test_live_models_stand_wherever_a_path_does():
    env = gymnasium.make("MountainCar-v0", max_episode_steps=20)
    agent = sb3.DQN("MlpPolicy", env, policy_kwargs={"net_arch": [8]}, buffer_size=1, seed=0)
    names = eqtree.draft(agent, env, columns=["position", "velocity"], episodes=1)
    table = eqtree.evaluate(agent, env, names, scores=True, episodes=1)
    x = torch.tensor(table[["position", "velocity"]].to_numpy(), dtype=torch.float32)
    np.testing.assert_allclose(table.filter(like="score."), agent.q_net(x).detach(), atol=1e-5)
    module = agent.q_net.q_net
    assert eqtree.diff(module, module, names).equal
    assert eqtree.explain(module, x[0], names).action == eqtree.explain(agent, x[0], names).action
    runs = eqtree.bench([module, module], names, strategies="auto", runs=1)
    assert set(runs.model) == {"Sequential 0", "Sequential 1"}
    assert eqtree.plot(agent, names)._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(eqtree.InputError, match="vector of environments"):
        eqtree.info(agent, points=agent.get_env())
