"""The language model, and CTC's search with it."""

import json
import shutil
from itertools import groupby, pairwise, product
from math import exp, inf, log
from random import Random
from unittest.mock import Mock

import numpy as np
import pytest
from helpers import DIRECTION, ROOT, make_model_folder, segmenter_in, study_with
from hypothesis import given
from hypothesis import strategies as st

from renewnat import RenewNATError, Translator
from renewnat.files import read_json, read_lines, write_lines
from renewnat.model.ctc import beam
from renewnat.model.ctc.collapse import WORDS, Collapse
from renewnat.runtime import algorithm, trigrams
from renewnat.runtime.engine import Context, Prediction
from renewnat.runtime.trigrams import Trigrams
from renewnat.stages.package import trigrams as learning
from renewnat.text.vocabulary import EOS, PAD

SIZE = 10
A, DOG, RUNS, SITS = range(6, SIZE)
TEXTS = st.lists(st.lists(st.integers(A, SITS), max_size=6), min_size=1, max_size=20)


def log_probability(model, sentence):
    history, total = model.start, 0
    for token in (*sentence, EOS):
        history, step = model.follow(history, token)
        total += step
    return total


@given(TEXTS, st.sampled_from([1, 5, 1000]))
def test_every_history_has_a_distribution_however_few_ngrams_are_kept(sentences, most):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trigrams, "MOST", most)
        model = Trigrams.learn(sentences, SIZE)
    _, bigrams, trigrams_kept, *_ = model.lookups
    assert max(len(bigrams), len(trigrams_kept)) <= most
    for history in range(SIZE**2):
        total = sum(exp(model.follow(history, token)[1]) for token in range(SIZE))
        assert total == pytest.approx(1, abs=0.01)  # stored in fp16


def test_a_probability_is_kneser_neys():
    model = Trigrams.learn([[A, DOG, RUNS], [A, DOG, RUNS], [A, DOG, SITS]], SIZE)
    one = (1 + 1) / (SIZE + 6)  # "runs" ends one of six distinct bigrams
    two = (1 - 0.75) / 2 + 0.75 * 2 / 2 * one
    three = (2 - 0.75) / 3 + 0.75 * 2 / 3 * two
    after = model.follow(A * SIZE + DOG, RUNS)
    assert after == (DOG * SIZE + RUNS, pytest.approx(log(three), abs=0.001))


@given(TEXTS, st.integers(0, 999), st.sampled_from([0, 0.5]), st.sampled_from([0, 3]))
def test_a_beam_without_limits_finds_the_best_of_all_alignments(sentences, seed, share, bonus):
    model, random = Trigrams.learn(sentences, SIZE), Random(seed)
    positions = [
        sorted(
            ((-3 * random.random(), t, t) for t in random.sample([PAD, A, DOG, RUNS], 3)),
            reverse=True,
        )
        for _ in range(5)
    ]

    def score(choices):
        written = [token for token, _ in groupby(each[1] for each in choices) if token != PAD]
        prior = sum(map(model.prior, [*written, EOS]))
        copied = written.count(A) + written.count(DOG) + [*pairwise(written)].count((A, DOG))
        fluency = log_probability(model, written) - share * prior + bonus * copied
        return sum(each[0] for each in choices) + 0.7 * fluency

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(beam, "WIDTH", 1000)
        patch.setattr(beam, "MARGIN", inf)
        found = beam.best_alignment(positions, beam.Fluency(model, 0.7, share, bonus, [A, DOG]))
    assert found == [number for *_, number in max(product(*positions), key=score)]


