"""Runs the eqtree binary. cmd/eqtree/serve.go is the other end."""

import csv
import functools
import importlib.metadata
import io
import json
import os
import queue
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np

from ._errors import EngineLostError, Error, InputError, NoAnswerError, warn
from ._progress import ProgressLine
from ._wording import reword

Json = dict[str, Any]

EXIT_FAILED, EXIT_BAD_INPUT, EXIT_NO_ANSWER = 1, 2, 3
# Python handles an interrupt only between waits, so no wait is longer than this.
POLL_SECONDS = 0.1
# An interrupted child has this long to remove its files and keep its work.
GRACE_SECONDS = 20
# Work that tells no progress of its own shows its time after this long.
QUIET_SECONDS = 2
# Files of the user's tables. Each has one line above its rows.
POINTS_FILE, STARTS_FILE = "points.csv", "starts.csv"


def binary() -> str:
    """Return the engine of this very release. One found on PATH might be another's."""
    return os.environ.get("EQTREE_BINARY") or _installed_binary()


@functools.cache
def _installed_binary() -> str:
    name = "eqtree.exe" if os.name == "nt" else "eqtree"
    places = [Path(__file__).parent.parent / "bin" / name]  # after pip install --target
    for distribution in importlib.metadata.distributions(name="eqtree"):
        places += [Path(file.locate()) for file in distribution.files or () if file.name == name]
    for place in places:
        if place.is_file():
            return str(place.resolve())
    raise Error("the eqtree binary is missing; install the package with pip, or name a binary in EQTREE_BINARY")


def flags(**options: object) -> list[str]:
    """Write keywords as flags: none for None or False, and one for each item of a list."""
    written = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, np.bool_):
            value = bool(value)
        if value is True:
            written.append(flag)
        elif value is not None and value is not False:
            written += [f"{flag}={item}" for item in (value if isinstance(value, list) else [value])]
    return written


def argument(path: str | os.PathLike[str]) -> str:
    """Write a path so that it cannot be taken for a flag or a standard stream."""
    text = os.path.expanduser(path)
    return os.path.join(os.curdir, text) if text.startswith("-") else text


def optional_argument(path: str | os.PathLike[str] | None) -> str | None:
    return None if path is None else argument(path)


def csv_argument(names: str | Iterable[object] | None) -> str | None:
    """Write the value of a flag that takes several names, which may hold commas."""
    if names is None or isinstance(names, str):
        return names
    csv.writer(text := io.StringIO(), lineterminator="").writerow(names)
    return text.getvalue()


def without_folders(text: str, folders: Iterable[Path]) -> str:
    """Leave out temporary folders, and speak of the rows of a table in place of the lines of its file."""

    def rows(lines: str) -> str:
        return re.sub(r"\b\d+\b(?! in all)", lambda line: str(int(line[0]) - 2), lines)

    for folder in folders:
        for file in (POINTS_FILE, STARTS_FILE):
            if (path := str(folder / file)) in text:
                name = file.removesuffix(".csv")
                text = re.sub(re.escape(path) + r":([2-9]|\d\d+)\b", lambda at: f"{path}, row {rows(at[1])}", text)
                text = re.sub(r"Lines: (.*)", lambda at: f"Rows: {rows(at[1])}", text)
                text = text.replace(f"--from: {path}", path).replace(f"{path}:1", name).replace(path, name)
        text = text.replace(f"{folder}{os.sep}", "")
    return text


