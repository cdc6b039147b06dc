"""Stands in for Ray. It runs each task at once, opens no socket, and records how it was started in ray.json."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

exceptions = SimpleNamespace(RayError=RuntimeError)


def init(address: str, **options: object) -> None:
    offline = Path.home().joinpath("ray_bootstrap_config.yaml").exists()
    settings = {name: value for name, value in os.environ.items() if name.startswith("RAY_")}
    Path("ray.json").write_text(json.dumps({"address": address, "offline": offline, **settings, **options}))


def shutdown() -> None:
    pass


def nodes() -> list[dict[str, Any]]:
    return [
        {"Alive": True, "Resources": {}},  # a head that runs no task
        {"Alive": True, "Resources": {"CPU": 2.0}},
        {"Alive": True, "Resources": {"CPU": 3.0}},
        {"Alive": False, "Resources": {"CPU": 64.0}},
    ]


def cluster_resources() -> dict[str, float]:
    return {"CPU": 5.0}


def remote(function: Callable[..., bytes]) -> SimpleNamespace:
    return SimpleNamespace(options=lambda **_: SimpleNamespace(remote=function))


def wait(results: list[bytes], timeout: float) -> tuple[list[bytes], list[bytes]]:
    return results, []


def get(result: bytes) -> bytes:
    return result
