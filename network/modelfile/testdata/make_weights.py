"""Make the fixtures in weights/. Needs torch, safetensors and numpy."""

import pickle
from collections import OrderedDict
from typing import Any

import numpy as np
import torch
from cases import Array
from models import Custom, TorchCases, mlp, shaken
from torch import Tensor, nn
from torch.nn import Linear, ReLU, Sequential
from torch.nn.utils import prune

cases = TorchCases("weights")
save, state, whole, reads = cases.write, cases.state, cases.whole, cases.computes
relu = torch.relu


def encodings() -> None:
    net = shaken(mlp(2, 4, 3, 2))
    tensors = net.state_dict()
    save("zip.pt", tensors, _use_new_zipfile_serialization=True)
    save("protocol5.pt", tensors, pickle_protocol=5)
    save("arrays.pt", {name: tensor.numpy() for name, tensor in tensors.items()})
    save("parameters.pt", list(net.parameters()))
    save("plain.safetensors", tensors)
    (cases.folder / "dumped.pkl").write_bytes(pickle.dumps(tensors))
    views = {name: tensor.T.contiguous().T if tensor.dim() == 2 else tensor.repeat_interleave(3)[1::3] for name, tensor in tensors.items()}
    save("views.pt", views)
    for name in ["zip.pt", "protocol5.pt", "arrays.pt", "parameters.pt", "plain.safetensors", "dumped.pkl", "views.pt"]:
        reads(name, net, "the activation is relu")
    reads("zip.pt --activation leaky_relu:0.25", Sequential(net[0], nn.LeakyReLU(0.25), net[2], nn.LeakyReLU(0.25), net[4]))
    reads("zip.pt --activation identity", Sequential(net[0], net[2], net[4]))
    curves = {
        "tanh": nn.Tanh(),
        "sigmoid": nn.Sigmoid(),
        "elu": nn.ELU(),
        "elu:0.5": nn.ELU(0.5),
        "gelu": nn.GELU(),
        "gelu:tanh": nn.GELU("tanh"),
        "silu": nn.SiLU(),
        "softplus": nn.Softplus(),
        "mish": nn.Mish(),
    }
    for kind, curve in curves.items():
        reads(f"zip.pt --activation {kind}", Sequential(net[0], curve, net[2], curve, net[4]))
    reads("zip.pt --layers 0,tanh,2,relu,4,sigmoid", Sequential(net[0], nn.Tanh(), net[2], ReLU(), net[4], nn.Sigmoid()))
    cases.refuses("zip.pt --activation snake", "relu, leaky_relu:SLOPE")
    cases.refuses("zip.pt --prefix actor", "no module named", "actor")
    cases.refuses("zip.pt --normalize zip.pt", "vecnormalize.pkl")
    for name, dtype in ("half.pt", torch.half), ("bfloat16.safetensors", torch.bfloat16), ("double.pt", torch.double):
        save(name, net.to(dtype).state_dict())
        reads(name, net.float())
    save("float8.pt", {"weight": torch.ones(2, 2).to(torch.float8_e4m3fn)}, _use_new_zipfile_serialization=True)
    cases.refuses("float8.pt", "float32")
    save("expanded.pt", {"weight": torch.ones(1).expand(4000, 4000)})
    cases.refuses("expanded.pt", "does not fit")


