import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from kit import CAR, CAR_DOMAIN, ROOT

import eqtree


@pytest.fixture(scope="session", autouse=True)
def engine(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """Point the package, here and in child processes, at the checkout's sources."""
    binary = os.environ.get("EQTREE_BINARY")
    if not binary:
        binary = str(tmp_path_factory.mktemp("engine") / "eqtree")
        # With the wheel's flags, the tests of installation find every package compiled.
        command = ["go", "build", "-trimpath", "-o", binary, "./cmd/eqtree"]
        subprocess.run(command, cwd=ROOT, env=os.environ | {"CGO_ENABLED": "0"}, check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EQTREE_BINARY", binary)
        patch.setenv("PYTHONPATH", str(ROOT / "python"))
        yield


@pytest.fixture(scope="session")
def car() -> Iterator[eqtree.Tree]:
    with eqtree.build(CAR, CAR_DOMAIN) as tree:
        yield tree


@pytest.fixture(autouse=True)
def temporary(tmp_path: Path, tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> Path:
    """Run each test in an empty folder, and return the one that it has for temporary files."""
    monkeypatch.chdir(tmp_path)
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder
