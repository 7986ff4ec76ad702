"""Data-parallel training, with processes in place of GPUs."""

import pytest
import torch
from helpers import (
    DIRECTION,
    segmenter_in,
)
from sacrebleu import BLEU
from safetensors.torch import load_file
from trainings import NAT, TEACHER, with_training

from renewnat import Translator
from renewnat.files import read_json
from renewnat.model.torch_engine import TorchEngine, load_model
from renewnat.stages.train.checkpoints import curve, output_curves

KEEP_WEIGHTS = """
run = loop.Loop.run
def run_and_keep(self, *arguments):
    run(self, *arguments)
    weights = dict(self.get_model().named_parameters())
    torch.save(weights, self.checkpoints / f"rank{self.data_parallel_rank}")
loop.Loop.run = run_and_keep
"""


def assert_ranks_agree(job):
    ranks = [torch.load(job.checkpoints / f"rank{rank}") for rank in (0, 1)]
    torch.testing.assert_close(*ranks, rtol=0, atol=0)


def test_two_processes_resume_ones_run_keep_equal_weights_and_validate_it_all(job_for, text):
    job = job_for()
    job.kill_after(10, tokens=150)
    job.finish(gpus=2, prelude=KEEP_WEIGHTS)
    assert_ranks_agree(job)
    assert len(job.resumed_at()) == 2

    segmenter, weights = segmenter_in(job.data), job.checkpoints / "weights-70.safetensors"
    engine = TorchEngine(
        load_model(NAT.architecture(len(segmenter.vocabulary)), load_file(weights))
    )
    translator = Translator(engine, segmenter, NAT.decoding(alpha=NAT.training.validation_alpha))
    sources, references = DIRECTION.read(text, "valid")
    expected = BLEU().corpus_score(translator.translate(sources), [references]).score
    outputs = output_curves(job.checkpoints)[70]
    assert outputs["renewed"] == pytest.approx(expected)
    assert curve(job.checkpoints)[70] == max(outputs["draft"], outputs["renewed"])
    assert expected > 0


COMPARE_GRADIENTS = """
import torch
from fairseq.utils import clip_grad_norm_
from renewnat.stages.train.in_fairseq import gradients
average, clip = gradients.average_over_processes, gradients.clip

def averaged(own):
    expected = []
    for gradient in own:
        ranks = [torch.empty_like(gradient), torch.empty_like(gradient)]
        torch.distributed.all_gather(ranks, gradient.contiguous())
        expected.append((ranks[0] + ranks[1]) / 2)
    average(own)
    torch.testing.assert_close(own, expected)
    print("The mean is right", flush=True)

def clipped(own, limit):
    weights = [torch.zeros_like(gradient) for gradient in own]
    for weight, gradient in zip(weights, own):
        weight.grad = gradient.clone()
    expected, norm = clip_grad_norm_(weights, limit), clip(own, limit)
    assert norm > limit
    torch.testing.assert_close([norm, own], [expected, [weight.grad for weight in weights]])
    print("The clipping is right", flush=True)
    return norm

gradients.average_over_processes, gradients.clip = averaged, clipped
"""


def test_gradients_are_the_mean_of_the_processes_and_are_clipped_as_in_fairseq(job_for):
    job = job_for(with_training(NAT, updates=1, clip_norm=0.01))
    log = job.finish(gpus=2, prelude=COMPARE_GRADIENTS).log.read_text()
    assert "The mean is right" in log and "The clipping is right" in log


FINISH_AT_15 = """
from renewnat.stages.train.checkpoints import ask_to_finish
step = loop.Loop.train_step
def train_step(self, *arguments, **options):
    if self.get_num_updates() == 14 and self.is_data_parallel_master:
        ask_to_finish(self.checkpoints)
    return step(self, *arguments, **options)
loop.Loop.train_step = train_step
"""


def test_two_processes_finish_at_the_same_update(job_for):
    job = job_for().finish(gpus=2, prelude=FINISH_AT_15 + KEEP_WEIGHTS)
    assert_ranks_agree(job)
    assert [read_json(job.output)[key] for key in ("updates", "averaged")] == [15, [10]]


def test_two_processes_train_a_teacher(job_for):
    job = job_for(with_training(TEACHER, updates=40, validate_every=40, optimizer="muon"))
    assert_ranks_agree(job.finish(gpus=2, prelude=KEEP_WEIGHTS))
    assert curve(job.checkpoints)[40] > 0


def test_an_update_has_the_configured_tokens_on_any_number_of_gpus(fairseq_python):
    run = with_training(NAT, batch_tokens=64_000)
    script = f"""
from renewnat.stages.train.in_fairseq.flags import Run, training_flags
for gpus in (1, 4, 8):
    for limit in (3000, 8192):
        flags = training_flags(Run.model_validate_json({run.model_dump_json()!r}), gpus, limit)
        assert flags["max-tokens"] <= limit
        assert 63_950 < flags["max-tokens"] * flags["update-freq"] * gpus <= 64_000
"""
    assert fairseq_python("-c", script).wait() == 0
