"""The engine's threads. test_sanitizers.py runs this file again under ThreadSanitizer."""

from concurrent.futures import CancelledError, ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest
from helpers import NATIVE
from natives import native, random_model, sentences

from renewnat.config.decoding import Decoding
from renewnat.runtime.algorithm import decode
from renewnat.runtime.native_engine import Tables, compiled, compiled_decoding
from renewnat.runtime.shortlist import Shortlist
from renewnat.runtime.trigrams import Trigrams
from renewnat.text.vocabulary import FIRST_WORD

# Large enough for every product, and the output projection, to have several parts to share.
SIZE, WIDTH = 300, 96
SOURCES = sentences([1, 9, 2, 17, 5, 12, 3, 8], size=SIZE)
TRIGRAMS = Trigrams.learn(sentences([7] * 25, size=SIZE), SIZE)
SHORTLIST = Shortlist(np.arange(FIRST_WORD, 200), np.array(sentences([2] * SIZE, size=SIZE)))
TABLES = Tables.of(SHORTLIST, TRIGRAMS, SIZE)
CALLERS = 3
LAYOUTS = [(1, 3), (3, 2)]  # workers and threads. Calls with one worker do not take turns.


def model_of(base_model):
    network = {"width": WIDTH, "decoder_layers": 2, "renew_layers": 1, "max_length_offset": 3}
    return random_model(base_model, size=SIZE, encoder_layers=1, **network)


def from_all_callers_at_once(call):
    start = Barrier(CALLERS)

    def wait_and_call():
        start.wait()
        return call()

    with ThreadPoolExecutor(CALLERS) as pool:
        calls = [pool.submit(wait_and_call) for _ in range(CALLERS)]
    return [each.result() for each in calls]


@pytest.mark.parametrize(("workers", "threads"), LAYOUTS)
@pytest.mark.parametrize(("base_model", "search"), [("glat", {}), ("ctc", {"trigram_weight": 0.3})])
def test_callers_that_share_an_engine_get_one_threads_translations_in_one_call(
    base_model, search, workers, threads
):
    model = model_of(base_model)
    settings = Decoding(delta=0.5, shortlist=True, search=search)
    decoding = compiled_decoding(model.architecture, settings, TABLES)
    expected = native(model, workers=1, threads=1).translate(SOURCES, decoding)
    engine = native(model, workers=workers, threads=threads)
    found = from_all_callers_at_once(lambda: engine.translate(SOURCES, decoding))
    assert found == [expected] * CALLERS


@pytest.mark.parametrize(("workers", "threads"), LAYOUTS)
@pytest.mark.parametrize("base_model", NATIVE)
def test_callers_that_share_an_engine_get_one_threads_translations_step_by_step(
    base_model, workers, threads
):
    model = model_of(base_model)
    decoding = Decoding(delta=0.5 if model.architecture.method.drafts else 1)

    def translate(engine):
        return decode(engine, SOURCES, decoding, None).final.found()

    expected = translate(native(model, workers=1, threads=1))
    engine = native(model, workers=workers, threads=threads)
    assert from_all_callers_at_once(lambda: translate(engine)) == [expected] * CALLERS


def test_a_stopped_call_ends_its_workers_and_leaves_the_engine_usable():
    def stop():
        raise CancelledError

    model = model_of("glat")
    decoding = compiled_decoding(model.architecture, Decoding(delta=0.5), TABLES)
    engine = native(model, workers=3, threads=2)
    expected = engine.translate(SOURCES, decoding)
    allowance = compiled.Allowance(3, 2, engine.turns.get(), stop)
    with pytest.raises(CancelledError):
        engine.network.translate(SOURCES * 10_000, decoding, allowance)
    assert engine.translate(SOURCES, decoding) == expected
