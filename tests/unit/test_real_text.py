"""Lines as people type them: paragraphs, what stands around a sentence, capitals, confidence."""

import json
import math
from unittest.mock import Mock

import pytest
from helpers import renewnat, segmenter_in
from hypothesis import given
from hypothesis import strategies as st

from renewnat import Translator
from renewnat.config.decoding import Decoding
from renewnat.runtime.lines import Lines, unscored
from renewnat.text.words import normalize

MODEL = {"split_sentences": True, "protect": True, "tidy": True}


def through(subwords, lines, model=lambda text: text, max_length=200, **decoding):
    """The outputs, and what the model saw."""
    segmenter = segmenter_in(subwords)
    search = Mock()
    search.side_effect = lambda sources: [
        segmenter.encode(model(segmenter.decode(ids))) for ids in sources
    ]
    found = Lines(unscored(search), segmenter, max_length).translate(lines, Decoding(**decoding))
    seen = [segmenter.decode(ids) for call in search.call_args_list for ids in call.args[0]]
    return [line.translation for line in found], seen


def test_a_paragraph_is_translated_sentence_by_sentence_and_stays_on_its_line(subwords):
    sentences = ["Er sagte: „Komm her.“", "Dr. Meier geht am 3. Mai z. B. heim.", "Gut!"]
    lines = [" ".join(sentences), "", "Ein Hund rennt."]
    outputs, seen = through(subwords, lines, split_sentences=True)
    assert outputs == lines and sorted(seen) == sorted([*sentences, lines[2]])


def test_the_command_and_the_api_split_sentences_unless_told_not_to(model_folder):
    translator, parts = Translator.load(model_folder), ["Ein Hund rennt.", "Die Katze schläft."]
    line = " ".join(parts)
    (split,), (whole,) = (translator.translate([line], split_sentences=s) for s in (None, False))
    assert split == " ".join(translator.translate(parts)) != whole
    for options, expected in (([], split), (["--no-split-sentences"], whole)):
        result = renewnat("translate", model_folder, *options, stdin=line.encode())
        assert result.stdout.decode() == f"{expected}\n"


@pytest.mark.filterwarnings("ignore:Line")
@pytest.mark.parametrize("sentence", ["一只狗在跑。", "„Der Hund rennt.“ "])
def test_a_long_line_is_cut_where_its_sentences_end(subwords, sentence):
    assert through(subwords, [sentence * 9], max_length=50)[1] == [sentence.strip()] * 9


@pytest.mark.filterwarnings("ignore:Line")
def test_a_long_line_is_never_cut_inside_a_character(subwords):
    assert "".join(through(subwords, ["狗" * 40], max_length=16)[1]) == "狗" * 40


