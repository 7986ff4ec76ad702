"""The committed Multi30k model and its card."""

import re

import pytest
from helpers import DATA, ROOT, needs_data

from renewnat import Translator
from renewnat.files import read_json, read_lines
from renewnat.stages.evaluate.metrics import score

STUDY = ROOT / "results/reference/student"
MODEL = STUDY / "model"
CARD = (MODEL / "README.md").read_text()


def on_the_card(system):
    row = re.search(rf"^\| `{system}` .*\| +([\d.]+) \| +([\d.]+) \|$", CARD, re.M)
    return {"bleu": float(row[1]), "chrf": float(row[2])}


def held_out():
    return [[*read_lines(DATA / f"multi30k/test_2016_flickr.{side}.gz")] for side in ("de", "en")]


def test_the_model_is_small_and_its_card_has_the_studys_scores_and_the_corpuss_terms():
    assert sum(file.stat().st_size for file in MODEL.iterdir()) < 30_000_000
    assert "non-commercial" in CARD and "A trigram model" in CARD and "In capitals" in CARD
    name = re.match("# `(.*)`", CARD)[1]
    record = read_json(STUDY / f"scores/runs/{name}.json")
    assert read_json(MODEL / "config.json")["run"] == name
    scores = record["systems"]["torch"]
    assert on_the_card("torch") == {key: round(scores[key], 2) for key in ("bleu", "chrf")}


@needs_data
@pytest.mark.parametrize(("engine", "rounding"), [("torch", 0.02), ("native", 0.2)])
def test_the_model_scores_what_its_card_says(engine, rounding):
    """int8 rounds a little differently on each kind of processor."""
    german, english = held_out()
    scores = score(Translator.load(MODEL, engine).translate(german), english)
    for name, printed in on_the_card(engine).items():
        assert scores[name] == pytest.approx(printed, abs=rounding)


@needs_data
def test_the_native_engine_loses_at_most_a_tenth_of_a_point():
    german, english = held_out()
    found = score(Translator.load(MODEL, "native").translate(german), english)
    assert found["bleu"] >= on_the_card("torch")["bleu"] - 0.1
