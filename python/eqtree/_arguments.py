"""Turns Python's objects into the engine's files and flags."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypedDict, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from . import _models
from ._engine import argument, flags
from ._errors import InputError

StrPath: TypeAlias = str | os.PathLike[str]


@runtime_checkable
class Box(Protocol):
    """What is used of gymnasium.spaces.Box."""

    @property
    def low(self) -> Any: ...
    @property
    def high(self) -> Any: ...


Invariants: TypeAlias = StrPath | Box | Sequence[StrPath | Box] | None


class Options(TypedDict, total=False):
    """The keywords of every function that runs the engine on a domain."""

    box: ArrayLike | Box | Mapping[str, tuple[float, float]] | None
    fix: Mapping[str, float] | None
    assume: str | Sequence[str] | None
    workers: int | None
    timeout: float | None


class ModelOptions(Options, total=False):
    """Options, and the keywords that say how to read a model."""

    final: str | None
    scale: ArrayLike | None
    offset: ArrayLike | None
    activation: str | None
    hidden_norm: str | None
    prefix: str | None
    layers: str | Sequence[str] | None
    outputs: str | int | Sequence[str | int] | None
    input_mean: str | ArrayLike | None
    input_std: str | ArrayLike | None
    input_clip: float | None
    ignore: str | Sequence[str] | None
    normalize: object
    example: object


@contextlib.contextmanager
def workspace() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="eqtree-") as folder:
        yield Path(folder)


def require_known(options: Mapping[str, object], known: Mapping[str, object]) -> None:
    for name in options.keys() - known.keys():
        raise TypeError(f"unexpected keyword argument {name!r}; the options are {', '.join(known)}")


def listed(value: Any) -> list[Any]:
    """Return several values, one or none as a list."""
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return list(value)
    return [] if value is None else [value]


def run_arguments(options: Options) -> list[str]:
    return flags(workers=options.get("workers"), timeout=options.get("timeout"))


def domain_arguments(invariants: Invariants, options: Options, folder: Path) -> list[str]:
    """Return `[SPEC...]` and the flags that narrow the domain."""
    files: list[str] = []
    boxes = _boxes(options.get("box"))
    for item in listed(invariants):
        if isinstance(item, str) and _is_text(item):
            path = folder / f"invariants{len(files) + 1 if files else ''}"
            path.write_bytes(_anchor_includes(item).encode())
            files.append(str(path))
        elif isinstance(item, str | os.PathLike):
            files.append(argument(item))
        elif isinstance(item, Box):
            boxes.append(_ranges(item))
        else:
            raise TypeError(f"invariants must be a path, text or a Gymnasium Box, not {type(item).__name__}")
    fixed = [f"{name}={_number(value)}" for name, value in (options.get("fix") or {}).items()]
    return files + flags(box=boxes, fix=fixed, assume=listed(options.get("assume")))


def _with_statistics(model: Any, normalize: Any, keyword: str) -> tuple[Any, Any]:
    """Return a model and its statistics, which come in a Normalized or by that keyword."""
    if not isinstance(model, _models.Normalized):
        return model, normalize
    if normalize is not None:
        raise InputError(f"a Normalized agent has its statistics already; leave out {keyword}=")
    return model.agent, model.normalize


def model_arguments(model: Any, invariants: Invariants, options: ModelOptions, folder: Path) -> tuple[str, list[str]]:
    """Return the model's file, and the flags that say how to read it."""
    model, normalize = _with_statistics(model, options.get("normalize"), "normalize")
    example = options.get("example")
    if _models.is_module(model):
        shapes = [np.shape(item.low) for item in listed(invariants) if isinstance(item, Box)]
        if isinstance(box := options.get("box"), Box):
            shapes.append(np.shape(box.low))
        elif box is not None and not isinstance(box, Mapping):
            shapes.append(np.shape(box)[:1])
        path = _models.save_module(model, folder, example, shapes[0] if shapes else None)
    elif example is not None:
        raise TypeError("example= is only for a torch.nn.Module")
    elif _models.is_agent(model):
        path = _models.save_agent(model, folder)
        if normalize is None:
            normalize = model.get_vec_normalize_env()
    elif isinstance(model, str | os.PathLike):
        path = argument(model)
    else:
        raise TypeError(
            f"a model must be a path, a Tree, a torch.nn.Module or a Stable-Baselines3 model, not {type(model).__name__}"
        )
    return path, flags(
        final=options.get("final"),
        scale=numbers(options.get("scale")),
        offset=numbers(options.get("offset")),
        activation=options.get("activation"),
        hidden_norm=options.get("hidden_norm"),
        prefix=options.get("prefix"),
        layers=listed(options.get("layers")),
        outputs=listed(options.get("outputs")),
        input_mean=_name_or_numbers(options.get("input_mean")),
        input_std=_name_or_numbers(options.get("input_std")),
        input_clip=options.get("input_clip"),
        ignore=listed(options.get("ignore")),
        normalize=None if normalize is None else _models.save_statistics(normalize, folder),
    )


