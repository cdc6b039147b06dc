"""The Tree: a private copy of a tree file, and the engine's commands on it."""

import base64
import html
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, Unpack, cast, overload

import numpy as np
from numpy.typing import NDArray

from . import _arguments, _display, _engine, _explain, _points, _results
from ._arguments import Invariants, ModelOptions, Options, StrPath
from ._check import Check, read_check
from ._episodes import EPISODES, Recorded, record
from ._errors import InputError, NoAnswerError, tell_assumed, warn
from ._explain import Explanation, Unit
from ._regions import Regions, read_regions
from ._results import Fidelity, Names
from ._server import Server
from ._source import Source, TreeFile, keep_partial, release, save_whole
from ._statistics import Statistics

FILE_NAME = "tree.eqt"
# A notebook shows at most 2**NOTEBOOK_DEPTH leaves and folded subtrees.
NOTEBOOK_DEPTH = 4


class Tree(TreeFile):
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
    statistics: Statistics | None = None
    """The work of the build. A tree's file does not keep it, so it is None after load and simplify."""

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
        self._server = Server([str(self._path)], [folder])
        self._names = Names.read(info)
        self._finalizer = weakref.finalize(self, release, [self._server], folder, os.getpid())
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
        save_whole(self._file(), path)

    def predict(self, x: Any) -> Any:
        """Answer one point or an array of them, with actions' indices or float64 outputs.

        A DataFrame or a dict is read by name. A value means the shortest decimal of
        its own type. The network answers a point outside the domain, with an EngineWarning.
        A simplified tree answers it itself.
        """
        answers, shape = self._answer(x)
        self._warn_if_outside(answers)
        if self.actions:
            return answers[:, 0].astype(np.int64).reshape(shape)[()]
        return answers[:, :-1].reshape(*shape, len(self.outputs)).copy()

    def contains(self, x: Any) -> Any:
        """Say of one point, or of each in an array, whether it lies in the domain."""
        answers, shape = self._answer(x)
        return answers[:, -1].astype(bool).reshape(shape)[()]

    def scores(self, x: Any) -> NDArray[np.float64]:
        """Return the network's score for each action, such as a DQN's Q-values, on a last axis. x is as for predict."""
        width = len(self.outputs)
        points = self._read(x)
        answers = self._server.answer(points, 1 + width, scores=True)
        self._warn_if_outside(answers)
        return answers[:, 1:-1].reshape(*points.shape, width).copy()

    def explain(
        self,
        x: Any,
        invariants: Invariants = None,
        *,
        scores: bool = False,
        nearest: bool = False,
        unit: Unit = None,
        partial: bool = False,
        **options: Unpack[Options],
    ) -> Explanation:
        """Return the answer at one point, with the rules and the formula that apply there. See eqtree.explain."""
        return _explain.explain(
            self, x, invariants, scores=scores, nearest=nearest, unit=unit, partial=partial, **options
        )

    def regions(
        self,
        invariants: Invariants = None,
        *,
        where: str | None = None,
        limit: int | None = None,
        points: Recorded = None,
        visited: bool = False,
        digits: int | None = None,
        episodes: int = EPISODES,
        seed: int = 0,
        partial: bool = False,
        **options: Unpack[Options],
    ) -> Regions:
        """Return the leaves as a list of Region. The keywords are those of eqtree.regions, which gives a table."""
        _arguments.require_known(options, Options.__annotations__)
        with Source(self, invariants, cast(ModelOptions, options)) as policy:
            own = _engine.flags(where=where, limit=limit, visited=visited, digits=digits)
            own += _engine.flags(points=record(policy, points, episodes, seed))
            return keep_partial(lambda: policy.run("regions", *own), read_regions, partial)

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
        return read_check(result)

    @overload
    def export(self, path: None = None, *, format: str | None = None, **flags: Any) -> str: ...
    @overload
    def export(self, path: StrPath, *, format: str | None = None, **flags: Any) -> None: ...
    def export(
        self,
        path: StrPath | None = None,
        *,
        format: str | None = None,
        invariants: Invariants = None,
        points: Recorded = None,
        episodes: int = EPISODES,
        seed: int = 0,
        **flags: Any,
    ) -> str | None:
        """Write the tree in the format that path's ending names, or return it as a string.

        invariants gives it other names, with no new build. points marks each leaf with its share of them.
        Other keywords are the flags of `eqtree export`, such as max_depth=3.
        """
        if path is None and format in ("png", "pdf"):
            raise InputError(f"{format} is not text; give a path")
        with Source(self, invariants, {}) as policy:
            output = policy.folder / "export" if path is None else _engine.argument(path)
            format = format or ("text" if path is None else None)
            policy.run("export", output=output, format=format, points=record(policy, points, episodes, seed), **flags)
            return Path(output).read_text(encoding="utf-8") if path is None else None

    def close(self) -> None:
        """Stop the tree's process and remove its temporary file, as garbage collection would."""
        self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Callable[..., "Tree"], tuple[bytes, Statistics | None]]:
        return _from_bytes, (self._file().read_bytes(), self.statistics)

    def __repr__(self) -> str:
        inputs, answers = (
            _display.shorten(", ".join(names), 120) for names in (self.inputs, self.actions or self.outputs)
        )
        return f"<eqtree.Tree from {inputs} to {answers}: {self._size()}>"

    def _repr_html_(self) -> str:
        depth = None if self.simplified and self.leaves <= 2**NOTEBOOK_DEPTH else NOTEBOOK_DEPTH
        # As an image, the diagram's styles stay its own, and notebooks that filter HTML show it.
        svg = base64.b64encode(self.export(format="svg", max_depth=depth).encode()).decode()
        return (
            f"<p><b>eqtree.Tree</b>: {html.escape(self._size())}</p>"
            f'<img alt="The top of the tree" style="max-width:100%" src="data:image/svg+xml;base64,{svg}">'
            + _display.folded("domain", _display.readable(self.domain))
            + _display.folded("build", str(self.statistics or ""))
            + "".join(f"<p>assumed: {html.escape(note)}</p>" for note in self.assumed)
        )

    def _size(self) -> str:
        size = f"{_display.count(self.leaves, 'leaf', 'leaves')}, depth {self.depth}"
        return size if self.simplified is None else f"{size}; {self.simplified}"

    def _run(self, command: str, *arguments: str, folder: Path | None = None) -> _engine.Json:
        hide = [self._path.parent] if folder is None else [self._path.parent, folder]
        return _engine.run(command, str(self._file()), *arguments, hide=hide)

    def _answer(self, x: Any) -> tuple[NDArray[np.float64], tuple[int, ...]]:
        points = self._read(x)
        return self._server.answer(points, 1 if self.actions else len(self.outputs)), points.shape

    def _warn_if_outside(self, answers: NDArray[np.float64]) -> None:
        if not answers[:, -1].all():
            who = "network" if self.simplified is None else "simplified tree"
            warn(f"a point lies outside the tree's domain; the {who} answers there, and nothing is proved of it")

    def _read(self, x: Any) -> _points.Points:
        self._file()
        return _points.read(x, self.inputs, self._server.columns)


def _from_bytes(data: bytes, statistics: Statistics | None = None) -> Tree:
    tree = Tree._create(lambda path: path.write_bytes(data))
    tree.statistics = statistics
    return tree
