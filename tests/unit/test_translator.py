import itertools
import json
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import reduce
from operator import getitem
from unittest.mock import Mock

import pytest
from helpers import BASE_MODELS, ROOT, make_model, make_model_folder, nat_run, segmenter_in
from hypothesis import given, settings
from hypothesis import strategies as st

from renewnat import RenewNATError, Translator
from renewnat.files import read_json, read_lines, write_lines
from renewnat.model.torch_engine import TorchEngine
from renewnat.runtime.lines import Lines, unscored

V1 = ROOT / "tests/fixtures/v1"
ENGINES = ["torch", "native"]


@pytest.fixture
def copy(model_folder, tmp_path):
    return shutil.copytree(model_folder, tmp_path / "moved model")


def edit_config(folder, **changes):
    (folder / "config.json").write_text(json.dumps(read_json(folder / "config.json") | changes))


def test_a_model_folder_is_self_contained_and_holds_no_pickle(copy):
    names = {file.name for file in copy.iterdir()}
    assert names == {
        "config.json",
        "model.safetensors",
        "shortlist.safetensors",
        "vocabulary.txt",
        "sentencepiece.model",
    }
    assert Translator.load(str(copy)).translate(["Ein Hund rennt."]) != [""]


def test_decoding_settings_travel_with_the_model(copy):
    renewed = Translator.load(copy).translate(["Ein Hund rennt."])
    edit_config(copy, decoding={"alpha": 0})
    assert Translator.load(copy).translate(["Ein Hund rennt."]) != renewed


def test_the_native_engine_imports_neither_torch_nor_pandas(model_folder):
    script = (
        "import sys, renewnat;"
        "renewnat.Translator.load(*sys.argv[1:]).translate(['Hund'], length_beam=3);"
        "sys.exit(bool({'torch', 'pandas', 'fairseq'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script, model_folder, "native"]).returncode == 0


@pytest.mark.filterwarnings("ignore:Line")
@given(st.lists(st.text(max_size=30), max_size=5))
def test_one_line_comes_out_for_each_line_in(model_folder, lines):
    outputs = Translator.load(model_folder).translate(lines, batch_size=2)
    assert len(outputs) == len(lines)
    for line, output in zip(lines, outputs, strict=True):
        assert re.findall("[\t\n]", output) == re.findall("[\t\n]", line)
        assert line.strip() or not output.strip()


def test_a_long_line_is_translated_whole_in_parts_with_a_warning(subwords):
    lines = ["Ein Hund rennt.", "", "Die Katze schläft. " * 30 + "Ende", "x" * 99]

    def repeat(sources):
        assert all(1 <= len(source) <= 16 for source in sources)
        return sources

    with pytest.warns(UserWarning, match="Line [34] is too long for the model's 16 subwords"):
        outputs = Lines(unscored(repeat), segmenter_in(subwords), 16, batch_size=3).ids(lines)
    assert [segmenter_in(subwords).decode(ids) for ids in outputs] == lines


def test_a_long_line_is_cut_after_its_sentences(subwords):
    segmenter, search = segmenter_in(subwords), Mock(side_effect=lambda sources: sources)
    with pytest.warns(UserWarning):
        Lines(unscored(search), segmenter, 22).ids(["Die Katze schläft. " * 9])
    assert [*map(segmenter.decode, search.call_args.args[0])] == ["Die Katze schläft."] * 9


def test_a_translation_that_the_models_length_would_cut_is_made_in_parts(subwords):
    def doubled(sources):
        return [(source * 2)[:16] for source in sources]

    line = "Die Katze schläft. " * 2
    with pytest.warns(UserWarning, match="Line 1 is too long"):
        (output,) = Lines(unscored(doubled), segmenter_in(subwords), 16).ids([line])
    assert 16 < len(output) == 2 * len(segmenter_in(subwords).encode(line)) <= 32


def test_a_stream_reads_only_a_block_ahead(model_folder):
    lines = (f"Hund {number}" for number in itertools.count())
    stream = Translator.load(model_folder, "native").stream(lines, batch_size=2)
    assert len(list(itertools.islice(stream, 70))) == 70
    assert next(lines) == "Hund 128"


def test_alpha_and_passes_hold_for_one_call(model_folder):
    translator, lines = Translator.load(model_folder), ["Die Katze schläft heute."]
    plain, draft = translator.translate(lines), translator.translate(lines, alpha=0)
    assert translator.translate(lines, passes=0) == draft != plain
    assert translator.translate(lines, passes=3) not in (plain, draft)
    assert translator.translate(lines) == plain == translator.translate(lines, alpha=0.5, passes=1)


@pytest.mark.parametrize(
    ("base_model", "options", "message"),
    [
        ("glat", {"alpha": 0.5}, "no layers that renew"),
        ("glat", {"passes": 2}, "no layers that renew"),
        ("dat", {"length_beam": 3}, "predicts no length"),
        ("cmlm", {"alpha": 0.5}, "has no draft"),
        ("cmlm", {"passes": 0}, "has no draft"),
    ],
)
def test_a_decoding_that_the_model_cannot_follow_is_refused(base_model, options, message):
    run = nat_run(base_model, renew_layers=0)
    translator = Translator(
        TorchEngine(make_model(base_model, renew_layers=0)), None, run.decoding()
    )
    with pytest.raises(RenewNATError, match=message):
        translator.translate([], **options)


@pytest.mark.parametrize("options", [{"engine": "jax"}, {"threads": "many"}, {"device": 0}])
def test_bad_arguments_of_load_are_named(model_folder, options):
    with pytest.raises(RenewNATError, match=next(iter(options))):
        Translator.load(model_folder, **options)


@pytest.mark.parametrize("change", ["overwritten", "left"])
def test_what_was_checked_is_what_runs(copy, tmp_path, monkeypatch, change):
    monkeypatch.chdir(copy.parent)
    expected = Translator.load(copy, "native").translate(["Ein Hund rennt."])
    translator = Translator.load(copy.name, "native")
    if change == "left":
        monkeypatch.chdir(copy)
    else:
        shutil.copytree(V1 / "model", copy, dirs_exist_ok=True)
    assert translator.translate(["Ein Hund rennt."]) == expected


def places(content, path=()):
    yield path
    for key, value in content.items() if isinstance(content, dict) else ():
        yield from places(value, (*path, key))


VALUES = st.sampled_from(
    [None, True, 0, 1, 2, 8, 999, -1, 0.5, 10**12, "", "x", "dat", "cmlm", [], {}]
)


@pytest.mark.filterwarnings("ignore:Line")
@pytest.mark.parametrize("version", [1, 2])
@settings(max_examples=250)
@given(st.data(), VALUES | st.just(...), st.sampled_from(ENGINES))
def test_any_edit_of_the_config_translates_or_is_refused(edited, version, data, value, engine):
    folder, original = edited[version]
    *path, key = data.draw(st.sampled_from([*places(json.loads(original))][1:]))
    content = json.loads(original)
    inner = reduce(getitem, path, content)
    inner.pop(key) if value is ... else inner.update({key: value})
    (folder / "config.json").write_text(json.dumps(content))
    with suppress(RenewNATError):
        assert len(Translator.load(folder, engine).translate(["Ein Hund rennt. " * 20])) == 1


@pytest.fixture(scope="module")
def edited(model_folder, tmp_path_factory):
    scratch, models = tmp_path_factory.mktemp("edited"), {1: V1 / "model", 2: model_folder}
    return {
        version: (
            shutil.copytree(model, scratch / str(version)),
            (model / "config.json").read_text(),
        )
        for version, model in models.items()
    }


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"max_length": 64', '"max_length": 1'),
        ('"max_length": 64', '"max_length": 128'),
        (r'"width": \d+', '"width": 4000000'),
        (r'"encoder_layers": \d+', '"encoder_layers": 1000000000'),
    ],
)
def test_an_edited_architecture_is_refused_at_once(edited, engine, version, old, new):
    folder, original = edited[version]
    (folder / "config.json").write_text(re.sub(old, new, original))
    with pytest.raises(RenewNATError, match=r"config\.json"):
        Translator.load(folder, engine)


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ("Ein Hund", {}, "a list of sentences"),
        (["a", None], {}, "Line 2 is no text"),
        (["a"], {"length_beam": 0}, "length_beam"),
        (["a"], {"length_beam": 2.5}, "length_beam"),
        (["a"], {"alpha": 1.5}, "alpha"),
        (["a"], {"passes": -1}, "passes"),
        (["a"], {"batch_size": "8"}, "batch size"),
        (None, {}, "a list of sentences"),
        (["a", "\ud83d"], {}, "Line 2 holds .*half a character"),
        ([b"\xff".decode(errors="surrogateescape")], {}, "Line 1 holds .*half a character"),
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