def other_arguments(
    model: Any, normalize: object, invariants: Invariants, options: ModelOptions, folder: Path
) -> tuple[str, list[str]]:
    """Return a second network's file, and the flag for its statistics. A live agent brings its own, or none."""
    folder /= "against"
    folder.mkdir()
    model, normalize = _with_statistics(model, normalize, "against_normalize")
    example = options.get("example") if _models.is_module(model) else None
    path, _ = model_arguments(model, invariants, {"box": options.get("box"), "example": example}, folder)
    if normalize is None and _models.is_agent(model):
        normalize = model.get_vec_normalize_env() or (None if options.get("normalize") else "none")
    statistics = None if normalize is None else _models.save_statistics(normalize, folder)
    return path, flags(against_normalize=statistics)


def _anchor_includes(text: str) -> str:
    """Make the includes of text, which goes to a temporary file, relative to the current folder."""
    here = os.path.join(os.getcwd(), "").replace("\\", "\\\\").replace('"', '\\"')
    include = re.compile(r'(?im)^([ \t]*include[ \t]*")(.+)')
    return include.sub(lambda line: line[0] if os.path.isabs(line[2]) else line[1] + here + line[2], text)


def _is_text(string: str) -> bool:
    """Tell invariants from a path, also from a mistyped one."""
    if "\n" in string or not string:
        return True
    if os.path.exists(os.path.expanduser(string)) or string.endswith((".inv", ".vnnlib", ".gz")):
        return False
    return re.search(r"[\s(]", string) is not None


def _number(value: Any) -> str:
    """Write a float as the shortest decimal of its own type."""
    return str(int(value) if isinstance(value, bool | np.bool_) else value)


def numbers(values: ArrayLike | None) -> str | None:
    return None if values is None else ",".join(map(repr, np.asarray(values, dtype=float).ravel().tolist()))


def _name_or_numbers(values: str | ArrayLike | None) -> str | None:
    return values if isinstance(values, str) else numbers(values)


def _boxes(box: Any) -> list[str]:
    if not isinstance(box, Mapping):
        return [] if box is None else [_pairs(box)]
    for name, pair in box.items():
        if np.shape(pair) != (2,):
            raise InputError(f"box must hold a (low, high) pair for {name}, not {pair!r}")
    return [",".join(f"{name}={_pairs([pair])}" for name, pair in box.items())] if box else []


def _pairs(box: Any) -> str:
    if isinstance(box, Box):
        return _ranges(box)
    pairs = np.asarray(box, dtype=float)
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise InputError("box must hold one (low, high) pair for each input, or be a dict of them by name")
    if np.isnan(pairs).any():
        raise InputError("box holds NaN or None; write an open end as math.inf or -math.inf")
    return ",".join(f"{low!r}:{high!r}" for low, high in pairs.tolist())


def _ranges(box: Box) -> str:
    # Widened to float64, the bounds keep the values that the network is given.
    pairs = np.column_stack([np.ravel(box.low), np.ravel(box.high)]).astype(float)
    unbounded = np.abs(pairs) >= np.finfo(np.float32).max  # as environments write it
    return _pairs(np.where(unbounded, np.copysign(np.inf, pairs), pairs))
