import json

import pandas as pd
import pytest
from helpers import DEMO, ROOT, study_with

from renewnat.config.runs import Run
from renewnat.errors import RenewNATError


def retrained(overlay):
    """The models, by their short names, that an overlay gives new work folders."""
    runs = study_with(overlay).runs
    return {run.name.split(".")[2] for id_, run in runs.items() if id_ not in DEMO.runs}


RENEWING = {"vanilla-renewnat", "glat-renewnat", "glat_dslp-renewnat"}
STUDENTS = RENEWING | {"transformer", "vanilla", "glat", "glat_dslp"}
NAT = "presets: {tiny: {nat: {%s}}}"


@pytest.mark.parametrize(
    ("overlay", "models"),
    [
        ("decoding: {alphas: [0.3], length_beam: 3, ranker: teacher, beam: 2}", set()),
        ("{study: other, mirror: there, device: cpu, tokens_per_device: 600}", set()),
        ("presets: {tiny: {teacher: {min_bleu: 1, shards: 7}}}", set()),
        (NAT % "network: {renew_layers: 3}", RENEWING),
        (NAT % "training: {validation_alpha: 0.2}", RENEWING),
        (NAT % "training: {glancing: [0.1, 0.1]}", {name for name in STUDENTS if "glat" in name}),
        (NAT % "training: {mixed_share: 0.2}", {"glat-renewnat"}),
        (
            NAT % "by_base_model: {glat_dslp: {training: {warmup: 9}}}",
            {"glat_dslp", "glat_dslp-renewnat"},
        ),
        ("distillation: {max_failed: 0.1, monolingual_share: 0.3}", set()),
        ("distillation: {beam: 2}", STUDENTS),
        ("seeds: [1, 2]", STUDENTS),
        ("presets: {tiny: {teacher: {seed: 2}}}", STUDENTS | {"teacher"}),
        ("corpora: {generated: {generator: {seed: 2}}}", STUDENTS | {"teacher"}),
    ],
)
def test_a_setting_retrains_just_the_runs_that_use_it(overlay, models):
    assert retrained(overlay) == models


@pytest.mark.parametrize(
    ("setup", "change"),
    [
        ("network: {copy_function: attention}", "network: {copy_temperature: 2}"),
        ("network: {copy_function: uniform}", "network: {copy_temperature: 2}"),
        ("training: {}", "training: {length_weight: 0.5}"),
    ],
)
def test_a_setting_that_a_run_does_not_use_leaves_its_id_alone(setup, change):
    before, after = (
        {run.id for run in study.runs.values() if run.base_model in ("ctc", "dat")}
        for more in ([], [NAT % change])
        for study in [study_with("base_models: [ctc, dat]", NAT % setup, *more)]
    )
    assert before == after and len(before) == 4


def test_ids_stay_the_same_so_that_unfinished_runs_resume(monkeypatch):
    monkeypatch.chdir(ROOT)
    study = study_with(ROOT / "configs/multi30k.yaml")
    assert study.named["multi30k.de-en.teacher"].id == "multi30k.de-en.teacher-c18ed28158"
    parts = study_with(ROOT / "configs/multi30k.yaml", ROOT / "configs/multi30k-parts.yaml")
    assert "multi30k.de-en.glat-renewnat.N6-K2.seed2-335c5245fd" in parts.runs


def test_k_zero_is_the_base_model_and_trains_once():
    overlay = NAT % "network: {renew_layers: 0}"
    with pytest.raises(RenewNATError, match="renew_layers: Tables 3-5 and the figures need K"):
        study_with(overlay)
    others = dict.fromkeys(["table3", "table4", "table5", "figure2", "figure3"])
    study = study_with(overlay, json.dumps({"artifacts": others}))
    assert len(study.runs_of("table1")) == 5
    assert {study.named[name].id for name in study.runs_of("table1")} < set(DEMO.runs)


def test_a_run_survives_the_trip_to_its_job():
    for run in DEMO.runs.values():
        assert Run.model_validate_json(run.model_dump_json()).id == run.id


def test_a_run_that_several_artifacts_share_trains_once():
    shared = "generated.de-en.glat-renewnat.N6-K2.seed1"
    assert [name for name in DEMO.artifacts if shared not in DEMO.runs_of(name)] == ["table5"]
    assert len(DEMO.runs) == len(DEMO.named) == 2 + 6 + 5 + 4 + 4


