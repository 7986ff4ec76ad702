"""The JSON schema and the reference of every key."""

import json
import re

import jsonschema
import pytest
import yaml
from helpers import ROOT

from renewnat.config import schema

SCHEMA = json.loads((ROOT / schema.SCHEMA_FILE).read_text())
FILES = [ROOT / "config.yaml", *ROOT.glob("defaults/*.yaml"), *ROOT.glob("configs/*.yaml")]
PAGES = "\n".join(page.read_text() for page in sorted(ROOT.glob("docs/*.md")))
OVERLAYS = [file.read_text() for file in sorted(FILES)]
OVERLAYS += re.findall(r"^```yaml\n(.*?)^```", PAGES, re.M | re.S)


def test_the_committed_schema_and_reference_are_what_make_schema_writes():
    assert schema.schema() == SCHEMA
    assert (ROOT / schema.REFERENCE_FILE).read_text().splitlines() == schema.reference()


def test_no_meaning_is_of_a_key_that_has_gone():
    classes = {"Config": SCHEMA} | SCHEMA["$defs"]
    for name, meanings in schema.MEANINGS.items():
        assert meanings.keys() == classes[name]["properties"].keys(), name


def test_the_schema_accepts_every_shipped_config_and_example():
    validator = jsonschema.Draft202012Validator(SCHEMA)
    for overlay in OVERLAYS:
        validator.validate(yaml.safe_load(overlay))


@pytest.mark.parametrize(
    "overlay", ["sedes: [1]", "timing: {batch: many}", "variants: {a: {training: {update: 1}}}"]
)
def test_the_schema_rejects_a_config_with_a_mistake(overlay):
    assert not jsonschema.Draft202012Validator(SCHEMA).is_valid(yaml.safe_load(overlay))
