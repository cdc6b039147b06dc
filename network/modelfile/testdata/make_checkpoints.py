"""Make the fixtures in checkpoints/: what training scripts save beside their weights.

Needs torch, safetensors and numpy.
"""

import argparse
import collections
import enum
import functools
import io
import json
import pickle
import random
from typing import Any

import numpy as np
import safetensors.torch
import torch
from models import Custom, TorchCases, mlp, shaken
from torch import Tensor, nn
from torch.nn import Linear, ReLU, Sequential

cases = TorchCases("checkpoints")
save, state, reads, refuses = cases.write, cases.state, cases.computes, cases.refuses
relu = torch.relu
MEAN, STD = torch.tensor([0.5, -0.25]), torch.tensor([0.25, 1.5])
NEITHER = "--input-mean none --input-std none"
Statistics = collections.namedtuple("Statistics", "mean std")


class Kind(enum.Enum):
    SMOOTH = "elu"


class RunningMeanStd:
    def __init__(self) -> None:
        self.mean, self.var, self.count, self.clip_max = MEAN.numpy(), (STD**2).numpy(), 100, 3.0


def bare(module: nn.Module) -> dict[str, Tensor]:
    """The state dict without the metadata that lists modules without weights."""
    return dict(shaken(module).state_dict())


def savez(name: str, arrays: dict[str, Any]) -> None:
    np.savez_compressed(cases.folder / name, **arrays)


def with_activation(net: Sequential, activation: nn.Module) -> Sequential:
    return Sequential(net[0], activation, net[2])


