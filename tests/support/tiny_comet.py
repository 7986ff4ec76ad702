"""A tiny random COMET model, whose scores mean nothing: `tiny_comet.py FOLDER`, in its environment.

It has what real ones have: callbacks keyed by class as in Lightning 1.3, and an encoder that has
moved since, which only hparams.yaml tells.
"""

import string
import sys
from pathlib import Path

import torch
import yaml
from comet.models import RegressionMetric
from pytorch_lightning.callbacks import ModelCheckpoint
from transformers import BertConfig, BertModel, BertTokenizerFast

folder = Path(sys.argv[1]).absolute()
(folder / "checkpoints").mkdir(parents=True)
letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase]
symbols = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]
(folder / "vocab.txt").write_text("\n".join(symbols))
BertTokenizerFast(str(folder / "vocab.txt")).save_pretrained(folder)
torch.manual_seed(0)
size = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
BertModel(BertConfig(vocab_size=57, intermediate_size=16, **size)).save_pretrained(folder)

model = RegressionMetric(encoder_model="BERT", pretrained_model=str(folder), hidden_sizes=[8])
(folder / "hparams.yaml").write_text(yaml.safe_dump(dict(model.hparams)))
content = {
    "state_dict": model.state_dict(),
    "hyper_parameters": dict(model.hparams) | {"pretrained_model": "gone/encoder"},
    "callbacks": {ModelCheckpoint: {"best_model_score": torch.tensor(0.5)}},
    "pytorch-lightning_version": "1.3.5",
    "epoch": 1,
    "global_step": 1,
}
torch.save(content, folder / "checkpoints/model.ckpt")
