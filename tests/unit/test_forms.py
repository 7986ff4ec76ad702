"""Which form of the network a config gives each run."""

import pytest
from helpers import AUTHORS, DEMO, ROOT, study_with

from renewnat.config.loading import saved
from renewnat.errors import RenewNATError

PAPER = ROOT / "configs/paper.yaml"
TABLE = "tables: {mine: {rows: [glat, v], baseline: glat}}"


def forms(study):
    return {run.base_model: run.network.form for run in study.runs.values() if run.base_model}


def test_every_model_of_the_demo_has_the_scaled_form():
    assert set(forms(DEMO).values()) == {"scaled"}


@pytest.mark.parametrize("config", [PAPER, ROOT / "configs/multi30k.yaml"])
def test_only_the_papers_base_models_get_the_authors_form(config):
    study = study_with(config, "base_models: [vanilla, glat, glat_dslp, ctc, dat, cmlm]")
    assert forms(study) == {
        **dict.fromkeys(["vanilla", "glat", "glat_dslp"], "authors"),
        **dict.fromkeys(["ctc", "dat", "cmlm"], "scaled"),
    }


@pytest.mark.parametrize("base_model", ["ctc", "dat", "cmlm"])
def test_the_authors_form_is_refused_for_a_base_model_outside_the_paper(base_model):
    with pytest.raises(RenewNATError, match="Use the form scaled"):
        study_with(f"variants: {{v: {{like: {base_model}, network: {{form: authors}}}}}}", TABLE)


@pytest.mark.parametrize(
    "overlay",
    [
        "variants: {v: {like: glat, network: {%s}}}",
        "{presets: {tiny: {nat: {network: {%s}}}}, variants: {v: {like: vanilla}}}",
    ],
)
@pytest.mark.parametrize("more", [{}, {"copy_function": "uniform"}])
def test_the_form_alone_brings_the_authors_whole_network(overlay, more):
    given = ", ".join(f"{key}: {value}" for key, value in ({"form": "authors"} | more).items())
    study = study_with(overlay % given, TABLE)
    network = study.named[study.artifacts["table-mine"][1].runs[0]].network
    assert network.model_dump().items() >= (AUTHORS | more).items()


def test_the_authors_network_has_other_ids_than_older_configs_authors_form():
    today = saved(study_with(PAPER).manifest().config)
    older = study_with(today.replace("format_version: 3", "format_version: 2"))
    assert set(forms(study_with(today)).values()) == {"authors"}
    assert set(forms(older).values()) == {"source_scaled"}
    shared = [older.runs[id_] for id_ in older.runs.keys() & study_with(today).runs.keys()]
    assert shared and not any(run.base_model for run in shared)
    assert study_with(saved(older.manifest().config)).runs == older.runs


def test_a_student_in_the_authors_form_does_not_start_from_its_teacher():
    study = study_with(PAPER, "distillation: {inherit: true}")
    heirs = {run.role for run in study.runs.values() if run.parent}
    assert heirs == {"baseline"}


def test_the_ablations_with_runs_of_their_own_may_have_fewer_seeds():
    study = study_with("{seeds: [1, 2, 3], ablations: {seeds: [1]}}")
    seeds = {name: len(rows[-1].runs) for name, rows in study.artifacts.items()}
    assert seeds == dict.fromkeys(study.artifacts, 3) | {"table2": 1, "table3": 1, "table5": 1}