def checkpoints() -> None:
    actor, critic = shaken(mlp(2, 3, 2)), shaken(mlp(2, 3, 1))
    optimizer = torch.optim.Adam(actor.parameters())
    actor(torch.ones(2)).sum().backward()
    optimizer.step()
    wrapped = Custom(module=actor).state_dict()
    save("checkpoint.pt", {"model": wrapped, "optimizer": optimizer.state_dict(), "loss": torch.ones(()), "rewards": [1.5, np.float64(2)]})
    reads("checkpoint.pt", actor, "optimizer.*")
    save("two_dicts.pt", {"actor": actor.state_dict(), "critic": critic.state_dict(), "obs_mean": torch.ones(2)})
    save("two_networks.pt", {"state": Custom(a=actor, b=critic).state_dict()})
    cases.refuses("two_dicts.pt", "--prefix actor", "--prefix critic")
    cases.refuses("two_dicts.pt --prefix actor", "--input-mean obs_mean")
    reads("two_dicts.pt --prefix actor --input-mean none", actor, "critic.0.weight")
    cases.refuses("two_networks.pt", "--prefix state.a", "--prefix state.b")
    reads("two_networks.pt --prefix b.", critic)
    cases.refuses("two_networks.pt --layers 0,2", "state.a.0, state.b.0")
    save("configured.pt", {"config": {"activation": nn.GELU}, "model": actor.state_dict()})
    cases.refuses("configured.pt", "GELU")
    reads("configured.pt --activation relu", actor)


def named_layers() -> None:
    m = state("backwards.pt", Custom(out=Linear(3, 2), fc1=Linear(2, 3), fc2=Linear(3, 3)))
    reads("backwards.pt", lambda x: m.out(relu(m.fc2(relu(m.fc1(x))))))
    m = state("ring.pt", Custom(zeta=Linear(2, 3), mid=Linear(3, 3), alpha=Linear(3, 2)))
    reads("ring.pt", lambda x: m.alpha(relu(m.mid(relu(m.zeta(x))))))
    save("ring.safetensors", m.state_dict())
    cases.refuses("ring.safetensors", "order", "--layers zeta,mid,alpha")
    m = state("squares.pt", Custom(a=Linear(2, 3), c=Linear(3, 3), b=Linear(3, 3), d=Linear(3, 1)))
    cases.refuses("squares.pt", "order", "--layers a,c,b,d", "--layers a,b,c,d")
    reads("squares.pt --layers a,b,c,d", lambda x: m.d(relu(m.c(relu(m.b(relu(m.a(x))))))))
    state("contrary.pt", Custom(fc1=Linear(2, 3), fc3=Linear(3, 3), fc2=Linear(3, 3), fc4=Linear(3, 1)))
    cases.refuses("contrary.pt", "order")
    m = state("numbered.safetensors", Custom(fc8=Linear(2, 3), fc9=Linear(3, 3), fc10=Linear(3, 3), head=Linear(3, 1)))
    reads("numbered.safetensors", lambda x: m.head(relu(m.fc10(relu(m.fc9(relu(m.fc8(x))))))))
    m = state("list.pt", Custom(layers=nn.ModuleList([Linear(2, 3), Linear(3, 3)]), out=Linear(3, 1)))
    reads("list.pt", lambda x: m.out(relu(m.layers[1](relu(m.layers[0](x))))))


def hinted_orders() -> None:
    hints = {"lettered": "fc_a fc_b fc_c fc_d", "counted": "layer_one layer_two layer_three out", "mixed": "fc0 dense1 lin2 q"}
    for name, names in hints.items():
        layers = [Linear(2, 3), Linear(3, 3), Linear(3, 3), Linear(3, 1)]
        m = state(f"{name}.pt", Custom(**dict(zip(names.split(), layers, strict=True))))
        reads(f"{name}.pt", Sequential(layers[0], ReLU(), layers[1], ReLU(), layers[2], ReLU(), layers[3]))
    save("mixed.safetensors", m.state_dict())
    cases.refuses("mixed.safetensors", "order")
    state("unhinted.pt", Custom(embed=Linear(2, 3), hidden=Linear(3, 3), middle=Linear(3, 3), out=Linear(3, 1)))
    cases.refuses("unhinted.pt", "order", "--layers embed,hidden,middle,out")


