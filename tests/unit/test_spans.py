"""The spans that must come through unchanged, and the numbers that must keep their value."""

import re

import pytest
from helpers import DEMO, study_with
from hypothesis import given
from hypothesis import strategies as st

from renewnat import RenewNATError
from renewnat.files import read_aligned
from renewnat.stages.data.copying import glossary, with_stand_ins
from renewnat.text import spans
from renewnat.text.spans import KINDS, STAND_INS, find_spans
from renewnat.text.stand_ins import hide, restore
from renewnat.text.words import normalize

DE_EN = "de", "en"
NUMBERS = ["-15", "+3", "21\u201319", "12:30", "0", "7", "1 000 000", "½", "12.05.2024", "1.2.3"]
NUMBERS += ["$318.64 USD", "50%", "50 %", "21 °C", "-3°", "€ 20", "20,- €", "80 kg", "5 m²"]
CODES = ["DE811907980", "1920x1080", "250kcal", "A4", "v2.500", "192.168.100.200"]
NUMBERS += ["2 ℃", "49 \xb5m", "49 \u03bcg", "30㎡"]
NUMBERS += ["100 km/h", "100km/h", "5 m/s", "5€/kg", "10 - 20", "3 + 4 = 7", "< 5", "10⁶", "10⁻³"]
NUMBERS += ["1⅓", "+49 (0)30 1234"]
CODES += ["INV-2024-001", "ABC-1234-XYZ", "a3f9c1deadbeef", "H₂O"]
CODES += ["123e4567-e89b-12d3-a456-426614174000", "/usr/local/bin", r"C:\Users\tom\neu.txt"]
CODES += ["example.org?b=c", "example.org:8080/a?b=1", "HTTPS://EXAMPLE.ORG/A", "bit.ly/abc"]
CODES += ["%dx%d", "%dh"]
ADDRESSES = ["https://a.example/x?y=1&z=2", "www.Example.org", "example.org", "a.b+c@d-e.example"]
ADDRESSES += ["https://example.org/wiki/Москва", "https://example.org/wiki/Bank_(Sitz)"]
ADDRESSES += ["https://example.org/wiki/東京", "docs.example.co.uk/a", "bericht.pdf", "@anna_b"]
PLACEHOLDERS = [
    "{name}",
    "{0}",
    "{{ user.name }}",
    "${HOME}",
    "%s",
    "%1$d",
    "%(n).2f",
    "%1",
    "%lld",
]
PLACEHOLDERS += ["%{count}", "{% if a %}", "__count__", r"\n", "&amp;", "`ls -l`", "$HOME", "%@"]
SYMBOLS = [
    "😀",
    "👩\u200d👩\u200d👧",
    "❤\ufe0f",
    "🇩🇪",
    "⏰",
    "▶\ufe0f",
    "1\ufe0f\u20e3",
    "©",
    "^",
    "~|",
]
NUMBERS += ["3 l", "0 h", "230 V", "30 x 40 cm", "20,-"]
SYMBOLS += [":-)", ";)", ":(", "(!)", "[…]", "\ud8001\ud800"]
CODES += ["<code>ein Hund</code>", '<b translate="no">Frau <b>Vogel</b> da</b>']
CODES += ["<span class='a notranslate'>Frau Vogel</span>"]
SPANS = [*NUMBERS, *CODES, *ADDRESSES, *PLACEHOLDERS, *SYMBOLS, '<a href="x y">', "<br/>"]


@pytest.mark.parametrize("span", SPANS)
def test_the_model_sees_a_stand_in_and_the_span_comes_out(span):
    line = f"Ein Hund sieht {span}, und {span}."
    text, hidden = hide(line, DE_EN)
    assert text == "Ein Hund sieht ^, und ~." and restore(text, hidden) == line


@pytest.mark.parametrize(
    "line",
    [
        "Er kommt z.B. heim.",
        "komm her.ich warte",
        "Tom & Maria",
        "Das E-Mail-Konto",
        "a < b",
        "und/oder",
        "Hinweis:Die Tür",
    ],
)
def test_words_are_no_spans(line):
    assert hide(line, DE_EN) == (line, [])


