"""The committed Tatoeba model, its peer, and what the README says of it."""

import os
import re
import subprocess

import pytest
from helpers import DATA, PATH, ROOT, needs_data, scores_printed, study_with
from sacrebleu import corpus_bleu

from renewnat import Translator
from renewnat.files import read_json, read_lines
from renewnat.stages.data.clean import clean

STUDY = ROOT / "results/reference/tatoeba"
MODEL, PEER = STUDY / "model", STUDY / "peer"
CONFIG = ROOT / "configs/tatoeba.yaml"
SYSTEMS = {  # by their labels in the docs: the folder, the name on its card, and the decoding
    "The sample model": (MODEL, "native-shortlist", {"shortlist": True}),
    "Transformer 4+1, beam 4": (PEER, "ct2-beam", {"beam": 4}),
    "Transformer 4+1, greedy": (PEER, "variant-peer", {"beam": 1}),
    "Transformer 4+1, greedy, shortlist": (
        PEER,
        "variant-peer-shortlist",
        {"beam": 1, "shortlist": True},
    ),
}


def card_of(folder):
    return (folder / "README.md").read_text()


def scores_on_the_card(label):
    folder, system, _ = SYSTEMS[label]
    row = re.search(rf"^\| `{system}` .*\| +([\d.]+) \| +([\d.]+) \|$", card_of(folder), re.M)
    return float(row[1]), float(row[2])


def test_the_model_and_its_peer_are_small_and_their_cards_credit_the_corpus():
    files = [*MODEL.rglob("*"), *PEER.rglob("*")]
    assert sum(file.stat().st_size for file in files) < 35_000_000
    for folder in (MODEL, PEER):
        assert "CC BY 2.0 FR" in card_of(folder)


def test_both_models_are_runs_of_todays_config():
    runs = study_with(CONFIG).named
    for folder in (MODEL, PEER):
        assert read_json(folder / "config.json")["run"] in runs
        assert f"starting from `{runs['tatoeba.de-en.teacher'].id}`" in card_of(folder)


@pytest.mark.parametrize(
    ("page", "heading", "digits", "rows"),
    [
        ("README.md", "| Tatoeba DE→EN", 1, 3),
        ("docs/student.md", "| German to English, 2,125", 2, 4),
    ],
)
def test_the_docs_print_the_scores_on_the_cards(page, heading, digits, rows):
    printed = scores_printed(page, heading)
    assert len(printed) == rows
    for label, shown in printed.items():
        assert shown == [f"{score:.{digits}f}" for score in scores_on_the_card(label)]


@needs_data
def test_the_models_earn_the_scores_on_their_cards_and_the_student_matches_its_peer(tmp_path):
    (corpus,) = study_with(CONFIG).texts.corpora.values()
    clean(corpus, [DATA / "tatoeba/deu-eng.zip"], 1, tmp_path / "text")
    sources, references = (
        list(read_lines(tmp_path / f"text/test.{each}")) for each in ("de", "en")
    )
    scores = {}
    for label, (folder, _, options) in SYSTEMS.items():
        translator = Translator.load(folder, shortlist=options.get("shortlist", False))
        found = translator.translate(sources, beam=options.get("beam"), split_sentences=False)
        scores[label] = corpus_bleu(found, [references]).score
        # int8 rounds differently on other processors.
        assert scores[label] == pytest.approx(scores_on_the_card(label)[0], abs=0.3)
    assert scores["The sample model"] >= scores["Transformer 4+1, greedy"] - 0.3


@pytest.mark.parametrize("folder", [MODEL, PEER], ids=["model", "peer"])
@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Ich habe keine Zeit.", r"I (don't have (any )?|have no )time\."),
        ("Der Mann schläft nicht.", r"The man (isn't sleeping|is not sleeping|doesn't sleep)\."),
        ("mein bruder ist muede", r"My brother is tired\.?"),
        ("MEIN BRUDER IST MÜDE.", r"MY BROTHER IS TIRED\."),
        ("„Mein Bruder ist müde.“", r"\"My brother is tired\.\""),
        ("Das kostet 2.500,50 Dollar.", r".* 2,500\.50 dollars\."),
        ("Gute Nacht, Anna!", r"Good night, Anna[.!]"),
        ("Guten Morgen, Dr. Jones!", r"Good morning, Dr\. Jones.*"),
        ("Ich bin NICHT müde.", r"I('m| am) not tired\."),
        ("Das ist <b>nicht</b> wahr.", r".* <b>(not|isn't)</b> true\."),
        (
            "Tom sagte: „Ich bin müde. Ruf mich nicht an.“",
            r'Tom said: "I.{2,3} tired\. Don.t call me\."',
        ),
        ("Es sind mehr als 100. Wie viele hast du?", r".* 100\. How many .*"),
        ("Ich wohne in São Paulo.", r"I live in São Paulo\."),
        ("Ich wohne in 東京.", r"I live in 東京\."),
        ("Ich benutze PostgreSQL und YouTube.", r"I('m using| use) PostgreSQL and YouTube\."),
        ("[Musik] Ich bin müde ;)", r"\[[Mm]usic\] I('m| am) tired ;\)"),
        ("Ich bin müde.\n\tDu bist müde.", r"I.* tired\.\n\tYou.* tired\."),
    ],
)
def test_the_tatoeba_model_reads_text_as_people_type_it(folder, typed, expected):
    (translation,) = Translator.load(folder).translate([typed])
    assert re.fullmatch(expected, translation)


@pytest.mark.parametrize("engine", ["native", "torch"])
def test_the_tatoeba_model_is_far_less_sure_of_other_languages(engine):
    german = ["Ich habe keine Zeit.", "Mein Bruder wohnt seit drei Jahren in einer kleinen Stadt."]
    foreign = ["Nu știu unde au plecat prietenii mei.", "Hôm nay tôi không muốn đi làm sớm."]
    translator = Translator.load(MODEL, engine)
    least = min(line.confidence for line in translator.translate_scored(german))
    assert max(line.confidence for line in translator.translate_scored(foreign)) < least / 1.5


@pytest.mark.parametrize("engine", ["native", "torch"])
def test_the_committed_models_write_the_translations_that_the_readme_prints(engine):
    readme = (ROOT / "README.md").read_text()
    examples = re.findall(r"^(echo .* renewnat translate .*)\n# (.*)$", readme, re.M)
    assert len(examples) == readme.count("| renewnat translate") > 0
    for command, printed in examples:
        line = ["bash", "-c", f"{command} --engine {engine}"]
        written = subprocess.check_output(line, cwd=ROOT, env=os.environ | {"PATH": PATH})
        assert written.decode() == f"{printed}\n"
