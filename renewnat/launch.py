"""`renewnat run`: Snakemake on the workflow that came with the package."""

import sys
from pathlib import Path

from renewnat.config.loading import WORKFLOW, shipped


def snakemake_command(arguments: list[str]) -> list[str]:
    """Snakemake takes the last of two equal options, so the user's --cores wins."""
    command = [sys.executable, "-m", "snakemake", f"--snakefile={WORKFLOW / 'Snakefile'}"]
    if not any(word.startswith(("--profile", "--executor")) for word in arguments):
        command.append("--cores=all")
    for word in arguments:
        option, equals, value = word.rpartition("=")
        names_file = value.startswith(("configs/", "profiles/"))
        command.append(f"{option}{equals}{shipped(Path(value))}" if names_file else word)
    return command
