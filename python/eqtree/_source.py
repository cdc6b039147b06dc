"""A policy with its invariants, as the engine's commands take it."""

import functools
import os
import secrets
import shutil
import tempfile
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

from . import _arguments, _engine, _models, _points
from ._arguments import Invariants, ModelOptions, StrPath
from ._engine import Json
from ._errors import InputError, NoAnswerError, tell_assumed, tell_simplified, warn
from ._results import Names, read_fidelity
from ._server import Server

T = TypeVar("T")


class TreeFile:
    """What a Source uses of a Tree."""

    _path: Path
    _names: Names
    _server: Server

    def _file(self) -> Path:
        if not self._path.exists():
            raise InputError("the tree is closed, or its temporary file was removed")
        return self._path


class Source:
    """`SOURCE [SPEC...]` with its flags, and the temporary files that they name."""

    def __init__(self, source: object, invariants: Invariants, options: ModelOptions, other: object = None) -> None:
        """other is a second policy, which set_against will read."""
        _arguments.require_known(options, ModelOptions.__annotations__)
        # This folder is removed later, so nothing from the user has any part in its path.
        self.folder = Path(tempfile.mkdtemp(prefix="eqtree-"))
        self._servers: list[Server] = []
        self.close = weakref.finalize(self, release, self._servers, self.folder, os.getpid())
        self.hide = [self.folder]
        self._invariants, self._options = invariants, options
        self._tree = source if isinstance(source, TreeFile) else None  # held, as its file goes with it
        self._told: set[str] = set()
        if _models.is_module(other) and not _models.is_module(source):
            options = {**options, "example": None}  # example= is for whichever of the two is a module
        try:
            self.domain = _arguments.domain_arguments(invariants, options, self.folder)
            self.path, self.reading = _arguments.model_arguments(self._stored(source), invariants, options, self.folder)
        except BaseException:
            self.close()
            raise
        self.arguments = [self.path, *self.domain, *self.reading]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def rest(self) -> None:
        """Stop the process that answers points, but keep the files."""
        for server in self._servers:
            server.close()

    def _stored(self, policy: object) -> object:
        if not isinstance(policy, TreeFile):
            return policy
        self.hide.append(policy._file().parent)
        return policy._file()

    def set_against(self, other: object, normalize: object) -> tuple[str, list[str]]:
        """Add any second policy, which other(...) means. Return its file, and the flag for its statistics."""
        if other is None and normalize is not None:
            raise InputError("against_normalize needs against")
        if other is None:
            return "", []
        path, statistics = _arguments.other_arguments(
            self._stored(other), normalize, self._invariants, self._options, self.folder
        )
        self.arguments += [f"--against={path}", *statistics]
        return path, statistics

    def run(self, command: str, *arguments: str, **flags: object) -> Json:
        """Run a command on the source, with its workers and timeout, and more arguments and flags."""
        return self.run_bare(command, *self.arguments, *arguments, **flags)

    def run_bare(self, command: str, *arguments: str, **flags: object) -> Json:
        """Run a command whose arguments are all given. It repeats no warning."""
        running = _arguments.run_arguments(self._options)
        return _engine.run(command, *arguments, *_engine.flags(**flags), *running, hide=self.hide, told=self._told)

    def tell(self, result: Json) -> None:
        """Log what was assumed of a model. A Tree has done so when it was made."""
        if self._tree is None:
            tell_assumed(note for note in result["assumed"] if note not in self._told)
            self._told.update(result["assumed"])

    def tell_of_table(self, result: Json) -> None:
        """Also log what a DataFrame has no place to show."""
        self.tell(result)
        tell_simplified(read_fidelity(result.get("simplified")))

    @functools.cached_property
    def labels(self) -> Json:
        return _engine.run("labels", *self.arguments, hide=self.hide, told=self._told)

    @functools.cached_property
    def names(self) -> Names:
        return self._tree._names if self._tree and self.is_plain_tree else Names.read(self.labels)

    @property
    def is_plain_tree(self) -> bool:
        return self._tree is not None and self.arguments == [self.path]

    @functools.cached_property
    def server(self) -> Server:
        if self._tree and self.is_plain_tree:
            return self._tree._server
        self._servers.append(Server(self.arguments, self.hide))
        return self._servers[-1]

    def read(self, x: Any) -> _points.Points:
        return _points.read(x, self.names.inputs, self.server.columns)

    def write(self, points: _points.Points) -> str:
        """Write the exact decimals that points mean, below an empty line in place of a header."""
        path = self.folder / _engine.POINTS_FILE
        path.write_text("".join(f"{row}\n" for row in ["", *self.server.decimals(points)]))
        return str(path)


def release(servers: Sequence[Server], folder: Path, owner: int) -> None:
    for server in servers:
        server.close()
    if os.getpid() == owner:  # a forked process shares the files
        shutil.rmtree(folder, ignore_errors=True)


def keep_partial(run: Callable[[], Json], read: Callable[[Json], T], accept: bool) -> T:
    """Read a command's result. What it had found when it stopped early is returned, or else goes with the error."""
    try:
        return read(run())
    except NoAnswerError as error:
        if error._result is None:
            raise
        found = error.partial = read(error._result)
        if accept:
            warn(f"{error}, so the result is not complete")
            return found
        error.add_note(f"This was found by then. It is the error's .partial, and partial=True returns it:\n{found!r}")
        raise


def save_whole(data: Path, path: StrPath) -> None:
    """Copy a file to the user's path, whole or not at all."""
    target = Path(path).expanduser().resolve()
    draft = target.parent / f".eqtree-{secrets.token_hex(8)}"
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is a folder or a device; name a file")
    try:
        with data.open("rb") as source, draft.open("xb") as copy:
            shutil.copyfileobj(source, copy)
            copy.flush()
            os.fsync(copy.fileno())
        draft.replace(target)
    except OSError as error:
        raise NoAnswerError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if draft.exists():
            draft.unlink()


def require_writable(output: StrPath, *sources: object) -> None:
    """Refuse before the work what would fail after it, or would lose a file that is read."""
    target = Path(output).expanduser().resolve()
    if target.is_dir() or not target.parent.is_dir():
        raise InputError(f"cannot write {output}: name a file in a folder that exists")
    sources += tuple(part for s in sources if isinstance(s, _models.Normalized) for part in (s.agent, s.normalize))
    if any(isinstance(read, str | os.PathLike) and Path(read).expanduser().resolve() == target for read in sources):
        raise InputError(f"{output} is the source or another input; name another file")