def test_seeds_share_one_teacher_and_raw_text_needs_none():
    study = study_with("seeds: [1, 2, 3]")
    assert [name for name in study.named if "teacher" in name] == ["generated.de-en.teacher"]
    assert len(study.runs) == 1 + 3 * 20
    assert not any(study.named[name].distilled for name in study.runs_of("table5"))


def test_given_distilled_text_replaces_the_teacher_and_its_content_names_the_runs(tmp_path):
    files = f"source: {tmp_path}/a, target: {tmp_path}/a"
    overlay = f"distilled: {{generated.de-en: {{{files}, tokenized: no}}}}"
    with pytest.raises(RenewNATError, match="distilled: cannot read"):
        study_with(overlay)
    studies = []
    for content in ("one", "two"):
        (tmp_path / "a").write_text(content)
        studies.append(study_with(overlay))
    assert not any(run.role == "teacher" for run in studies[0].runs.values())
    assert all(
        not studies[0].runs[id_].distilled for id_ in studies[0].runs.keys() & studies[1].runs
    )


def test_a_variant_may_have_seeds_of_its_own():
    study = study_with(ROOT / "configs/iwslt15.yaml", "variants: {renewing: {seeds: [1]}}")
    seeds = {row.label: len(row.runs) for row in study.artifacts["table-ted"]}
    assert (seeds["GLAT"], seeds["GLAT + RenewNAT"]) == (3, 1)
    assert len(study.runs) == 7 and not any(run.distilled for run in study.runs.values())


@pytest.mark.parametrize("direction", ["wmt14.en-de", "wmt14.de-en", "wmt16.en-ro", "wmt16.ro-en"])
def test_a_teachers_floor_is_a_few_points_under_a_published_transformer(direction):
    table = pd.read_csv(
        ROOT / "renewnat/stages/report/published/table1.csv", index_col="published_by"
    )
    floor = DEMO.grid.floor(study_with(f"directions: [{direction}]").texts.direction(direction))
    assert floor.tokenized and 3 < table.loc["Qian et al. 2021", direction] - floor.bleu < 5


def test_one_number_sets_every_floor_and_a_share_of_the_budget_waives_it():
    def floor(overlay):
        study = study_with("directions: [wmt14.en-de]", overlay)
        return study.grid.floor(study.texts.direction("wmt14.en-de")).bleu

    assert [floor("presets: {wmt14: {teacher: {min_bleu: 7}}}"), floor("scale: 0.1")] == [7, 0]


def test_scale_shortens_every_training_with_its_warm_up_and_validation():
    whole, tenth = (study_with(ROOT / "configs/paper.yaml", f"scale: {s}") for s in (1, 0.1))
    for name, run in whole.named.items():
        training = run.training
        shorter = training.but(updates=30_000, warmup=training.warmup // 10, validate_every=100)
        assert tenth.named[name].training == shorter


@pytest.mark.parametrize("says", ["raw_text: false", "raw_text: null"])
def test_a_corpus_of_distilled_pairs_has_no_rows_on_raw_text(tmp_path, monkeypatch, says):
    monkeypatch.chdir(tmp_path)
    for name in ("a.de", "a.en", "other.en"):
        (tmp_path / name).write_text(name)
    target = "other.en" if "false" in says else "a.en"
    overlay = f"""
    directions: [own.de-en]
    corpora: {{own: {{languages: [de, en], train: {{files: [a.de, a.en]}}, {says}}}}}
    distilled: {{own.de-en: {{source: a.de, target: {target}, tokenized: false}}}}
    """
    without = "artifacts: {table5: null}"
    variant = "{variants: {v: {like: glat, raw: true}}, tables: {t: {rows: [v], baseline: v}}}"
    for more in ([], [without, variant]):
        with pytest.raises(RenewNATError, match="has only distilled pairs"):
            study_with(overlay, *more)
    assert all(run.distilled for run in study_with(overlay, without).runs.values())
    assert study_with(overlay, "corpora: {own: {raw_text: true}}").runs_of("table5")


def test_a_table_with_a_row_that_needs_the_cpu_is_timed_there_and_the_papers_is_not():
    assert study_with(ROOT / "configs/student.yaml").is_timed_on_cpu("table-student")
    assert not study_with(ROOT / "configs/paper.yaml").is_timed_on_cpu("table1")
