"""Whole studies, through the real workflow, on simulated GPUs."""

import json

import pandas as pd
import pytest
from archives import serve
from helpers import ROOT, Workflow

from renewnat.files import read_json

pytestmark = pytest.mark.simulated_gpu

FIRST_JOB = ROOT / "configs/check.yaml"


def run(workflow, python, *targets, **settings):
    """Returns the exit code and the output."""
    overlay = json.dumps({"device": "cuda", **settings})
    code = workflow.start(*targets, overlay=overlay, python=python).wait()
    return code, workflow.log.read_text()


def trained_on(work):
    return [read_json(file)["hardware"] for file in work.glob("runs/*/trained.json")]


def test_a_whole_study_runs_on_four_gpus(python, tmp_path):
    workflow = Workflow(tmp_path, FIRST_JOB)
    code, output = run(workflow, python, gpus={"per_job": 4}, bfloat16=True)
    assert code == 0, output
    assert trained_on(tmp_path / "work") == ["Simulated A100, processes: 4, bfloat16"] * 3
    table = pd.read_csv(workflow.results / "tables/table1.csv")
    assert set(table["status"]) == {"measured"} and (table["speedup"] > 0).all()
    assert "Simulated A100" in (workflow.results / "report.html").read_text()


def test_the_first_experiment_is_rehearsed_on_one_gpu_up_to_its_report(python, server, tmp_path):
    configs = [ROOT / "configs/iwslt14.yaml", ROOT / "configs/rehearsal.yaml"]
    workflow = Workflow(tmp_path, *configs, ROOT / "tests/support/narrow.yaml")
    stand_in = serve(server, "iwslt14")
    stand_in["members"]["train_pairs"] = 56
    settings = {"corpora": {"iwslt14": stand_in}, "gpus": {"total": 1}, "check": False}
    code, output = run(workflow, python, **settings)
    assert code == 0, output
    assert trained_on(tmp_path / "work") == ["Simulated A100"] * 3
    results = tmp_path / "results/rehearsal"
    table = pd.read_csv(results / "tables/table2.csv")
    assert list(table["model"]) == ["GLAT", "GLAT + RenewNAT (N=6, K=2)"]
    assert table["tokenized_bleu"].notna().all()
    page = (results / "report.html").read_text()
    assert "32.49" in page and "33.00" in page


@pytest.mark.simulated_gpu(card="H100")
def test_the_first_job_trains_in_bfloat16_if_the_study_does_and_explains_an_old_driver(
    python, tmp_path
):
    code, output = run(Workflow(tmp_path, FIRST_JOB), python, check=True, bfloat16=True)
    assert code == 1
    assert "The check failed, so no job starts: The GPU's driver is too old" in output
    assert "driver 570" in output and "ctranslate2==4.6.2" in output
    (check,) = tmp_path.glob("work/check/*/work")
    assert set(trained_on(check)) == {"Simulated H100, bfloat16"}
    assert not trained_on(tmp_path / "work")