def statistics() -> None:
    net = shaken(mlp(2, 3, 1))
    weights = net.state_dict()

    def standardised(x: Tensor) -> Any:
        return net((x - MEAN) / STD)

    for name, entries, mean, std in [
        ("tensors", {"obs_mean": MEAN, "obs_std": STD}, "obs_mean", "obs_std"),
        ("lists", {"config": {"mu": MEAN.tolist(), "sigma": list(STD.numpy())}}, "config.mu", "config.sigma"),
        ("averaged", {"acc_mean": MEAN[None], "acc_std": STD[None]}, "acc_mean", "acc_std"),
    ]:
        save(f"{name}.pt", {"model": weights, **entries})
        refuses(f"{name}.pt", f"--input-mean {mean} --input-std {std}")
        reads(f"{name}.pt --input-mean {mean} --input-std {std}", standardised, "not clipped")
    refuses("tensors.pt --layers 0,2", "obs_mean")
    refuses("tensors.pt --input-mean obs_mean", "obs_std")
    refuses("tensors.pt --input-mean obs_mean --input-std obs_mean", "not positive")
    refuses("tensors.pt --input-mean 1,2,3 --input-std none", "3 numbers for 2 inputs")
    refuses("tensors.pt --input-mean nan --input-std none", "NaN")
    refuses("tensors.pt --input-mean avg --input-std none", "no entry", "avg")
    reads(f"tensors.pt {NEITHER}", net)
    reads("tensors.pt --input-mean 0.5,-0.25 --input-std [0.25,1.5]", standardised)
    reads("tensors.pt --input-mean none --input-std 4", lambda x: net(x / 4))

    save("unnamed.pt", {"model": weights, "a": MEAN, "b": STD, "c": STD})
    refuses("unnamed.pt", "a, b, c", "--input-mean")
    refuses("unnamed.pt --input-mean a --input-std b", "through c", "--ignore c")
    reads("unnamed.pt --input-mean a --input-std b --ignore c", standardised, "c plays no part")
    save("tuple.pt", {"model": weights, "stats": Statistics(MEAN, STD)})
    refuses("tuple.pt", "stats.0", "stats.1")
    reads("tuple.pt --input-mean stats.0 --input-std stats.1", standardised)
    save("scalars.pt", {"model": weights, "mean": 0.125, "std": 0.5})
    refuses("scalars.pt", "--input-mean mean --input-std std")
    reads("scalars.pt --input-mean mean --input-std std", lambda x: net((x - 0.125) / 0.5))
    save("switch.pt", {"model": weights, "args": argparse.Namespace(normalize_obs=True)})
    refuses("switch.pt", "args.normalize_obs", NEITHER)

    # The layouts of rsl_rl, skrl and Tianshou.
    def normaliser(shift: float) -> Custom:
        return Custom(_mean=MEAN[None] + shift, _var=STD[None] ** 2, _std=STD[None], count=torch.tensor(9))

    agent = Custom(
        std=torch.ones(1), actor=net, critic=mlp(2, 3, 1), actor_obs_normalizer=normaliser(0), critic_obs_normalizer=normaliser(1)
    )
    save("rsl.pt", {"model_state_dict": agent.state_dict(), "iter": 3, "infos": None})
    refuses("rsl.pt --prefix actor", "--input-mean model_state_dict.actor_obs_normalizer._mean")
    refuses("rsl.pt --prefix critic", "critic_obs_normalizer")
    flags = "--input-mean actor_obs_normalizer._mean --input-std actor_obs_normalizer._std+0.01"
    reads(f"rsl.pt --prefix actor {flags}", lambda x: net((x - MEAN) / (STD + 0.01)), "exploration")
    scaler = {"running_mean": MEAN.double(), "running_variance": STD.double() ** 2, "current_count": torch.ones(())}
    value_scaler = {"running_mean": torch.ones(1), "running_variance": torch.ones(1)}
    policy = Custom(net=net, log_std_parameter=torch.zeros(1))
    save("skrl.pt", {"policy": policy.state_dict(), "state_preprocessor": scaler, "value_preprocessor": value_scaler})
    refuses("skrl.pt", "sqrt(state_preprocessor.running_variance+1e-8)")
    flags = "--input-mean state_preprocessor.running_mean --input-std"
    refuses(f"skrl.pt {flags} state_preprocessor.running_variance", "sounds like a variance")
    reads(f"skrl.pt {flags} sqrt(state_preprocessor.running_variance) --input-clip 5", lambda x: net(((x - MEAN) / STD).clamp(-5, 5)))
    save("tianshou.pt", {"model": Custom(actor=Custom(model=net, sigma_param=torch.zeros(1, 1))).state_dict(), "obs_rms": RunningMeanStd()})
    flags = "--input-mean obs_rms.mean --input-std sqrt(obs_rms.var+0.5)"
    refuses(f"tianshou.pt {flags}", "obs_rms.clip_max", "--input-clip")
    reads(f"tianshou.pt {flags} --input-clip 3", lambda x: net(((x - MEAN) / (STD**2 + 0.5).sqrt()).clamp(-3, 3)))
    save("attribute.pt", Custom(net=net, centre=MEAN.tolist()))
    refuses("attribute.pt --prefix net", "--input-mean centre")
    reads("attribute.pt --prefix net --input-mean centre", lambda x: net(x - MEAN))
    safetensors.torch.save_file(weights, cases.folder / "metadata.safetensors", {"config": json.dumps({"obs_mean": MEAN.tolist()})})
    refuses("metadata.safetensors", "config.obs_mean")
    reads("metadata.safetensors --input-mean obs_mean", lambda x: net(x - MEAN))


