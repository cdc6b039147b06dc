"""One line of progress, in a terminal or a notebook."""

import os
import shutil
import sys
import time
from typing import Any, TextIO

# Each update of a notebook is a message to the browser, so they are at least this far apart.
UPDATE_SECONDS = 0.3


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class ProgressLine:
    """Redraws itself in place, and shows nothing where nobody watches."""

    def __init__(self) -> None:
        self._shown = ""
        self._stream: TextIO | None = None
        self._width = 120
        self._ipython: Any = sys.modules.get("IPython")
        self._in_cell = in_notebook()
        self._output: Any = None
        self._updated = time.monotonic()
        if sys.stderr is not None and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            self._stream, self._width = sys.stderr, shutil.get_terminal_size().columns - 1

    def show(self, text: str) -> None:
        """Replace the line. Empty text erases it."""
        text = text[: self._width]
        if text != self._shown and self._in_cell:
            self._update_cell(text)
        elif text != self._shown and self._stream is not None:
            self._stream.write(f"\r{text:<{len(self._shown)}}" + ("" if text else "\r"))
            self._stream.flush()
            self._shown = text

    def _update_cell(self, text: str) -> None:
        """Replace an output of the cell. Of lines on stdout, a saved notebook would keep every one."""
        if text and time.monotonic() - self._updated < UPDATE_SECONDS:
            return
        self._shown, self._updated = text, time.monotonic()
        if self._output is None:
            self._output = self._ipython.display.display({"text/plain": text}, raw=True, display_id=True)
        else:
            self._output.update({"text/plain": text}, raw=True)