@pytest.mark.parametrize(
    ("line", "seen"),
    [
        ("Sieh https://example.org/?Q=1 an.", ["Sieh ^ an."]),
        ("Sieh www.Example.org an. Gut!", ["Gut!", "Sieh ^ an."]),
        ("Es ist 17. Du bist 18.", ["Du bist ^.", "Es ist ^."]),
        ("<b>Ein Hund rennt.</b> Eine Katze schläft.", ["Ein Hund rennt.", "Eine Katze schläft."]),
        ("<p>Ein Hund rennt.</p><p>Er bellt.</p>", ["Ein Hund rennt.", "Er bellt."]),
        ("Ein Hund rennt. 😀 <i>Er</i> bellt.", ["Ein Hund rennt.", "Er bellt.", "^ Er ~ bellt."]),
        ("<b>Ein Hund rennt. Er bellt.</b>", ["Ein Hund rennt.", "Er bellt."]),
        ("1. Ein Hund rennt. 2. Er bellt.", ["Ein Hund rennt.", "Er bellt."]),
        ("<i>Ein <b>Hund</b></i>", ["Ein Hund", "Ein ^ Hund ~"]),
        ("**Ein Hund rennt.**", ["Ein Hund rennt."]),
        ("[Ein Hund](https://example.org)", ["Ein Hund"]),
        ('- "Ein Hund rennt."', ["Ein Hund rennt."]),
        ('"Gut!", sagte er, "gut!"', ['"Gut!", sagte er, "gut!"']),
        ("Ein Hund rennt. 3 Katzen schlafen.", ["Ein Hund rennt.", "^ Katzen schlafen."]),
        ("Es sind ca. 3 Katzen in Nr. 5 da.", ["Es sind ca. ^ Katzen in Nr. ~ da."]),
        ("ein hund rennt. er bellt z. b. laut.", ["ein hund rennt.", "er bellt z. b. laut."]),
        ('"Ein Hund rennt. Er bellt. Gut."', ["Ein Hund rennt.", "Er bellt.", "Gut."]),
        ("Er sieht mich. Er bellt.", ["Er bellt.", "Er sieht mich."]),
        ('"Ein Hund rennt".', ["Ein Hund rennt"]),
        ("'Tom' und 'Maria'", ["Tom und Maria", "^ Tom ~ und | Maria `"]),
        ("Er ist *nicht* da.", ["Er ist ^ nicht ~ da.", "Er ist nicht da."]),
        ('Er sagt: "Gut. Er bellt."', ["Er bellt.", "Er sagt", "Gut."]),
        ('Er sagt: "Gut."', ['Er sagt: "Gut."']),
        ("Er bellt...", ["Er bellt"]),
        ("Hunde:\tEr bellt ...", ["Er bellt", "Hunde"]),
        ("Er bellt :) Ruf ihn. 😀 Gut", ["Er bellt", "Gut", "Ruf ihn."]),
        ("Er kommt am 17. Bis dann!", ["Bis dann!", "Er kommt am ^."]),
        (":( Ein Hund rennt. Er bellt. :)", ["Ein Hund rennt.", "Er bellt."]),
        ("[Ein Hund] Er bellt.", ["Ein Hund", "Er bellt."]),
        ("Er (ein Hund. Er rennt) bellt.", ["Er ^ bellt.", "Er rennt", "ein Hund."]),
        ("a) Er bellt ;)", ["Er bellt"]),
        ("er ist 25. du bist 30.", ["du bist ^.", "er ist ^."]),
        ("Er sieht Нижний Новгород und 東京.", ["Er sieht ^ und ~."]),
        ("Er sieht São Paulo.", ["Er sieht ^."]),
        ("Er sieht iPhone & BMW bei H&M.", ["Er sieht ^ ~ | bei `."]),
        ("Die LehrerInnen lachen.", ["Die LehrerInnen lachen."]),
        ("我住在东京。“好”", []),
        ("  Ein Hund \n\n - Er bellt.\tGut.\r\n", ["Ein Hund", "Er bellt.", "Gut."]),
        ("(Ein Hund rennt.)", ["Ein Hund rennt."]),
        ("EIN HUND SIEHT https://example.org/a NICHT.", ["ein hund sieht ^ nicht."]),
        ("https://example.org/a", []),
        ("(2024) {x}", []),
        ("<br/>", []),
    ],
)
def test_the_model_sees_bare_sentences_and_all_else_comes_back(subwords, line, seen):
    outputs, found = through(subwords, [line], **MODEL)
    assert (outputs, sorted(found)) == ([line], seen)


def test_an_ordinal_ends_no_sentence(subwords):
    found = through(subwords, ["Der 2. Mann rennt zum 17. Tor."], **MODEL)
    assert found == (["Der 2nd Mann rennt zum 17th Tor."], ["Der ^ Mann rennt zum ~ Tor."])


def test_title_case_is_lowered_and_quotes_become_plain(subwords):
    lines = ["Er Sieht Einen Hund.", "Hund, Katze, Maus!", "„Er sagt ja.“", "Er sagt »ja«."]
    outputs, _ = through(subwords, lines, **MODEL)
    assert outputs == [
        "er sieht einen hund.",
        "Hund, Katze, Maus!",
        '"Er sagt ja."',
        'Er sagt "ja".',
    ]


def test_a_word_in_capitals_is_read_in_its_usual_case(subwords):
    assert through(subwords, ["Der HUND rennt NICHT."], **MODEL)[1] == ["Der Hund rennt nicht."]


def test_a_backtick_in_a_word_is_an_apostrophe_unless_it_ends_code(subwords):
    seen = through(subwords, ["Wie geht`s mit `ls`s, wenn`s geht?"], **MODEL)[1]
    assert seen == ["Wie geht's mit ^ s, wenn's geht?"]