def activations() -> None:
    net = shaken(mlp(2, 3, 2))
    for name, settings, words in [
        ("string", {"activation": "Tanh"}, "--activation tanh"),
        ("list", {"activations": ["silu", "linear"]}, "--activation silu"),
        ("module", {"act": nn.LeakyReLU(0.5)}, "--activation leaky_relu:0.5"),
        ("partial", {"act_fn": functools.partial(nn.ELU, alpha=2)}, "ELU"),
        ("function", {"nonlinearity": torch.sigmoid}, "--activation sigmoid"),
        ("enum", {"kind": Kind.SMOOTH}, "--activation elu"),
        ("target", {"activation": {"_target_": "torch.nn.GELU"}}, "--activation gelu"),
        ("printed", {"summary": str(with_activation(net, nn.Mish()))}, "--activation mish"),
        ("switch", {"use_tanh": True}, "--final tanh"),
        ("slope", {"negative_slope": 0.5}, "--activation leaky_relu:0.5"),
        ("linear", {"activation": "linear"}, "--activation identity"),
        ("none", {"activation": None}, "--activation identity"),
        ("identity", {"activation": nn.Identity()}, "--activation identity"),
        ("unknown", {"activation": "snake"}, '"snake"'),
        ("variant", {"activation": "relu_squared"}, "relu_squared"),
        ("shared", {"actor_critic": {"non_linearity": {"value": "elu"}}}, "--activation elu"),
        ("code", {"act_type": 2}, "act_type"),
        ("last", {"activation": "relu", "output_activation": "sigmoid"}, "--final sigmoid"),
    ]:
        save(f"named_{name}.pt", {"state_dict": net.state_dict(), "hyper_parameters": settings})
        refuses(f"named_{name}.pt", words)
    reads("named_module.pt --activation leaky_relu:0.5", with_activation(net, nn.LeakyReLU(0.5)), "!left out")
    reads("named_string.pt --activation tanh", with_activation(net, nn.Tanh()), "!left out")
    reads("named_linear.pt --activation identity", with_activation(net, nn.Identity()))
    reads("named_string.pt --activation relu", net, "Tanh", "left out")
    refuses("named_last.pt --activation relu", "--final sigmoid")
    reads("named_last.pt --final sigmoid", lambda x: net(x).sigmoid())
    safetensors.torch.save_file(net.state_dict(), cases.folder / "named.safetensors", {"hidden_act": "hardtanh"})
    refuses("named.safetensors", "--activation hardtanh")
    reads("named.safetensors --activation hardtanh", with_activation(net, nn.Hardtanh()))
    arrays = {name: tensor.numpy() for name, tensor in net.state_dict().items()}
    savez("named_text.npz", {**arrays, "activations": ["relu6", "linear"]})
    savez("named_object.npz", {**arrays, "config": {"activation": "relu6"}})
    for name in "named_text.npz", "named_object.npz":
        refuses(name, "--activation relu6")
    savez("named_relu.npz", {**arrays, "activation": "relu", "epoch": 3})
    reads("named_relu.npz", net)
    save("listed_apart.pt", with_activation(net, nn.Tanh()))
    refuses("listed_apart.pt --layers 0,2", "Tanh")


def innocent_entries() -> None:
    net = shaken(mlp(2, 3, 2))
    optimizer = torch.optim.Adam(net.parameters())
    arguments = argparse.Namespace(
        exp_name="ppo", seed=1, cuda=True, env_id="Hopper-v4", learning_rate=3e-4, num_envs=2, anneal_lr=True, gamma=0.99, gae_lambda=0.95,
        norm_adv=True, clip_coef=0.2, ent_coef=0.0, vf_coef=0.5, max_grad_norm=0.5, target_kl=None, hidden_sizes=[3, 3], act_dim=2,
        activation="relu", critic_activation="tanh", output_activation=None, layer_norm=False, discount_factor=0.9, bias=True, flavour=0.3,
    )  # fmt: skip
    entries = {
        "epoch": 3,
        "global_step": torch.tensor(300),
        "best_val_loss": 0.25,
        "mean_reward": np.float64(3.5),
        "avg_score": 1.5,
        "episode_returns": [1.5, 2.5],
        "history": [{"x": step / 2} for step in range(260)],
        "lr_schedulers": [torch.optim.lr_scheduler.StepLR(optimizer, 3).state_dict()],
        "scaler": {"scale": 65536.0, "growth_factor": 2.0, "backoff_factor": 0.5},
        "rng_state": (random.Random(0).getstate()[1][:4], torch.zeros(2, dtype=torch.uint8)),
        "callbacks": {"ModelCheckpoint{'monitor': None}": {"best_model_score": torch.tensor(0.5), "kth_value": torch.tensor(0.5)}},
        "pytorch-lightning_version": "2.4.0",
    }
    save("innocent.pt", {"state_dict": Custom(actor_mean=net, actor_logstd=torch.zeros(1, 2)).state_dict(), "args": arguments, **entries})
    reads("innocent.pt", net, "no part is played by args.flavour\n")


