"""Paragraphs, and the spans that must come through unchanged."""

from unittest.mock import Mock

import pytest
from helpers import DEMO, renewnat, segmenter_in, study_with
from hypothesis import given
from hypothesis import strategies as st

from renewnat import RenewNATError, Translator
from renewnat.config.decoding import Decoding
from renewnat.data.copying import glossary, with_stand_ins
from renewnat.files import read_aligned
from renewnat.runtime.lines import search_lines
from renewnat.text.spans import KINDS, STAND_INS, hide, restore
from renewnat.text.words import normalize


def through(subwords, lines, model=lambda sources: sources, max_length=200, **decoding):
    """The outputs, and what the model saw."""
    segmenter, search = segmenter_in(subwords), Mock(side_effect=model)
    found = search_lines(lines, search, segmenter, max_length, decoding=Decoding(**decoding))
    seen = [segmenter.decode(ids) for call in search.call_args_list for ids in call.args[0]]
    return [*map(segmenter.decode, found)], seen


def test_a_paragraph_is_translated_sentence_by_sentence_and_stays_on_its_line(subwords):
    sentences = ["Er sagte: „Komm her.“", "Dr. Meier geht am 3. Mai z. B. heim.", "Gut!"]
    lines = [" ".join(sentences), "", "Ein Hund rennt."]
    outputs, seen = through(subwords, lines, split_sentences=True)
    assert outputs == lines and sorted(seen) == sorted([*sentences, lines[2]])


def test_the_command_and_the_api_split_sentences(model_folder):
    translator, parts = Translator.load(model_folder), ["Ein Hund rennt.", "Die Katze schläft."]
    (whole,) = translator.translate([" ".join(parts)], split_sentences=True)
    assert whole.replace(" ", "") == "".join(translator.translate(parts)).replace(" ", "")
    result = renewnat(
        "translate", model_folder, "--split-sentences", stdin=" ".join(parts).encode()
    )
    assert result.stdout.decode() == f"{whole}\n"


@pytest.mark.filterwarnings("ignore:Line")
@pytest.mark.parametrize("sentence", ["一只狗在跑。", "„Der Hund rennt.“ "])
def test_a_long_line_is_cut_where_its_sentences_end(subwords, sentence):
    assert through(subwords, [sentence * 9], max_length=50)[1] == [sentence.strip()] * 9


@pytest.mark.filterwarnings("ignore:Line")
def test_a_long_line_is_never_cut_inside_a_character(subwords):
    assert "".join(through(subwords, ["狗" * 40], max_length=16)[1]) == "狗" * 40


SPANS = ["https://a.example/x?y=1&z=2", "www.example.org", "a.b+c@d-e.example", "1.234,5", "12:30"]
SPANS += [
    "{name}",
    "{0}",
    "{{ user }}",
    "${HOME}",
    "%s",
    "%1$d",
    "%(n).2f",
    '<a href="x y">',
    "<br/>",
]
SPANS += ["&amp;", "😀", "👩\u200d👩\u200d👧", "❤\ufe0f", "🇩🇪", "^", "~|"]
SPANS += ["1 000 000", "12.5km", "80kg"]


@pytest.mark.parametrize("span", SPANS)
def test_the_model_sees_a_stand_in_and_the_span_comes_out(subwords, span):
    line = f"Ein Hund sieht {span}, und {span}."
    assert through(subwords, [line], protect=True) == ([line], ["Ein Hund sieht ^, und ~."])


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        ("A ^ dog ~ of |.", "A <b>dog</b> of {x}."),
        ("| has a ^ dog ~.", "{x} has a <b>dog</b>."),
        ("A ^ dog ~ ~ of | |.", "A <b>dog</b> of {x}."),
        ("A dog ~.", "A dog</b>. <b> {x}"),
    ],
)
def test_spans_follow_their_stand_ins_and_each_comes_out_once(translation, expected):
    text, spans = hide("Ein <b>Hund</b> von {x}.")
    assert text == "Ein ^ Hund ~ von |." and restore(translation, spans) == expected


@pytest.mark.parametrize("span", ["info@example.org", "https://example.org/a", "25", "%s"])
def test_a_span_ends_where_a_script_without_spaces_goes_on(span):
    text, spans = hide(f"请发到{span}联系我们。")
    assert (
        text == "请发到^联系我们。" and restore("Write to ^ now.", spans) == f"Write to {span} now."
    )


def test_six_spans_can_change_places():
    text, spans = hide("Am 12. gab er 30 von 45 an 60 in 75 um 90.")
    assert (
        restore(" ".join(filter(STAND_INS.__contains__, text[::-1])), spans) == "90 75 60 45 30 12"
    )


def test_a_line_without_words_does_not_reach_the_model(subwords):
    lines = ["https://example.org/a", "(2024) {x}"]
    assert through(subwords, lines, protect=True) == (lines, [])


@given(st.lists(st.sampled_from([*SPANS, "Hund", "3", ",", "50%"]), max_size=12).map(" ".join))
def test_hiding_and_restoring_loses_nothing(line):
    assert restore(*hide(line)) == normalize(line)


def test_stand_ins_take_the_places_of_words_that_translate_each_other(text):
    pairs = [*read_aligned(text / "train.de", text / "train.en"), ("Seite 12.", "Page 12.")]
    assert glossary(pairs).items() >= {"hund": "dog", "katze": "cat"}.items()
    assert [*with_stand_ins(pairs, 0)] == [("Seite ^.", "Page ^.")]
    marked = [*with_stand_ins(pairs, 1)]
    for (source, target), original in zip(marked, pairs, strict=True):
        marks = [sorted(filter(STAND_INS.__contains__, side)) for side in (source, target)]
        assert marks[0] == marks[1] == sorted(set(marks[0])) != []
        if "Katze " in original[0] and "Katze" not in source and " cat " in original[1]:
            assert " cat " not in target
    inside = [source for source, _ in marked if set(source[2:-2]) & set(STAND_INS)]
    assert len(inside) > len(pairs) / 2


def test_teaching_stand_ins_trains_the_students_again_and_their_models_protect():
    study = study_with("distillation: {stand_in_share: 0.1}")
    assert study.distillations.keys() == DEMO.distillations.keys()
    for run in study.runs.values():
        assert run.protects == run.distilled == (run.id not in DEMO.runs)
        assert run.role != "nat" or run.decoding().protect == run.distilled
    with pytest.raises(RenewNATError, match="sentencepiece and no moses"):
        study_with("{distillation: {stand_in_share: 0.1}, directions: [wmt14.en-de]}")


@pytest.mark.parametrize("kind", KINDS)
@given(st.data())
def test_no_kind_of_span_is_missed_by_the_quick_look(kind, data):
    line = data.draw(st.from_regex(KINDS[kind]))
    assert hide(line)[1]
