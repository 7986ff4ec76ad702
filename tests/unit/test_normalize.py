import pytest
from helpers import GENERATED, ROOT
from hypothesis import given
from hypothesis import strategies as st

from renewnat import Translator
from renewnat.files import read_lines, write_lines
from renewnat.stages.data.clean import clean
from renewnat.text.words import normalize

CLEAN = "Ein Hund läuft."
SOILED = [
    *(f"Ein Hu{mark}nd läuft." for mark in "\xad\u200b\u2060\ufeff\u200e\u200c\x08"),
    "\x1b[1;32mEin Hund läuft.\x1b[0m",
    "\u202aEin \u200b Hund la\xad\u0308uft.\u202c",
]


def test_invisible_characters_do_not_change_a_translation():
    translator = Translator.load(ROOT / "tests/fixtures/v1/model", "native")
    assert {*translator.translate(SOILED, batch_size=1)} == {*translator.translate([CLEAN])}


def test_invisible_characters_do_not_reach_the_training_text(tmp_path):
    write_lines(tmp_path / "soiled", SOILED)
    clean(GENERATED, [tmp_path / "soiled"] * 6, 1, tmp_path)
    assert list(read_lines(tmp_path / "train.de")) == [CLEAN] * len(SOILED)


@pytest.mark.parametrize(
    "text",
    [
        "\u0645\u06cc\u200c\u0631\u0648\u0645",  # Persian
        "\u0915\u094d\u200d\u0937",  # a half form in Devanagari
        "\U0001f469\u200d\U0001f4bb \u2764\ufe0f",
        "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",  # Scotland's flag
    ],
)
def test_invisible_characters_that_carry_meaning_stay(text):
    assert normalize(text) == text


@given(st.text("a\u0308\xad\u200b\u200c\u200d \x1f\x85\u0645"))
def test_normalizing_twice_changes_nothing(text):
    assert normalize(normalize(text)) == normalize(text)
