"""Each way to install, in a clean environment outside the checkout. These need the package registry."""

import json
import os
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest
from kit import CAR, CAR_DOMAIN, ROOT

USE = """
import eqtree, sys
tree = eqtree.build(*sys.argv[1:])
assert eqtree.__file__.startswith(sys.prefix) and tree.contains([0, 0])
assert str(eqtree.example("dqn.zip")).startswith(sys.prefix)
print(tree.leaves)
"""


def run(*command, path=None, **options):
    environment = {name: value for name, value in os.environ.items() if name not in ("EQTREE_BINARY", "PYTHONPATH")}
    environment |= options.pop("env", {}) | ({"PATH": str(path)} if path else {})
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the checkout's files as they are now."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    folder = tmp_path_factory.mktemp("clone")
    for name in run("git", "ls-files", "-coz", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Test"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def dist(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, clone)  # builds the wheel from the sdist
    return folder


def test_the_wheel_is_for_one_platform_and_typed(dist):
    (wheel,) = dist.glob("*.whl")
    assert not wheel.name.endswith("any.whl")
    assert "eqtree/py.typed" in zipfile.ZipFile(wheel).namelist()


@pytest.mark.parametrize("source", ["wheel", "sdist", "git", "folder"])
def test_pip_install(source, clone, dist, tmp_path):
    (wheel,), (sdist,) = dist.glob("*.whl"), dist.glob("*.tar.gz")
    target = {"wheel": wheel, "sdist": sdist, "git": f"git+{clone.as_uri()}", "folder": clone}[source]
    venv.create("env")
    scripts = tmp_path / "env/bin"
    run(sys.executable, "-m", "pip", "--python", scripts / "python", "install", "-q", "--no-compile", target)
    # The package finds its binary without PATH, and PATH finds it too.
    assert run(scripts / "python", "-c", USE, CAR, CAR_DOMAIN, path=tmp_path) == "52\n"
    assert "52 leaves" in run("eqtree", "build", CAR, CAR_DOMAIN, path=scripts)
    installed = {p.name.partition("-")[0] for p in Path("env").glob("lib/*/*/*.dist-info")}
    assert installed - {"python_dateutil", "six", "tzdata"} == {"eqtree", "numpy", "pandas"}


def test_the_tutorial_notebook_runs_after_one_install(clone, tmp_path):
    venv.create("env")
    scripts, target = tmp_path / "env/bin", f"eqtree[notebook] @ git+file://localhost{clone}"
    run(sys.executable, "-m", "pip", "--python", scripts / "python", "install", "-q", "--no-compile", target)
    shutil.copy(ROOT / "examples/tutorial/tutorial.ipynb", ".")
    run("jupyter", "nbconvert", "--execute", "--inplace", "tutorial.ipynb", path=scripts, env={"HOME": str(tmp_path)})
    cells = [cell for cell in json.loads(Path("tutorial.ipynb").read_text())["cells"] if cell["cell_type"] == "code"]
    shown = json.dumps([cell["outputs"] for cell in cells])
    assert shown.count('"image/') >= 3 and "VIOLATED" in shown.upper() and "Warning" not in shown
    assert Path("slide.pdf").read_bytes().startswith(b"%PDF")


def test_go_install(clone, tmp_path):
    run("go", "install", "-trimpath", "./cmd/eqtree", cwd=clone, env={"GOBIN": str(tmp_path), "CGO_ENABLED": "0"})
    assert "52 leaves" in run("eqtree", "build", CAR, CAR_DOMAIN, path=tmp_path)
