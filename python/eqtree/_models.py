"""Saves live models as the files that the engine reads. It imports no library that the user has not."""

import contextlib
import copy
import io
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ._engine import argument
from ._errors import InputError

if TYPE_CHECKING:
    import torch

# A Sequential of these needs no tracing, and so no ONNX packages.
PLAIN_MODULES = (
    "Sequential Linear BatchNorm1d ReLU LeakyReLU PReLU ReLU6 Hardtanh Hardsigmoid Identity Dropout Flatten "
    "Tanh Sigmoid Softmax"
)


@dataclass(frozen=True)
class Normalized:
    """An agent with the VecNormalize that it was trained under, or that one's file. It stands wherever a model does.

    >>> agent = eqtree.Normalized("ppo.zip", "vecnormalize.pkl")
    """

    agent: Any
    normalize: Any


def is_instance(value: object, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def is_module(model: object) -> bool:
    return is_instance(model, "torch.nn", "Module")


def is_agent(model: object) -> bool:
    return is_instance(model, "stable_baselines3.common.base_class", "BaseAlgorithm")


def save_agent(agent: Any, folder: Path) -> str:
    for part in (agent, agent.policy):
        library = getattr(part.predict, "__module__", "").partition(".")[0]
        if library not in ("stable_baselines3", "sb3_contrib"):
            raise InputError(
                f"this {type(part).__name__} has a predict of its own, which is not read; "
                "pass a torch.nn.Module whose forward returns the deterministic action"
            )
    path = folder / "agent.zip"
    agent.save(path)
    return str(path)


def save_statistics(normalize: Any, folder: Path) -> str:
    if isinstance(normalize, str | os.PathLike):
        return argument(normalize)
    if not is_instance(normalize, "stable_baselines3.common.vec_env", "VecNormalize"):
        raise TypeError(f"normalize must be a VecNormalize or a path, not {type(normalize).__name__}")
    path = str(folder / "vecnormalize.pkl")
    normalize.save(path)
    return path


def save_module(module: Any, folder: Path, example: Any, shape: tuple[int, ...] | None) -> str:
    """Save the module's function in evaluation mode. shape is that of one input, if it is known."""
    import torch

    module = _copy(module).cpu().eval()
    if example is None and _is_plain(module):
        path = folder / "module.pt"
        torch.save(module, path)
    else:
        path = folder / "module.onnx"
        _export(module, _example_arguments(module, example, shape), path)
    return str(path)


def _copy(module: "torch.nn.Module") -> "torch.nn.Module":
    import torch

    # Pruning and cached activations leave tensors with a history, which deepcopy refuses.
    detached = {
        id(value): value.detach().clone()
        for part in module.modules()
        for value in vars(part).values()
        if isinstance(value, torch.Tensor) and not value.is_leaf
    }
    try:
        return copy.deepcopy(module, detached)
    except Exception as error:
        raise InputError(
            f"cannot copy the {type(module).__name__}: {error}; pass the file from torch.onnx.export instead"
        ) from error


def _is_plain(module: "torch.nn.Module") -> bool:
    import torch

    kinds = {getattr(torch.nn, name) for name in PLAIN_MODULES.split()}
    everywhere = torch.nn.modules.module
    if type(module) is not torch.nn.Sequential or everywhere._global_forward_hooks:
        return False
    return not everywhere._global_forward_pre_hooks and all(
        type(part) in kinds and "forward" not in vars(part) and not part._forward_hooks and not part._forward_pre_hooks
        for part in module.modules()
    )


def _example_arguments(
    module: "torch.nn.Module", example: Any, shape: tuple[int, ...] | None
) -> "tuple[torch.Tensor, ...]":
    import torch

    if example is None:
        widths = (part.in_features for part in module.modules() if isinstance(part, torch.nn.Linear))
        shape = shape or (next(widths, 0),)
        if shape == (0,):
            raise InputError(f"the input size of the {type(module).__name__} is unknown; pass an input as example=")
        example = np.zeros((1, *shape))
    dtype = next((p.dtype for p in module.parameters() if p.is_floating_point()), torch.get_default_dtype())
    several = isinstance(example, tuple) and all(np.ndim(item) > 0 for item in example)
    return tuple(torch.as_tensor(item).detach().to("cpu", dtype) for item in (example if several else [example]))


def _export(module: "torch.nn.Module", arguments: "tuple[torch.Tensor, ...]", path: Path) -> None:
    import torch

    try:
        import onnxscript  # noqa: F401
    except ImportError as error:
        raise ImportError(
            "a module with its own forward needs two more packages: pip install onnx onnxscript"
        ) from error
    try:
        with _quiet():
            # Left to itself, the ONNX exporter may fall back on recording only the branch
            # that the example takes, and its optimiser rounds weights as it folds them.
            program = torch.export.export(module, arguments)
            torch.onnx.export(program, (), path, dynamo=True, optimize=False, external_data=False, verbose=False)
    except Exception as error:
        shapes = ", ".join(str(tuple(item.shape)) for item in arguments)
        reason = str(error).strip().partition("\n")[0]
        raise InputError(
            f"cannot export the {type(module).__name__} for an input of shape {shapes}: {reason}\n"
            "If that shape is wrong, pass an input as example=. forward must not branch on its input's values."
        ) from error


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """Hide the exporter's remarks on its own internals."""
    before = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(before)
