"""Compiles the engine into the wheel, as a script that pip puts on PATH, and adds the tutorial's files."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The binary is static, so it suits any C library. GOOS and GOARCH choose another platform.
PLATFORM_TAGS = {
    ("linux", "amd64"): "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}


class EngineHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if shutil.which("go") is None:
            raise RuntimeError("building eqtree needs Go 1.25 or later on PATH; install it, or install a wheel")
        system, machine = self.go("env", "GOOS", "GOARCH").split()
        native = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        self.folder = tempfile.TemporaryDirectory()
        binary = Path(self.folder.name, "eqtree.exe" if system == "windows" else "eqtree")
        self.go("build", "-buildvcs=false", "-ldflags=-s -w", "-o", str(binary), "-trimpath", "./cmd/eqtree")
        build_data["shared_scripts"][str(binary)] = binary.name
        for file in Path(self.root, "examples", "tutorial").glob("*"):
            if file.is_file():
                build_data["force_include"][str(file)] = f"eqtree/tutorial/{file.name}"  # for eqtree.example
        build_data["tag"] = f"py3-none-{PLATFORM_TAGS.get((system, machine), native)}"
        build_data["pure_python"] = False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()

    def go(self, *arguments: str) -> str:
        environment = os.environ | {"CGO_ENABLED": "0"}
        return subprocess.check_output(["go", *arguments], cwd=self.root, env=environment, text=True)
