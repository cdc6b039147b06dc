"""One line of progress, in a terminal or a notebook."""

import os
import shutil
import sys
from typing import TextIO


class ProgressLine:
    """Redraws itself in place, and shows nothing where nobody watches."""

    def __init__(self) -> None:
        self._shown = ""
        self._stream: TextIO | None = None
        self._width = 120
        if "ipykernel" in sys.modules:
            self._stream = sys.stdout  # notebooks paint stderr as an error
        elif sys.stderr is not None and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            self._stream, self._width = sys.stderr, shutil.get_terminal_size().columns - 1

    def show(self, text: str) -> None:
        """Replace the line. Empty text erases it."""
        if self._stream is None or (text := text[: self._width]) == self._shown:
            return
        self._stream.write(f"\r{text:<{len(self._shown)}}" + ("" if text else "\r"))
        self._stream.flush()
        self._shown = text