def heads() -> None:
    pi = Custom(net=Sequential(Linear(2, 3), ReLU()), mu_layer=Linear(3, 1), log_std_layer=Linear(3, 1))
    state("heads.pt", Custom(pi=pi, q=mlp(3, 3, 1)))
    cases.refuses("heads.pt", "--layers pi.net,pi.mu_layer", "--layers pi.net,pi.log_std_layer", "--prefix q")
    cases.refuses("heads.pt --prefix pi", "--layers net,mu_layer")
    for flags in "--layers pi.net,pi.mu_layer", "--prefix pi --layers net,mu_layer", "--prefix pi --layers pi.net,pi.mu_layer":
        reads(f"heads.pt {flags} --final tanh --scale 2", lambda x: 2 * torch.tanh(pi.mu_layer(pi.net(x))))
    state("square_heads.pt", Custom(fc=Linear(2, 3), log_std=Linear(3, 3), mu=Linear(3, 3)))
    cases.refuses("square_heads.pt", "--layers fc,mu")
    m = state("scaled.pt", Custom(net=mlp(2, 3, 1), action_scale=torch.tensor([2.0])))
    cases.refuses("scaled.pt", "action_scale", "--scale", "--ignore action_scale")
    reads("scaled.pt --scale 2", lambda x: 2 * m.net(x))
    reads("scaled.pt --layers net", m.net, "no part is played by action_scale")
    m = state("open_end.pt", Custom(body=mlp(2, 4, 3), head=Linear(3, 1)))
    cases.refuses("open_end.pt", "whether one runs", "--layers body.0,relu,body.2,relu,head")
    reads("open_end.pt --layers body,identity,head", lambda x: m.head(m.body(x)))
    reads("open_end.pt --layers body,relu,head", lambda x: m.head(relu(m.body(x))))
    state("residual.pt", Custom(stem=Linear(2, 3), block=Custom(fc1=Linear(3, 4), fc2=Linear(4, 3)), out=Linear(3, 1)))
    cases.refuses("residual.pt", "residual", "ONNX")
    save("twins.safetensors", {f"l{i}.weight": torch.ones(2 + i % 2, 3 - i % 2) for i in range(1, 5)})
    cases.refuses("twins.safetensors", "several networks")
    m = state("tanh_module.pt", Custom(fc1=Linear(2, 3), fc2=Linear(3, 1), tanh=nn.Tanh()))
    cases.refuses("tanh_module.pt", "Tanh", "--final tanh")
    reads("tanh_module.pt --final tanh", lambda x: m.tanh(m.fc2(relu(m.fc1(x)))))


