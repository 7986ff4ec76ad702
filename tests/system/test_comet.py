"""unbabel-comet's real code, in its overlay, with a tiny random model whose scores mean nothing."""

import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from helpers import ROOT, Workflow

from renewnat.environments import NEWEST_PYTHON, build_environment

pytestmark = pytest.mark.skipif(
    sys.version_info[:2] > NEWEST_PYTHON["comet"], reason="COMET's numpy lacks this Python"
)

MAKE_MODEL = """
import pathlib, string, sys
import pytorch_lightning, torch, yaml
from comet.models import RegressionMetric
from transformers import BertConfig, BertModel, BertTokenizerFast

folder = pathlib.Path(sys.argv[1])
letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase]
symbols = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]
(folder / "vocab.txt").write_text("\\n".join(symbols))
BertTokenizerFast(str(folder / "vocab.txt")).save_pretrained(folder)
torch.manual_seed(0)
size = dict(hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=16)
BertModel(BertConfig(vocab_size=57, **size)).save_pretrained(folder)
model = RegressionMetric(encoder_model="BERT", pretrained_model=str(folder), hidden_sizes=[8])
(folder / "hparams.yaml").write_text(yaml.safe_dump(dict(model.hparams)))
(folder / "checkpoints").mkdir()
content = {"state_dict": model.state_dict(), "hyper_parameters": dict(model.hparams)}
content["pytorch-lightning_version"] = pytorch_lightning.__version__
torch.save(content, folder / "checkpoints/model.ckpt")
"""


@pytest.fixture
def overlay(monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return build_environment(ROOT / "envs/comet.txt", ROOT / "work/envs")


def test_a_local_checkpoint_fills_the_column_and_retrains_nothing(miniature, tmp_path, overlay):
    workflow = Workflow(shutil.copytree(miniature.folder, tmp_path / "copy", symlinks=True))
    model = tmp_path / "my comet"
    model.mkdir()
    environment = os.environ | {"PYTHONPATH": str(overlay)}
    subprocess.run([sys.executable, "-c", MAKE_MODEL, model], env=environment, check=True)
    result = workflow.run(
        "table4", overlay=json.dumps({"comet": f"{model}/checkpoints/model.ckpt"})
    )
    assert result.returncode == 0, result.stdout
    assert result.stdout.count("rule comet:") == 1 and "rule train" not in result.stdout
    scores = pd.read_csv(workflow.results / "tables/table4.csv")["comet"]
    assert scores.notna().all() and scores[0] != scores[1]


def test_a_model_that_cannot_be_had_stops_all_before_any_job(tmp_path, overlay):
    result = Workflow(tmp_path).run(overlay="comet: gone/checkpoints/model.ckpt")
    assert result.returncode != 0
    assert "cannot be had" in result.stdout and "null to go on without COMET" in result.stdout
    assert not (tmp_path / "work/corpora").exists()
