"""The compiled searches against those in Python, and what a sentence's output may depend on."""

from types import SimpleNamespace

import numpy as np
import pytest
from helpers import DRAFTING, NATIVE, forms_of, nat_run
from hypothesis import given, settings
from hypothesis import strategies as st
from natives import EVERY_KERNEL, SIZE, native, random_model, sentences

from renewnat.config.decoding import Decoding
from renewnat.config.methods import BASE_MODELS as REGISTRY
from renewnat.model.ctc.collapse import WORDS, Collapse
from renewnat.runtime.algorithm import decode
from renewnat.runtime.engine import Context, Prediction
from renewnat.runtime.native_engine import Tables, compiled, compiled_decoding
from renewnat.runtime.shortlist import Shortlist
from renewnat.runtime.trigrams import Trigrams
from renewnat.text.vocabulary import FIRST_WORD, PAD

FEW = FIRST_WORD + 6  # words, so that they repeat and their trigrams are known
TRIGRAMS = Trigrams.learn(sentences([7] * 25, size=FEW), SIZE)
SHORTLIST = Shortlist(np.arange(FIRST_WORD, FEW), np.array(sentences([2] * SIZE)))
TABLES = Tables.of(SHORTLIST, TRIGRAMS, SIZE)
SOURCES = sentences([1, 9, 2, 17, 5, 12, 3, 8])


@settings(max_examples=300)
@given(
    st.integers(0, 10**6),
    st.integers(1, 30),
    st.sampled_from([-1, 0, 2.5]),
    st.sampled_from([0, 0.3, 2]),
    st.sampled_from([(0, 0), (0.5, 3)]),
)
def test_the_compiled_search_equals_the_python_one_on_the_same_scores(
    seed, length, penalty, weight, share_and_bonus
):
    random = np.random.default_rng(seed)
    tokens = np.array([random.permutation(range(FIRST_WORD, FEW))[:WORDS] for _ in range(length)])
    confidence = -np.sort(-random.dirichlet([0.5] * 5, length).astype(np.float32))[:, :WORDS]
    blank = random.normal(penalty, 3, length).astype(np.float32)
    share, bonus = share_and_bonus
    search = Collapse(
        blank_penalty=penalty, trigram_weight=weight, prior_share=share, copy_bonus=bonus
    )
    source = random.integers(FIRST_WORD, FEW, (1, 2))
    needed, ranks = search.needs_words(blank), slice(None) if weight else 0
    tokens[~needed], confidence[~needed] = PAD, 1
    tokens, confidence = tokens[:, ranks], confidence[:, ranks]

    engine = SimpleNamespace(draft=lambda *_: Prediction(tokens, confidence, (blank,)))
    expected = search.draft(engine, Context(source, None), np.ones((1, length), bool), TRIGRAMS)
    ours = compiled.Collapse(**search.model_dump(), trigrams=TABLES.trigrams)
    written, sureness, blanks = ours(tokens[needed], confidence[needed], blank, source[0].tolist())
    assert [written] == expected.sentences()
    np.testing.assert_allclose(sureness, expected.confidence[0], rtol=1e-5)
    assert blanks == pytest.approx(expected.unwritten[0], abs=1e-4)


RENEWALS = [
    {"alpha": 0.1},
    {"alpha": 0.1, "passes": 0},
    {"delta": 0.7, "passes": 3},
    {"alpha": 0.05, "delta": 0.2, "shortlist": True},
    {"delta": 0.3, "renew_all": True, "passes": 2},
]


IN_ONE_CALL = [name for name in DRAFTING if name in NATIVE and REGISTRY[name].native_search]


@pytest.mark.parametrize(
    ("base_model", "form"), [(name, form) for name in IN_ONE_CALL for form in forms_of(name)]
)
def test_one_call_writes_what_the_steps_write(base_model, form):
    model = random_model(base_model, form=form, renew_layers=1, max_length_offset=3)
    model.embedding.weight[PAD] = model.embedding.weight[FIRST_WORD:].sum(0) / 4  # it may win too
    engine, outputs = native(model), set()
    fluent = {"blank_penalty": 3, "trigram_weight": 0.3, "prior_share": 0.5, "copy_bonus": 3}
    searches = [{}, fluent] if base_model == "ctc" else [{}]
    for search in searches:
        for renewal in RENEWALS:
            decoding = Decoding(search=search, **renewal)
            words = TABLES.shortlist if decoding.shortlist else None
            by_steps = decode(engine, SOURCES, decoding, words, trigrams=TRIGRAMS).final.found()
            in_one_call = compiled_decoding(engine.architecture, decoding, TABLES)
            assert engine.translate(SOURCES, in_one_call) == [
                (ids, pytest.approx(score, abs=1e-3)) for ids, score in by_steps
            ]
            outputs.add(str(by_steps))
    assert len(outputs) >= 4


def test_ctc_and_the_papers_base_models_take_one_call_and_the_others_go_by_steps():
    def takes_one_call(name, **decoding):
        run = nat_run(name)
        return bool(compiled_decoding(run.architecture(SIZE), run.decoding(**decoding), TABLES))

    assert all(map(takes_one_call, ["vanilla", "glat", "glat_dslp", "ctc"]))
    assert not any(map(takes_one_call, ["cmlm", "dat"]))
    assert not takes_one_call("glat", length_beam=3)


@pytest.mark.parametrize("kernels", EVERY_KERNEL)
@pytest.mark.parametrize("base_model", NATIVE)
def test_a_sentence_depends_on_neither_its_batch_nor_workers_nor_threads(base_model, kernels):
    model = random_model(
        base_model, width=68, decoder_layers=3, renew_layers=1, max_length_offset=3
    )
    beam = 2 if model.architecture.method.predicts_length else 1
    decoding = Decoding(delta=0.5 if base_model in DRAFTING else 1, length_beam=beam)

    def results(engine, sources):
        found = decode(engine, sources, decoding, TABLES.shortlist).final
        each = [
            row[valid].tolist() for row, valid in zip(found.confidence, found.valid, strict=True)
        ]
        return list(zip(found.sentences(), each, strict=True))

    plain = native(model, kernels)
    alone = [results(plain, [source])[0] for source in SOURCES]
    assert results(plain, SOURCES) == alone
    assert results(native(model, kernels, workers=3, threads=2), SOURCES[::-1]) == alone[::-1]