@pytest.mark.parametrize(
    ("with_tags", "expected"),
    [
        ("The dog is ^ not ~ here.", "The dog is <b>not</b> here."),
        ("The dog is ^ ~ here.", "The dog is <b>not</b> here."),
        ("A hound is ^ never ~ here", "The dog is <b>not</b> here."),
        ("The dog is not here ^ ~.", "The dog is not <b>here</b>."),
        ("The dog is here.", "<b>The dog is not here</b>."),
    ],
)
def test_tags_never_change_the_words_of_a_translation(subwords, with_tags, expected):
    def model(text):
        return with_tags if "^" in text else "The dog is not here."

    assert through(subwords, ["Der Hund ist <b>nicht</b> da."], model, **MODEL)[0] == [expected]


def test_a_stand_in_that_the_model_makes_up_is_removed(subwords):
    assert through(subwords, ["Er bellt."], lambda _: "He barks ~.", **MODEL)[0] == ["He barks."]


def test_a_model_without_stand_ins_gets_foreign_words_after_its_translation(subwords):
    found = through(subwords, ["Der Hund in 東京 rennt."], split_sentences=True)
    assert found == (["Der Hund in rennt 東京."], ["Der Hund in rennt."])


@pytest.mark.parametrize("written", ["", ".", "\ufffd"])
def test_a_sentence_for_which_the_model_writes_no_word_comes_out_as_typed(subwords, written):
    line = "Der Hund hat 3 Bälle."
    assert through(subwords, [line], lambda _: written, **MODEL)[0] == [line]


def test_a_study_that_takes_lines_as_they_are_scores_what_the_model_wrote(subwords):
    line = "Der Hund (im Café) rennt NICHT."
    assert through(subwords, [line], lambda _: "\ufffd") == (["\ufffd"], [line])


def test_a_heading_gets_no_stop(subwords):
    lines = ["<h1>Ein Hund</h1>", "<i>Ein Hund.</i>"]
    assert through(subwords, lines, lambda text: text.rstrip(".") + ".")[0] == lines


@pytest.mark.parametrize("line", ["0", "3", "-15", "21:19", "???", "😀"])
def test_no_model_sees_a_line_without_words(subwords, line):
    assert through(subwords, [line], lambda _: "10") == ([line], [])


@pytest.mark.parametrize("splits", [True, False])
def test_a_dropped_stand_in_moves_no_number_into_another_sentence(subwords, splits):
    line = " ".join(f"Der {'Bär' if n == 3 else 'Hund'} hat {n} Bälle." for n in range(1, 41))

    def forgetful(text):
        return text.replace("Bär hat ^", "Bär hat")

    (output,), _ = through(subwords, [line], forgetful, protect=True, split_sentences=splits)
    assert output == line.replace("Bär hat 3 Bälle.", "Bär hat Bälle 3.")


PIECES = ["Hund", "rennt", ".", "!", "<b>", "</b>", "😀", "12", "{x}", "(", ")", "-", "*", " ", " "]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_around_a_model_that_copies_no_character_is_lost_or_moved(subwords, line):
    (output,), _ = through(subwords, [line], protect=True, split_sentences=True)
    assert output.replace(" ", "") == normalize(line).replace(" ", "")


def test_confidence_is_the_geometric_mean_over_a_lines_sentences(subwords):
    segmenter = segmenter_in(subwords)

    def search(sources):
        sure = segmenter.encode("Ein Hund rennt.")
        return [(ids, len(ids) * math.log(1 if ids == sure else 0.25)) for ids in sources]

    lines = ["Ein Hund rennt.", "Ein Hund rennt!", "Ein Hund rennt. Ein Hund rennt!", "", "12"]
    found = Lines(search, segmenter, 200).translate(lines, Decoding(**MODEL))
    assert [line.confidence for line in found] == pytest.approx([1, 0.25, 0.5, 1, 1], abs=0.05)


def test_every_engine_and_the_command_give_a_confidence(model_folder):
    lines = ["Ein Hund rennt. Zimmer 12 ist frei.", ""]
    found = {
        engine: Translator.load(model_folder, engine).translate_scored(lines)
        for engine in ("native", "torch")
    }
    for engine, scored in found.items():
        assert [each.translation for each in scored] == (
            Translator.load(model_folder, engine).translate(lines)
        )
        assert 0 < scored[0].confidence == pytest.approx(found["torch"][0].confidence, rel=0.3)
    printed = renewnat("translate", model_folder, "--json", stdin="\n".join([*lines, ""]).encode())
    for line, scored in zip(printed.stdout.splitlines(), found["native"], strict=True):
        assert json.loads(line) == pytest.approx(scored._asdict(), abs=1e-4)