@pytest.mark.parametrize(
    ("name", "engine"),
    [("model.safetensors", "torch"), ("model.safetensors", None)],
)
def test_another_models_weights_are_refused_by_name(copy, tmp_path, subwords, name, engine):
    shutil.copy(make_model_folder(tmp_path, subwords, renew_layers=1) / name, copy)
    with pytest.raises(RenewNATError, match=f"{name} is .* another model's"):
        Translator.load(copy, engine)


@pytest.mark.parametrize(
    ("name", "engine"),
    [
        ("config.json", "torch"),
        ("model.safetensors", "torch"),
        ("model.safetensors", "native"),
    ],
)
def test_a_cut_file_is_named(copy, name, engine):
    (copy / name).write_bytes((copy / name).read_bytes()[:100])
    with pytest.raises(RenewNATError, match=f"{name} is .*damaged"):
        Translator.load(copy, engine)


def test_a_format_version_in_quotes_is_shown_in_quotes(copy):
    edit_config(copy, format_version="3")
    with pytest.raises(RenewNATError, match="format version '3', not 3"):
        Translator.load(copy)


def test_a_newer_format_asks_for_an_upgrade(copy):
    edit_config(copy, format_version=4, something_new=1)
    with pytest.raises(RenewNATError, match=r"format version 4.*Upgrade"):
        Translator.load(copy)


def test_asking_for_the_removed_engine_names_native(model_folder):
    with pytest.raises(RenewNATError, match="'native'"):
        Translator.load(model_folder, "onnx")


def test_a_model_that_stores_the_removed_engine_runs_on_native(copy):
    edit_config(copy, decoding={"alpha": 0.5, "engine": "onnx"})
    assert Translator.load(copy, device="cpu").decoding.engine == "native"


@pytest.mark.parametrize("base_model", BASE_MODELS)
def test_a_model_folder_of_any_base_model_translates_alike_alone_and_in_a_batch(
    tmp_path, text, subwords, base_model
):
    translator = Translator.load(make_model_folder(tmp_path, subwords, base_model), "torch")
    lines = list(read_lines(text / "test.de"))[:4]
    together = translator.translate(lines)
    assert len(together) == 4 and together == translator.translate(lines, batch_size=1)


def test_an_open_file_is_translated_without_its_line_ends(model_folder, tmp_path):
    (tmp_path / "source.txt").write_text("Ein Hund rennt.\n\nZwei Kinder lachen.\n")
    translator = Translator.load(model_folder)
    with (tmp_path / "source.txt").open() as file:
        found = list(translator.stream(file))
    assert found == translator.translate(["Ein Hund rennt.", "", "Zwei Kinder lachen."])
