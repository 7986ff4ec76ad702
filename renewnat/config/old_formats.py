"""What earlier releases stored in saved configs, models and score files, in today's keys.

What they left in work/ under other names is found by study/earlier.py.
"""

import re
from contextlib import suppress
from typing import Any

from renewnat.config.addresses import without_secrets
from renewnat.config.methods import BASE_MODELS, STRATEGIES

# A config that a study saved had no version, but all of these, which no overlay needs.
SAVED_KEYS = {"study", "directions", "examples", "gpus", "cluster", "own_corpus", "presets"}
SAVED_KEYS |= {"corpora", "timing", "decoding", "distillation", "variants", "tables", "ablations"}

ONCE_FREE_NAMES = {"cmlm", "dat"}  # a saved config's variant keeps such a name, which its runs have
# The first release's ids held these settings even where a run did not use them.
ONCE_IN_IDS: dict[str, Any] = {"copy_temperature": 0.3, "length_weight": 0.1}
REMOVED_ENGINE = "onnx"
# summary.csv has always had these, whatever a study's base models.
SEARCH_COLUMNS = {"blank_penalty": 0.0}
RUN_NAME = re.compile(r"[^.]+\.[^.]+\.(\w+)(?:-renewnat)?\.N(\d+)(?:-K(\d+))?\.(\w+)")
# Modules that a plug-in may name, and the names that its fingerprint has for them.
MOVED_MODULES = {
    "renewnat.model.objectives": "renewnat.training.objectives",
    "renewnat.model.ctc.collapse": "renewnat.methods.ctc.search",
    "renewnat.model.dat.paths": "renewnat.methods.dat.search",
    **{f"renewnat.model.{name}": f"renewnat.methods.{name}" for name in ("ctc", "dat", "cmlm")},
    "renewnat.model.dslp": "renewnat.methods.dslp",
    "renewnat.model.strategies": "renewnat.methods.strategies",
}


def with_old_module_names(text: str) -> str:
    """So a plug-in that follows a moved module keeps its runs."""
    for new, old in MOVED_MODULES.items():
        text = text.replace(new, old)
    return text


def with_renamed_form(stored: Any) -> Any:
    """Before version 3 (of score files, 4), `source_scaled` was called `authors`."""
    return _with_forms(stored, {"authors": "source_scaled"})


def as_hashed(settings: Any) -> Any:
    """So its runs keep their ids and its models their seals, and the real network gets others."""
    return _with_forms(settings, {"source_scaled": "authors", "authors": "the authors' code"})


def _with_forms(settings: Any, names: dict[str, str]) -> Any:
    if not isinstance(settings, dict):
        return settings
    renamed = {key: _with_forms(value, names) for key, value in settings.items()}
    if isinstance(form := renamed.get("form"), str):
        renamed["form"] = names.get(form, form)
    return renamed


def version_of_config(overlay: dict[str, Any]) -> Any:
    """0 is an overlay that a person wrote. The first release saved no version."""
    return overlay.get("format_version", 1 if overlay.keys() >= SAVED_KEYS else 0)


def upgraded_training(record: dict[str, Any]) -> dict[str, Any]:
    """A run's trained.json. Every run spent its budget, and validated at its end."""
    return record if "updates" in record else record | {"updates": max(map(int, record["bleu"]))}


def upgraded_config(saved: dict[str, Any], version: int) -> dict[str, Any]:
    if version < 3:
        saved = with_renamed_form(saved)
        if saved.get("examples") == 5:  # the default, and so no request to quote a user's corpus
            saved["examples"] = None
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
    """From the `masking` and `blank_penalty` of a model or a score file."""
    search = {"blank_penalty": stored["blank_penalty"]} if base_model == "ctc" else {}
    return {**stored["masking"], "search": search}


def upgraded_model(content: dict[str, Any]) -> dict[str, Any]:
    """A model's config.json."""
    with suppress(AttributeError, KeyError, TypeError):  # validation names what is wrong
        if content["format_version"] == 1:
            content["decoding"] = upgraded_decoding(content, content["architecture"]["base_model"])
            del content["masking"], content["blank_penalty"]
        if content["format_version"] < 3:
            content = with_renamed_form(content)
        if content["decoding"].get("engine") == REMOVED_ENGINE:
            del content["decoding"]["engine"]  # it then gets the default
    return content


def upgraded_scores(content: dict[str, Any]) -> dict[str, Any]:
    """Any file in scores/."""
    version = content["format_version"]
    if version < 4:
        content = with_renamed_form(content)
        for key in content.keys() & {"config", "files"}:
            content[key] = without_secrets(content[key])
        if "artifacts" in content:
            content["one_pass_runs"] = _one_pass_runs(content)
    if version < 3 and "checkpoints" in content:
        content.setdefault("repetition_on", "spaces")
        if content["checkpoints"]:
            content["checkpoints"] = upgraded_training(content["checkpoints"])
    if version < 2:
        _upgrade_first_scores(content)
    return content


def _one_pass_runs(manifest: dict[str, Any]) -> list[str]:
    """Only their names told them."""
    first, found = manifest["config"]["directions"][0], []
    for name in manifest["run_ids"]:
        parts = RUN_NAME.match(name)
        if parts and parts[1] != "cmlm" and name.startswith(f"{first}."):
            found.append(name)
    return found


def _upgrade_first_scores(content: dict[str, Any]) -> None:
    if "decoding" in content:
        content["decoding"] = upgraded_sweeps(content["decoding"])
    if "masking" in content:
        content["tuned"] = upgraded_decoding(content, content["run"]["base_model"])
    for name, system in content.get("systems", {}).items():
        system["decoding"] = _decoding_named(name, content["decoding"])
    for timed in (*content.get("latencies", ()), *content.get("batched", ())):
        timed["decoding"] = _decoding_named(timed["system"], content["decoding"])
    if "artifacts" in content:
        sweeps = content["config"]["decoding"] = upgraded_sweeps(content["config"]["decoding"])
        for rows in content["artifacts"].values():
            for row in rows:
                row |= _described(row["runs"][0])
                row["decoding"] = _decoding_named(row["system"], sweeps)


def _decoding_named(system: str, sweeps: dict[str, Any]) -> dict[str, Any]:
    """A way of decoding had only a name."""
    engine, _, option = system.partition("-")
    if engine == "beam":
        return {"beam": sweeps["beam"]}
    if engine == "ct2":
        return {"engine": "ctranslate2", "beam": sweeps["beam"] if option == "beam" else 1}
    options: dict[str, dict[str, Any]] = {
        "npd": {"length_beam": sweeps["length_beam"], "ranker": sweeps["ranker"]},
        "draft": {"passes": 0},
        "shortlist": {"shortlist": True},
    }
    return options.get(option, {}) | ({} if engine == "torch" else {"engine": engine})


def _described(run: str) -> dict[str, Any]:
    """A row had only the names of its runs."""
    if not (found := RUN_NAME.match(run)):
        return {}
    base_model, n, k, word = found.groups("0")
    strategy = word if word in STRATEGIES else "target_tokens"
    return {"base_model": base_model, "layers": (n, k), "strategy": strategy}


def is_left_over(scores: dict[str, Any], manifest: dict[str, Any], name: str) -> bool:
    """A folder of version 3 could hold an earlier config's scores, which a hash told apart."""
    expected = manifest.get("rests_on")
    if not expected or "pairs" in scores:  # a corpus's record had no hash
        return False
    found = scores.get("rests_on")
    if isinstance(found, dict):
        return any(expected.get(run, hash_) != hash_ for run, hash_ in found.items())
    return not found or found != expected.get(name)
