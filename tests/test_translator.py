import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from helpers import make_model_folder, segmenter_in, with_subwords
from hypothesis import given
from hypothesis import strategies as st

from renewnat import RenewNATError, Translator
from renewnat.data.subwords import learn
from renewnat.decoding import algorithm
from renewnat.decoding.lines import search_lines
from renewnat.files import read_json, read_lines, write_lines
from renewnat.text.segmenter import vocabulary_hash
from renewnat.text.vocabulary import MASK, PAD

ENGINES = ["torch", "onnx"]


@pytest.fixture
def copy(model_folder, tmp_path):
    return shutil.copytree(model_folder, tmp_path / "moved model")


def edit_config(folder, **changes):
    (folder / "config.json").write_text(json.dumps(read_json(folder / "config.json") | changes))


def test_a_model_folder_is_self_contained_and_holds_no_pickle(copy):
    graphs = {"encode.onnx", "draft.onnx", "fill.onnx"}
    names = {file.name for file in copy.iterdir()}
    assert names == {
        "config.json",
        "model.safetensors",
        "vocabulary.txt",
        "sentencepiece.model",
        *graphs,
    }
    assert Translator.load(str(copy)).translate(["Ein Hund rennt."]) != [""]


def test_decoding_settings_travel_with_the_model(copy):
    renewed = Translator.load(copy).translate(["Ein Hund rennt."])
    edit_config(copy, masking={"alpha": 0})
    assert Translator.load(copy).translate(["Ein Hund rennt."]) != renewed


@pytest.mark.parametrize(
    ("base_model", "network"),
    [
        ("vanilla", {"copy_function": "uniform", "renew_layers": 0}),
        ("glat", {"copy_function": "attention", "norm": "post", "positions_every_layer": True}),
        ("glat_dslp", {"copy_function": "soft", "renew_layers": 1}),
    ],
)
def test_the_onnx_graphs_follow_torch_at_any_shape(tmp_path, text, subwords, base_model, network):
    folder = make_model_folder(tmp_path, subwords, base_model, **network)
    sources = [segmenter_in(subwords).encode(line) for line in read_lines(text / "test.de")]
    drafts, fills = [], []
    for name in ENGINES:
        engine = Translator.load(folder, name).engine
        encoded, _ = algorithm.encode(engine, sources)
        drafts.append(algorithm.draft(engine, encoded, np.arange(1, len(sources) + 1)))
        if network.get("renew_layers") != 0:
            valid = drafts[0].valid
            fills.append(engine.fill(encoded, np.where(valid, MASK, PAD), valid))
        assert len(algorithm.decode(engine, [[9]], algorithm.Masking())) == 1
    for exact, int8 in filter(None, (drafts, fills)):
        assert np.median(np.abs(int8[1] / exact[1] - 1)[exact[1] < 1]) < 0.05
        assert (int8[0] == exact[0])[exact[1] < 1].mean() > 0.8


def test_the_onnx_engine_imports_neither_torch_nor_pandas(model_folder):
    script = (
        "import sys, renewnat;"
        "renewnat.Translator.load(sys.argv[1], 'onnx').translate(['Hund'], length_beam=3);"
        "sys.exit(bool({'torch', 'pandas', 'fairseq'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script, model_folder]).returncode == 0


@pytest.mark.filterwarnings("ignore:Line")
@given(st.lists(st.text(max_size=30), max_size=5))
def test_one_line_comes_out_for_each_line_in(model_folder, lines):
    outputs = Translator.load(model_folder).translate(lines, batch_size=2)
    assert len(outputs) == len(lines)
    assert not any(len(output.splitlines()) > 1 for output in outputs)
    assert not any(output for line, output in zip(lines, outputs, strict=True) if not line.strip())


def test_a_long_line_is_translated_whole_in_parts_with_a_warning(subwords):
    lines = ["Ein Hund rennt.", "", "Die Katze schläft. " * 30 + "Ende", "x" * 99]

    def repeat(sources):
        assert all(1 <= len(source) <= 16 for source in sources)
        return sources

    with pytest.warns(UserWarning, match="Line [34] has over 16 subwords"):
        outputs = search_lines(lines, repeat, segmenter_in(subwords), 16, batch_size=3)
    assert [segmenter_in(subwords).decode(ids) for ids in outputs] == lines


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ("Ein Hund", {}, "a list of sentences"),
        (["a"], {"length_beam": 0}, "length beam"),
        (["a"], {"batch_size": 0}, "batch size"),
        (["a"] * 40 + ["a" * 100_001], {"batch_size": 1}, "Line 41 has over 100,000"),
    ],
)
def test_bad_arguments_are_refused(model_folder, lines, options, message):
    with pytest.raises(RenewNATError, match=message):
        Translator.load(model_folder).translate(lines, **options)


@pytest.mark.parametrize("engine", ENGINES)
def test_another_vocabulary_is_refused_by_name(copy, engine):
    *symbols, one, other = read_lines(copy / "vocabulary.txt")
    write_lines(copy / "vocabulary.txt", [*symbols, other, one])
    with pytest.raises(RenewNATError, match="vocabulary_hash"):
        Translator.load(copy, engine)


@pytest.mark.parametrize("engine", ENGINES)
def test_weights_from_another_vocabulary_are_refused_by_name(copy, text, engine):
    learn(with_subwords(599), text, copy)
    edit_config(copy, vocabulary_hash=vocabulary_hash(copy))
    with pytest.raises(RenewNATError, match="trained with another vocabulary"):
        Translator.load(copy, engine)


@pytest.mark.parametrize(
    ("name", "engine"),
    [("config.json", "torch"), ("model.safetensors", "torch"), ("fill.onnx", "onnx")],
)
def test_a_cut_file_is_named(copy, name, engine):
    (copy / name).write_bytes((copy / name).read_bytes()[:100])
    with pytest.raises(RenewNATError, match=f"{name} is .*damaged"):
        Translator.load(copy, engine)


def test_a_newer_format_asks_for_an_upgrade(copy):
    edit_config(copy, format_version=2, something_new=1)
    with pytest.raises(RenewNATError, match=r"format version 2.*Upgrade"):
        Translator.load(copy)
