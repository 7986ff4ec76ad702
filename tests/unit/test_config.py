import re

import pytest
import yaml
from helpers import DEMO, ROOT, config_with, study_with

from renewnat.config.loading import load_config, saved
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
