"""build, load, verify and reach."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Unpack

from . import _arguments, _engine, _models, _ray, _results
from ._arguments import Invariants, ModelOptions, StrPath
from ._errors import InputError, tell_assumed
from ._results import Reach, Verification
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
    assumed: list[str] = []
    with _arguments.workspace() as folder:
        source, hide = source_arguments(model, invariants, options, folder)
        source += _engine.flags(strategy=strategy, compress=compress)

        def write(path: StrPath) -> None:
            target = _engine.argument(path)
            if executor == "ray":
                workers, timeout = options.get("workers"), options.get("timeout")
                _ray.build(_ray.Job(source, str(folder), target, parts, max_leaves, workers, timeout), address)
            else:
                running = _arguments.run_arguments(options) + _engine.flags(output=target, resume=resume)
                running += _engine.flags(max_leaves=max_leaves)
                result = _engine.run("build", *source, *running, hide=hide if output else [*hide, Path(path).parent])
                assumed.extend(result["assumed"])

        if output is None:
            tree = Tree._create(write)
        else:
            write(output)
            tree = Tree._copy(output)
    tell_assumed([*tree.assumed, *assumed])
    return tree


def load(path: StrPath) -> Tree:
    """Read a tree file. Later changes to the file do not affect the tree."""
    return Tree.load(path)


def verify(
    source: object,
    invariants: Invariants = None,
    *,
    asserts: str | Sequence[str] | None = None,
    against: object = None,
    against_normalize: object = None,
    **options: Unpack[ModelOptions],
) -> Verification:
    """Prove every assert of the invariants and of asserts, or find a counterexample.

    source is a Tree, or anything that build takes. So is against, which other(...) means; it is read with the same
    options, but for against_normalize. A time-out gives the verdict "unknown".
    """
    own = _engine.flags(**{"assert": _arguments.listed(asserts)})
    return _results.read_verification(_ask("verify", source, invariants, options, own, against, against_normalize))


def reach(
    source: object,
    invariants: Invariants = None,
    *,
    of: str | Sequence[str] | None = None,
    precision: float | None = None,
    against: object = None,
    against_normalize: object = None,
    **options: Unpack[ModelOptions],
) -> Reach:
    """Find the exact range of each output, or of each term in of, and the reachable actions.

    source and against are as for verify. A range behind a curve is enclosed to precision, 1e-6 by default.
    """
    own = _engine.flags(of=_arguments.listed(of), precision=precision)
    return _results.read_reach(_ask("reach", source, invariants, options, own, against, against_normalize))


def _ask(
    command: str,
    source: object,
    invariants: Invariants,
    options: ModelOptions,
    own: list[str],
    against: object,
    against_normalize: object,
) -> _engine.Json:
    if against is None and against_normalize is not None:
        raise InputError("against_normalize needs against")
    with _arguments.workspace() as folder:
        # example= is for whichever of the two is a module.
        only_other = _models.is_module(against) and not _models.is_module(source)
        first: ModelOptions = {**options, "example": None} if only_other else options
        arguments, hide = source_arguments(source, invariants, first, folder)
        if isinstance(against, Tree):
            against = against._file()
            hide.append(against.parent)
        if against is not None:
            arguments += _arguments.against_arguments(against, against_normalize, invariants, options, folder)
        result = _engine.run(command, *arguments, *own, *_arguments.run_arguments(options), hide=hide)
    tell_assumed(result["assumed"])
    return result


def source_arguments(
    source: object, invariants: Invariants, options: ModelOptions, folder: Path
) -> tuple[list[str], list[Path]]:
    """Return `SOURCE [SPEC...]` with its flags, and the temporary folders that it names."""
    _arguments.require_known(options, ModelOptions.__annotations__)
    hide = [folder]
    if isinstance(source, Tree):
        source = source._file()
        hide.append(source.parent)
    domain = _arguments.domain_arguments(invariants, options, folder)
    path, reading = _arguments.model_arguments(source, invariants, options, folder)
    return [path, *domain, *reading], hide
