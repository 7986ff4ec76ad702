"""Any system in any table: parents, vocabularies, Transformers and ways of decoding."""

import json
import shutil

import pandas as pd
import pytest
from helpers import CHECK, DEMO, ROOT, Workflow, study_with
from safetensors.numpy import load_file

from renewnat import RenewNATError, Translator
from renewnat.files import read_json, read_lines, write_lines
from renewnat.text.vocabulary import FIRST_WORD

MODEL = ROOT / "tests/fixtures/v1/ctc/model"


def with_variants(*overlays, **variants):
    table = {"rows": ["glat", *variants], "baseline": "glat"}
    listed = ", ".join(f"{name}: {settings}" for name, settings in variants.items())
    study = study_with(f"variants: {{{listed}}}", json.dumps({"tables": {"t": table}}), *overlays)
    return study, dict(zip(variants, study.artifacts["table-t"][1:], strict=True))


def test_a_variant_that_differs_only_in_its_decoding_trains_nothing():
    study, rows = with_variants(
        a="{like: glat+renewnat, decoding: {alpha: 0.9}}",
        b="{like: a, decoding: {passes: 2}}",
        c="{like: teacher, decoding: {beam: 1}}",
    )
    assert study.runs == DEMO.runs
    assert rows["b"].decoding.given() == {"alpha": 0.9, "delta": 0, "passes": 2}
    assert {"variant-a", "variant-b"} < study.systems_of(study.named[rows["a"].runs[0]]).keys()


def test_a_child_has_its_parents_settings_seed_and_id():
    variants = {
        "first": "{like: ctc, network: {decoder_layers: 2}, training: {warmup: 7}}",
        "second": "{parent: first, network: {decoder_layers: 4, renew_layers: 2}}",
    }
    study, rows = with_variants("seeds: [1, 2]", **variants)
    for parent, child in zip(
        *([*map(study.named.get, r.runs)] for r in rows.values()), strict=True
    ):
        assert (child.parent, child.seed, child.training.warmup) == (parent.id, parent.seed, 7)
        assert (parent.training.validation_alpha, child.training.validation_alpha) == (0, 0.7)
    variants["first"] = variants["first"].replace("7}", "7, updates: 9}")
    same_budget = f"}}, training: {{updates: {child.training.updates}}}}}"
    variants["second"] = variants["second"].replace("}}", same_budget)
    other = with_variants("seeds: [2]", **variants)[0].named[child.name]
    assert other.but(parent=child.parent) == child and other.id != child.id


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("{label: x}", "one of base_model, like, parent or translations"),
        ("{like: v}", "starts from itself"),
        ("{like: cmlm+renewnat}", "variants.v.like: unknown"),
        ("{parent: galt}", "is no row's name, and galt is not a model folder"),
        ("{parent: glat, network: {width: 32}}", "width must stay its parent's"),
        ("{parent: glat, network: {renew_layers: 2}}", "at least its parent's, 6"),
        ("{parent: glat, vocabulary: x}", "a row as a parent gives the vocabulary"),
        ("{like: glat, vocabulary: config.yaml}", "v.vocabulary: .*no sentencepiece vocabulary"),
        ("{like: glat, vocabulary: gone}", "v.vocabulary: cannot read gone"),
        ("{base_model: cmlm, network: {renew_layers: 1}}", "all its layers renew"),
        ("{base_model: dat, settings: {vertexes: 2}}", "did you mean 'vertices'"),
        ("{base_model: transformer, network: {renew_layers: 1}}", "unknown key 'renew_layers'"),
        ("{like: teacher, decoding: {alpha: 1}}", "v.decoding: A Transformer takes only"),
        ("{like: glat, decoding: {beam: 2}}", "Only a Transformer"),
        ("{like: glat, decoding: {length_penalty: 2}}", "Only a Transformer"),
        ("{like: teacher, decoding: {length_penalty: 0}}", "needs the engine ctranslate2"),
        ("{like: glat, decoding: {alpha: 0.5}}", "no layers that renew"),
        ("{like: dat, decoding: {search: {path: beam}}}", "'viterbi'"),
        ("{like: glat, raw: true, decoding: {ranker: teacher}}", "No teacher"),
    ],
)
def test_a_mistake_is_named_before_any_training(settings, message, monkeypatch):
    monkeypatch.chdir(ROOT)
    with pytest.raises(RenewNATError, match=message):
        with_variants(v=settings)


def test_a_model_for_other_languages_is_no_parent():
    with pytest.raises(RenewNATError, match="is for de-en"):
        with_variants("directions: [generated.en-de]", v=f"{{parent: {MODEL}}}")


