"""One training job, on the `data` fixture."""

import re

import torch
from helpers import (
    DEMO,
    job_arguments,
    nat_run,
    wait_for,
)
from safetensors.torch import load_file

from renewnat.errors import last_error
from renewnat.files import read_json
from renewnat.stages.train.checkpoints import lock, saved_updates


def with_training(run, **changes):
    return run.but(training=run.training.but(**changes))


BUDGET = {"updates": 70, "warmup": 10, "validate_every": 10, "schedule": "inverse_sqrt"}
BUDGET |= {"optimizer": "adamw", "learning_rate": 0.005, "batch_tokens": 600, "average_best": 5}
NAT = nat_run("glat", dropout=0.1, decoder_layers=2, renew_layers=1)
NAT = with_training(NAT, **BUDGET, glancing=(0.5, 0.5))
TEACHER = with_training(DEMO.named["generated.de-en.teacher"], **BUDGET | {"updates": 10})

ONE_GPU = "--device", "cuda", "--gpus", 1
FOUR_GPUS = "--device", "cuda", "--gpus", 4

# Each process of a job runs this file again, so what a test changes in it holds for all of them.
SCRIPT = """
import os, torch
from renewnat.stages.train.in_fairseq import flags, loop, nat
from renewnat.study.jobs.main import main
{}
if __name__ == "__main__":
    main()
"""


def namesakes(runs):
    return [file.parent for file in runs.glob("*/checkpoints/run.json")]


class Job:
    def __init__(self, python, data, folder, run=NAT):
        self.python, self.data, self.folder, self.run = python, data, folder, run
        self.checkpoints = folder / f"work/runs/{run.id}/checkpoints"
        self.output = self.checkpoints.with_name("trained.json")
        self.log = folder / f"work/logs/train/{run.id}.log"
        self.log.parent.mkdir(parents=True, exist_ok=True)

    def start(self, *flags, prelude="", tokens=8192, **arguments):
        (self.folder / "job.py").write_text(SCRIPT.format(prelude))
        arguments |= {"run": self.run, "data": self.data, "checkpoints": self.checkpoints}
        arguments |= {
            "tokens_per_device": tokens,
            "namesakes": namesakes(self.folder / "work/runs"),
        }
        call = job_arguments(
            "stages.train.in_fairseq.main.train", self.log, self.output, **arguments
        )
        return self.python(self.folder / "job.py", *call[2:], *flags)

    def finish(self, *flags, **options):
        assert self.start(*flags, **options).wait() == 0, self.log.read_text()
        return self

    def fail(self, *flags, **options):
        assert self.start(*flags, **options).wait() == 1
        return last_error(self.log)

    def kill_after(self, update, *flags, **options):
        process = self.start(*flags, **options)
        wait_for(lambda: max(saved_updates(self.checkpoints), default=0) >= update, process)
        process.kill()
        assert process.wait() == -9
        with lock(self.checkpoints):  # a warm trainer dies a moment after its client
            pass

    def resumed_at(self):
        return [int(n) for n in re.findall(r"Resuming at update (\d+)", self.log.read_text())]

    def assert_same_as(self, other):
        ours, theirs = read_json(self.output), read_json(other.output)
        assert ours.pop("spent")["hours"] > 0 < theirs.pop("spent")["hours"]
        assert ours == theirs
        weights = [load_file(job.checkpoints / "weights-70.safetensors") for job in (self, other)]
        torch.testing.assert_close(*weights, rtol=0, atol=0)