@pytest.mark.parametrize(
    ("languages", "typed", "expected"),
    [
        (DE_EN, "2.500", "2,500"),
        (DE_EN, "1,250 kg", "1.250 kg"),
        (DE_EN, "417,35 €", "417.35 €"),
        (DE_EN, "-1.234.567,8", "-1,234,567.8"),
        (DE_EN, "1,5\u20132,5%", "1.5\u20132.5%"),
        (DE_EN, "1 000,5", "1 000.5"),
        (DE_EN, "2.5", "2.5"),
        (DE_EN, "1,2,3", "1,2,3"),
        (DE_EN, "Version 2.500", "Version 2.500"),
        (DE_EN, "Version: 1.250", "Version: 1.250"),
        (DE_EN, "Versand 1.250 Euro", "Versand 1,250 Euro"),
        (DE_EN, "Release 1.500 Euro", "Release 1,500 Euro"),
        (DE_EN, "Version 1,5 kg", "Version 1.5 kg"),
        (DE_EN, "1.299,- Euro", "1,299.- Euro"),
        (DE_EN, "1,5 x 2,5 m", "1.5 x 2.5 m"),
        (DE_EN, "mehr als 100. Wie viele", "mehr als 100. Wie viele"),
        (DE_EN, "ich bin 25. du bist", "ich bin 25. du bist"),
        (DE_EN, "es sind 12. morgen mehr", "es sind 12. morgen mehr"),
        (DE_EN, "nimm die 7. Wohin", "nimm die 7. Wohin"),
        (DE_EN, "im späten 19. Jahrhundert", "im späten 19th Jahrhundert"),
        (DE_EN, "im 3. stock", "im 3rd stock"),
        (DE_EN, "1,250x2,500 m", "1.250x2.500 m"),
        (DE_EN, "1.500/2.500", "1,500/2,500"),
        (DE_EN, "1:25.000", "1:25,000"),
        (DE_EN, "EUR1.250,50", "EUR1,250.50"),
        (DE_EN, "1,5e+10", "1.5e+10"),
        (DE_EN, "vom 3.\u20135. Mai bis 1. Juni", "vom 3rd\u20135th Mai bis 1st Juni"),
        (DE_EN, "älter als 18. Ein Hund", "älter als 18. Ein Hund"),
        (("en", "de"), "$1,234.50", "$1.234,50"),
        (("en", "de"), "Python 3.11.7", "Python 3.11.7"),
        (("en", "de"), "version 2.5", "version 2.5"),
        (("en", "fr"), "2,500.5", "2\u202f500,5"),
        (("de_CH", "pt_BR"), "2'500.5", "2.500,5"),
        (("de", "xx"), "2.500", "2.500"),
        (DE_EN, "der 2. Mann am 23. Mai zum 11. Mal", "der 2nd Mann am 23rd Mai zum 11th Mal"),
        (("de", "pl"), "der 2. Mann", "der 2. Mann"),
    ],
)
def test_a_number_keeps_its_value(languages, typed, expected):
    assert restore(*hide(f"Also {typed} da.", languages)) == f"Also {expected} da."


@pytest.mark.parametrize(
    "typed", ["„-15“", "<b>-15</b>", "**-15**", "Saldo:-15 €", "x=-5", "-5/-3"]
)
def test_the_model_sees_no_sign_of_a_number(typed):
    assert "-" not in hide(f"Also {typed} da.", DE_EN)[0]


def test_a_link_may_have_a_title():
    assert hide('Das ![Bild](hund.png "Ein Hund") da.')[0] == "Das !^ Bild ~ da."


@given(st.text("0123456789.,:-/ %€ax'", max_size=25))
def test_the_model_sees_no_digit_and_none_is_altered(typed):
    text, hidden = hide(normalize(f"Es {typed} da"), DE_EN)
    assert not re.search(r"\d", text)
    assert re.findall(r"\d", restore(text, hidden)) == re.findall(r"\d", typed)


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        ("A ^ dog ~ of |.", "A <b>dog</b> of {x}."),
        ("| has a ^ dog ~.", "{x} has a <b>dog</b>."),
        ("A ^ dog ~ ~ of | |.", "A <b>dog</b> of {x}."),
        ("A dog ~.", "<b>A dog</b> {x}."),
        ("A ~ dog ^ of |.", "A <b>dog</b> of {x}."),
    ],
)
def test_spans_follow_their_stand_ins_and_each_comes_out_once(translation, expected):
    text, hidden = hide("Ein <b>Hund</b> von {x}.")
    assert text == "Ein ^ Hund ~ von |." and restore(translation, hidden) == expected


