"""The config as Snakemake would merge it, for commands that run outside the workflow."""

from pathlib import Path
from typing import Any

import yaml
from snakemake.cli import parse_config
from snakemake.utils import update_config

from renewnat.config.workflow import Config
from renewnat.errors import RenewNATError

# A wheel carries the workflow inside the package. In a checkout it is the package's parent.
_PACKAGED = Path(__file__).parents[1] / "workflow"
WORKFLOW = _PACKAGED if _PACKAGED.exists() else Path(__file__).parents[2]


def shipped(path: Path) -> Path:
    """Outside a checkout, configs/paper.yaml and the like stand for the package's own."""
    return WORKFLOW / path if not path.exists() and (WORKFLOW / path).exists() else path


def load_config(files: list[Path], pairs: list[str]) -> Config:
    merged: dict[str, Any] = {}
    for file in (WORKFLOW / "config.yaml", *files):
        try:
            overlay = yaml.safe_load(file.read_bytes())
        except yaml.YAMLError as error:
            raise RenewNATError(f"{file} is not valid YAML: {error}") from None
        if not isinstance(overlay, dict):
            raise RenewNATError(f"{file} should hold keys and values.")
        update_config(merged, overlay)
    try:
        update_config(merged, parse_config(pairs))
    except ValueError as error:
        raise RenewNATError(str(error)) from None
    return Config.checked(merged, "The config")
