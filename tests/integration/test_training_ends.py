"""How a training ends before its budget does."""

import pytest
from helpers import (
    renewnat,
)
from trainings import NAT, TEACHER, with_training

from renewnat.files import read_json
from renewnat.stages.train.checkpoints import curve


def test_a_stopped_run_is_finished_with_no_job_and_a_later_job_takes_no_update(
    job_for, monkeypatch
):
    job = job_for()
    monkeypatch.chdir(job.folder)
    job.kill_after(20)
    stopped = max(curve(job.checkpoints))
    assert renewnat("finish", job.run.id, "--dry-run").returncode == 0 and not job.output.exists()
    assert b"It is finished" in renewnat("finish", job.run.name).stdout
    record = read_json(job.output)
    assert record["updates"] == stopped < 70 and "CPU" in record["hardware"]
    assert read_json(job.finish().output) == record and not job.resumed_at()


OUT_OF_MEMORY = """
def forward(self, *batch):
    raise torch.OutOfMemoryError("CUDA out of memory.")
nat.NatModel.forward = forward
"""


@pytest.mark.parametrize(
    ("changes", "flags", "options", "cause"),
    [
        ({"learning_rate": 1e6}, [], {}, "The loss diverged near update"),
        ({}, [], {"prelude": OUT_OF_MEMORY, "gpus": 2}, "The GPU ran out of memory"),
        ({}, ["--device", "cuda"], {}, "The device is cuda, but torch finds no GPU"),
    ],
)
def test_a_failure_stops_the_job_and_names_its_cause(job_for, changes, flags, options, cause):
    job = job_for(with_training(NAT, **changes))
    assert job.fail(*flags, **options).startswith(cause)
    assert not job.output.exists() and not list(job.checkpoints.glob("*.pt"))


SAY_NOTHING = """
import fairseq.data
nat.Segmenter.join = lambda *_: ""
fairseq.data.Dictionary.string = lambda *_, **__: ""
"""


@pytest.mark.parametrize("run", [NAT, TEACHER], ids=["nat", "teacher"])
def test_empty_output_has_a_validation_bleu_of_zero(job_for, run):
    job = job_for(with_training(run, updates=1)).finish(prelude=SAY_NOTHING)
    assert curve(job.checkpoints) == {1: 0}


def test_patience_ends_a_run_whose_score_stands_still(job_for):
    job = job_for(with_training(NAT, patience=2))
    job.finish(prelude=SAY_NOTHING, stop_collapsed=False)
    assert read_json(job.output)["updates"] == 30


def test_a_collapsed_run_fails_at_once_when_tried_again_unless_told_to_go_on(job_for):
    job = job_for(with_training(NAT, updates=24, warmup=2, validate_every=2))
    prelude = (
        SAY_NOTHING + "from renewnat.stages.train import stopping; stopping.FEWEST_UPDATES = 1"
    )
    for _ in range(2):
        assert "has been under 0.5 for 20 updates" in job.fail(prelude=prelude)
    assert not job.output.exists() and not job.resumed_at()
    assert job.finish(prelude=prelude, stop_collapsed=False).resumed_at() == [22]
