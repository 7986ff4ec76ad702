"""Students that start from their teacher's weights, through the real fairseq."""

import pytest
import torch
from safetensors.torch import load_file
from trainings import NAT, TEACHER, Job, with_training

from renewnat.model.renewnat import build
from renewnat.training.shrinking import shrunk

WIDE = TEACHER.network.but(width=32, feed_forward=64, encoder_layers=2, decoder_layers=2)
NARROW = {"width": 16, "feed_forward": 32, "encoder_layers": 1}


@pytest.fixture(scope="module")
def teacher(warm_python, data, tmp_path_factory):
    job = Job(warm_python, data, tmp_path_factory.mktemp("teacher"), TEACHER.but(network=WIDE))
    return job.finish().checkpoints / "weights-10.safetensors"


def start_of(job_for, run, teacher):
    run = with_training(run.but(parent=TEACHER.id), updates=1, learning_rate=1e-9)
    return load_file(job_for(run).finish(parent=teacher).checkpoints / "weights-1.safetensors")


def test_a_transformer_takes_every_other_row_and_column_of_the_first_layers(job_for, teacher):
    student = TEACHER.but(role="baseline", network=WIDE.but(**NARROW, decoder_layers=1))
    ours, theirs = start_of(job_for, student, teacher), load_file(teacher)
    matrices = [name for name in ours if ".layers." in name and ours[name].ndim == 2]
    assert len(matrices) == 6 + 10
    for name in matrices:
        torch.testing.assert_close(ours[name], theirs[name][::2, ::2])
    embedded = ours["encoder.embed_tokens.weight"] * 16**0.5
    torch.testing.assert_close(embedded, theirs["encoder.embed_tokens.weight"][:, ::2] * 32**0.5)


def test_so_does_a_renewnat_under_its_own_names(job_for, teacher):
    student = NAT.but(network=NAT.network.but(**NARROW))
    ours, theirs = start_of(job_for, student, teacher), load_file(teacher)
    for stack in ("draft_layers", "renew_layers"):
        keys, values = ours[f"{stack}.0.source_attention.key_value.weight"].chunk(2)
        attention = "decoder.layers.0.encoder_attn"
        torch.testing.assert_close(keys, theirs[f"{attention}.k_proj.weight"][::2, ::2])
        torch.testing.assert_close(values, theirs[f"{attention}.v_proj.weight"][::2, ::2])
    embedded = ours["embedding.weight"] * 16**0.5
    torch.testing.assert_close(embedded, theirs["encoder.embed_tokens.weight"][:, ::2] * 32**0.5)


def test_only_what_a_transformer_lacks_starts_as_usual(teacher):
    theirs = load_file(teacher)
    student = NAT.but(network=NAT.network.but(**NARROW | {"encoder_layers": 3}))
    model = build(student.architecture(len(theirs["encoder.embed_tokens.weight"])))
    left = model.state_dict().keys() - shrunk(theirs, model).keys()
    assert {name for name in left if name.startswith("encoder.2.")}
    assert all(name.startswith(("encoder.2.", "length.", "copy.")) for name in left)
