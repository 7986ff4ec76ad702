"""config.yaml with its overlays, for the workflow and for the commands outside it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml
from snakemake.cli import parse_config
from snakemake.utils import update_config

from renewnat.config import version1
from renewnat.config.workflow import Config
from renewnat.errors import RenewNATError

# A wheel carries the workflow inside the package. In a checkout it is the package's parent.
_PACKAGED = Path(__file__).parents[1] / "workflow"
WORKFLOW = _PACKAGED if _PACKAGED.exists() else Path(__file__).parents[2]

FORMAT_VERSION = 2
MAX_VALUES = 100_000  # of one file, which aliases can multiply


class StrictLoader(yaml.SafeLoader):
    """PyYAML would keep only the last use of a key."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, lines = super().compose_mapping_node(anchor), dict[str, int]()
        for key, _ in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines and name != "<<":
                raise ValueError(f"{name!r} stands in lines {lines[name]} and {line}. Join the two")
            lines[name] = line
        return node


def shipped(path: Path) -> Path:
    """Outside a checkout, configs/paper.yaml and the like stand for the package's own."""
    return WORKFLOW / path if not path.exists() and (WORKFLOW / path).exists() else path


def read_overlay(file: Path) -> dict[str, Any]:
    try:
        overlay = yaml.load(file.read_text("utf-8-sig"), StrictLoader)
        _refuse_endless(overlay)
    except UnicodeDecodeError:
        raise RenewNATError(f"{file} is not UTF-8. Save it as UTF-8.") from None
    except RecursionError:
        raise RenewNATError(f"{file} is nested too deeply.") from None
    except yaml.YAMLError as error:
        raise RenewNATError(f"{file} is not valid YAML: {error}") from None
    except ValueError as error:
        fix = "" if "lines" in str(error) else ". If it is meant as text, put it in quotes"
        raise RenewNATError(f"{file}: {error}{fix}.") from None
    if not isinstance(overlay, dict):
        raise RenewNATError(f"{file} should hold keys and values.")
    return overlay


def _refuse_endless(content: Any) -> None:
    waiting = [(content, 0)]
    for _ in range(MAX_VALUES):
        if not waiting:
            return
        value, depth = waiting.pop()
        if depth > 50:
            break
        if isinstance(value, dict | list):
            inner = value.values() if isinstance(value, dict) else value
            waiting += ((each, depth + 1) for each in inner)
    raise RecursionError


def merged(files: Iterable[Path], changes: dict[str, Any]) -> Config:
    """Mappings merge, but a saved config is complete: no newer default reaches into its parts."""
    settings: dict[str, Any] = {}
    for file in (WORKFLOW / "config.yaml", *files):
        overlay = read_overlay(file)
        version = overlay.pop("format_version", overlay.keys() >= version1.SAVED_KEYS)
        if version not in range(FORMAT_VERSION + 1):
            raise RenewNATError(f"{file} has the format version {version!r}. Upgrade RenewNAT.")
        if version:
            _forget(settings, overlay)
        _merge(settings, overlay, file)
    _merge(settings, changes, "--config")
    return Config.checked(settings, "The config")


def _forget(settings: dict[str, Any], complete: dict[str, Any]) -> None:
    """Corpora and presets go one by one, so that newer ones stay."""
    for key in settings.keys() & complete.keys():
        if key in ("corpora", "presets") and isinstance(complete[key], dict):
            settings[key] = {n: each for n, each in settings[key].items() if n not in complete[key]}
        else:
            del settings[key]


def _merge(settings: dict[str, Any], overlay: dict[str, Any], origin: object) -> None:
    try:
        update_config(settings, overlay)
    except (TypeError, AttributeError, ValueError):
        raise RenewNATError(f"{origin} gives keys and values where one value belongs.") from None


def load_config(files: list[Path], pairs: list[str]) -> Config:
    try:
        changes = parse_config(pairs)
    except ValueError as error:
        raise RenewNATError(str(error)) from None
    return merged(files, changes)


def saved(config: dict[str, Any]) -> str:
    return yaml.safe_dump({"format_version": FORMAT_VERSION} | config, sort_keys=False)
