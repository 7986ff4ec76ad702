import json
import re

import pytest
import yaml
from helpers import DEMO, ROOT, config_with, study_with
from snakemake.common.configfile import load_configfile

from renewnat.config.loading import imported_config, load_config, saved
from renewnat.errors import RenewNATError

BOMB = b"a: &a [x]\n" + b"".join(
    b"%c: &%c [%s]\n" % (name, name, b", ".join([b"*%c" % (name - 1)] * 10)) for name in b"bcdefg"
)
NAT = "presets: {tiny: {nat: {%s}}}"


@pytest.mark.parametrize(
    ("overlay", "words"),
    [
        ("base_model: [glat]", ["'base_model'", "did you mean 'base_models'"]),
        ("decoding: {lenght_beam: 3}", ["decoding:", "did you mean 'length_beam'"]),
        ("decoding: {zzz: 3}", ["decoding:", "'zzz'", "use one of: mask_by"]),
        (NAT % "network: {renew_layers: 6}", ["presets.tiny.nat.network", "K = 6", "less than"]),
        (NAT % "network: {heads: 5}", ["presets.tiny.nat.network", "multiple of heads"]),
        (NAT % "network: {copy_function: hard}", ["copy_function", "'soft'", "not 'hard'"]),
        (NAT % "training: {updates: 0}", ["nat.training.updates", "greater than 0"]),
        (NAT % "training: {updates: true}", ["nat.training.updates", "write a number"]),
        (NAT % "training: {updates: 10.000}", ["nat.training.updates", "10.000", "digits alone"]),
        (NAT % "training: {updates: '10,000'}", ["nat.training.updates", "digits alone"]),
        (NAT % "training: {updates: 0400}", ["nat.training.updates", "0400", "leading 0"]),
        (NAT % "training: {updates: 3e-5}", ["nat.training.updates", "fractional"]),
        (NAT % "training: {updates: 300k}", ["nat.training.updates", "such as 300000"]),
        (NAT % "training: {updates: yes}", ["nat.training.updates", "whole number"]),
        ("scale: 0,5", ["scale", "such as 0.5", "'0,5'"]),
        ("check: never", ["check", "true or false"]),
        ("study: True", ["study", '"True"', "quotes"]),
        ("cluster: {scratch: 2026}", ["cluster.scratch", '"2026"', "quotes"]),
        ("seeds: [01, 08]", ["seeds.0", "seeds.1", "leading 0"]),
        ("cluster: {max_hours: 12:00:00}", ["cluster.max_hours", "12:00:00"]),
        ("presets: {wmt14: {teacher: {min_bleu: {wmt14.de-fr: 1}}}}", ["min_bleu", "wmt14.de-en"]),
        (NAT % "training: {learning_rate: .nan}", ["learning_rate", "finite"]),
        (NAT % "training: {batch_tokens: 10}", ["nat.training.batch_tokens", "max_length"]),
        ("decoding: {alphas: [0.5, 1.5]}", ["decoding.alphas.1", "not 1.5"]),
        ("decoding: {searches: {dat: {path: [beam]}}}", ["searches.dat", "'viterbi'"]),
        (
            "decoding: {searches: {ctc: {blank: [1]}}}",
            ["searches.ctc", "use one of: blank_penalty"],
        ),
        ("ablations: {base_model: cmlm}", ["ablations.base_model", "no draft"]),
        ("study: {a: b}", ["study"]),
        ("base_models: glat", ["base_models", "square brackets"]),
        ("seeds: []", ["seeds", "at least one"]),
        ("seeds: [1, 1]", ["seeds", "twice"]),
        ("study: ../up", ["study", "only letters"]),
        ("directions: [multi30k.de-fr]", ["directions", "did you mean 'multi30k.de-en'"]),
        ("corpora: {generated: {preset: tinny}}", ["corpora.generated.preset", "'tiny'"]),
        ("corpora: {generated: {generator: null}}", ["corpora.generated", "files or generator"]),
        ("ablations: {layers: [[4, 4]]}", ["ablations", "[4, 4]", "K less than N"]),
        ("artifacts: {table2: [frist]}", ["artifacts.table2", "did you mean 'first'"]),
        ("corpora: {wmt14: {moses: null}}", ["corpora.wmt14", "needs moses"]),
        ("tokens_per_device: 100", ["tokens_per_device", "max_length"]),
        ("presets: {new: {nat: {}}}", ["presets.new.teacher", "missing"]),
    ],
)
def test_a_bad_setting_is_named_with_its_fix(overlay, words):
    with pytest.raises(RenewNATError) as error:
        config_with(overlay)
    assert [word for word in words if word not in str(error.value)] == []


