"""Small PyTorch models, and the ways of saving them that the fixtures share."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import safetensors.torch
import torch
from cases import Cases
from torch import Tensor, nn
from torch.nn import Linear, ReLU, Sequential

# The older format would store each class's source, and the folder it is in.
setattr(torch.serialization, "get_source_lines_and_file", lambda _class: ([], 0, "module.py"))  # noqa: B010


class Custom(nn.Module):
    """A class whose forward no file holds."""

    def __init__(self, **members: Any) -> None:
        super().__init__()
        for name, member in members.items():
            if isinstance(member, Tensor):
                self.register_buffer(name, member)
            else:
                setattr(self, name, member)


def mlp(*widths: int) -> Sequential:
    layers = [layer for a, b in pairwise(widths) for layer in (Linear(a, b), ReLU())]
    return Sequential(*layers[:-1])


def shaken(module: nn.Module) -> Any:
    """The module in evaluation mode, with no tensor left at a neutral default."""
    for name, tensor in module.state_dict().items():
        if name.endswith("running_var"):
            tensor.uniform_(0.5, 2)
        elif tensor.is_floating_point() and name.endswith(("weight", "bias", "running_mean")):
            tensor.normal_()
    return module.eval()


class TorchCases(Cases):
    """Cases whose files PyTorch writes."""

    def write(self, name: str, value: Any, **options: Any) -> None:
        if name.endswith(".safetensors"):
            safetensors.torch.save_file(value, self.folder / name)
        else:
            # The older format is the smaller, so the zip format is kept for a few.
            torch.save(value, self.folder / name, **{"_use_new_zipfile_serialization": False, **options})

    def state(self, name: str, module: nn.Module) -> Any:
        self.write(name, shaken(module).state_dict())
        return module

    def whole(self, name: str, module: nn.Module) -> Any:
        self.write(name, shaken(module))
        return module

    def computes(self, command: str, forward: Callable[[Tensor], Tensor], *says: str, inputs: int = 2) -> None:
        self.reads(command, lambda x: forward(torch.from_numpy(x)).detach().numpy(), inputs, *says)