def sequences() -> None:
    norm = nn.BatchNorm1d
    for name, net, says in [
        ("adjacent.pt", Sequential(Linear(2, 3), Linear(3, 3), ReLU(), nn.Dropout(), Linear(3, 1)), "no activation runs between"),
        (
            "nested.pt",
            Sequential(nn.Flatten(), Sequential(Linear(2, 3), ReLU()), Sequential(Linear(3, 3)), ReLU(), Linear(3, 1)),
            "no weights",
        ),
        ("norms.pt", Sequential(norm(2), Linear(2, 3), norm(3), ReLU(), Linear(3, 3), ReLU(), norm(3, affine=False), Linear(3, 1)), "eps"),
        ("prelu.pt", Sequential(Linear(2, 3), nn.PReLU(3), Linear(3, 3), nn.PReLU(), Linear(3, 1)), "is a PReLU"),
    ]:
        reads(name, state(name, net), says)
    net = state("trailing.pt", Sequential(*mlp(2, 3, 1), nn.Tanh()))
    reads("trailing.pt", net[:-1], "pass --final")
    net = state("gapless.pt", Sequential(Linear(2, 3), Linear(3, 1)))
    cases.refuses("gapless.pt", "--activation relu")
    reads("gapless.pt --layers 0,identity,1", net)
    net = state("around_norm.pt", Sequential(Linear(2, 3), ReLU(), norm(3), nn.Dropout(), Linear(3, 1)))
    cases.refuses("around_norm.pt", "before or after the BatchNorm")
    reads("around_norm.pt --layers 0,relu,2,4", net)
    m = state("named_norms.pt", Custom(fc1=Linear(2, 3), fc2=Linear(3, 3), fc3=Linear(3, 1), bn1=norm(3), bn2=norm(3)))
    reads("named_norms.pt", lambda x: m.fc3(relu(m.bn2(m.fc2(relu(m.bn1(m.fc1(x))))))), "before the activation")
    state(
        "norm_list.pt", Custom(layers=nn.ModuleList([Linear(2, 3), Linear(3, 3)]), bns=nn.ModuleList([norm(3), norm(3)]), out=Linear(3, 1))
    )
    cases.refuses("norm_list.pt", "BatchNorm", "--layers")
    m = state("shared_prelu.pt", Custom(fc1=Linear(2, 3), act=nn.PReLU(), fc2=Linear(3, 4), fc3=Linear(4, 1)))
    cases.refuses("shared_prelu.pt", "--layers")
    reads("shared_prelu.pt --layers fc1,act,fc2,act,fc3", lambda x: m.fc3(m.act(m.fc2(m.act(m.fc1(x))))))
    cases.refuses("shared_prelu.pt --layers fc1,fc2,fc3", "act.weight")
    reads("shared_prelu.pt --layers fc1,fc2,fc3 --ignore act", lambda x: m.fc3(relu(m.fc2(relu(m.fc1(x))))), "act plays no part")
    net = shaken(mlp(2, 4, 1))
    prune.l1_unstructured(net[0], "weight", 0.25)
    save("pruned.pt", net.state_dict())
    reads("pruned.pt", net)
    for name, layer, word in [
        ("layer_norm.pt", nn.LayerNorm(2), "LayerNorm"),
        ("recurrent.pt", nn.GRU(2, 2), "recurrent"),
        ("conv.pt", nn.Conv1d(2, 2, 1), "ONNX"),
        ("weight_norm.pt", nn.utils.parametrizations.weight_norm(Linear(2, 2), dim=1), "ONNX"),
    ]:
        state(name, Sequential(layer, ReLU(), Linear(2, 1)))
        cases.refuses(name, word)


def declared_activations() -> None:
    net = state("relu_first.pt", Sequential(OrderedDict(fc1=Linear(2, 3), relu1=ReLU(), bn1=nn.BatchNorm1d(3), fc2=Linear(3, 1))))
    cases.refuses("relu_first.pt", "before or after the BatchNorm")
    reads("relu_first.pt --layers fc1,relu,bn1,fc2", net)
    net = state("norm_first.pt", Sequential(OrderedDict(fc1=Linear(2, 8), bn1=nn.BatchNorm1d(8), relu1=ReLU(), fc2=Linear(8, 1))))
    reads("norm_first.pt", net)


def negate(_module: nn.Module, _inputs: Any, output: Tensor) -> Tensor:
    return -output


