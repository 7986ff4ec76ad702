"""Random mixtures of scripts, quotes, brackets and line breaks, through real models."""

import re
from collections import Counter
from random import Random

import pytest
from helpers import ROOT

from renewnat import Translator

MODELS = [
    "results/reference/tatoeba/model",
    "results/reference/tatoeba/peer",
    "results/reference/student/model",
    "tests/fixtures/v1/model",  # it has not learnt to copy stand-ins
]
GERMAN = ["Ich bin müde.", "Wo wohnt", "der Hund", "NICHT", "und", "geht`s", "Ja!", "am 3. Mai"]
FOREIGN = ["Москва", "Αθήνα", "東京", "서울", "القاهرة", "दिल्ली", "กรุงเทพ", "Łódź", "Zoë", "São"]
MARKS = [*"\"'„“»«()[]*_^&.,?:", "<b>", "</b>", ":)", "😀", "12", "YouTube"]
ENCLOSING = ["„{}“", '"{}"', "'{}'", "({})", "[{}]", "<i>{}</i>", "**{}**"]
GAPS = [" "] * 12 + ["\n", "\t", "\r\n", " \n\n ", "\u2028"]
LAYOUT = re.compile("[\t\n\r\u2028]")


def mixture(random, depth=0):
    line = ""
    for _ in range(random.randint(1, 4 if depth else 10)):
        if depth < 2 and random.random() < 0.2:
            piece = random.choice(ENCLOSING).format(mixture(random, depth + 1).strip())
        else:
            piece = random.choice(random.choice([GERMAN, GERMAN, FOREIGN, MARKS]))
        line += piece + random.choice(GAPS)
    return line


@pytest.mark.filterwarnings("ignore:Line")
@pytest.mark.parametrize("model", MODELS)
def test_no_layout_or_foreign_word_is_lost_and_no_character_is_broken(model):
    random = Random(1)
    lines = [mixture(random) for _ in range(200)]
    outputs = Translator.load(ROOT / model, workers=1).translate(lines)
    for line, output in zip(lines, outputs, strict=True):
        assert not re.search("[\ufffd\ud800]", output), line
        assert LAYOUT.findall(output) == LAYOUT.findall(line), line
        for typed, written in zip(LAYOUT.split(line), LAYOUT.split(output), strict=True):
            assert foreign_words(written) == foreign_words(typed), typed
            assert re.search(r"\w", written) or not re.search(r"[^\W_]", typed), typed


def foreign_words(text):
    return Counter(re.findall("|".join(FOREIGN), text))