def other_entries() -> None:
    net = shaken(mlp(2, 3, 4))
    inner = io.BytesIO()
    torch.save(torch.ones(1), inner, _use_new_zipfile_serialization=False)
    for name, entries, words in [
        ("tensor", {"mixing": torch.ones(3, 3)}, "--ignore mixing"),
        ("number", {"temperature": 0.5}, "--ignore temperature"),
        ("file", {"actor": inner.getvalue()}, "--ignore actor"),
        ("deque", {"parts": collections.deque([MEAN])}, "--ignore parts"),
        ("bounds", {"actor_critic": {"lo": [0, 0], "hi": [5, 9]}}, "actor_critic.lo, actor_critic.hi"),
        ("parameter", {"rate": torch.ones(1)}, "--ignore rate"),
        ("limit", {"config": {"max_action": 2.0}}, "config.max_action (2)"),
        ("targets", {"y_mean": torch.ones(4), "y_std": torch.ones(4)}, "--scale and --offset"),
        ("atoms", {"args": {"n_atoms": 2}}, "distribution"),
        ("actions", {"n_actions": 2}, "distribution"),
        ("wiring", {"config": {"residual": True}}, "may not simply run in turn"),
    ]:
        save(f"other_{name}.pt", {"model": net.state_dict(), **entries})
        refuses(f"other_{name}.pt", words)
    save("only_critic.pt", {"actor": Kind, "critic": net.state_dict()})
    refuses("only_critic.pt", "--ignore actor")
    reads("other_number.pt --ignore temperature", net, "temperature plays no part")
    refuses("other_number.pt --ignore temp", "no entry")
    layers = {"fc1": Linear(2, 3), "fc_mean": Linear(3, 1), "fc_logstd": Linear(3, 1)}
    m = Custom(**layers, action_scale=torch.tensor([2.0]), action_bias=torch.tensor([0.5]))
    save("cleanrl.pt", m.state_dict())
    refuses("cleanrl.pt --layers fc1,fc_mean --final tanh", "action_scale (2), action_bias (0.5)")
    reads("cleanrl.pt --layers fc1,fc_mean --final tanh --scale 2 --offset 0.5", lambda x: 2 * m.fc_mean(relu(m.fc1(x))).tanh() + 0.5)
    state("left_out_norm.pt", Custom(fc1=Linear(2, 3), n1=nn.LayerNorm(3), fc2=Linear(3, 1)))
    refuses("left_out_norm.pt --layers fc1,fc2", "n1.weight")
    state("bare_norm.pt", Custom(fc1=Linear(2, 3), layer_norm=nn.LayerNorm(3, elementwise_affine=False), fc2=Linear(3, 1)))
    refuses("bare_norm.pt", "layer_norm")
    m = state("encoder.pt", Custom(encoder=Linear(2, 2), actor=mlp(2, 3, 1)))
    reads("encoder.pt --prefix actor", m.actor, "would let encoder run first")


