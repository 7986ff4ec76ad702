"""Puts the commit into a wheel, so that the scores of an installed package can name it."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class RecordCommit(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = TemporaryDirectory()
        if version == "editable" or not Path(self.root, ".git").exists():
            return
        command = ["git", "-C", self.root, "describe", "--always", "--dirty", "--abbrev=12"]
        file = Path(self.scratch.name, "commit.txt")
        file.write_text(subprocess.run(command, capture_output=True, text=True).stdout)
        build_data["force_include"][str(file)] = "renewnat/commit.txt"

    def finalize(self, *_: Any) -> None:
        self.scratch.cleanup()
