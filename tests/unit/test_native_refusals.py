"""Whatever the native engine is given, it translates or raises a RenewNATError."""

from contextlib import suppress

import numpy as np
import pytest
from helpers import NATIVE, nat_run
from hypothesis import given, settings
from hypothesis import strategies as st
from natives import EVERY_KERNEL, SIZE, native, random_model, sentences, weights_of
from safetensors.numpy import load, save

from renewnat import RenewNATError
from renewnat.config.decoding import Decoding
from renewnat.runtime.algorithm import decode, encode
from renewnat.runtime.native_engine import Tables, compiled_decoding
from renewnat.runtime.shortlist import Shortlist
from renewnat.runtime.trigrams import Trigrams
from renewnat.text.vocabulary import FIRST_WORD

SOURCES = sentences([6, 1, 11])
MODEL = random_model("ctc", renew_layers=1)
ENGINE = native(MODEL)
LONGEST = MODEL.architecture.max_length
PLAIN = compiled_decoding(MODEL.architecture, Decoding(alpha=0.5), Tables())


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([SIZE], f"id {SIZE} is not in"),
        ([-1], "id -1 is not in"),
        ([2**32 + FIRST_WORD], "is not in"),
        ([FIRST_WORD] * (LONGEST + 1), f"takes 1 to {LONGEST}"),
    ],
)
def test_a_source_out_of_range_is_refused(source, message):
    with pytest.raises(RenewNATError, match=message):
        ENGINE.translate([*SOURCES, source], PLAIN)
    with pytest.raises(RenewNATError, match=message):
        encode(ENGINE, [*SOURCES, source])


def test_the_longest_source_is_translated_and_an_empty_one_is_refused():
    assert len(ENGINE.translate(sentences([LONGEST]), PLAIN)) == 1
    assert ENGINE.translate([], PLAIN) == []
    with pytest.raises(RenewNATError, match="has 0 subwords"):
        ENGINE.translate([[]], PLAIN)


def test_a_step_refuses_what_does_not_fit_its_batch():
    context, _ = encode(ENGINE, SOURCES)
    everything, too_long = np.arange(3), MODEL.architecture.max_draft_length + 1

    def draft(rows, length, context=context, count=1):
        ENGINE.draft(context, np.ones((rows, length), bool), lambda *_: None, count)

    def renew(rows, length, id_=FIRST_WORD):
        tokens = np.full((rows, length), id_)
        ENGINE.renew(context, everything, tokens, np.ones(tokens.shape, bool))

    for step in (
        lambda: draft(3, too_long),
        lambda: draft(4, 5),
        lambda: draft(0, 5),
        lambda: draft(3, 5, count=SIZE + 1),
        lambda: draft(3, 5, context._replace(memory=context.memory[:, :4])),
        lambda: renew(3, too_long),
        lambda: renew(2, 5),
        lambda: renew(3, 5, SIZE),
    ):
        with pytest.raises(RenewNATError):
            step()


@pytest.mark.parametrize("base_model", NATIVE)
def test_a_weight_that_is_missing_added_or_of_another_shape_is_named(base_model):
    model = random_model(base_model, decoder_layers=3, renew_layers=1, copy_function="attention")
    whole = weights_of(model)
    for name in list(whole)[::3]:
        without = {key: value for key, value in whole.items() if key != name}
        for weights in (
            without,
            whole | {name: whole[name][:-1]},
            whole | {f"{name}2": whole[name]},
        ):
            with pytest.raises(RenewNATError, match=f"another model's: {name}"):
                native(model, weights=weights)


@pytest.mark.parametrize("base_model", NATIVE)
@settings(max_examples=15)
@given(st.data(), st.sampled_from([np.nan, np.inf, 3e38, -3e38, 1e25, 0]))
def test_any_value_in_the_weights_translates_or_is_refused(base_model, data, value):
    network = {"decoder_layers": 3, "renew_layers": 1, "max_length_offset": 2}
    model, decoding = random_model(base_model, **network), nat_run(base_model).decoding(delta=1)
    weights = weights_of(model)
    weights[data.draw(st.sampled_from(sorted(weights)))].flat[::2] = value
    with suppress(RenewNATError), np.errstate(all="ignore"):
        engine = native(model, data.draw(st.sampled_from(EVERY_KERNEL)), weights)
        found = decode(engine, SOURCES, decoding).final
        assert np.isfinite(value) and np.isfinite(found.confidence).all()
        assert all(FIRST_WORD <= id_ < SIZE for each in found.sentences() for id_ in each)


@st.composite
def damaged(draw, content):
    """Its bytes, or a well-formed file with one array spoilt."""
    kind = draw(st.sampled_from(["bytes", "cut", "value", "shape", "type", "missing"]))
    if kind == "bytes":
        changed = bytearray(content)
        for _ in range(draw(st.integers(1, 8))):
            changed[draw(st.integers(0, len(content) - 1))] = draw(st.integers(0, 255))
        return bytes(changed)
    if kind == "cut":
        return content[: draw(st.integers(0, len(content) - 1))]
    arrays = {name: array.copy() for name, array in load(content).items()}
    name = draw(st.sampled_from(sorted(arrays)))
    array = arrays.pop(name)
    if kind == "value":
        extremes = [-1, 0, SIZE, SIZE**2, SIZE**3, 2**31 - 1]
        values = [np.nan, -np.inf, 6e4] if array.dtype.kind == "f" else extremes
        array.flat[draw(st.integers(0, array.size - 1))] = draw(st.sampled_from(values))
        arrays[name] = array
    if kind == "shape":
        arrays[name] = draw(st.sampled_from([array[:0], array[1:], array[None], array.repeat(2)]))
    if kind == "type":
        arrays[name] = array.astype(draw(st.sampled_from([np.float32, np.int8, np.uint64, bool])))
    return save(arrays)


TRIGRAMS = Trigrams.learn(sentences([7] * 25), SIZE).content
SHORTLIST = save(Shortlist.learn(zip(SOURCES, SOURCES, strict=True), SIZE)._asdict())


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@settings(max_examples=250)
@given(
    st.tuples(damaged(SHORTLIST), st.just(TRIGRAMS))
    | st.tuples(st.just(SHORTLIST), damaged(TRIGRAMS))
)
def test_any_damage_to_the_trigrams_or_the_shortlist_translates_or_is_refused(files):
    decoding = Decoding(search={"blank_penalty": 3, "trigram_weight": 0.5}, shortlist=True)
    with suppress(RenewNATError):
        trigrams = Trigrams(files[1])
        tables = Tables.of(Shortlist.load(files[0]), trigrams, SIZE)
        scored = ENGINE.translate(SOURCES, compiled_decoding(MODEL.architecture, decoding, tables))
        found = [ids for ids, _ in scored]
        assert (
            found
            == decode(ENGINE, SOURCES, decoding, tables.shortlist, None, trigrams).final.sentences()
        )
        assert all(FIRST_WORD <= id_ < SIZE for each in found for id_ in each)


def test_another_vocabularys_tables_are_refused():
    with pytest.raises(RenewNATError, match="trigrams are damaged"):
        Tables.of(None, Trigrams(TRIGRAMS), SIZE + 1)
    with pytest.raises(RenewNATError, match="shortlist is damaged"):
        Tables.of(Shortlist.load(SHORTLIST), None, SIZE - 1)


def test_kernels_that_the_processor_lacks_are_refused():
    with pytest.raises(RenewNATError, match=r"cannot run the kernels 'amx'. It has: .*plain"):
        native(MODEL, "amx")