def disguised_entries() -> None:
    net = shaken(mlp(2, 3, 3, 1))
    for name, entries, words in [
        ("gap", {"activations": ["relu", None]}, "activations.1"),
        ("off", {"use_relu": False}, "use_relu"),
        ("no_activation", {"config": {"use_activation": False}}, "--activation identity"),
        ("class", {"config": {"phi": nn.Identity, "norm_layer": nn.Identity}}, "config.phi"),
        ("function", {"config": {"phi": torch.sin}}, '"sin"'),
        ("nested", {"config": {"act_cfg": {"type": "Wavelet"}}}, '"Wavelet"'),
        ("yaml", {"config": "lr: 3\nactivation: wavelet\n"}, '"wavelet"'),
        ("model", {"model_name": "siren"}, '"siren"'),
        ("logarithm", {"config": {"log_inputs": True}}, "--ignore config.log_inputs"),
        ("ranges", {"config": {"ranges": [[0, 1], [2, 5]]}}, "config.ranges"),
    ]:
        save(f"disguised_{name}.pt", {"model": net.state_dict(), **entries})
        refuses(f"disguised_{name}.pt", words)
    results = {"precision": 0.5, "recall": 0.25, "top1": 0.5, "dataset": "sine", "config": {"norm_layer": nn.Identity, "use_tanh": False}}
    save("results.pt", {"model": net.state_dict(), "reward_std": 2.5, "random_features": torch.ones(2, 2), **results})
    reads("results.pt", net, "no part is played by reward_std, random_features")
    for last in None, "linear", "relu", "tanh":
        save(f"each_layer_{last}.pt", {"model": net.state_dict(), "activations": ["relu", "relu", last]})
    reads("each_layer_None.pt", net)
    reads("each_layer_linear.pt", net)
    refuses("each_layer_relu.pt", "ends in ReLU")
    reads("each_layer_relu.pt --layers 0,relu,2,relu,4,relu", lambda x: net(x).relu())
    refuses("each_layer_tanh.pt", "--final tanh")
    reads("each_layer_tanh.pt --final tanh", lambda x: net(x).tanh())
    kept = {"solved": True, "dt": 0.02, "avg_length": 3.5, "classes": np.arange(3), "class_weights": torch.ones(3), "buffer": [(np.ones(2), 1)]}
    save("bookkeeping.pt", {"model": net.state_dict(), **kept})
    reads("bookkeeping.pt", net, "avg_length, classes, class_weights")
    save("feature_statistics.pt", {"model": net.state_dict(), "mean_length": 3.5, "std_length": 0.5})
    refuses("feature_statistics.pt", "--input-mean mean_length")
    net = state("inner_sequential.pt", Sequential(Linear(2, 3), ReLU(), mlp(3, 4, 3), ReLU(), Linear(3, 42)))
    reads("inner_sequential.pt --final argmax", lambda x: net(x).argmax(1), "no skip connection passes around 2", "distributional")


def normalised_layers() -> None:
    net = state("layer_norm.pt", Sequential(Linear(2, 3), nn.LayerNorm(3), ReLU(), Linear(3, 1)))
    refuses("layer_norm.pt", "--hidden-norm layer")
    reads("layer_norm.pt --hidden-norm layer", net, "LayerNorm", "default eps")
    refuses("layer_norm.pt --hidden-norm layer:0", "positive")
    refuses("square.pt --hidden-norm layer", "does not apply")
    save("layer_norm_eps.pt", {"model": net.state_dict(), "config": {"layer_norm_eps": 0.5, "use_ln": True}})
    refuses("layer_norm_eps.pt --hidden-norm layer", "layer_norm_eps")
    net[1].eps = 0.5
    reads("layer_norm_eps.pt --hidden-norm layer:0.5", net, "!default eps")
    m = state("named_rms.pt", Custom(fc1=Linear(2, 3), fc2=Linear(3, 3), fc3=Linear(3, 1), n1=nn.RMSNorm(3), n2=nn.RMSNorm(3)))
    reads("named_rms.pt --hidden-norm rms --activation selu", lambda x: m.fc3(torch.selu(m.n2(m.fc2(torch.selu(m.n1(m.fc1(x))))))), "before the activation")
    net = state("dropout_norm.pt", Sequential(Linear(2, 3), nn.Dropout(), nn.LayerNorm(3), ReLU(), Linear(3, 1)))
    refuses("dropout_norm.pt --hidden-norm layer", "before or after the normalisation")
    reads("dropout_norm.pt --hidden-norm layer --layers 0,2,relu,4", net)
    steps = nn.RMSNorm(3), nn.Softsign(), nn.RMSNorm(3, eps=0.5), nn.Hardswish()
    reads("whole_rms.pt", cases.whole("whole_rms.pt", Sequential(Linear(2, 3), *steps, Linear(3, 1))), "RMSNorm")


