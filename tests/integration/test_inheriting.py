"""Students that start from their teacher's weights, through the real fairseq."""

import math

import pytest
import torch
from helpers import nat_run
from safetensors.torch import load_file
from trainings import NAT, TEACHER, Job, with_training

from renewnat.model.renewnat import build
from renewnat.stages.train.shrinking import shrunk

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


def test_a_renewnat_takes_the_teachers_rows_and_columns_under_its_own_names(job_for, teacher):
    student = NAT.but(network=NAT.network.but(**NARROW))
    ours, theirs = start_of(job_for, student, teacher), load_file(teacher)
    for depth, stack in enumerate(["draft_layers", "renew_layers"]):
        keys, values = ours[f"{stack}.0.source_attention.key_value.weight"].chunk(2)
        attention = f"decoder.layers.{depth}.encoder_attn"
        torch.testing.assert_close(keys, theirs[f"{attention}.k_proj.weight"][::2, ::2])
        torch.testing.assert_close(values, theirs[f"{attention}.v_proj.weight"][::2, ::2])
    embedded = ours["embedding.weight"] * 16**0.5
    torch.testing.assert_close(embedded, theirs["encoder.embed_tokens.weight"][:, ::2] * 32**0.5)


def test_only_what_a_transformer_lacks_starts_as_usual(teacher):
    theirs = load_file(teacher)
    student = NAT.but(network=NAT.network.but(**NARROW | {"encoder_layers": 3}))
    model = build(student.architecture(len(theirs["encoder.embed_tokens.weight"])))
    model.encoder[0].feed_forward[0] = torch.nn.Linear(16, 128)  # as plug-ins might
    model.encoder[0].feed_forward[2] = torch.nn.Conv1d(128, 16, 3, bias=False)
    left = model.state_dict().keys() - shrunk(theirs, model).keys()
    new = "encoder.2.", "encoder.0.feed_forward.", "length.", "copy."
    assert left == {name for name in model.state_dict() if name.startswith(new)}


def test_a_draft_twice_as_long_has_the_teachers_positions_at_every_other_step(teacher):
    theirs = load_file(teacher)
    student = nat_run("ctc", width=32, upsampling=2)
    model = build(student.architecture(len(theirs["encoder.embed_tokens.weight"])))
    ours = shrunk(theirs, model)
    source, target = ours["source_positions.weight"], ours["target_positions.weight"]
    torch.testing.assert_close(source[1:], target[::2])
    first_word = (
        model.form.position_scale * source[1]
    )  # fairseq counts from 2, and puts all sines first
    torch.testing.assert_close(first_word[[0, 16]], torch.tensor([math.sin(2), math.cos(2)]))