def test_a_span_that_the_model_glues_to_a_word_gets_its_space_back():
    assert restore("It has^ dogs.", hide("Es hat 12 Hunde.")[1]) == "It has 12 dogs."


def test_two_pairs_of_tags_can_change_places():
    _, hidden = hide("Ein <b>Hund</b> mit <i>Ball</i> da.")
    assert restore("A | ball ` and ^ dog ~.", hidden) == "A <i>ball</i> and <b>dog</b>."


def test_a_link_keeps_its_brackets():
    text, hidden = hide("Er holt den [roten Ball](https://example.org/ball) heim.")
    assert text == "Er holt den ^ roten Ball ~ heim."
    assert restore("He gets the ^ red ball ~.", hidden) == (
        "He gets the [red ball](https://example.org/ball)."
    )


@pytest.mark.parametrize("span", ["info@example.org", "https://example.org/a", "25", "%s"])
def test_a_span_ends_where_a_script_without_spaces_goes_on(span):
    text, hidden = hide(f"请发到{span}联系我们。")
    assert text == "请发到^联系我们。"
    assert restore("Write to ^ now.", hidden) == f"Write to {span} now."


def test_six_spans_can_change_places():
    text, hidden = hide("Um 12 gab er 30 von 45 an 60 in 75 um 90.")
    backwards = " ".join(filter(STAND_INS.__contains__, text[::-1]))
    assert restore(backwards, hidden) == "90 75 60 45 30 12"


@given(st.lists(st.sampled_from([*SPANS, "Hund", "3", ",", "50%"]), max_size=12).map(" ".join))
def test_hiding_and_restoring_loses_nothing(line):
    assert restore(*hide(line)) == normalize(line)


@pytest.mark.parametrize("kind", KINDS)
@given(st.data())
def test_no_kind_of_span_is_missed_by_the_quick_look(kind, data):
    line = data.draw(st.sampled_from([span for span in SPANS if re.match(KINDS[kind], span)]))
    assert spans._SIGN.search(line) and find_spans(line)


def test_stand_ins_take_the_places_of_words_that_translate_each_other(text):
    pairs = [*read_aligned(text / "train.de", text / "train.en"), ("Um 1,5.", "By 1.5.")]
    assert glossary(pairs).items() >= {"hund": "dog", "katze": "cat"}.items()
    assert [*with_stand_ins(pairs, 0, DE_EN)] == [("Um ^.", "By ^.")]
    marked = [*with_stand_ins(pairs, 1, DE_EN)]
    for (source, target), original in zip(marked, pairs, strict=True):
        marks = [sorted(filter(STAND_INS.__contains__, side)) for side in (source, target)]
        assert marks[0] == marks[1] == sorted(set(marks[0])) != []
        if "Katze " in original[0] and "Katze" not in source and " cat " in original[1]:
            assert " cat " not in target
    inside = [source for source, _ in marked if set(source[2:-2]) & set(STAND_INS)]
    assert len(inside) > len(pairs) / 2


def test_teaching_stand_ins_trains_the_students_again_and_their_models_protect():
    study = study_with("distillation: {stand_in_share: 0.1}")
    assert study.texts.distillations.keys() == DEMO.texts.distillations.keys()
    for run in study.runs.values():
        assert run.protects == run.distilled == (run.id not in DEMO.runs)
        assert run.role != "nat" or run.decoding().protect == run.distilled
    with pytest.raises(RenewNATError, match="sentencepiece and no moses"):
        study_with("{distillation: {stand_in_share: 0.1}, directions: [wmt14.en-de]}")


def test_an_own_corpus_is_protected_unless_told_otherwise(tmp_path):
    (tmp_path / "pairs.tsv").write_text("Hund\tdog\n")
    corpus = f"{{languages: [de, en], train: [{tmp_path / 'pairs.tsv'}]}}"
    own = f"{{directions: [own.de-en], corpora: {{own: {corpus}}}}}"
    assert all(run.protects == run.distilled for run in study_with(own).runs.values())
    off = study_with(own, "distillation: {stand_in_share: 0}")
    assert not any(run.protects for run in off.runs.values())
