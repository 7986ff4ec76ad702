import pytest
from helpers import DEMO, ROOT, study_with

from renewnat.study import Run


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
        ("{study: other, mirror: there, device: cpu, distillation: {shards: 7}}", set()),
        ("presets: {tiny: {teacher: {min_bleu: 1}}}", set()),
        (NAT % "network: {renew_layers: 3}", RENEWING),
        (NAT % "training: {validation_alpha: 0.2}", RENEWING),
        (NAT % "training: {glancing: [0.1, 0.1]}", {name for name in STUDENTS if "glat" in name}),
        ("distillation: {beam: 2}", STUDENTS),
        ("seeds: [1, 2]", STUDENTS),
        ("presets: {tiny: {teacher: {seed: 2}}}", STUDENTS | {"teacher"}),
        ("corpora: {generated: {generator: {seed: 2}}}", STUDENTS | {"teacher"}),
    ],
)
def test_a_setting_retrains_just_the_runs_that_use_it(overlay, models):
    assert retrained(overlay) == models


def test_ids_stay_the_same_so_that_unfinished_runs_resume():
    study = study_with(ROOT / "configs/multi30k.yaml")
    assert study.teachers["multi30k.de-en"].id == "multi30k.de-en.teacher-06937c9f6f"
    assert "multi30k.de-en.vanilla-renewnat.N6-K2.seed1-92d5cae88a" in study.runs


def test_k_zero_is_the_base_model_and_trains_once():
    study = study_with(NAT % "network: {renew_layers: 0}")
    assert len(study.runs) == 5
    assert set(study.runs) < set(DEMO.runs)


def test_a_run_survives_the_trip_to_its_job():
    for run in DEMO.runs.values():
        assert Run.model_validate_json(run.model_dump_json()).id == run.id
