"""What the scripts that make the weights and agents fixtures share."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Cases:
    """A folder of model files, and a cases.json that says how each must be read."""

    def __init__(self, name: str) -> None:
        self.folder = Path(__file__).parent / name
        self.folder.mkdir(exist_ok=True)
        self.cases: list[dict[str, Any]] = []

    def reads(self, command: str, function: Callable[[Array], Array], inputs: int, *says: str) -> None:
        """The file and flags in command give function, and the model says these words."""
        self.reads_at(command, function, np.random.default_rng(0).uniform(-2, 2, (12, inputs)).round(1).astype(np.float32), *says)

    def reads_at(self, command: str, function: Callable[[Array], Array], x: Array, *says: str) -> None:
        """The same at the given points."""
        y = np.asarray(function(x)).reshape(len(x), -1)
        assert (y != y[0]).any(), f"{command} is constant, and would test nothing"
        header = [f"x{i}" for i in range(x.shape[1])] + [f"y{i}" for i in range(y.shape[1])]
        rows = [",".join(f"{v:.6g}" for v in row) for row in np.hstack([x, y])]
        text = "\n".join([",".join(header), *rows, ""])
        points = self._points(Path(command.split()[0]).stem, text)
        self._add(command, points=points, says=says)

    def refuses(self, command: str, *words: str) -> None:
        """The file and flags in command are refused with these words."""
        self._add(command, refuse=words)

    def _points(self, stem: str, text: str) -> str:
        used = sorted({case["points"] for case in self.cases if "points" in case})
        for name in used:
            if (self.folder / name).read_text() == text:
                return str(name)
        name = f"{stem}_{len(self.cases)}.csv" if f"{stem}.csv" in used else f"{stem}.csv"
        (self.folder / name).write_text(text)
        return name

    def _add(self, command: str, **expected: str | Sequence[str]) -> None:
        self.cases.append({"name": command, "args": command.split(), **expected})

    def save(self) -> None:
        lines = ",\n".join(json.dumps(case, ensure_ascii=False) for case in self.cases)
        (self.folder / "cases.json").write_text(f"[\n{lines}\n]\n", encoding="utf-8")
