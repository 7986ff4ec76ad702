"""config.yaml with its overlays, for the workflow and for the commands outside it."""

from collections.abc import Iterable
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from snakemake.cli import parse_config
from snakemake.utils import update_config

from renewnat.config import data_bin, plugins
from renewnat.config import old_formats as stored
from renewnat.config.addresses import public_text, without_secrets
from renewnat.config.models import AUTHORS_NETWORK
from renewnat.config.shipped import WORKFLOW
from renewnat.config.workflow import Config, Plugins
from renewnat.config.yaml_files import check_size, read_overlay, respelled
from renewnat.errors import RenewNATError

DEFAULTS = "defaults/corpora.yaml", "defaults/presets.yaml", "config.yaml"
FORMAT_VERSION = 3
SHIPPED_ORIGINS = "files", "members", "generator"  # a corpus with none of them is the user's own


def merged(files: Iterable[Path], changes: dict[str, Any]) -> Config:
    overlays: list[tuple[object, dict[str, Any]]] = [(file, read_overlay(file)) for file in files]
    return from_overlays([*overlays, ("--config", changes)])


@cache
def _defaults() -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for file in DEFAULTS:  # merging copies, so an overlay changes one use of a YAML anchor
        _merge(settings, _with_authors_networks(read_overlay(WORKFLOW / file)), file)
    return settings


def from_overlays(overlays: Iterable[tuple[object, dict[str, Any]]]) -> Config:
    """Each comes with its name for messages. Mappings merge, but a saved config is complete."""
    settings = deepcopy(_defaults())
    is_saved = False
    for origin, overlay in overlays:
        version = stored.version_of_config(overlay)
        overlay.pop("format_version", None)
        if version not in range(FORMAT_VERSION + 1):
            raise RenewNATError(f"{origin} has the format version {version!r}. Upgrade RenewNAT.")
        if version:
            is_saved, overlay = True, stored.upgraded_config(overlay, version)
            _forget(settings, overlay)  # no newer default may reach into its parts
        _merge(settings, _with_authors_networks(overlay), origin)
    _complete_own_corpora(settings)
    # The other settings may name what these register.
    plugins.load_all(Plugins.checked({"plugins": settings["plugins"]}, "The config").plugins)

    addresses: dict[str, str] = {}

    def hide_secrets(text: str) -> str:
        if (shown := public_text(text)) != text and addresses.setdefault(shown, text) != text:
            raise RenewNATError(
                f"Two addresses are both {shown} without their secrets. If they are one file, "
                "write them alike. If not, download them, and give the files."
            )
        return shown

    try:
        config = Config.checked(without_secrets(settings, hide_secrets), "The config")
    except RenewNATError as error:  # it may quote an address that stands in a key's place
        raise RenewNATError(public_text(str(error))) from None
    config.addresses.update(addresses)
    taken = set(config.models()) & set(config.variants)
    if is_saved:
        taken -= stored.ONCE_FREE_NAMES
    if taken:
        raise RenewNATError(f"variants: {min(taken)!r} names a model already: choose another name")
    return config


def _with_authors_networks(overlay: Any) -> Any:
    """`form: authors` brings the rest of their network, unless the same mapping says otherwise."""
    if not isinstance(overlay, dict):
        return overlay
    completed = {key: _with_authors_networks(value) for key, value in overlay.items()}
    return AUTHORS_NETWORK | completed if completed.get("form") == "authors" else completed


def _complete_own_corpora(settings: dict[str, Any]) -> None:
    """What a user's corpus leaves out comes from `own_corpus`."""
    corpora, defaults = settings["corpora"], settings["own_corpus"]
    if not (isinstance(corpora, dict) and isinstance(defaults, dict)):
        return  # validation says what is wrong
    for name, corpus in corpora.items():
        if isinstance(corpus, dict) and not any(map(corpus.get, SHIPPED_ORIGINS)):
            corpora[name] = deepcopy(defaults)
            if folder := corpus.get("data_bin"):
                corpora[name] |= data_bin.corpus_settings(folder)
            _merge(corpora[name], corpus, f"corpora.{name}")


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


def _parsed(pair: str) -> dict[str, Any]:
    """As Snakemake reads KEY=VALUE, but a single value stays text until its type is known."""
    key, _, typed = pair.partition("=")
    check_size(typed, f"--config {key}")
    try:
        ((key, value),) = parse_config([pair]).items()
    except ValueError as error:
        raise RenewNATError(public_text(str(error))) from None
    return {key: typed if isinstance(value, bool | int | float) else value}


def load_config(files: Iterable[Path], pairs: Iterable[str]) -> Config:
    changes: dict[str, Any] = {}
    for pair in pairs:
        _merge(changes, _parsed(pair), "--config")
    return merged(files, changes)


def imported_config(given: dict[str, Any], files: Iterable[Path]) -> Config:
    """From what a Snakefile that imports the workflow hands over, and the files that it read."""
    return from_overlays([("The module's config", respelled(given, files))])


def saved(config: dict[str, Any]) -> str:
    return yaml.safe_dump({"format_version": FORMAT_VERSION} | config, sort_keys=False)
