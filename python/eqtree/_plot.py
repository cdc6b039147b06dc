"""plot, and the picture that it gives."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import _arguments, _engine
from ._arguments import Invariants, ModelOptions, StrPath
from ._episodes import EPISODES, Recorded, is_environment, record
from ._errors import InputError
from ._source import Source, require_writable, save_whole

FORMATS = (".png", ".svg", ".pdf")


class Picture:
    """A plot that displays itself in a notebook. Each format is drawn when it is first needed."""

    details: dict[str, Any]
    """What is shown, as `eqtree plot --json` has it: the axes, the values of the other inputs and so on."""

    def __init__(self, policy: Source, flags: Sequence[str], suffix: str) -> None:
        self._policy, self._flags = policy, flags
        self.details = {}
        self._draw(suffix)

    def save(self, path: StrPath) -> None:
        """Write the picture as PNG, SVG or PDF, by the path's ending."""
        save_whole(self._draw(_suffix(path)), path)

    def _draw(self, suffix: str) -> Path:
        file = self._policy.folder / f"picture{suffix}"
        if not file.exists():
            result = self._policy.run("plot", *self._flags, output=file)
            if self.details and result["files"] != self.details["files"]:
                file.unlink()
                raise InputError("a file has changed since this picture was drawn; plot again")
            self._policy.tell(result)
            self.details = self.details or {key: value for key, value in result.items() if key != "output"}
        return file

    def _repr_png_(self) -> bytes:
        return self._draw(".png").read_bytes()

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, bytes], dict[str, dict[str, int]]]:
        png = self._repr_png_()
        width = int.from_bytes(png[16:20])  # in its header; the engine draws two pixels for each of the screen's
        return {"image/png": png}, {"image/png": {"width": width // 2}}

    def __repr__(self) -> str:
        names = self.details.get("states") or [axis["name"] for axis in self.details["axes"]]
        return f"<eqtree.Picture of {', '.join(names)}>"


def plot(
    source: object,
    invariants: Invariants = None,
    path: StrPath | None = None,
    *,
    axes: str | Sequence[str] | None = None,
    of: str | Sequence[str] | None = None,
    view: tuple[float, float] | None = None,
    asserts: str | Sequence[str] | None = None,
    points: Recorded = None,
    episodes: int = EPISODES,
    seed: int | None = None,
    **flags: Any,
) -> Picture:
    """Draw the regions of a model or a Tree, its surface, or with steps its closed loop. path also saves the picture.

    axes names the inputs across and up, and the others take the values of fix. points are drawn on top, and asserts
    are shaded where they fail. Other keywords are those of build for the domain and the model, and the flags of
    `eqtree plot`, such as surface=True, scores=True, title="..." or steps=100.
    """
    if isinstance(invariants, str | os.PathLike) and os.fspath(invariants).lower().endswith(FORMATS):
        raise InputError(f"{invariants} stands in the place of the invariants; give it as path=")
    suffix = ".png" if path is None else _suffix(path)
    if path is not None:
        require_writable(path, source, points)
    options: Any = {name: flags.pop(name) for name in ModelOptions.__annotations__ if name in flags}
    policy = Source(source, invariants, options)
    try:
        flags |= {"assert": _arguments.listed(asserts), "points": record(policy, points, episodes, seed or 0)}
        flags |= {"axes": _engine.csv_argument(axes), "of": ",".join(_arguments.listed(of)) or None}
        own = _engine.flags(view=_arguments.numbers(view), seed=None if is_environment(points) else seed, **flags)
        picture = Picture(policy, own, suffix)
    except BaseException:
        policy.close()
        raise
    policy.rest()
    if path is not None:
        picture.save(path)
    return picture


def _suffix(path: StrPath) -> str:
    suffix = os.path.splitext(path)[1].lower()
    if suffix not in FORMATS:
        raise InputError(f"the ending of {path} names no format; use one of {', '.join(FORMATS)}")
    return suffix