def rescaled_layers() -> None:
    newer = nn.utils.parametrizations
    for name, wrap in [
        ("weight_norm", nn.utils.weight_norm),
        ("spectral_norm", nn.utils.spectral_norm),
        ("new_weight_norm", newer.weight_norm),
        ("new_spectral_norm", newer.spectral_norm),
    ]:
        net = Sequential(wrap(Linear(2, 3)), ReLU(), wrap(Linear(3, 3, bias=False)), ReLU(), wrap(Linear(3, 2))).eval()
        for parameter in net.parameters():
            parameter.data += torch.rand_like(parameter) / 4
        save(f"{name}.pt", net.state_dict())
        reads(f"{name}.pt", net, name.removeprefix("new_"))
    twice = nn.utils.parametrize.register_parametrization(newer.weight_norm(Linear(2, 2)), "weight", nn.Softplus())
    for name, layer in ("twice", twice), ("orthogonal", newer.orthogonal(Linear(2, 2))), ("columns", newer.weight_norm(Linear(2, 2), dim=1)):
        state(f"parametrized_{name}.pt", Sequential(layer, ReLU(), Linear(2, 1)))
        refuses(f"parametrized_{name}.pt", "remove_parametrizations")


def ties() -> None:
    hidden, unit = Linear(3, 3), nn.PReLU()
    for name, net in [
        ("tied_linear", Sequential(Linear(2, 3), ReLU(), hidden, ReLU(), hidden, ReLU(), Linear(3, 1))),
        ("tied_prelu", Sequential(Linear(2, 3), unit, hidden, unit, Linear(3, 1))),
    ]:
        safetensors.torch.save_model(shaken(net), str(cases.folder / f"{name}.safetensors"))
        reads(f"{name}.safetensors", net)
    save("tied_unlisted.safetensors", {name: tensor for name, tensor in bare(mlp(2, 3, 3, 3, 1)).items() if name != "4.weight"})
    refuses("tied_unlisted.safetensors", "4.bias")


def wrappers() -> None:
    net, critic = shaken(Sequential(*mlp(2, 3, 1), nn.Tanh())), mlp(2, 3, 1)
    compiled: Any = torch.compile(net, backend="eager")
    save("compiled.pt", {"actor": compiled, "critic": critic})
    refuses("compiled.pt", "--prefix actor")
    reads("compiled.pt --prefix actor", net)
    save("compiled_keys.pt", Custom(module=Custom(actor=compiled, critic=critic)).state_dict())
    reads("compiled_keys.pt --layers actor.0,actor.2 --final tanh", net)
    renamed = compiled.state_dict()
    for key in list(renamed):
        renamed[key.removeprefix("_orig_mod.")] = renamed.pop(key)
    save("renamed_keys.pt", renamed)
    save("exported_keys.pt", torch.export.export(net, (torch.ones(2),)).module().state_dict())
    for name in "renamed_keys.pt", "exported_keys.pt":
        reads(name, net[:-1], "no tanh or other function follows")
    save("traced.pt", {"actor": torch.fx.symbolic_trace(net), "critic": critic})
    refuses("traced.pt", "several")
    refuses("traced.pt --prefix actor", "GraphModule", "ONNX")
    reads("traced.pt --prefix actor --layers 0,1,2,3", net)


