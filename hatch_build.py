"""What a build adds to the sources: the native engine, and the commit that scores will name."""

import subprocess
from pathlib import Path
from runpy import run_path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Additions(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = TemporaryDirectory()
        self.add_engine(version == "editable", build_data)
        if version != "editable" and Path(self.root, ".git").exists():
            self.add_commit(build_data)

    def add_engine(self, is_editable: bool, build_data: dict[str, Any]) -> None:
        native = run_path(str(Path(self.root, "native/build.py")))
        if is_editable:
            native["try_to_build"](native["PACKAGE"])
        elif module := native["try_to_build"](Path(self.scratch.name)):
            build_data["force_include"][str(module)] = f"renewnat/{module.name}"
            build_data |= {"pure_python": False, "infer_tag": True}

    def add_commit(self, build_data: dict[str, Any]) -> None:
        command = ["git", "-C", self.root, "describe", "--always", "--dirty", "--abbrev=12"]
        file = Path(self.scratch.name, "commit.txt")
        file.write_text(subprocess.run(command, capture_output=True, text=True).stdout)
        build_data["force_include"][str(file)] = "renewnat/commit.txt"

    def finalize(self, *_: Any) -> None:
        self.scratch.cleanup()