def test_numbers_that_yaml_reads_as_text_are_numbers():
    config = config_with(NAT % "training: {learning_rate: 5e-4, updates: '300'}", "study: 2026")
    training = config.presets["tiny"].nat.training
    assert (training.learning_rate, training.updates, config.study) == (0.0005, 300, "2026")


def test_text_that_yaml_reads_as_a_number_stays_as_typed(tmp_path):
    config = config_with("{study: 2026_03, cluster: {account: 0123, partition: 1.10, qos: 0x1F}}")
    cluster = config.cluster
    assert (config.study, cluster.account, cluster.partition, cluster.qos) == (
        "2026_03",
        "0123",
        "1.10",
        "0x1F",
    )
    assert load_config([], ["study=2026_03", "examples=1_000"]).study == "2026_03"
    (tmp_path / "saved.yaml").write_text(saved(config.model_dump(mode="json")))
    assert load_config([tmp_path / "saved.yaml"], []) == config
    for pair in ("examples=010", "timing={sentences: 1.000}"):
        with pytest.raises(RenewNATError, match=r"leading 0|digits alone"):
            load_config([], [pair])


def from_file(text, file):
    file.write_text(text)
    return load_config([file], [])


def from_command_line(text, _):
    return load_config([], [line.replace(": ", "=", 1) for line in text.splitlines()])


def from_importing_snakefile(text, file):
    file.write_text(text)
    return imported_config(load_configfile(file), [file])


def from_part_of_importing_snakefiles_config(text, file):
    file.write_text("mine: no\nrenewnat:\n  " + text.replace("\n", "\n  "))
    return imported_config(load_configfile(file)["renewnat"], [file])


def from_saved_copy(text, file):
    return from_file(saved(from_file(text, file).model_dump(mode="json")), file)


@pytest.fixture(
    params=[
        from_file,
        from_command_line,
        from_importing_snakefile,
        from_part_of_importing_snakefiles_config,
        from_saved_copy,
    ]
)
def read(request, tmp_path):
    """Each way in which settings reach the workflow. It takes one top-level key a line."""
    return lambda text: request.param(text, tmp_path / "mine.yaml")


@pytest.mark.parametrize("typed", ["3e5", "3E+5", "3.0e5", "0.3e+6", "300_000"])
def test_a_whole_number_may_have_an_exponent_or_underscores(read, typed):
    config = read(f"sample: {typed}\n" + NAT % f"training: {{updates: {typed}}}")
    assert (config.sample, config.presets["tiny"].nat.training.updates) == (300_000, 300_000)


@pytest.mark.parametrize("name", ["2026-01-01", "2026", "007", "1e3", "no", "On", "nan"])
def test_a_study_may_have_a_name_that_looks_like_a_date_number_or_boolean(read, name):
    assert read(f"study: {name}").study == name


def test_labels_keep_their_spelling_even_where_snakemake_reads_them_alike(read):
    labels = ["No", "off", "YES", "1.10", "1.1", "2026-01-01", "2026-01-01 10:00:00", "12:30"]
    variants = [f"v{n}: {{like: glat, label: {label}}}" for n, label in enumerate(labels)]
    config = read(f"variants: {{{', '.join(variants)}}}")
    assert [variant.label for variant in config.variants.values()] == labels


def test_no_is_norwegian_as_a_value_and_as_a_key(read):
    config = read("corpora: {own: {languages: [no, en], train: a.tsv, tokenizers: {no: intl}}}")
    corpus = config.corpora["own"]
    assert (corpus.languages, corpus.tokenizers) == (("no", "en"), {"no": "intl"})


@pytest.mark.parametrize(
    ("typed", "meant"), [("yes", True), ("On", True), ("True", True), ("NO", False), ("off", False)]
)
def test_a_switch_takes_yes_no_on_and_off(read, typed, meant):
    config = read(f"check: {typed}\n" + NAT % f"network: {{positions_every_layer: {typed}}}")
    assert config.check is meant
    assert config.presets["tiny"].nat.network.positions_every_layer is meant


def test_a_variants_run_ids_do_not_depend_on_how_its_values_are_spelled():
    variant = """
    tables: {mine: {rows: [glat, new], baseline: glat}}
    variants:
      new: {like: glat, network: {positions_every_layer: %s}, training: {updates: %s, warmup: %s}}
    """
    runs = study_with(variant % ("false", "3000", "16")).runs
    assert study_with(variant % ("no", "3e3", "0x10")).runs == runs != DEMO.runs