def wiring() -> None:
    for name, middle in [
        ("listed", {"stages": nn.ModuleList([Custom(fc1=Linear(3, 3), fc2=Linear(3, 3))])}),
        ("wrapped", {"middle": Custom(fn=mlp(3, 4, 3))}),
        ("named", {"res": Linear(3, 3)}),
    ]:
        save(f"residual_{name}.pt", bare(Custom(inp=Linear(2, 3), **middle, out=Linear(3, 1))))
        refuses(f"residual_{name}.pt", "residual", next(iter(middle)))
    m = state("square.pt", Custom(fc1=Linear(2, 3), fc2=Linear(3, 3), fc3=Linear(3, 1)))
    reads("square.pt", lambda x: m.fc3(relu(m.fc2(relu(m.fc1(x))))), "no skip connection passes around fc2")
    m = state("missing.pt", Custom(fc1=Linear(2, 3), fc3=Linear(3, 1)))
    reads("missing.pt", lambda x: m.fc3(relu(m.fc1(x))), 'missing between "fc1" and "fc3"')
    m = Custom(encoder=mlp(2, 4, 3), decoder=mlp(3, 5, 1))
    save("sequentials.pt", bare(m))
    refuses("sequentials.pt", "encoder.2", "decoder.0", "identity")
    reads("sequentials.pt --layers encoder,identity,decoder", lambda x: m.decoder(m.encoder(x)))
    m = Custom(trunk=Sequential(*mlp(2, 4, 3), ReLU()), head=Linear(3, 1))
    save("trunk.pt", bare(m))
    reads("trunk.pt", lambda x: m.head(m.trunk(x)), 'between "trunk.2" and "head"')
    net = Sequential(nn.Flatten(), Linear(2, 3), ReLU(), nn.Dropout(), Linear(3, 1))
    save("gap.pt", bare(net))
    reads("gap.pt", net, 'between "1" and "4"', 'before "1"')
    net = state("many_outputs.pt", mlp(2, 2, 102))
    reads("many_outputs.pt --final argmax", lambda x: net(x).argmax(1), "distributional")


def arrays() -> None:
    net = shaken(mlp(2, 2, 2))
    w0, b0, w1, b1 = (tensor.numpy() for tensor in net.state_dict().values())
    first, last = {"000.linear.weights": w0, "000.linear.bias": b0}, {"002.linear.weights": w1, "002.linear.bias": b1}
    for name, activation in ("relu", ReLU()), ("hard_tanh", nn.Hardtanh()), ("hard_sigmoid", nn.Hardsigmoid()):
        savez(f"affinitree_{name}.npz", {**last, "000.layers": [4], **first, f"001.{name}": [0.0], f"003.{name}": [0.0]})
        reads(f"affinitree_{name}.npz", Sequential(net[0], activation, net[2], activation), "!the activation is relu")
    reads("affinitree_relu.npz --activation relu", Sequential(*net, ReLU()))
    savez("affinitree_unknown.npz", {**first, "001.argmax": [0.0]})
    refuses("affinitree_unknown.npz", "001.argmax")
    layers = {"Dense_0": {"kernel": w0.T, "bias": b0}, "Dense_1": {"kernel": w1.T, "bias": b1}}
    (cases.folder / "flax.pkl").write_bytes(pickle.dumps({"params": layers}))
    flat = {f"params/{layer}/{name}": array for layer, parts in layers.items() for name, array in parts.items()}
    savez("flax.npz", flat)
    savez("keras.npz", {"dense/kernel:0": w0.T, "dense/bias:0": b0, "dense_1/kernel:0": w1.T, "dense_1/bias:0": b1})
    for name in "flax.pkl", "flax.npz", "keras.npz":
        reads(name, net)
    savez("flax_norm.npz", {**flat, "params/LayerNorm_0/scale": np.ones(2)})
    refuses("flax_norm.npz", "LayerNorm_0")


if __name__ == "__main__":
    groups = statistics, activations, innocent_entries, other_entries, ties, wrappers, wiring, arrays
    for group in *groups, disguised_entries, normalised_layers, rescaled_layers:
        torch.manual_seed(1)
        group()
    cases.save()
