"""What earlier releases stored in saved configs, MODELs and score files, in today's keys."""

from contextlib import suppress
from typing import Any

from renewnat.config.methods import BASE_MODELS

# A config that a study saved had no version, but all of these, which no overlay needs.
SAVED_KEYS = {"study", "directions", "examples", "gpus", "cluster", "own_corpus", "presets"}
SAVED_KEYS |= {"corpora", "timing", "decoding", "distillation", "variants", "tables", "ablations"}

ONCE_FREE_NAMES = {"cmlm", "dat"}  # a saved config's variant keeps such a name, which its runs have
REMOVED_ENGINE = "onnx"


def with_renamed_form(stored: Any) -> Any:
    """Before version 3 (of score files, 4), `source_scaled` was called `authors`."""
    return _with_forms(stored, {"authors": "source_scaled"})


def as_hashed(settings: Any) -> Any:
    """So its runs keep their ids and its MODELs their seals, and the real network gets others."""
    return _with_forms(settings, {"source_scaled": "authors", "authors": "the authors' code"})


def _with_forms(settings: Any, names: dict[str, str]) -> Any:
    if not isinstance(settings, dict):
        return settings
    renamed = {key: _with_forms(value, names) for key, value in settings.items()}
    if isinstance(form := renamed.get("form"), str):
        renamed["form"] = names.get(form, form)
    return renamed


def upgraded_config(saved: dict[str, Any], version: int) -> dict[str, Any]:
    if version < 3:
        saved = with_renamed_form(saved)
    with suppress(AttributeError, KeyError, TypeError):  # validation names what is wrong
        saved["decoding"] = upgraded_sweeps(saved["decoding"])
    with suppress(AttributeError, KeyError, TypeError):
        for preset in saved["presets"].values():
            nat = preset["nat"]
            for name, betas in nat.pop("adam_betas_by_base_model", {}).items():
                own = nat.setdefault("by_base_model", {}).setdefault(name, {})
                own["training"] = {"adam_betas": betas} | own.get("training", {})
    with suppress(AttributeError, KeyError, TypeError):
        for name, variant in saved["variants"].items():
            if variant["decoding"].get("engine") == REMOVED_ENGINE:
                engine = "torch" if _is_a_plugins(name, saved["variants"]) else "native"
                # A table may have the same row on that engine already. `beam` keeps the two apart.
                variant["decoding"] |= {"engine": engine, "beam": 1}
    return saved


def _is_a_plugins(row: str, variants: dict[str, Any]) -> bool:
    """Whether its base model is, whose network the native engine may not know."""
    for _ in variants:  # no chain of variants is longer
        if variant := variants.get(row):
            row = variant["base_model"] or variant["like"] or variant["parent"]
    method = BASE_MODELS.get(row.removesuffix("+renewnat"))
    return not (method and method.native_network)


def upgraded_sweeps(decoding: Any) -> Any:
    if not (isinstance(decoding, dict) and "blank_penalties" in decoding):
        return decoding
    rest = dict(decoding)
    penalties, searches = rest.pop("blank_penalties"), rest.get("searches") or {}
    return rest | {"searches": {"ctc": {"blank_penalty": penalties}, **searches}}


def upgraded_decoding(stored: dict[str, Any], base_model: object) -> dict[str, Any]:
    """From the `masking` and `blank_penalty` of a MODEL or a score file."""
    search = {"blank_penalty": stored["blank_penalty"]} if base_model == "ctc" else {}
    return {**stored["masking"], "search": search}


def upgraded_model(content: dict[str, Any]) -> dict[str, Any]:
    """A MODEL's config.json."""
    with suppress(AttributeError, KeyError, TypeError):  # validation names what is wrong
        if content["format_version"] == 1:
            content["decoding"] = upgraded_decoding(content, content["architecture"]["base_model"])
            del content["masking"], content["blank_penalty"]
        if content["format_version"] < 3:
            content = with_renamed_form(content)
        if content["decoding"].get("engine") == REMOVED_ENGINE:
            del content["decoding"]["engine"]  # it then gets the default
    return content
