"""Writes what real exporters make of small networks, for TestAgainstRuntime.

    python exported_graphs.py torch exported_torch.jsonl.gz      (also: curves, sklearn, keras)
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from random_graphs import Case, case, write


def stripped(model: onnx.ModelProto) -> bytes:
    """Drops the stack traces, which are large and name the exporting machine's files."""
    for part in [model, model.graph, *model.graph.node, *model.graph.input, *model.graph.output, *model.graph.initializer]:
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    model.graph.ClearField("value_info")
    return bytes(model.SerializeToString())


def torch_cases(path: Path, curved: bool = False) -> Iterator[Case]:
    import gymnasium
    import stable_baselines3 as sb3
    import torch
    from torch import nn
    from torch.nn import functional

    class Net(nn.Module):
        def __init__(self, step: Callable[..., Any], *parts: nn.Module) -> None:
            super().__init__()
            self.step, self.parts = step, nn.ModuleList(parts)

        def forward(self, x: torch.Tensor) -> Any:
            return self.step(x, *self.parts)

    def mlp(outputs: int = 3, *between: nn.Module) -> nn.Module:
        return nn.Sequential(nn.Linear(4, 6), *(between or [nn.ReLU()]), nn.Linear(6, outputs))

    def assign(x: torch.Tensor, f: nn.Module) -> torch.Tensor:
        y = f(x)
        y[:, 0] = y[:, 1] * 2
        return y

    def policy(algorithm: Any, environment: str, unit: type = nn.ReLU) -> Net:
        agent = algorithm("MlpPolicy", gymnasium.make(environment), seed=0, policy_kwargs={"net_arch": [6], "activation_fn": unit})
        if algorithm is sb3.PPO:
            nn.init.normal_(agent.policy.action_net.weight)
        return Net(lambda x, p: p(x, deterministic=True), agent.policy)

    torch.manual_seed(0)
    torch.distributions.Distribution.set_default_validate_args(False)
    norm = nn.BatchNorm1d(6)
    norm(torch.randn(9, 6) * 3 + 1)
    low, high = torch.tensor([-2, 0.1, -0.3]), torch.tensor([2, 0.7, 0.1])
    image = nn.Sequential(nn.Conv2d(2, 2, 2, padding=1, padding_mode="reflect"), nn.BatchNorm2d(2), nn.PReLU(2),
                          nn.MaxPool2d(2, ceil_mode=True), nn.AvgPool2d(2, 1, 1), nn.AdaptiveAvgPool2d(1), nn.Flatten())
    nets: dict[str, tuple[nn.Module, list[int]]] = {
        "units": (mlp(3, nn.ReLU(), norm, nn.Dropout(), nn.ReLU6(), nn.Hardtanh(), nn.Hardsigmoid(), nn.PReLU(6)), [4]),
        "unscale": (Net(lambda x, f: (low + 0.5 * (f(x).tanh() + 1) * (high - low)), mlp()), [4]),
        "squash and clamp": (Net(lambda x, f: (2 * f(x).tanh()).clamp(-2, 2), mlp()), [4]),
        "tensor clamp": (Net(lambda x, f: torch.clamp(f(x.clamp(min=-1)), low, high), mlp()), [4]),
        "chunk": (Net(lambda x, f: f(x).chunk(2, -1)[0].tanh(), mlp(4)), [4]),
        "two heads": (Net(lambda x, f, g: torch.cat([f(x).tanh(), 3 * g(x).tanh()], 1), mlp(), mlp(1)), [4]),
        "squeeze": (Net(lambda x, f: f(x.view(x.size(0), -1)).squeeze(1), mlp(1)), [2, 2]),
        "columns": (Net(lambda x, f: f(torch.stack([x[:, 3], x[:, 0] - x[:, 1], -x[:, 2], x[..., -1]], 1).flip(1))[:, [2, 0]], mlp()), [4]),
        "assign": (Net(assign, mlp()), [4]),
        "max": (Net(lambda x, f: f(x).max(1)[1], mlp(6)), [4]),
        "twin critics": (Net(lambda x, f, g: torch.min(f(x), g(x)) - f(x).amax(1, keepdim=True), mlp(), mlp()), [4]),
        "quantiles": (Net(lambda x, f: f(x).view(-1, 3, 4).mean(1).argmax(1), mlp(12)), [4]),
        "log softmax": (Net(lambda x, f: functional.log_softmax(f(x), 1).exp(), mlp()), [4]),
        "weight norm": (nn.utils.parametrizations.weight_norm(nn.Linear(4, 3)), [2, 4]),
        "image": (image, [2, 4, 4]),
        "ppo discrete": (policy(sb3.PPO, "CartPole-v1"), [4]),
        "ppo continuous": (policy(sb3.PPO, "Pendulum-v1"), [3]),
        "sac": (policy(sb3.SAC, "Pendulum-v1"), [3]),
        "dqn": (policy(sb3.DQN, "CartPole-v1"), [4]),
    }
    exporters: dict[str, dict[str, Any]] = {
        "legacy 11": {"dynamo": False, "opset_version": 11, "do_constant_folding": False},
        "legacy 17": {"dynamo": False, "opset_version": 17, "dynamic_axes": {"x": {0: "batch"}}},
        "dynamo": {"dynamo": True, "verbose": False},
    }
    if curved:
        exporters = {"legacy 13": exporters.pop("legacy 11") | {"opset_version": 13}} | exporters

        def attend(x: torch.Tensor, f: nn.Module) -> torch.Tensor:
            return torch.softmax(f(x) @ f(x).transpose(1, 2) / 3**0.5, -1) @ x

        def by_hand(x: torch.Tensor, f: nn.Module) -> torch.Tensor:
            y = f(x)
            return y * torch.rsqrt(y.pow(2).mean(-1, keepdim=True) + 1e-6) + functional.normalize(y) + y.std(1, keepdim=True)

        layer_norm = nn.LayerNorm(6)
        for parameter in layer_norm.parameters():
            nn.init.normal_(parameter)
        units = [nn.Tanh(), nn.Sigmoid(), nn.ELU(0.7), nn.SELU(), nn.CELU(0.7), nn.GELU(), nn.GELU("tanh"), nn.SiLU(), nn.Mish(), nn.Softplus(),
                 nn.Softplus(3, 2), nn.Softsign(), nn.Hardswish(), nn.LogSigmoid(), nn.Tanhshrink(), nn.Hardshrink(), nn.Softshrink(),
                 nn.Softmax(1), nn.LogSoftmax(1), layer_norm, nn.GroupNorm(2, 6)]
        nets = {str(unit): (mlp(3, unit), [4]) for unit in units} | {
            "glu": (nn.Sequential(nn.Linear(4, 6), nn.GLU()), [4]),
            "norms by hand": (Net(by_hand, mlp()), [4]),
            "attention": (Net(attend, mlp()), [3, 4]),
            "squashed and plain": (Net(lambda x, f, g: torch.cat([f(x).tanh(), g(x), f(x).sigmoid()], 1), mlp(), mlp(1)), [4]),
            "plant": (Net(lambda x, f: f(x).sin() * x[:, :1].cos() / (2 + x[:, 1:] ** 2) + (x[:, 1:] / 3).tan(), mlp()), [4]),
            "dead band": (Net(lambda x, f: torch.where((x[:, 1:].abs() >= 0.5) & ~(x[:, :1] > 1), f(x), 0.25), mlp()), [4]),
            "ppo tanh": (policy(sb3.PPO, "Pendulum-v1", nn.Tanh), [3]),
            "sac gelu": (policy(sb3.SAC, "Pendulum-v1", nn.GELU), [3]),
        }
    for name, (net, shape) in nets.items():
        for exporter, options in exporters.items():
            torch.onnx.export(net.eval(), (torch.zeros(1, *shape),), path, input_names=["x"], **options)
            yield case(f"{name}, {exporter}", stripped(onnx.load(path)), {"x": [1, *shape]})