def pickled_modules() -> None:
    leaky = nn.LeakyReLU(0.2)
    net = Sequential(
        Linear(2, 3), nn.BatchNorm1d(3, eps=0.5), leaky, nn.Dropout(), Sequential(Linear(3, 3), leaky), Linear(3, 2), nn.Softmax(1)
    )
    reads("whole.pt", whole("whole.pt", net), "PyTorch module", "rounded once")
    cases.refuses("whole.pt --activation relu", "does not apply")
    net = Sequential(Linear(2, 3), nn.ReLU6(), nn.PReLU(3), Linear(3, 3), nn.Hardtanh(-1, 2), Linear(3, 2), nn.Hardsigmoid())
    reads("whole_clips.pt", whole("whole_clips.pt", net))
    net = whole("log_softmax.pt", Sequential(Linear(2, 3), nn.LogSoftmax(1)))
    cases.refuses("log_softmax.pt", "--final argmax")
    reads("log_softmax.pt --final argmax", lambda x: net(x).argmax(1))
    for name, activation in ("hidden_tanh.pt", nn.Tanh()), ("gelu.pt", nn.GELU()):
        reads(name, whole(name, Sequential(Linear(2, 1), activation, Linear(1, 1))), type(activation).__name__)
    cases.refuses("hidden_tanh.pt --activation relu", "does not apply")
    hooked = Linear(2, 1)
    hooked.register_forward_hook(negate)
    whole("hook.pt", hooked)
    cases.refuses("hook.pt", "hook", "ONNX")
    m = whole("custom.pt", Custom(body=Sequential(Linear(2, 3), leaky), fc=Linear(3, 3), mu=Linear(3, 1), value=Linear(3, 1)))
    cases.refuses("custom.pt", "Custom", "ONNX", "--layers body,fc,mu")
    reads("custom.pt --layers body,fc,mu", lambda x: m.mu(relu(m.fc(m.body(x)))), "the activation is relu")
    m = whole("custom_leaky.pt", Custom(fc1=Linear(2, 3), fc2=Linear(3, 1), act=leaky))
    cases.refuses("custom_leaky.pt --layers fc1,fc2", "leaky_relu:0.2")
    reads("custom_leaky.pt --layers fc1,act,fc2", lambda x: m.fc2(m.act(m.fc1(x))))
    whole("custom_function.pt", Custom(fc1=Linear(2, 1), fc2=Linear(1, 1), activation=torch.tanh))
    cases.refuses("custom_function.pt --layers fc1,fc2 --final tanh", "--activation tanh")


def pickled_curves() -> None:
    bare_norm = nn.LayerNorm(3, elementwise_affine=False)
    for name, steps in [
        ("whole_curves.pt", [nn.ELU(2), nn.Softplus(3), nn.GELU("tanh")]),
        ("whole_layer_norms.pt", [bare_norm, nn.SiLU(), nn.LayerNorm(3, eps=0.25)]),
        ("whole_softmax.pt", [nn.Softmax(1)]),
    ]:
        reads(name, whole(name, Sequential(Linear(2, 3), *steps, Linear(3, 2), nn.Tanh())))
    for name, step, word in ("jump.pt", nn.Softplus(threshold=2), "jumps"), ("celu.pt", nn.CELU(), "CELU"):
        whole(name, Sequential(Linear(2, 1), step, Linear(1, 1)))
        cases.refuses(name, word)


def arrays() -> None:
    rng = np.random.default_rng(1)
    w0, b0, w1, b1 = (rng.normal(size=shape) for shape in [(3, 2), 3, (1, 3), 1])

    def forward(x: Array) -> Array:
        return np.asarray(np.maximum(x @ w0.T + b0, 0) @ w1.T + b1)

    np.savez_compressed(cases.folder / "rows.npz", b1=b1, W1=w1.astype(">f8"), b0=b0[:, None], W0=np.asfortranarray(w0))
    np.savez(cases.folder / "columns.npz", w0.T, b0, w1.T, b1)
    np.savez(cases.folder / "dotted.npz", **{"fc1.weight": w0, "fc1.bias": b0, "fc2.weight": w1, "fc2.bias": b1}, allow_pickle=False)
    for name in "rows.npz", "columns.npz", "dotted.npz":
        cases.reads(name, forward, 2)
    np.savez(cases.folder / "square.npz", W0=np.eye(2), b0=np.ones(2))
    cases.refuses("square.npz", "row for each output or for each input")
    np.savez(cases.folder / "misnumbered.npz", W0=w0, W1=w1, b1=b0, b2=b1)
    cases.refuses("misnumbered.npz", "b2")
    np.savez(cases.folder / "normalised.npz", W0=w0, b0=b0, mean=np.ones(2))
    cases.refuses("normalised.npz", "mean")


if __name__ == "__main__":
    for group in (
        encodings,
        checkpoints,
        named_layers,
        hinted_orders,
        heads,
        sequences,
        declared_activations,
        pickled_modules,
        pickled_curves,
        arrays,
    ):
        torch.manual_seed(1)
        group()
    cases.save()
