"""unbabel-comet's real code, in its overlay, with a tiny random model whose scores mean nothing."""

import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from helpers import ROOT, Workflow

from renewnat.study.environments import NEWEST_PYTHON, build_environment

pytestmark = pytest.mark.skipif(
    sys.version_info[:2] > NEWEST_PYTHON["comet"], reason="COMET's numpy lacks this Python"
)


@pytest.fixture
def overlay(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return build_environment(ROOT / "envs/comet.txt", ROOT / "work/envs")


def test_a_local_checkpoint_fills_the_column_and_retrains_nothing(miniature, tmp_path, overlay):
    workflow = Workflow(shutil.copytree(miniature.folder, tmp_path / "copy", symlinks=True))
    model = tmp_path / "my comet"
    environment = os.environ | {"PYTHONPATH": str(overlay)}
    make = ROOT / "tests/support/tiny_comet.py"
    subprocess.run([sys.executable, make, model], env=environment, check=True)
    settings = json.dumps({"comet": f"{model}/checkpoints/model.ckpt"})
    result = workflow.run("table4", overlay=settings, SLURM_NTASKS="4")
    assert result.returncode == 0, result.stdout
    assert result.stdout.count("rule comet:") == 1 and "rule train" not in result.stdout
    scores = pd.read_csv(workflow.results / "tables/table4.csv")["comet"]
    assert scores.notna().all() and scores[0] != scores[1]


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
