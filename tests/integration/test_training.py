"""Training through the real fairseq, on a few hundred generated pairs."""

import os
import re
import shutil

import pytest
import torch
from helpers import (
    renewnat,
)
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from trainings import NAT, TEACHER, Job, namesakes, with_training

from renewnat.errors import RenewNATError
from renewnat.files import read_json, read_lines, write_lines
from renewnat.model.weights import trained_model
from renewnat.stages.train.checkpoints import average, curve, predecessor, saved_updates


@pytest.fixture(scope="module")
def undisturbed(warm_python, data, tmp_path_factory):
    return Job(warm_python, data, tmp_path_factory.mktemp("undisturbed")).finish()


def test_a_finished_run_keeps_one_state_and_its_best_weights_and_logs_to_tensorboard(undisturbed):
    bleu = curve(undisturbed.checkpoints)
    assert list(bleu) == [10, 20, 30, 40, 50, 60, 70]
    assert len(read_json(undisturbed.output)["averaged"]) == 5
    assert saved_updates(undisturbed.checkpoints) == [70]
    events = EventAccumulator(str(undisturbed.output.with_name("tensorboard"))).Reload()
    assert {each.step: each.value for each in events.Scalars("valid/bleu")} == pytest.approx(bleu)
    losses = [each.value for each in events.Scalars("train/loss")]
    assert losses[-1] < losses[0] and events.Scalars("train/tokens_per_second")[-1].value > 0


def test_each_validation_logs_its_diagnostics_and_samples(undisturbed):
    events = EventAccumulator(str(undisturbed.output.with_name("tensorboard"))).Reload()
    log, recorded = undisturbed.log.read_text(), read_json(undisturbed.output)["outputs"]["70"]
    for name, score in recorded.items():
        tag = f"{name}_bleu" if name in ("draft", "renewed") else name
        assert events.Scalars(f"valid/{tag}")[-1].value == pytest.approx(score)
        assert f"{tag} {score:.5g}" in log
    assert list(recorded) == ["draft", "renewed", "length_accuracy", "repetition"]
    sample = r"Sample 3\n +source: +\S.*\n +reference: +\S.*\n +draft: .*\n +renewed: "
    assert len(re.findall(sample, log)) == 7
    assert events.Tensors("valid/sample 3/text_summary")[-1].step == 70


def test_a_truncated_checkpoint_loses_one_save_interval(job_for, undisturbed, monkeypatch):
    job = job_for()
    job.kill_after(30)
    *_, before, newest = saved_updates(job.checkpoints)
    monkeypatch.chdir(job.folder)
    scores = r"draft [\d.]+, renewed [\d.]+ +[\d.]+% +[\d.]+%"
    row = rf"{job.run.id} +stopped +{newest} / 70 +[\d,]+ +{scores} +0 h 0\d min"
    assert re.search(row, renewnat("status").stdout.decode())

    os.truncate(job.checkpoints / f"state-{newest}.pt", 5000)
    job.finish().assert_same_as(undisturbed)
    assert job.resumed_at() == [before] == [newest - 10]


# Writing fails part of the way through the third state, as on a full disk.
FILL_DISK = """
import resource
save = loop.save_state
def save_state(state, folder, update):
    if update == 30:
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
    save(state, folder, update)
loop.save_state = save_state
"""


def test_a_full_disk_loses_one_save_interval(job_for, undisturbed):
    job = job_for()
    assert "File too large" in job.fail(prelude=FILL_DISK)
    job.finish().assert_same_as(undisturbed)
    assert job.resumed_at() == [20]


def test_saving_by_the_clock_needs_no_validation_and_changes_nothing(job_for, undisturbed):
    job = job_for()
    job.kill_after(11, save_minutes=1e-9, prelude=STALL_AT % 14)
    job.finish().assert_same_as(undisturbed)
    assert 10 < job.resumed_at()[0] < 20


STALL_AT = """
import time
step = loop.Loop.train_step
def train_step(self, *arguments, **options):
    time.sleep(600 * (self.get_num_updates() == %d))
    return step(self, *arguments, **options)
loop.Loop.train_step = train_step
"""


def test_a_higher_budget_continues_a_run_and_two_copies_take_turns(job_for, undisturbed):
    shorter, job = job_for(with_training(NAT, updates=40)).finish(), job_for()
    assert [copy.wait() for copy in (job.start(), job.start())] == [0, 0]
    job.assert_same_as(undisturbed)
    assert job.resumed_at() == [40]
    assert saved_updates(shorter.checkpoints) == [40]
    assert read_json(job.output)["spent"]["hours"] > read_json(shorter.output)["spent"]["hours"]