def sklearn_cases(_: Path) -> Iterator[Case]:
    from skl2onnx import to_onnx
    from sklearn import (
        compose,
        decomposition,
        impute,
        linear_model,
        neural_network,
        pipeline,
        preprocessing,
        svm,
    )

    x = np.random.default_rng(0).normal(size=(60, 3)).astype(np.float32)
    small = {"hidden_layer_sizes": (5,), "random_state": 0, "solver": "lbfgs", "max_iter": 20}
    binary, classes = (x[:, 0] > 0).astype(int), x.argmax(1)
    columns = compose.ColumnTransformer([("a", preprocessing.RobustScaler(), [2, 0]), ("b", "passthrough", [1])])
    fits = {
        "binary": ([neural_network.MLPClassifier(**small)], binary),
        "classes": ([impute.SimpleImputer(), preprocessing.MinMaxScaler(clip=True), neural_network.MLPClassifier(**small)], classes),
        "columns": ([columns, decomposition.PCA(2, whiten=True), neural_network.MLPRegressor(**small)], x[:, :2]),
        "logistic": ([preprocessing.MaxAbsScaler(), linear_model.LogisticRegression()], classes),
        "binary logistic": ([linear_model.LogisticRegression()], binary),
        "ridge": ([preprocessing.StandardScaler(), linear_model.Ridge()], x[:, :2]),
        "ridge classifier": ([linear_model.RidgeClassifier()], binary),
        "svm": ([svm.LinearSVC()], binary),
    }
    for name, (steps, y) in fits.items():
        for dtype in (np.float32, np.float64):
            if dtype is np.float32 or name in ("binary", "logistic"):
                options = {"zipmap": False} if dtype is np.float64 else None
                estimator = pipeline.make_pipeline(*steps) if len(steps) > 1 else steps[0]
                model = to_onnx(estimator.fit(x, y), x[:1].astype(dtype), options=options)
                yield case(f"{name}, {dtype.__name__}", stripped(model), {"X": [1, 3]}, dtype)