@pytest.mark.parametrize(
    ("weight", "first", "second"),
    [(0.001, [A, DOG, DOG, SITS], [DOG]), (0.5, [A, DOG, RUNS], [A, DOG])],
)
def test_trigrams_drop_a_doubled_word_swap_one_and_add_one(weight, first, second):
    other = [0.001, 0.001]
    rows = [  # the blank's log-odds, the words, and their probabilities
        (-9, [A, DOG, RUNS], [0.99, *other]),
        (-9, [DOG, A, RUNS], [0.99, *other]),
        (9, [PAD] * 3, [1, 1, 1]),
        (-0.5, [DOG, A, RUNS], [0.99, *other]),
        (-9, [SITS, RUNS, A], [0.6, 0.3, 0.001]),
        (0.5, [A, DOG, RUNS], [0.99, *other]),
        (-9, [DOG, A, RUNS], [0.99, *other]),
        (9, [PAD] * 3, [1, 1, 1]),
    ]
    blank, words, confidence = map(np.array, zip(*rows, strict=True))
    engine = Mock(**{"draft.return_value": Prediction(words, confidence, (blank,))})
    valid = np.arange(5) < np.array([[5], [2], [1]])
    model = Trigrams.learn([[A, DOG, RUNS]] * 9 + [[A, DOG]] * 3, SIZE)
    context = Context(np.full((3, 1), PAD), None)
    draft = Collapse(trigram_weight=weight).draft(engine, context, valid, model)
    assert draft.sentences() == [first, second, []]
    last = draft.confidence[0, len(first) - 1]
    assert last == pytest.approx({SITS: 0.6, RUNS: 0.3}[first[-1]], abs=0.001)


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, [DOG, DOG]), ({"prior_share": 1}, [SITS, SITS]), ({"copy_bonus": 3}, [DOG, SITS])],
)
def test_a_rare_word_is_kept_without_its_prior_or_where_its_own_source_has_it(options, expected):
    words, confidence = np.array([[SITS, DOG, A]] * 2), np.array([[0.55, 0.4, 0.001]] * 2)
    engine = Mock(**{"draft.return_value": Prediction(words, confidence, (np.full(2, -20.0),))})
    context = Context(np.array([[RUNS], [SITS]]), None)
    model = Trigrams.learn([[A, DOG, A], [RUNS, DOG, DOG, A]], SIZE)
    search = Collapse(trigram_weight=0.5, **options)
    draft = search.draft(engine, context, np.ones((2, 1), bool), model)
    assert draft.sentences() == [[word] for word in expected]
    candidates = search.draft(
        engine, Context(context.source[1:], None), np.ones((2, 1), bool), model
    )
    assert candidates.sentences() == [expected[1:]] * 2


def test_both_engines_rank_the_same_words_behind_the_likeliest(tmp_path, text, subwords):
    folder = make_model_folder(tmp_path, subwords, "ctc", renew_layers=0)
    sources = [segmenter_in(subwords).encode(line) for line in read_lines(text / "test.de")]
    found = []
    for name in ("torch", "native"):
        engine = Translator.load(folder, name).engine
        context, lengths = algorithm.encode(engine, sources)
        step = context, np.arange(lengths.max()) < lengths[:, None], lambda _: None
        best, ranked = engine.draft(*step), engine.draft(*step, WORDS)
        assert (ranked.tokens[:, 0] == best.tokens).all()
        assert ranked.confidence[:, 0] == pytest.approx(best.confidence)
        assert (np.diff(ranked.confidence) <= 0).all() and np.diff(ranked.tokens).all()
        found.append(ranked)
    assert (found[0].tokens == found[1].tokens).mean() > 0.8
    assert found[1].confidence == pytest.approx(found[0].confidence, rel=0.2)


def test_a_model_without_trigrams_refuses_to_weigh_them(tmp_path, subwords):
    config = make_model_folder(tmp_path, subwords, "ctc", renew_layers=0) / "config.json"
    edited = read_json(config) | {"decoding": {"search": {"trigram_weight": 0.5}}}
    config.write_text(json.dumps(edited))
    with pytest.raises(RenewNATError, match="holds no trigrams"):
        Translator.load(config.parent)


def test_damaged_trigrams_are_named(tmp_path):
    folder = shutil.copytree(ROOT / "results/reference/student/model", tmp_path / "model")
    (folder / "trigrams.safetensors").write_bytes(b"")
    with pytest.raises(RenewNATError, match=r"trigrams\.safetensors is damaged"):
        Translator.load(folder, "native")


def test_a_long_text_is_sampled_to_its_end_and_a_line_counts_once(tmp_path, subwords, monkeypatch):
    monkeypatch.setattr(learning, "LINES", 5)
    vocabulary = segmenter_in(subwords).vocabulary
    write_lines(tmp_path / "train.en", vocabulary.pieces([300, 301, 300, 302, 303, 304, 305]))
    learning.learn(DIRECTION.text, tmp_path, subwords, tmp_path / "learnt")
    expected = Trigrams.learn([[300], [303], [305]], len(vocabulary))
    assert Trigrams((tmp_path / "learnt").read_bytes()).lookups == expected.lookups


@pytest.mark.parametrize(
    ("configs", "needed"),
    [(["student"], True), (["student", "methods"], False), (["multi30k"], False)],
)
def test_only_a_study_that_tries_trigrams_learns_them(configs, needed):
    study = study_with(*(ROOT / f"configs/{name}.yaml" for name in configs))
    runs = [run for run in study.runs.values() if run.role == "nat"]
    assert {study.needs_trigrams(run) for run in runs} == {needed}
