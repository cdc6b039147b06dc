"""What the engine's errors and warnings become."""

import inspect
import logging
import warnings
from collections.abc import Iterable
from typing import Any

from ._progress import in_notebook


class Error(Exception):
    """The base of eqtree's exceptions."""


class InputError(Error, ValueError):
    """A model, invariant, point or option is bad: the command line's exit code 2."""


class NoAnswerError(Error):
    """A time-out, a limit or an I/O failure ended the work: the command line's exit code 3."""

    partial: Any = None
    """What was found before that, if anything, in the form of the function's result."""
    _result: dict[str, Any] | None = None  # the same as the engine gave it


class EngineLostError(NoAnswerError):
    """The engine was stopped from outside, so another try may succeed."""


class EngineWarning(UserWarning):
    """A result may not mean what it seems to, as for a point outside the domain."""


def warn(message: str) -> None:
    """Warn at the line that called into this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, EngineWarning, stacklevel=level)


# A notebook's results show what they assume, so a red line above each would only bury the warnings.
_told_in_notebook: set[str] = set()


def tell_assumed(notes: Iterable[str]) -> None:
    """Log each default that stood in. These are no Python warnings, which a filter may turn into errors."""
    for note in dict.fromkeys(notes):
        if note not in _told_in_notebook:
            logging.getLogger("eqtree").warning("assumed: %s", note)
        if in_notebook():
            _told_in_notebook.add(note)


def tell_simplified(fidelity: object) -> None:
    if fidelity is not None:
        logging.getLogger("eqtree").warning("note: this is about a tree that is %s", fidelity)
