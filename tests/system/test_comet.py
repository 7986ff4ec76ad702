"""unbabel-comet's real code, in its overlay, with a tiny random model whose scores mean nothing."""

import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from helpers import ROOT, Workflow, renewnat

from renewnat.study.environments import NEWEST_PYTHON, build_environment

pytestmark = pytest.mark.skipif(
    sys.version_info[:2] > NEWEST_PYTHON["comet"], reason="COMET's numpy lacks this Python"
)


@pytest.fixture
def overlay(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return build_environment(ROOT / "envs/comet.txt", ROOT / "work/envs")


@pytest.fixture
def checkpoint(tmp_path, overlay):
    model, environment = tmp_path / "my comet", os.environ | {"PYTHONPATH": str(overlay)}
    make = ROOT / "tests/support/tiny_comet.py"
    subprocess.run([sys.executable, make, model], env=environment, check=True)
    return model / "checkpoints/model.ckpt"


def test_a_local_checkpoint_fills_the_column_of_any_table_and_retrains_nothing(
    miniature, tmp_path, checkpoint
):
    workflow = Workflow(shutil.copytree(miniature.folder, tmp_path / "copy", symlinks=True))
    (given,) = workflow.results.glob("translations/*.glat.N*.seed1/torch.txt")
    own = {"rows": ["glat", "glat+renewnat", "copy"], "baseline": "glat"}
    settings = {"comet": str(checkpoint), "tables": {"own": own}}
    settings["variants"] = {"copy": {"translations": shutil.copy(given, str(tmp_path / "given"))}}
    result = workflow.run("table4", "table-own", overlay=json.dumps(settings), SLURM_NTASKS="4")
    assert result.returncode == 0, result.stdout
    assert result.stdout.count("rule comet:") == 2 and "rule train" not in result.stdout
    scores = pd.read_csv(workflow.results / "tables/table4.csv")["comet"]
    assert scores.notna().all() and scores[0] != scores[1]
    in_own = pd.read_csv(workflow.results / "tables/table-own.csv")["comet"]
    assert in_own.tolist() == pytest.approx([scores[0], scores[1], scores[0]], abs=1e-5)
    assert f"{scores[0]:.2f}" in (workflow.results / "tables/table-own.md").read_text()


def test_score_adds_comet_and_refuses_a_checkpoint_without_weights(
    tmp_path, checkpoint, overlay, monkeypatch
):
    Workflow(tmp_path)  # it links the environments into work/
    monkeypatch.chdir(tmp_path)
    for name, line in {"src": "Ein Hund.", "ref": "A dog.", "hyp": "A cat."}.items():
        (tmp_path / name).write_text(f"{line}\n")
    score = ["score", "--hyp=hyp", "--ref=ref", "--baseline=ref", "--json", "--comet", checkpoint]
    assert b"Give --src" in renewnat(*score).stderr
    scores = json.loads(renewnat(*score, "--src=src").stdout)
    assert -2 < scores["comet"] != scores["baseline_comet"] < 2

    empty = "import sys, torch; c = torch.load(sys.argv[1], weights_only=False); "
    empty += "torch.save(c | {'state_dict': {}}, sys.argv[1])"
    environment = os.environ | {"PYTHONPATH": str(overlay)}
    subprocess.run([sys.executable, "-c", empty, checkpoint], env=environment, check=True)
    refused = renewnat(*score, "--src=src")
    assert refused.returncode and b"of the model's weights" in refused.stderr


def test_a_model_that_cannot_be_had_stops_all_before_any_job(tmp_path, overlay):
    result = Workflow(tmp_path).run(overlay="comet: gone/checkpoints/model.ckpt")
    assert result.returncode != 0
    assert "cannot be loaded" in result.stdout and "null to go on without COMET" in result.stdout
    assert not (tmp_path / "work/corpora").exists()


GATED = """
import huggingface_hub, pathlib, pytest
from sentencepiece import sentencepiece_model_pb2  # which an encoder without tokenizer.json needs
from renewnat.errors import RenewNATError
from renewnat.stages.evaluate.comet import check

def refuse(*_, **__):
    raise huggingface_hub.errors.GatedRepoError("401")

huggingface_hub.snapshot_download = refuse
with pytest.raises(RenewNATError, match="is gated: accept its terms"):
    check("Unbabel/gated", pathlib.Path("record.json"))
"""


def test_its_packages_fit_each_other_and_a_gated_model_is_called_so(overlay):
    environment = os.environ | {"PYTHONPATH": str(overlay)}
    subprocess.run([sys.executable, "-c", GATED], env=environment, check=True)
