"""Builds a tree's parts as Ray tasks. Parts and results travel through Ray's object store.

A session that the user has started is used as it is. Otherwise the driver is a child
process, so that Ray's settings, signal handlers and connection do not stay in the
user's. That child, _main, behaves as `eqtree attached` does.
"""

import _thread
import dataclasses
import importlib.util
import json
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import _arguments, _engine
from ._errors import EngineLostError, Error, InputError, NoAnswerError
from ._progress import ProgressLine

# Parts differ in work, so each CPU gets several. An autoscaling cluster starts with few CPUs.
PARTS_PER_CPU, FEWEST_PARTS, MOST_PARTS = 4, 16, 4096
RESULT_FILE = "result.json"  # Ray may write to the child's stdout


@dataclasses.dataclass(frozen=True)
class Job:
    source: list[str]  # the arguments of `eqtree split`
    folder: str
    output: str
    parts: int | None
    max_leaves: int | None
    workers: int | None
    timeout: float | None


def build(job: Job, address: str | None) -> _engine.Json:
    """Return what join reports, with the time of the whole."""
    if importlib.util.find_spec("ray") is None:
        raise ImportError('executor="ray" needs Ray: pip install ray')
    _check_output(job)
    if address is None and "ray" in sys.modules and sys.modules["ray"].is_initialized():
        line = ProgressLine()
        try:
            return _drive(job, line.show)
        finally:
            line.show("")
    request = Path(job.folder, "job.json")
    request.write_text(json.dumps(dataclasses.asdict(job), default=str))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    if address == "auto":
        address = os.environ.get("RAY_ADDRESS") or address  # as Ray would, and this too may say "local"
    address = address or "local"
    if address == "local":
        environment |= private_environment(Path(job.folder, "home"))
    program = f"from {__name__} import _main; _main()"
    messages = _engine.Messages([])
    code, _ = _engine.supervise([sys.executable, "-P", "-c", program, str(request), address], messages, environment)
    if code != 0:
        raise messages.exception(code)
    result: _engine.Json = json.loads(Path(job.folder, RESULT_FILE).read_text())
    return result


def _check_output(job: Job) -> None:
    """Refuse now what join would refuse only after all the work, or could not know."""
    output = Path(job.output)
    if output.is_dir() or not output.parent.is_dir() or not os.access(output.parent, os.W_OK):
        raise InputError(f"cannot write {output}; name a file in a folder that exists and is writable")
    for path in (argument.removeprefix("--normalize=") for argument in job.source):
        if output.exists() and os.path.exists(path) and output.samefile(path):
            raise InputError(f"the output would overwrite the input {path}; name another file")


def private_environment(home: Path) -> dict[str, str]:
    """Return the settings under which a new Ray listens on loopback only, and reports to nobody."""
    # Even with usage reporting off, Ray asks cloud metadata services where it runs, unless it finds this file.
    home.mkdir()
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")
    return {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # despite its name, this chooses loopback on every system
    }


def _main() -> None:
    def send(text: str) -> None:
        print(json.dumps(text), file=sys.stderr, flush=True)

    def interrupt(*_: object) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: None)  # a second one must not break off the clean-up
        raise KeyboardInterrupt

    def watch_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        _thread.interrupt_main()

    import ray

    job, address = Job(**json.loads(Path(sys.argv[1]).read_text())), sys.argv[2]
    try:
        threading.Thread(target=watch_parent, daemon=True).start()
        _connect(address)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, interrupt)
        Path(job.folder, RESULT_FILE).write_text(json.dumps(_drive(job, lambda text: send(f"\r{text}"))))
    except (Error, KeyboardInterrupt) as error:
        send(f"eqtree: {error}" if isinstance(error, Error) else "eqtree: interrupted")
        sys.exit(_engine.EXIT_BAD_INPUT if isinstance(error, InputError) else _engine.EXIT_NO_ANSWER)
    finally:
        ray.shutdown()


def _connect(address: str) -> None:
    import ray

    # Without GPUs to manage, Ray does not probe for them.
    local: dict[str, Any] = {"include_dashboard": False, "num_gpus": 0} if address == "local" else {}
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local)
    except Exception as error:
        raise NoAnswerError(f"cannot connect to Ray at {address}: {error}") from error


def _check_workers(job: Job) -> None:
    """Refuse tasks that fit no node, for which Ray would wait for ever."""
    import ray

    nodes = ray.nodes()  # type: ignore[no-untyped-call]
    most = max((int(node["Resources"].get("CPU", 0)) for node in nodes if node["Alive"]), default=0)
    if job.workers and int(job.workers) > most:  # by default, a cluster that has no CPU yet may still grow
        raise InputError(
            f"workers={job.workers} asks for that many CPUs on one node of Ray, and the largest has {most}; "
            "lower it, or leave it out"
        )


def _drive(job: Job, show: Callable[[str], None]) -> _engine.Json:
    import ray

    _check_workers(job)
    started, folder = time.monotonic(), Path(job.folder)

    def time_left() -> float | None:
        left = None if job.timeout is None else float(job.timeout) - (time.monotonic() - started)
        if left is not None and left <= 0:
            raise NoAnswerError(f"no answer within the timeout of {job.timeout} s")
        return left

    count = job.parts
    if count is None:
        slots = int(ray.cluster_resources().get("CPU", 0)) // int(job.workers or 1)
        count = min(max(PARTS_PER_CPU * slots, FEWEST_PARTS), MOST_PARTS)
    splitting = _engine.flags(parts=count, output=folder / "parts", timeout=job.timeout)
    parts = [Path(part) for part in _engine.run("split", *job.source, *splitting, hide=[folder])["parts"]]

    def wait(done: int) -> None:
        time_left()
        show(f"{done} of {len(parts)} parts built")

    built = _build_parts(job, parts, wait)
    show("joining the parts")
    result = _engine.run("join", *built, *_engine.flags(output=job.output, timeout=time_left()), hide=[folder])
    return result | {"seconds": time.monotonic() - started}


def _build_parts(job: Job, parts: list[Path], wait: Callable[[int], None]) -> list[str]:
    import ray

    workers = int(job.workers or 1)
    task = ray.remote(_build_part).options(num_cpus=workers, retry_exceptions=[EngineLostError])
    flags = _engine.flags(workers=workers, max_leaves=job.max_leaves)
    pending: dict[Any, Path] = {}
    try:
        for part in parts:
            pending[task.remote(part.name, part.read_bytes(), flags)] = part
        while pending:
            wait(len(parts) - len(pending))
            ready, _ = ray.wait(list(pending), timeout=_engine.POLL_SECONDS)
            for result in ready:
                pending.pop(result).with_suffix(".eqb").write_bytes(ray.get(result))
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None)
        raise (cause if isinstance(cause, Error) else NoAnswerError(f"a part failed on Ray: {error}")) from None
    finally:
        for result in pending:
            ray.cancel(result)
    return [str(part.with_suffix(".eqb")) for part in parts]


def _build_part(name: str, part: bytes, flags: list[str]) -> bytes:
    with _arguments.workspace() as folder:
        (folder / name).write_bytes(part)
        built = folder / "built.eqb"
        _engine.run("build", str(folder / name), f"--output={built}", *flags, hide=[folder])
        return built.read_bytes()
