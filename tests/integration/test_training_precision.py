"""Moving between fp16 and bfloat16, and failures, on the simulated GPU."""

import pytest
import torch
from trainings import FOUR_GPUS, NAT, ONE_GPU, TEACHER, with_training

from renewnat.files import read_json

pytestmark = pytest.mark.simulated_gpu

DIVERGE = """
def train_step(self, *arguments, **options):
    print("A step")
    raise FloatingPointError("Minimum loss scale reached")
loop.Loop.train_step = train_step
"""


def moments(job):
    state = torch.load(next(job.checkpoints.glob("state-*")), weights_only=False)
    saved = state["last_optimizer_state"]["state"].values()
    return torch.cat([each["exp_avg_sq"].flatten() for each in saved])


def test_a_run_that_diverges_in_fp16_is_not_replayed_and_goes_on_in_bfloat16(job_for):
    run = with_training(NAT, updates=3, adam_betas=(0.9, 0.9999))
    in_fp16 = job_for(run).finish(*ONE_GPU)
    job = job_for(with_training(run, updates=4))
    for _ in range(2):
        cause = job.fail(*ONE_GPU, prelude=DIVERGE)
        assert "Set bfloat16 to true, and it goes on from update 3" in cause
    assert job.log.read_text().count("A step") == 1

    job.finish(*ONE_GPU, bfloat16=True)
    assert job.resumed_at() == [3, 3]
    assert (moments(job) >= 0.999 * moments(in_fp16)).all() and moments(in_fp16).sum() > 0
    back = job_for(with_training(run, updates=5)).finish(*ONE_GPU)
    assert (moments(back) >= 0.999 * moments(job)).all()


@pytest.mark.simulated_gpu(card="T4")
def test_a_gpu_without_bfloat16_trains_in_fp16_and_is_not_advised_to_use_it(job_for):
    run = with_training(NAT, updates=1)
    job = job_for(run).finish(*ONE_GPU, bfloat16=True)
    assert read_json(job.output)["hardware"] == "Simulated T4"
    cause = job_for(with_training(run, updates=2)).fail(*ONE_GPU, prelude=DIVERGE)
    assert cause.startswith("The loss diverged") and "Set bfloat16" not in cause


def spoiling_the_loss(when):
    """Only the last process meets the bad batch."""
    return f"""
forward, steps = nat.NatModel.forward, []
def spoilt(self, *arguments):
    steps.append(self.update)
    terms = forward(self, *arguments)
    if torch.cuda.current_device() == 3 and {when}:
        print("A bad batch", flush=True)
        terms["pot"] = terms["pot"] * torch.nan
    return terms
nat.NatModel.forward = spoilt
"""


def test_an_overflow_in_fp16_lowers_the_loss_scale_and_training_goes_on(job_for):
    job = job_for(with_training(NAT, updates=3))
    job.finish(*FOUR_GPUS, prelude=spoiling_the_loss("len(steps) == 2"))
    assert read_json(job.output)["updates"] == 3 and "loss_scale 8192" in job.log.read_text()


def test_a_nan_in_bfloat16_on_several_gpus_is_a_divergence_and_is_not_replayed(job_for):
    job, prelude = job_for(), spoiling_the_loss("self.update == 2")
    assert job.fail(*FOUR_GPUS, bfloat16=True, prelude=prelude).startswith(
        "The loss diverged near update 2."
    )
    met = job.log.read_text().count("A bad batch")
    assert job.fail(*FOUR_GPUS, bfloat16=True, prelude=prelude).startswith("The loss diverged")
    assert job.log.read_text().count("A bad batch") == met > 0


OVERFLOW_IN_VALIDATION = """
validate = loop.Loop._validate
def overflow(self):
    for weight in self.get_model().parameters():
        weight.data *= 1e5
    return validate(self)
loop.Loop._validate = overflow
"""


@pytest.mark.parametrize("run", [NAT, TEACHER], ids=["nat", "teacher"])
def test_an_overflow_in_validation_is_a_divergence_and_leaves_no_checkpoint(job_for, run):
    job = job_for(with_training(run, updates=2))
    cause = job.fail(*ONE_GPU, prelude=OVERFLOW_IN_VALIDATION)
    assert cause.startswith("The loss diverged near update 2. Set bfloat16 to true")
    assert not list(job.checkpoints.glob("weights-*"))


ONE_GPU_MISCOUNTS = """
clip = loop.Loop.clip_grad_norm
loop.Loop.clip_grad_norm = lambda self, limit: clip(self, limit) + (self.data_parallel_rank == 2)
"""


def test_finite_norms_that_differ_are_the_machines_fault_and_may_be_tried_again(job_for):
    job = job_for(with_training(NAT, updates=2))
    cause = job.fail(*FOUR_GPUS, prelude=ONE_GPU_MISCOUNTS)
    assert cause.startswith("The GPUs disagree") and "a fault of the machine" in cause
    assert job.finish(*FOUR_GPUS).output.exists()


CUDA_ERROR = """CUDA error: an illegal memory access was encountered
Search for `cudaErrorIllegalAddress' in https://docs.nvidia.com/ for more information.
CUDA kernel errors might be asynchronously reported at some other API call.
For debugging consider passing CUDA_LAUNCH_BLOCKING=1
Compile with `TORCH_USE_CUDA_DSA` to enable device-side assertions.
"""
NCCL_ERROR = "NCCL error: unhandled system error\nLast error:\nNo space left in /dev/shm"


@pytest.mark.parametrize(
    ("gpus", "message", "cause"),
    [
        (ONE_GPU, CUDA_ERROR, "CUDA error: an illegal memory access was encountered"),
        (FOUR_GPUS, CUDA_ERROR, "CUDA error: an illegal memory access was encountered"),
        (FOUR_GPUS, NCCL_ERROR, NCCL_ERROR.replace("\n", " ")),
    ],
    ids=["one", "four", "nccl"],
)
def test_an_error_of_several_lines_shows_its_cause(job_for, gpus, message, cause):
    prelude = f"def forward(*_): raise RuntimeError({message!r})\nnat.NatModel.forward = forward"
    assert job_for().fail(*gpus, prelude=prelude) == f"RuntimeError: {cause}"
