"""Noise in a student's training text, and the length penalty of its teacher."""

from random import Random

import pytest
from helpers import DEMO, study_with
from hypothesis import given
from hypothesis import strategies as st

from renewnat.config.noise import Noise
from renewnat.stages.data.names import Names
from renewnat.stages.data.noise import KINDS, typo
from renewnat.stages.data.noisy_text import with_noise

PAIR = "Toms Bär frißt Käse.", "Tom's bear eats cheese."
CORPUS = [PAIR, ("In Boston ist Tom.", "In Boston, Tom is in."), ("Was denn?", "Was it? It was.")]


@pytest.mark.parametrize(
    ("kind", "sources", "target"),
    [
        ("lower_case", ["toms bär frißt käse."], PAIR[1]),
        ("title_case", ["Toms Bär Frißt Käse."], PAIR[1]),
        ("capitals", ["TOMS BÄR FRISST KÄSE."], PAIR[1]),
        ("no_last_stop", ["Toms Bär frißt Käse"], "Tom's bear eats cheese"),
        ("plain_letters", ["Toms Baer frisst Kaese.", "Toms Bar frisst Kase."], PAIR[1]),
    ],
)
def test_each_kind_does_what_people_do(kind, sources, target):
    found = {KINDS[kind](*PAIR, Random(seed)) for seed in range(20)}
    assert found == {(source, target) for source in sources}


def test_a_name_that_is_to_be_copied_keeps_its_diacritics():
    source, _ = KINDS["plain_letters"]("Müllers Bär", "Müller's bear", Random(0))
    assert source == "Müllers Bar"


def test_only_latin_letters_lose_their_marks():
    assert KINDS["plain_letters"]("Tiếng Việt, şi йод, がき", "", Random(0))[0] == (
        "Tieng Viet, si йод, がき"
    )


@given(st.integers(0, 1000))
def test_a_typo_is_small_and_spares_what_is_to_be_copied(seed):
    source, target = typo("Xaver schläft heute.", "Xaver sleeps today.", Random(seed))
    assert source.startswith("Xaver ") and abs(len(source) - 20) <= 1 and target.endswith("today.")


def test_a_name_is_a_capitalized_word_that_both_sides_share_and_no_plain_word():
    names = Names(CORPUS)
    assert [names.in_pair(*pair) for pair in CORPUS] == [["Tom"], ["Boston", "Tom"], []]
    source, target = names.swapped(*PAIR, Random(0))
    name = target.removesuffix("'s bear eats cheese.")
    assert source == f"{name}s Bär frißt Käse." and name.istitle() and name != "Tom"


def test_every_copy_has_noise_of_its_own_and_the_text_is_the_same_each_time():
    noise = Noise(copies=100, lower_case=0.5, title_case=0.2)
    noisy = list(with_noise(lambda: [PAIR], noise))
    assert noisy == list(with_noise(lambda: [PAIR], noise)) and len(noisy) == 100
    assert set(noisy) == {PAIR, (PAIR[0].lower(), PAIR[1])}  # title case is lowered, as in a model
    assert 25 < noisy.count(PAIR) < 55


def test_noise_trains_every_student_again_and_no_teacher():
    study = study_with("distillation: {noise: {typo: 0.2}}")
    assert study.texts.distillations.keys() == DEMO.texts.distillations.keys()
    for run in study.runs.values():
        assert run.tidies == run.taught.tidy == run.distilled == (run.id not in DEMO.runs)


def test_length_penalties_distil_again_from_the_same_teacher():
    study = study_with("decoding: {length_penalties: [1, 2]}")
    assert study.texts.distillations.keys().isdisjoint(DEMO.texts.distillations)
    assert all(run.distilled == (run.id not in DEMO.runs) for run in study.runs.values())


def test_short_lines_are_words_that_translate_each_other_and_what_comes_before_a_comma():
    animals = {"Hund": "dog", "Bär": "bear", "Wal": "whale"}
    verbs = {"rennt": "runs", "schläft": "sleeps", "lacht": "laughs"}
    pairs = [
        (f"So, ein {a} {v}.", f"Well, a {animals[a]} {verbs[v]}.") for a in animals for v in verbs
    ]
    found = list(with_noise(lambda: pairs, Noise(copies=100, short_lines=0.5)))
    added = [pair for pair in found if pair not in pairs]
    assert len(found) - len(added) == 900 and 400 < len(added) < 500
    assert {("Hund", "Dog"), ("Hund.", "Dog."), ("rennt", "runs"), ("So!", "Well!")} <= set(added)
    assert all(len(side.split()) == 1 for pair in added for side in pair)
    assert list(with_noise(lambda: [PAIR], Noise(short_lines=1))) == [PAIR]
