"""What all files in scores/ share."""

import platform
import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Any

from renewnat.config.base import Settings
from renewnat.files import write_json

SCORES_FORMAT_VERSION = 4
FOLDER_SCORES = "scores.json"  # in a job's folder that also has the translations


class Kind(Settings):
    """In scores/account.json: what the jobs of one rule took."""

    jobs: int
    hours: float
    gpu_hours: float
    core_hours: float
    longest_seconds: float
    peak_bytes: int


def write_record(file: Path, content: dict[str, Any]) -> None:
    write_json(file, {"format_version": SCORES_FORMAT_VERSION} | content)


def _commit() -> str | None:
    """A wheel has it from its build. A checkout asks git."""
    package = Path(__file__).parents[2]
    if (package / "commit.txt").exists():
        return (package / "commit.txt").read_text().strip()
    if not (package.parent / ".git").exists():
        return None
    command = ["git", "-C", str(package.parent), "describe", "--always", "--dirty", "--abbrev=12"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def provenance() -> dict[str, Any]:
    packages = ("renewnat", "torch", "ctranslate2", "sacrebleu", "snakemake")
    versions = {"python": platform.python_version()} | {name: version(name) for name in packages}
    return {"commit": _commit(), "versions": versions}
