"""What all files in scores/ share."""

import platform
import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Any

from renewnat.files import write_json

SCORES_FORMAT_VERSION = 3


def write_record(file: Path, content: dict[str, Any]) -> None:
    write_json(file, {"format_version": SCORES_FORMAT_VERSION} | content)


def provenance() -> dict[str, Any]:
    checkout = Path(__file__).parents[2]
    commit = None
    if (checkout / ".git").exists():
        command = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--abbrev=12"]
        commit = subprocess.run(command, capture_output=True, text=True).stdout.strip()
    packages = ("renewnat", "torch", "ctranslate2", "onnxruntime", "sacrebleu", "snakemake")
    versions = {"python": platform.python_version()} | {name: version(name) for name in packages}
    return {"commit": commit, "versions": versions}
