"""The committed Tatoeba model, its peer, and what the README says of it."""

import os
import re
import subprocess

import pytest
from helpers import PATH, ROOT

from renewnat import Translator
from renewnat.files import read_json

STUDY = ROOT / "results/reference/tatoeba"
MODEL, PEER = STUDY / "model", STUDY / "peer"


def test_the_model_and_its_peer_are_small_and_their_cards_credit_the_corpus():
    files = [*MODEL.rglob("*"), *PEER.rglob("*")]
    assert sum(file.stat().st_size for file in files) < 35_000_000
    for folder in (MODEL, PEER):
        assert "CC BY 2.0 FR" in (folder / "README.md").read_text()
        assert (STUDY / f"scores/runs/{read_json(folder / 'config.json')['run']}.json").exists()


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
