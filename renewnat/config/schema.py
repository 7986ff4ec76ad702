"""`make schema`: the JSON schema of an overlay, and the docs' reference of every key."""

import json
from pathlib import Path
from typing import Any

import yaml

from renewnat.config.shipped import WORKFLOW
from renewnat.config.workflow import Config
from renewnat.files import write_lines

Schema = dict[str, Any]

SCHEMA_FILE, REFERENCE_FILE = Path("defaults/schema.json"), Path("docs/settings.md")
MEANINGS: dict[str, dict[str, str]] = yaml.safe_load(
    Path(__file__).with_name("meanings.yaml").read_text()
)
SHARED_WITH = {"Network": "NatNetwork", "Training": "NatTraining"}

# The reference's sections: where each class stands in a config.
PLACES = {
    "Config": "",
    "Rehearsal": "rehearsal",
    "Gpus": "gpus",
    "Cluster": "cluster",
    "Artifacts": "artifacts",
    "Ablations": "ablations",
    "Teaching": "distillation",
    "Noise": "distillation.noise",
    "DecodingSettings": "decoding",
    "Timing": "timing",
    "Variant": "variants.NAME",
    "Decoding": "variants.NAME.decoding",
    "Comparison": "tables.NAME",
    "Distilled": "distilled.DIRECTION",
    "Pretrained": "pretrained.DIRECTION",
    "Corpus": "corpora.NAME",
    "Source": "corpora.NAME.train",
    "Monolingual": "corpora.NAME.monolingual.LANGUAGE",
    "Split": "corpora.NAME.split",
    "Subwords": "corpora.NAME.subwords",
    "Moses": "corpora.NAME.moses",
    "Segmented": "corpora.NAME.segmented",
    "Files": "corpora.NAME.files",
    "Download": "corpora.NAME.archives.NAME",
    "Members": "corpora.NAME.members",
    "Member": "corpora.NAME.members.train",
    "Generator": "corpora.NAME.generator",
    "Preset": "presets.NAME",
    "Teacher": "presets.NAME.teacher",
    "Nat": "presets.NAME.nat",
    "NatNetwork": "presets.NAME.ROLE.network",
    "NatTraining": "presets.NAME.ROLE.training",
}
OF_OWN_CORPORA = "These defaults are of your own corpora. The shipped ones' are in `defaults/`."
INTRODUCTION = """# Settings

Every key of a config. [An overlay](workflow.md#settings) changes them. Without a default here, a
key is your choice, or its corpus's or preset's in [`defaults/`](../defaults). An editor with a YAML
language server completes and checks the keys of a file that starts with
`# yaml-language-server: $schema=PATH/defaults/schema.json`.

`make schema` writes this page from `renewnat/config/meanings.yaml`."""


def _of(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def _one_or_more(name: str) -> Schema:
    """Each may be just its file's name."""
    one = [{"type": "string"}, _of(name)]
    return {"anyOf": [*one, {"type": "array", "items": {"anyOf": one}}]}


def schema() -> Schema:
    """An overlay may give any part, so nothing is required."""
    whole = Config.model_json_schema()
    classes = {"Config": whole} | whole["$defs"]
    _allow_short_forms(classes)
    for name, each in classes.items():
        each.pop("required", None)
        each.pop("description", None)
        for key, setting in each["properties"].items():
            setting.pop("title", None)
            setting.pop("default", None)  # that of a saved config without the key
            setting["description"] = MEANINGS[SHARED_WITH.get(name, name)][key]
    return whole


def _allow_short_forms(classes: dict[str, Schema]) -> None:
    """What the settings' own validators accept beyond their types."""
    text, top = {"type": "string"}, classes["Config"]["properties"]
    corpus = classes["Corpus"]["properties"]
    for split in ("train", "valid", "test"):
        corpus[split] = _one_or_more("Source")
    corpus["more_tests"]["additionalProperties"] = _one_or_more("Source")
    corpus["monolingual"]["additionalProperties"] = _one_or_more("Monolingual")
    classes["Source"]["properties"]["files"] = {"type": ["string", "array"], "items": text}
    classes["Variant"]["properties"]["translations"] = {"type": ["string", "array", "object"]}
    classes["Cluster"]["properties"]["account"] = {"type": ["string", "integer", "null"]}
    for name in ("Variant", "Overrides"):
        classes[name]["properties"] |= {
            "network": _of("NatNetwork"),
            "training": _of("NatTraining"),
        }
    top["own_corpus"] = _of("Corpus")
    top["tables"]["additionalProperties"] = {"anyOf": [_of("Comparison"), {"type": "null"}]}


def _defaults_at(place: str) -> dict[str, Any]:
    found = yaml.safe_load((WORKFLOW / "config.yaml").read_text())
    for key in filter(None, place.replace("corpora.NAME", "own_corpus").split(".")):
        found = found.get(key) if isinstance(found, dict) else None
    return found if isinstance(found, dict) else {}


def reference() -> list[str]:
    lines, classes = INTRODUCTION.splitlines(), Config.model_json_schema()["$defs"]
    for name, place in PLACES.items():
        lines += ["", f"## `{place}`" if place else "## At the top", ""]
        if place.startswith("corpora.NAME") and _defaults_at(place):
            lines += [OF_OWN_CORPORA, ""]
        lines += ["| Key | Default | Meaning |", "|---|---|---|"]
        shipped, own = _defaults_at(place), classes.get(name, {}).get("properties", {})
        for key, meaning in MEANINGS[name].items():
            default = shipped.get(key, own.get(key, {}).get("default", {}))
            shown = "" if isinstance(default, dict) else f"`{_as_yaml(default)}`"
            lines.append(f"| `{key}` | {shown} | {meaning} |")
    return lines


def _as_yaml(value: object) -> str:
    return json.dumps(value).replace('"', "")


if __name__ == "__main__":
    write_lines(WORKFLOW / SCHEMA_FILE, json.dumps(schema(), indent=1).splitlines())
    write_lines(WORKFLOW / REFERENCE_FILE, reference())