def test_an_importing_snakefile_keeps_the_values_that_it_changed(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("study: 2026-01-01\ncheck: no")
    config = imported_config(load_configfile(file) | {"check": True}, [file])
    assert (config.study, config.check) == ("2026-01-01", True)


def test_keys_that_an_importing_snakefile_has_read_as_one_are_refused(tmp_path):
    with pytest.raises(RenewNATError, match="Put them in quotes"):
        from_importing_snakefile("variants: {no: {like: a}, off: {like: b}}", tmp_path / "a.yaml")


def test_merge_keys_may_repeat_and_a_mappings_own_key_wins():
    config = config_with("""
    variants:
      a: &a {like: glat, label: A}
      b: &b {<<: *a, raw: yes}
      c: {<<: *a, <<: *b, label: C}
    """)
    merged = config.variants["c"]
    assert (merged.like, merged.raw, merged.label) == ("glat", True, "C")


@pytest.mark.parametrize("start", ["", "\N{BYTE ORDER MARK}"])
@pytest.mark.parametrize("indent", [None, 2, "\t"])
def test_json_is_read_with_any_indentation(tmp_path, start, indent):
    text = start + json.dumps({"study": "no", "scale": 1e-5, "seeds": [2]}, indent=indent)
    config = from_file(text, tmp_path / "mine.json")
    assert (config.study, config.scale, config.seeds) == ("no", 1e-5, (2,))


def test_an_emoji_that_json_escapes_as_two_halves_is_one_character(tmp_path):
    text = json.dumps({"variants": {"mine": {"like": "glat", "label": "Fast \N{ROCKET}"}}})
    assert from_file(text, tmp_path / "mine.json").variants["mine"].label == "Fast \N{ROCKET}"


def test_changing_one_model_leaves_those_that_share_its_yaml_anchor():
    preset = config_with("presets: {tiny: {teacher: {network: {width: 32}}}}").presets["tiny"]
    assert (preset.teacher.network.width, preset.baseline.network.width) == (32, 64)


@pytest.mark.parametrize("overlay", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda p: p.name)
def test_shipped_overlays_name_their_study(overlay):
    earlier = [ROOT / name for name in re.findall(r"# After (\S+\.yaml)", overlay.read_text())]
    assert config_with(*earlier, overlay).study == overlay.stem


def test_an_overlay_leaves_out_a_table_with_null_and_shares_the_teacher():
    student, methods = (ROOT / f"configs/{name}.yaml" for name in ("student", "methods"))
    first, second = study_with(student), study_with(student, methods)
    assert set(second.artifacts) == {"table1", "table4"}
    assert [second.runs[id_].role for id_ in first.runs.keys() & second.runs.keys()] == ["teacher"]


def test_the_saved_config_is_an_overlay_for_the_same_study():
    assert study_with(saved(DEMO.manifest().config)).runs == DEMO.runs


def test_null_on_the_command_line_turns_a_setting_off():
    config = load_config([ROOT / "configs/paper.yaml"], ["comet=null", "artifacts={table2: null}"])
    assert (config.comet, config.artifacts.table2) == (None, None)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"presets: {}\nseeds: [1]\npresets: {}", "'presets' stands in lines 1 and 3"),
        (b"timing:\n  batch: 1\n  batch: 2", "'batch' stands in lines 2 and 3"),
        (b"a: &a {x: 1}\nb: {<<: *a, y: 1,\n y: 2}", "'y' stands in lines 2 and 3"),
        (b"timing:\n\tbatch: 1", "line 2.*plain spaces"),
        ("study:\N{NO-BREAK SPACE}a\nseeds: [1]".encode(), "no-break spaces"),
        ("study: a".encode("utf-16"), "not UTF-8"),
        ("study: ä".encode("cp1252"), "not UTF-8"),
        (b"study: 2025-02-30", "day is out of range"),
        (b"study: 2025-13-01", "month must be"),
        (b"a: " + b"[" * 1000 + b"]" * 1000, "nested too deeply"),
        (b"a: &a {b: *a}", "nested too deeply"),
        (BOMB + b"*g : 1", "a key must be a word"),
        (BOMB + b"study: *g", "nested too deeply"),
        (b"format_version: 4", "Upgrade"),
    ],
)
def test_an_unreadable_overlay_is_named_with_its_cause(tmp_path, content, words):
    (tmp_path / "mine.yaml").write_bytes(content)
    with pytest.raises(RenewNATError, match=f"mine.yaml.*{words}"):
        load_config([tmp_path / "mine.yaml"], [])


def test_a_saved_config_takes_no_newer_default_but_later_overlays_merge_into_it():
    stored = yaml.safe_load(saved(DEMO.manifest().config))
    del stored["distillation"]["max_failed"], stored["presets"]["own"]
    config = config_with(yaml.safe_dump(stored), "distillation: {beam: 2}")
    assert stored["format_version"] == 3 and "own" in config.presets
    assert config.distillation.max_failed == 1 != DEMO.config.distillation.max_failed
    assert config.distillation.beam == 2