class Messages:
    """What a child wrote to stderr, without the names of the temporary folders in hide."""

    def __init__(self, hide: Iterable[Path], told: set[str] | None = None) -> None:
        """told holds the warnings that need no repeating, and gains the new ones."""
        self.hide, self._told = list(hide), set() if told is None else told
        self._stray: list[str] = []
        self.progress = ""
        self.error = ""
        self.warnings: list[str] = []

    def read(self, line: bytes) -> None:
        try:
            text = json.loads(line)
        except ValueError:
            text = None
        if not isinstance(text, str):
            self._stray.append(line.decode(errors="replace"))
            return
        tidied = without_folders(text, self.hide)
        if tidied != text and text.startswith("warning: ") and "--resume" in text:
            return  # the work that it offers goes with its temporary folder
        text = tidied
        if text.startswith("\r"):
            self.progress = text.strip()
        elif text.startswith("warning: "):
            if text not in self._told:
                self.warnings.append(reword(text.removeprefix("warning: ").rstrip()))
            self._told.add(text)
        elif text.startswith(("assumed: ", "note: ")):
            pass  # the result lists these too
        else:
            self.error += text.removeprefix("eqtree: ")

    def exception(self, code: int) -> Error:
        message = reword(self.error.rstrip())
        if message and code == EXIT_BAD_INPUT:
            return InputError(message)
        if message and code == EXIT_NO_ANSWER:
            return (EngineLostError if message.startswith("interrupted") else NoAnswerError)(message)
        cause = f"by signal {-code}, perhaps for lack of memory" if code < 0 else f"with exit code {code}"
        return EngineLostError(f"the engine stopped {cause}\n{''.join(self._stray)}".rstrip())


def start(
    command: Sequence[str], stdout: IO[bytes] | int, environment: Mapping[str, str] | None = None
) -> subprocess.Popen[bytes]:
    """Start a child that a terminal's Ctrl-C does not reach: Python decides what an interrupt stops."""
    try:
        return subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
    except OSError as error:
        raise NoAnswerError(f"cannot start {command[0]}: {error.strerror}") from None


def supervise(
    command: Sequence[str], messages: Messages, environment: Mapping[str, str] | None = None
) -> tuple[int, bytes]:
    """Run a child with its progress and warnings. Return its exit code and stdout."""
    line, started = ProgressLine(), time.monotonic()

    def receive(text: bytes | None) -> None:
        if text is not None:
            messages.read(text)
        while messages.warnings:  # at once, as one may say that the work will take years
            line.show("")
            warn(messages.warnings.pop(0))
        if messages.progress:
            line.show(messages.progress)
        elif text is None and (seconds := time.monotonic() - started) >= QUIET_SECONDS:
            line.show(f"working, {seconds:.0f}s")

    with tempfile.TemporaryFile() as stdout:
        process = start(command, stdout, environment)
        try:
            _follow(process, receive)
        finally:
            _stop(process)
            line.show("")
        stdout.seek(0)
        printed = stdout.read()
    return process.returncode, printed


def _follow(process: subprocess.Popen[bytes], receive: Callable[[bytes | None], None]) -> None:
    """Pass on each line of stderr, and None after each wait for one."""
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def pump(stream: IO[bytes]) -> None:
        with stream:
            for line in stream:
                lines.put(line)
        lines.put(b"")

    threading.Thread(target=pump, args=(process.stderr,), daemon=True).start()
    while True:
        try:
            line = lines.get(timeout=POLL_SECONDS)
        except queue.Empty:
            receive(None)
            continue
        if not line:
            process.wait()
            return
        receive(line)


def _stop(process: subprocess.Popen[bytes]) -> None:
    try:
        assert process.stdin is not None
        process.stdin.close()  # the child takes this for an interrupt
        if os.name == "posix":
            process.terminate()  # a forked process may still hold stdin open
        process.wait(GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        pass
    finally:
        process.kill()
        process.wait()


def run(*arguments: str, hide: Iterable[Path] = (), told: set[str] | None = None) -> Json:
    """Run a command, and return its JSON result. A verdict is a result, whatever the exit code."""
    messages = Messages(hide, told)
    code, printed = supervise([binary(), "attached", "--", *arguments, "--json"], messages)
    if not messages.error and printed and code in (0, EXIT_FAILED, EXIT_NO_ANSWER):
        return _read_result(printed, messages)
    error = messages.exception(code)
    if type(error) is NoAnswerError and printed.endswith(b"}\n"):
        result = _read_result(printed, messages)
        if "complete" in result or result.get("points") or result.get("runs"):
            error._result = result
    raise error


def _read_result(printed: bytes, messages: Messages) -> Json:
    result: Json = json.loads(printed)
    return result | {"assumed": [reword(without_folders(note, messages.hide)) for note in result["assumed"]]}
