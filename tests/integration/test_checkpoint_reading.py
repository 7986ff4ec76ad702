"""Reading the checkpoints of fairseq's versions, and running none of their code."""

from argparse import Namespace

import pytest
import torch

from renewnat.errors import RenewNATError
from renewnat.stages.distill.checkpoint import read_checkpoint

WEIGHTS = {"encoder.embed_tokens.weight": torch.ones(2, 3)}
SETTINGS = {"arch": "transformer_wmt_en_de", "encoder_layers": 3, "user_dir": "theirs"}


class MakesAFile:
    """Unpickling it makes a file."""

    def __init__(self, file):
        self.file = file

    def __reduce__(self):
        return open, (str(self.file), "w")


@pytest.mark.parametrize(
    ("content", "zipped"),
    [
        ({"args": Namespace(**SETTINGS)}, False),
        ({"args": None, "cfg": {"model": Namespace(**SETTINGS), "task": {}}}, True),
        ({"cfg": {"model": {"_name": "transformer", "encoder": {"layers": 3}}, "task": {}}}, True),
    ],
    ids=["before 0.10", "0.12", "hydra"],
)
def test_only_the_architecture_and_the_weights_are_taken(tmp_path, content, zipped):
    file = tmp_path / "model.pt"
    torch.save(content | {"model": WEIGHTS}, file, _use_new_zipfile_serialization=zipped)
    settings, _, weights = read_checkpoint(file)
    assert settings == {"encoder_layers": 3}
    torch.testing.assert_close(weights, WEIGHTS)


WITH_OMEGACONF = """
import sys, torch
from renewnat.stages.train.in_fairseq import flags
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
given = {"arch": "transformer_iwslt_de_en", "encoder-layers": 3, "source-lang": "de"}
cfg = convert_namespace_to_omegaconf(flags.parse("data", given))
torch.save({"args": None, "cfg": cfg, "model": {}}, sys.argv[1])
"""


def test_settings_that_were_pickled_as_omegaconf_are_read_without_it(tmp_path, fairseq_python):
    assert fairseq_python("-c", WITH_OMEGACONF, tmp_path / "model.pt").wait() == 0
    settings, task, _ = read_checkpoint(tmp_path / "model.pt")
    assert (settings["encoder_layers"], settings["decoder_attention_heads"]) == (3, 4)
    assert task["source_lang"] == "de"


def test_code_in_a_checkpoint_is_never_run(tmp_path):
    mark, file = tmp_path / "mark", tmp_path / "model.pt"
    content = {"args": Namespace(**SETTINGS), "model": WEIGHTS, "extra_state": MakesAFile(mark)}
    torch.save(content, file)
    assert read_checkpoint(file)[0] == {"encoder_layers": 3}
    torch.save(content, file, _use_new_zipfile_serialization=False)
    with pytest.raises(RenewNATError, match="no checkpoint of fairseq-train"):
        read_checkpoint(file)
    assert not mark.exists()
    torch.load(file, weights_only=False)["extra_state"].close()
    assert mark.exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"args": Namespace(arch="cmlm_transformer"), "model": {}}, "is cmlm_transformer"),
        (WEIGHTS, "no checkpoint of fairseq-train"),
        (torch.ones(1), "no checkpoint of fairseq-train"),
    ],
)
def test_any_other_file_is_refused(tmp_path, content, message):
    torch.save(content, tmp_path / "model.pt")
    with pytest.raises(RenewNATError, match=message):
        read_checkpoint(tmp_path / "model.pt")