def keras_cases(path: Path) -> Iterator[Case]:
    import keras
    from keras import layers

    keras.utils.set_random_seed(0)
    normalization = layers.Rescaling([0.3, 2, 0.7], [1, -0.1, 3])
    nets = {
        "dense": ([normalization, layers.Dense(5, "relu"), layers.BatchNormalization(), layers.Dropout(0.5), layers.Dense(3, "softmax")], [3]),
        "units": ([layers.Dense(5, "relu6"), layers.Dense(4), layers.LeakyReLU(0.1), layers.Dense(4, "hard_sigmoid"), layers.Dense(2)], [3]),
        "prelu": ([layers.Dense(4), layers.PReLU("random_normal"), layers.ReLU(1.5, 0.1), layers.Dense(2, "tanh"), layers.Rescaling(2, 1)], [3]),
        "image": ([layers.Conv2D(2, 2, padding="same", activation="relu"), layers.MaxPool2D(), layers.Flatten(), layers.Dense(2)], [4, 4, 2]),
        "series": ([layers.Conv1D(2, 2, padding="causal"), layers.AveragePooling1D(2, 1, "same"), layers.Dense(3, "relu"),
                    layers.GlobalAveragePooling1D(), layers.Dense(1, "sigmoid")], [4, 2]),
    }
    for name, (parts, shape) in nets.items():
        net = keras.Sequential([keras.Input(shape), *parts])
        net(np.zeros([1, *shape]))
        net.export(str(path), format="onnx")
        model = onnx.load(path)
        yield case(f"keras {name}", stripped(model), {model.graph.input[0].name: [1, *shape]})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        cases = {"torch": torch_cases, "curves": lambda path: torch_cases(path, curved=True),
                 "sklearn": sklearn_cases, "keras": keras_cases}[sys.argv[1]]
        write(sys.argv[2], cases(Path(folder, "model.onnx")))