def test_monolingual_text_trains_the_students_again_and_its_share_distills_nothing(tmp_path):
    write_lines(tmp_path / "alone", ["Ein Hund rennt."])
    overlay = f"corpora: {{generated: {{monolingual: {{de: {tmp_path}/alone}}}}}}"
    plain, shared = (
        study_with(overlay, f"distillation: {{monolingual_share: {s}}}") for s in ("null", 0.5)
    )
    assert {run.distilled for id_, run in plain.runs.items() if id_ not in DEMO.runs} == {True}
    assert (
        DEMO.texts.distillations.keys()
        < plain.texts.distillations.keys()
        == shared.texts.distillations.keys()
    )
    assert not any(plain.runs[id_].distilled for id_ in plain.runs.keys() & shared.runs.keys())


STUDY = f"""
artifacts: {{table4: null}}
timing: {{sentences: 3, warmup: 0, threads: 1}}
decoding: {{searches: {{dat: {{length_penalty: [1]}}, ctc: {{blank_penalty: [0]}}}}}}
corpora: {{generated: {{monolingual: {{de: [alone.txt]}}}}}}
variants:
  small:
    base_model: transformer
    network: {{decoder_layers: 1}}
    decoding: {{beam: 1, engine: ctranslate2}}
    vocabulary: {MODEL}/sentencepiece.model
  four: {{like: cmlm, label: '{{word}} $x', decoding: {{passes: 4, engine: native}}}}
  own: {{like: dat, vocabulary: {{kind: sentencepiece, size: 450}}, settings: {{vertices: 3}}}}
  child:
    parent: own
    network: {{decoder_layers: 3, renew_layers: 1}}
    training: &still {{learning_rate: 1.0e-9}}
  tuned: {{parent: {MODEL}, raw: true, settings: {{loss: bigrams}}, training: *still}}
  renamed:
    {{parent: {MODEL}, raw: true, vocabulary: {{kind: sentencepiece, size: 450}}, training: *still}}
tables:
  more: {{rows: [renamed], baseline: renamed}}
  all: {{rows: [teacher, small, four, child, tuned], baseline: teacher, timed: true}}
"""


@pytest.fixture(scope="module")
def workflow(tmp_path_factory, text, fairseq_python):
    folder = tmp_path_factory.mktemp("variants")
    shutil.copy(text / "train.de", folder / "alone.txt")
    workflow = Workflow(folder, *CHECK)
    result = workflow.run(overlay=STUDY)
    assert result.returncode == 0, result.stdout
    return workflow


def test_every_kind_of_row_is_scored_tested_and_timed(workflow):
    table = pd.read_csv(workflow.results / "tables/table-all.csv", index_col="model")
    assert table.index[2] == "{word} $x" and set(table["status"]) == {"measured"}
    assert "each length's probability" in (workflow.results / "tables/table-all.md").read_text()
    assert table["p"].notna().tolist() == [False, *[True] * 4]
    assert (table["mean_ms"] > 0).all() and table["speedup"].iloc[0] == 1
    assert len(pd.read_csv(workflow.results / "figures/speed-all.csv")) == 2 * 5
    assert workflow.planned_rules(overlay=STUDY) == set()


def test_children_start_from_their_parents_weights_and_vocabulary(workflow):
    def model(name):
        return next(workflow.results.glob(f"models/*.{name}.*"))

    for parent, child in ((model("own"), model("child")), (MODEL, model("tuned"))):
        configs = [read_json(folder / "config.json") for folder in (parent, child)]
        assert configs[0]["vocabulary_hash"] == configs[1]["vocabulary_hash"]
        before, after = (load_file(folder / "model.safetensors") for folder in (parent, child))
        assert all(abs(after[name] - weight).max() < 1e-6 for name, weight in before.items())
    assert len([*read_lines(model("child") / "vocabulary.txt")]) == 450


def test_in_another_vocabulary_a_models_embeddings_follow_their_symbols(workflow):
    def embeddings(folder):
        rows = load_file(folder / "model.safetensors")["embedding.weight"]
        return dict(zip(read_lines(folder / "vocabulary.txt"), rows, strict=True))

    before, after = embeddings(MODEL), embeddings(next(workflow.results.glob("models/*.renamed.*")))
    mean = sum([*before.values()][FIRST_WORD:]) / (len(before) - FIRST_WORD)
    assert len(after) == 450 and after.keys() - before.keys()
    assert all(abs(row - before.get(symbol, mean)).max() < 1e-6 for symbol, row in after.items())


def test_the_best_model_is_the_one_pass_model_with_the_best_validation_score(workflow):
    scores = [read_json(file) for file in workflow.results.glob("scores/runs/*.json")]
    one_pass = [each for each in scores if each["run"]["base_model"] in ("ctc", "dat")]
    best = max(one_pass, key=lambda each: each["valid_sacrebleu"])
    assert best["id"].startswith(read_json(workflow.results / "models/best/config.json")["run"])
    assert Translator.load(workflow.results / "models/best").translate(["Der Freund spielt."]) != [
        ""
    ]


def test_a_changed_decoding_decodes_just_its_run_again(workflow):
    plan = workflow.run("--dry-run", overlay=STUDY.replace("passes: 4", "passes: 5")).stdout
    assert plan.count("rule decode_") == 1 and "rule tune" not in plan and "rule time" in plan