@pytest.mark.parametrize(
    "changes", [{"learning_rate": 0.1}, {"schedule": "linear"}, {"glancing": (0.5, 0.3)}]
)
def test_another_setting_or_a_schedule_over_the_budget_never_continues(
    tmp_path, undisturbed, changes
):
    runs = [undisturbed.checkpoints]
    assert predecessor(with_training(NAT, updates=99), runs) == undisturbed.checkpoints
    assert predecessor(with_training(NAT, updates=99).but(dataset_id="other"), runs) is None
    changed = with_training(NAT, **changes)
    assert predecessor(with_training(changed, updates=99), runs) is None
    shutil.copytree(undisturbed.checkpoints, tmp_path / changed.id / "checkpoints")
    continues = predecessor(with_training(changed, updates=99), namesakes(tmp_path)) is not None
    assert continues == ("learning_rate" in changes)


WITH_SPARES = """
from renewnat.stages.train.in_fairseq import transformer
transformer.TransformerEncoderLayerBase.__init__ = transformer._build_layer
"""


@pytest.mark.parametrize("optimizer", ["adamw", "muon"])
def test_a_teacher_has_no_spare_weights_and_resumes_exactly_from_a_state_that_has(
    job_for, optimizer
):
    run = with_training(TEACHER, updates=4, optimizer=optimizer)
    earlier = job_for(with_training(run, updates=2)).finish(prelude=WITH_SPARES)
    jobs = job_for(run).finish(), job_for(run, "whole").finish()
    resumed, whole = (load_file(job.checkpoints / "weights-4.safetensors") for job in jobs)
    for name in whole:
        assert resumed[name].equal(whole[name])
    spares = load_file(earlier.checkpoints / "weights-2.safetensors").keys() - whole.keys()
    assert len(spares) == 8 * run.network.encoder_layers and jobs[0].resumed_at() == [2]


def test_muon_resumes_exactly(job_for, undisturbed):
    run = with_training(NAT, optimizer="muon")
    job, whole = job_for(run), job_for(run, "whole").finish()
    job.kill_after(30)
    job.finish().assert_same_as(whole)
    assert job.resumed_at() and curve(job.checkpoints) != curve(undisturbed.checkpoints)


def test_a_run_starts_from_its_parents_weights_and_adds_its_own(job_for, undisturbed):
    parent = undisturbed.checkpoints / "weights-70.safetensors"
    run = NAT.but(network=NAT.network.but(decoder_layers=3, renew_layers=2), parent=NAT.id)
    job = job_for(with_training(run, updates=1, learning_rate=1e-9)).finish(parent=parent)
    inherited, own = load_file(parent), load_file(job.checkpoints / "weights-1.safetensors")
    torch.testing.assert_close({name: own[name] for name in inherited}, inherited)
    assert {name[:14] for name in own.keys() - inherited.keys()} == {"renew_layers.1"}


def test_weights_carry_their_vocabularys_hash_from_training_on(undisturbed, warm_python, tmp_path):
    other = shutil.copytree(undisturbed.data, tmp_path / "other")
    *symbols, one, last = read_lines(other / "vocabulary.txt")
    write_lines(other / "vocabulary.txt", [*symbols, last, one])
    average(undisturbed.checkpoints, 1, tmp_path / "average")
    assert trained_model(NAT, tmp_path / "average", undisturbed.data)
    with pytest.raises(RenewNATError, match=r"is not the one that .* was trained with"):
        trained_model(NAT, tmp_path / "average", other)

    job = Job(warm_python, other, tmp_path)
    shutil.copytree(undisturbed.checkpoints, job.checkpoints)
    assert "is not the one that" in job.fail()


# Python 3.12 has dropped this method.
LATER_PYTHON = """
from importlib.machinery import FileFinder
if hasattr(FileFinder, "find_module"):
    del FileFinder.find_module
import renewnat.stages.train.in_fairseq
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from argparse import Namespace
assert convert_namespace_to_omegaconf(Namespace(seed=7)).common.seed == 7
"""


def test_fairseq_reads_its_settings_on_later_pythons(fairseq_python):
    assert fairseq_python("-c", LATER_PYTHON).wait() == 0


@pytest.mark.parametrize("run", [NAT, with_training(TEACHER, updates=70)], ids=["nat", "teacher"])
def test_a_sampled_softmax_learns_and_resumes_exactly(job_for, run):
    sampled = with_training(run, sampled_softmax=30)
    whole, killed = job_for(sampled).finish(), job_for(sampled, "killed")
    losses = [float(loss) for loss in re.findall(r"train: loss ([\d.]+)", whole.log.read_text())]
    assert losses[-1] < 0.8 * losses[0]
    killed.kill_after(30)
    killed.finish().assert_same_as(whole)
