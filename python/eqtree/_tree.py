"""The Tree: a private copy of a tree file, and the engine's commands on it."""

import base64
import html
import os
import re
import secrets
import shutil
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _engine, _points, _results
from ._arguments import Invariants, ModelOptions, Options, StrPath
from ._errors import InputError, NoAnswerError, tell_assumed, warn
from ._results import Check, Explanation, Fidelity, Region
from ._server import Server

FILE_NAME = "tree.eqt"
# A notebook shows at most 2**NOTEBOOK_DEPTH leaves and folded subtrees.
NOTEBOOK_DEPTH = 4


class Tree:
    """A decision tree that equals a network on a domain, or if it is simplified, approximates it.

    It may be shared between threads, and pickled.
    """

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    actions: tuple[str, ...] | None
    """The actions' names, or None if the leaves are formulas."""
    leaves: int
    nodes: int
    depth: int
    domain: str
    """The names and assumptions, in the invariant language."""
    assumed: tuple[str, ...]
    """The defaults that stood in when the model was read."""
    simplified: Fidelity | None
    """How close a simplified tree is to its network, or None if the tree is exact."""

    _path: Path
    _server: Server
    _finalizer: Callable[[], object]

    def __init__(self) -> None:
        raise TypeError("a Tree comes from eqtree.build, eqtree.simplify or eqtree.load")

    @classmethod
    def _create(cls, write: Callable[[Path], object]) -> Self:
        """Make the tree that write puts at a path."""
        self = cls.__new__(cls)
        # This folder is removed later, so nothing from the user has any part in its path.
        folder = Path(tempfile.mkdtemp(prefix="eqtree-"))
        self._path = folder / FILE_NAME
        try:
            write(self._path)
            info = self._run("info")
            if info["kind"] != "tree":
                raise InputError(f"{FILE_NAME} is a model, not a tree; pass it to eqtree.build")
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        self.inputs, self.outputs = tuple(info["inputs"]), tuple(info["outputs"])
        self.actions = tuple(info["actions"]) if "actions" in info else None
        self.leaves, self.nodes, self.depth = info["leaves"], info["nodes"], info["depth"]
        self.domain, self.assumed = info["domain"], tuple(info["assumed"])
        self.simplified = _results.read_fidelity(info.get("simplified"))
        self._server = Server([str(self._path)], [folder], 1 if self.actions else len(self.outputs))
        self._finalizer = weakref.finalize(self, _release, self._server, folder, os.getpid())
        return self

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a tree file. Later changes to the file do not affect the tree."""
        tree = cls._copy(path)
        tell_assumed(tree.assumed)
        return tree

    @classmethod
    def _copy(cls, path: StrPath) -> Self:
        source = _engine.argument(path)

        def copy(target: Path) -> None:
            try:
                shutil.copyfile(source, target)
            except OSError as error:
                if error.filename == source and error.filename2 is None:
                    raise InputError(f"cannot read {source}: {error.strerror}; check the path") from None
                raise NoAnswerError(f"cannot copy {source} to the temporary folder: {error}") from None

        try:
            return cls._create(copy)
        except InputError as error:
            raise InputError(re.sub(f"^{re.escape(FILE_NAME)}", lambda _: source, str(error))) from None

    def save(self, path: StrPath) -> None:
        """Write the tree file, whole or not at all."""
        target = Path(path).expanduser().resolve()
        draft = target.parent / f".eqtree-{secrets.token_hex(8)}"
        if target.exists() and not target.is_file():
            raise InputError(f"{path} is a folder or a device; name a file")
        try:
            with self._file().open("rb") as source, draft.open("xb") as copy:
                shutil.copyfileobj(source, copy)
                copy.flush()
                os.fsync(copy.fileno())
            draft.replace(target)
        except OSError as error:
            raise NoAnswerError(f"cannot write {path}: {error.strerror}") from None
        finally:
            if draft.exists():
                draft.unlink()

    def predict(self, x: ArrayLike) -> Any:
        """Answer one point or an array of them, with actions' indices or float64 outputs.

        A DataFrame is read by the names of its columns. A value means the shortest decimal of
        its own type. The network answers a point outside the domain, with an EngineWarning.
        A simplified tree answers it itself.
        """
        answers, shape = self._answer(x)
        if not answers[:, -1].all():
            who = "network" if self.simplified is None else "simplified tree"
            warn(f"a point lies outside the tree's domain; the {who} answers there, and nothing is proved of it")
        if self.actions:
            return answers[:, 0].astype(np.int64).reshape(shape)[()]
        return answers[:, :-1].reshape(*shape, len(self.outputs)).copy()

    def contains(self, x: ArrayLike) -> Any:
        """Say of one point, or of each in an array, whether it lies in the domain."""
        answers, shape = self._answer(x)
        return answers[:, -1].astype(bool).reshape(shape)[()]

    def explain(self, x: ArrayLike) -> Explanation:
        """Return the answer at one point, with the rules and the formula that apply there."""
        point = self._read(x)
        if len(point.rows) != 1:
            raise InputError(f"explain takes one point, not {len(point.rows)}")
        return _results.read_explanation(self._server.explain(point))

    def regions(
        self,
        invariants: Invariants = None,
        *,
        where: str | None = None,
        limit: int | None = None,
        points: StrPath | ArrayLike | None = None,
        visited: bool = False,
        **options: Unpack[Options],
    ) -> list[Region]:
        """Return the leaves: all, or those in which the condition where can hold, up to limit.

        With points, a CSV file or what predict takes, the leaves with the most of them come first.
        visited leaves out those with none.
        """
        _arguments.require_known(options, Options.__annotations__)
        with _arguments.workspace() as folder:
            arguments = _arguments.domain_arguments(invariants, options, folder) + _arguments.run_arguments(options)
            arguments += _engine.flags(where=where, limit=limit, points=self._recorded(points, folder), visited=visited)
            result = self._run("regions", *arguments, folder=folder)
        return [_results.read_region(region) for region in result["regions"]]

    def check(self, invariants: Invariants = None, *, model: object = None, **options: Unpack[ModelOptions]) -> Check:
        """Prove the tree equal to its network, on its own domain or that of the invariants.

        A simplified tree is instead proved to stay within its bounds.
        With a model, also confirm that the tree holds that model's network.
        """
        _arguments.require_known(options, (Options if model is None else ModelOptions).__annotations__)
        with _arguments.workspace() as folder:
            arguments = _arguments.domain_arguments(invariants, options, folder) + _arguments.run_arguments(options)
            if model is not None:
                path, reading = _arguments.model_arguments(model, invariants, options, folder)
                arguments += [f"--model={path}", *reading]
            result = self._run("check", *arguments, folder=folder)
        tell_assumed(result["assumed"])
        return _results.read_check(result)

    @overload
    def export(self, path: None = None, *, format: str | None = None, **flags: object) -> str: ...
    @overload
    def export(self, path: StrPath, *, format: str | None = None, **flags: object) -> None: ...
    def export(self, path: StrPath | None = None, *, format: str | None = None, **flags: object) -> str | None:
        """Write the tree in the format that path's ending names, or return it as a string.

        Other keywords are the flags of `eqtree export`, such as max_depth=3. points is as for regions.
        """
        with _arguments.workspace() as folder:
            if path is not None:
                flags["points"] = self._recorded(flags.get("points"), folder)
                arguments = _engine.flags(output=_engine.argument(path), format=format, **flags)
                self._run("export", *arguments, folder=folder)
                return None
            output = folder / "export"
            self.export(output, format=format or "text", **flags)
            return output.read_text(encoding="utf-8")

    def close(self) -> None:
        """Stop the tree's process and remove its temporary file, as garbage collection would."""
        self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Callable[[bytes], "Tree"], tuple[bytes]]:
        return _from_bytes, (self._file().read_bytes(),)

    def __repr__(self) -> str:
        answers = ", ".join(self.actions or self.outputs)
        return f"<eqtree.Tree from {', '.join(self.inputs)} to {answers}: {self._size()}>"

    def _repr_html_(self) -> str:
        depth = None if self.simplified and self.leaves <= 2**NOTEBOOK_DEPTH else NOTEBOOK_DEPTH
        # As an image, the diagram's styles stay its own, and notebooks that filter HTML show it.
        svg = base64.b64encode(self.export(format="svg", max_depth=depth).encode()).decode()
        return (
            f"<p><b>eqtree.Tree</b>: {html.escape(self._size())}</p>"
            f'<img alt="The top of the tree" style="max-width:100%" src="data:image/svg+xml;base64,{svg}">'
            f"<pre>{html.escape(_results.describe_domain(self.domain, self.assumed))}</pre>"
        )

    def _size(self) -> str:
        size = f"{self.leaves:,} {'leaf' if self.leaves == 1 else 'leaves'}, depth {self.depth}"
        return size if self.simplified is None else f"{size}; {self.simplified}"

    def _recorded(self, points: object, folder: Path) -> str | None:
        """Return the value of --points."""
        if points is None:
            return None
        if isinstance(points, str | os.PathLike):
            return _engine.argument(points)
        return str(_points.write(_points.read(points, len(self.inputs), self._server.columns), folder / "points.csv"))

    def _file(self) -> Path:
        if not self._path.exists():
            raise InputError("the tree is closed, or its temporary file was removed")
        return self._path

    def _run(self, command: str, *arguments: str, folder: Path | None = None) -> _engine.Json:
        hide = [self._path.parent] if folder is None else [self._path.parent, folder]
        return _engine.run(command, str(self._file()), *arguments, hide=hide)

    def _answer(self, x: ArrayLike) -> tuple[NDArray[np.float64], tuple[int, ...]]:
        points = self._read(x)
        return self._server.answer(points), points.shape

    def _read(self, x: ArrayLike) -> _points.Points:
        self._file()
        return _points.read(x, len(self.inputs), self._server.columns)


def _from_bytes(data: bytes) -> Tree:
    return Tree._create(lambda path: path.write_bytes(data))


def _release(server: Server, folder: Path, owner: int) -> None:
    server.close()
    if os.getpid() == owner:  # a forked process shares the file
        shutil.rmtree(folder, ignore_errors=True)
