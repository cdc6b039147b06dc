"""What the tests share."""

import contextlib
import itertools
import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pytest

import eqtree

ROOT = Path(__file__).parents[2]
CAR = ROOT / "examples/mountaincar/car.onnx"
CAR_DOMAIN = ROOT / "examples/mountaincar/car.inv"
CHOICE = "input a in [-1, 1]\ninput b in [-1, 1]\naction left, stay, right\n"

T = TypeVar("T")

needs_proc = pytest.mark.skipif(not Path("/proc/self/cmdline").exists(), reason="needs Linux's /proc")


def command_line(*arguments: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [os.environ["EQTREE_BINARY"], *map(str, arguments)], capture_output=True, text=True, check=False
    )


def random_network(*widths: int) -> tuple[Path, Callable[[Any], Any]]:
    """Write a ReLU network to the current folder. Return its path and its forward pass."""
    random = np.random.default_rng(1)
    layers = [(random.normal(size=(m, n)) / n**0.5, random.normal(size=m) / 4) for n, m in itertools.pairwise(widths)]
    arrays: dict[str, Any] = {}
    for i, (weight, bias) in enumerate(layers):
        arrays |= {f"{2 * i}.weight": weight, f"{2 * i}.bias": bias}
    np.savez("network.npz", **arrays)

    def forward(x: Any) -> Any:
        for i, (weight, bias) in enumerate(layers):
            x = (np.maximum(x, 0) if i else x) @ weight.T + bias
        return x

    return Path("network.npz").resolve(), forward


def endless_network() -> Path:
    """Write a network whose tree no test will see finished."""
    return random_network(12, 64, 64, 1)[0]


def file_of(tree: eqtree.Tree) -> bytes:
    tree.save("compared.eqt")
    return Path("compared.eqt").read_bytes()


def processes(*words: object) -> list[int]:
    """Return the running processes that have every word in their command line."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            line = (entry / "cmdline").read_text(errors="replace")
            if all(str(word) in line for word in words):
                found.append(int(entry.name))
    return found


def eventually(probe: Callable[[], T], seconds: float = 120) -> T:
    """Return probe's first true result."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result
