"""Training in fp16 and bfloat16, and moving between them, on a CPU."""

import pytest
import torch
from helpers import (
    nat_run,
)
from safetensors.torch import load_file
from trainings import BUDGET, NAT, with_training

AS_ON_A_GPU = """
torch.cuda.current_device = lambda: None  # which fairseq takes for the CPU
plain = flags.run_flags
flags.run_flags = lambda *arguments: plain(*arguments) | {"fp16": True, "num-workers": 1}
"""


@pytest.mark.parametrize(
    ("base_model", "optimizer"), [("glat_dslp", "adamw"), ("ctc", "adamw"), ("dat", "muon")]
)
def test_mixed_precision_trains_and_resumes(job_for, base_model, optimizer):
    run = nat_run(base_model, decoder_layers=3, renew_layers=1, copy_function="attention")
    run = with_training(run, **BUDGET | {"updates": 2, "optimizer": optimizer}, glancing=(0.5, 0.5))
    job_for(run).finish(prelude=AS_ON_A_GPU)
    job = job_for(with_training(run, updates=4))
    weights = load_file(job.finish(prelude=AS_ON_A_GPU).checkpoints / "weights-4.safetensors")
    assert all(each.dtype == torch.float16 and each.isfinite().all() for each in weights.values())
    assert job.resumed_at() == [2]


DIVERGE = """
def train_step(self, *arguments, **options):
    print("A step")
    raise FloatingPointError("Minimum loss scale reached")
loop.Loop.train_step = train_step
"""
WITH_BFLOAT16 = """
from renewnat.stages.train.in_fairseq import main as train
train.computes_bfloat16 = lambda device: True
"""


def moments(job):
    state = torch.load(next(job.checkpoints.glob("state-*")), weights_only=False)
    saved = state["last_optimizer_state"]["state"].values()
    return torch.cat([each["exp_avg_sq"].flatten() for each in saved])


def test_a_run_that_diverges_in_fp16_is_not_replayed_and_goes_on_in_bfloat16(job_for):
    run = with_training(NAT, updates=3, adam_betas=(0.9, 0.9999))
    in_fp16 = job_for(run).finish(prelude=AS_ON_A_GPU)
    job = job_for(with_training(run, updates=4))
    for _ in range(2):
        cause = job.fail(prelude=AS_ON_A_GPU + DIVERGE + WITH_BFLOAT16)
        assert "Set bfloat16 to true, and it goes on from update 3" in cause
    assert job.log.read_text().count("A step") == 1

    job.finish(bfloat16=True, prelude=WITH_BFLOAT16)
    assert job.resumed_at() == [3, 3]
    assert (moments(job) >= 0.999 * moments(in_fp16)).all() and moments(in_fp16).sum() > 0
    back = job_for(with_training(run, updates=5)).finish(prelude=AS_ON_A_GPU)
    assert (moments(back) >= 0.999 * moments(job)).all()
