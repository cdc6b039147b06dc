"""build and load."""

from pathlib import Path
from typing import Literal, Unpack

from . import _engine, _ray
from ._arguments import Invariants, ModelOptions, StrPath
from ._errors import InputError, tell_assumed
from ._source import Source
from ._statistics import read_statistics
from ._tree import Tree


def build(
    model: object,
    invariants: Invariants = None,
    *,
    output: StrPath | None = None,
    strategy: Literal["auto", "vertex", "simplex", "interval", "after", "none"] | None = None,
    compress: Literal["prune", "merge", "best"] | None = None,
    max_leaves: int | None = None,
    resume: bool = False,
    executor: Literal["local", "ray"] = "local",
    address: str | None = None,
    parts: int | None = None,
    **options: Unpack[ModelOptions],
) -> Tree:
    """Build the tree that equals the model on the domain of the invariants.

    model is a path, a torch.nn.Module, or a Stable-Baselines3 model, whose VecNormalize
    is included. It is not changed. invariants is a path, text, a Gymnasium Box, or a
    list of those. output also writes the tree to that file, and lets resume continue
    an interrupted build. executor="ray" builds the same tree in parts, on a local Ray or
    the cluster at address. The other keywords are the flags of `eqtree build`.
    """
    if executor not in ("local", "ray"):
        raise InputError(f'executor must be "local" or "ray", not {executor!r}')
    if executor == "local" and (address is not None or parts is not None):
        raise InputError('address and parts need executor="ray"')
    if resume and (output is None or executor == "ray"):
        raise InputError("resume needs the output of the unfinished build, and the local executor")
    result: _engine.Json = {}
    with Source(model, invariants, options) as policy:
        own = _engine.flags(strategy=strategy, compress=compress)

        def write(path: StrPath) -> None:
            target = _engine.argument(path)
            if executor == "ray":
                limits = max_leaves, options.get("workers"), options.get("timeout")
                result.update(
                    _ray.build(_ray.Job(policy.arguments + own, str(policy.folder), target, parts, *limits), address)
                )
            else:
                policy.hide += [] if output else [Path(path).parent]
                result.update(policy.run("build", *own, output=target, resume=resume, max_leaves=max_leaves))

        if output is None:
            tree = Tree._create(write)
        else:
            write(output)
            tree = Tree._copy(output)
    tree.statistics = read_statistics(result)
    tell_assumed([*tree.assumed, *result["assumed"]])
    return tree


def load(path: StrPath) -> Tree:
    """Read a tree file. Later changes to the file do not affect the tree."""
    return Tree.load(path)
