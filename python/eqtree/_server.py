"""A lasting engine process that answers points. cmd/eqtree/serve.go states the protocol."""

import contextlib
import json
import os
import struct
import subprocess
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from . import _engine
from ._points import Points
from ._progress import ProgressLine

REQUEST = struct.Struct("<H????")
# Bounds the engine's memory, and the wait before an interrupt is seen.
BATCH = 4096


class Server:
    """Starts at the first request, and again after an error, an interrupt or a fork."""

    def __init__(self, source: Sequence[str], hide: Sequence[Path]) -> None:
        """Take `SOURCE [SPEC...]` with its flags, and the temporary folders that it names."""
        self._source, self._hide = source, hide
        self._forget()
        _servers.add(self)

    def _forget(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def answer(self, points: Points, width: int, scores: bool = False) -> NDArray[np.float64]:
        """Return a row for each point: width numbers (its outputs, or its action and any scores), then if it is inside."""
        answers = np.empty((len(points.rows), width + 1), dtype="<f8")
        for first in _batches(len(answers)):
            rows = answers[first : first + BATCH]
            with self._request(_encode(points, first, scores=scores)) as reply:
                data = reply.read(rows.nbytes)
                if len(data) < rows.nbytes:
                    raise EOFError
            rows.reshape(-1)[:] = np.frombuffer(data, dtype="<f8")
        return answers

    def explain(self, point: Points, scores: bool) -> _engine.Json:
        with self._request(_encode(point, 0, explain=True, scores=scores)) as reply:
            reply.readline()
            explanation: _engine.Json = json.loads(_line(reply))
        return explanation

    def decimals(self, points: Points) -> list[str]:
        """Return the exact values that each point means, with commas between them."""
        rows: list[str] = []
        for first in _batches(len(points.rows)):
            with self._request(_encode(points, first, decimals=True)) as reply:
                rows += [_line(reply).decode().rstrip() for _ in points.rows[first : first + BATCH]]
        return rows

    def columns(self, names: tuple[str, ...]) -> list[int]:
        """Return the place of each input among the names, as the command finds it in a CSV header."""
        with self._request(REQUEST.pack(0, False, True, False, False) + json.dumps(names).encode() + b"\n") as reply:
            places: list[int] = json.loads(_line(reply))
        return places

    def close(self) -> None:
        with self._lock:
            self._end()

    @contextlib.contextmanager
    def _request(self, request: bytes) -> Iterator[IO[bytes]]:
        with self._lock:
            if self._process is None:
                self._process = _engine.start([_engine.binary(), "serve", *self._source], subprocess.PIPE)
            process = self._process
            assert process.stdin is not None and process.stdout is not None and process.stderr is not None
            try:
                process.stdin.write(request)
                process.stdin.flush()
                yield process.stdout
            except (EOFError, OSError):
                messages = _engine.Messages(self._hide)
                for line in process.stderr:
                    messages.read(line)
                raise messages.exception(process.wait()) from None
            except BaseException:
                process.kill()  # its late reply would pass for the next one
                process.wait()
                raise
            finally:
                if process.returncode is not None:
                    self._end()

    def _end(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with contextlib.suppress(OSError), process:
                process.kill()


def _batches(count: int) -> Iterator[int]:
    """Yield the first point of each batch, and show the progress of many."""
    if count <= BATCH:
        yield from range(0, count, BATCH)
        return
    line, started = ProgressLine(), time.monotonic()
    try:
        for first in range(0, count, BATCH):
            if time.monotonic() - started > _engine.QUIET_SECONDS:
                line.show(f"{first / count:.0%} of {count:,} points")
            yield first
    finally:
        line.show("")


def _encode(points: Points, first: int, explain: bool = False, scores: bool = False, decimals: bool = False) -> bytes:
    rows = points.rows[first : first + BATCH]
    head = REQUEST.pack(len(rows), explain, False, scores, decimals)
    return head + bytes(points.float32) + rows.astype("<f8").tobytes()


def _line(reply: IO[bytes]) -> bytes:
    line = reply.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    return line


_servers: weakref.WeakSet[Server] = weakref.WeakSet()


def _leave_to_parent() -> None:
    for server in _servers:
        server._forget()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_to_parent)
