"""Training through the real fairseq, on a few hundred generated pairs."""

import os
import re
import shutil

import pytest
import torch
from helpers import (
    DIRECTION,
    nat_run,
    renewnat,
    segmenter_in,
)
from sacrebleu import BLEU
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from trainings import BUDGET, NAT, TEACHER, Job, namesakes, with_training

from renewnat import Translator
from renewnat.errors import RenewNATError
from renewnat.files import read_json, read_lines, write_lines
from renewnat.model.torch_engine import TorchEngine, load_model
from renewnat.model.weights import trained_model
from renewnat.training.checkpoints import average, curve, predecessor, saved_updates


@pytest.fixture(scope="module")
def undisturbed(fairseq_python, data, tmp_path_factory):
    return Job(fairseq_python, data, tmp_path_factory.mktemp("undisturbed")).finish()


@pytest.fixture
def job_for(fairseq_python, data, tmp_path):
    return lambda run=NAT: Job(fairseq_python, data, tmp_path, run)


def test_a_finished_run_keeps_one_state_and_its_best_weights_and_logs_to_tensorboard(undisturbed):
    bleu = curve(undisturbed.checkpoints)
    assert list(bleu) == [10, 20, 30, 40, 50, 60, 70]
    assert len(read_json(undisturbed.output)["averaged"]) == 5
    assert saved_updates(undisturbed.checkpoints) == [70]
    events = EventAccumulator(str(undisturbed.output.with_name("tensorboard"))).Reload()
    assert {each.step: each.value for each in events.Scalars("valid/bleu")} == pytest.approx(bleu)
    losses = [each.value for each in events.Scalars("train/loss")]
    assert losses[-1] < losses[0] and events.Scalars("train/tokens_per_second")[-1].value > 0


def test_a_truncated_checkpoint_loses_one_save_interval(job_for, undisturbed, monkeypatch):
    job = job_for()
    job.kill_after(30)
    *_, before, newest = saved_updates(job.checkpoints)
    monkeypatch.chdir(job.folder)
    row = rf"{job.run.id} +stopped +{newest} / 70 +[\d,]+ +\d+\.\d\d +0 h 0\d min"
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
    assert curve(job.checkpoints)[70] == pytest.approx(expected)
    assert expected > 0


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


FINISH_AT_15 = """
from renewnat.training.checkpoints import ask_to_finish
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
from renewnat.fairseq_plugin.flags import Run, training_flags
for gpus in (1, 4, 8):
    for limit in (3000, 8192):
        flags = training_flags(Run.model_validate_json({run.model_dump_json()!r}), gpus, limit)
        assert flags["max-tokens"] <= limit
        assert 63_950 < flags["max-tokens"] * flags["update-freq"] * gpus <= 64_000
"""
    assert fairseq_python("-c", script).wait() == 0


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
from renewnat.fairseq_plugin import train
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


WITH_SPARES = """
from renewnat.fairseq_plugin import transformer
transformer.TransformerEncoderLayerBase.__init__ = transformer._build_layer
"""


@pytest.mark.parametrize("optimizer", ["adamw", "muon"])
def test_a_teacher_has_no_spare_weights_and_resumes_exactly_from_a_state_that_has(
    job_for, fairseq_python, data, tmp_path, optimizer
):
    run = with_training(TEACHER, updates=4, optimizer=optimizer)
    earlier = job_for(with_training(run, updates=2)).finish(prelude=WITH_SPARES)
    jobs = job_for(run).finish(), Job(fairseq_python, data, tmp_path / "whole", run).finish()
    resumed, whole = (load_file(job.checkpoints / "weights-4.safetensors") for job in jobs)
    for name in whole:
        assert name.endswith("_float_tensor") or resumed[name].equal(whole[name])  # never set
    spares = load_file(earlier.checkpoints / "weights-2.safetensors").keys() - whole.keys()
    assert len(spares) == 8 * run.network.encoder_layers and jobs[0].resumed_at() == [2]


def test_muon_resumes_exactly(job_for, fairseq_python, data, tmp_path, undisturbed):
    run = with_training(NAT, optimizer="muon")
    job, whole = job_for(run), Job(fairseq_python, data, tmp_path / "whole", run).finish()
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


def test_weights_carry_their_vocabularys_hash_from_training_on(
    undisturbed, fairseq_python, tmp_path
):
    other = shutil.copytree(undisturbed.data, tmp_path / "other")
    *symbols, one, last = read_lines(other / "vocabulary.txt")
    write_lines(other / "vocabulary.txt", [*symbols, last, one])
    average(undisturbed.checkpoints, 1, tmp_path / "average")
    assert trained_model(NAT, tmp_path / "average", undisturbed.data)
    with pytest.raises(RenewNATError, match=r"is not the one that .* was trained with"):
        trained_model(NAT, tmp_path / "average", other)

    job = Job(fairseq_python, other, tmp_path)
    shutil.copytree(undisturbed.checkpoints, job.checkpoints)
    assert "is not the one that" in job.fail()


OUT_OF_MEMORY = """
def forward(self, source, target):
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
nat.Segmenter.decode = lambda *_: ""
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
    prelude = SAY_NOTHING + "from renewnat.training import stopping; stopping.FEWEST_UPDATES = 1"
    for _ in range(2):
        assert "has been under 0.5 for 20 updates" in job.fail(prelude=prelude)
    assert not job.output.exists() and not job.resumed_at()
    assert job.finish(prelude=prelude, stop_collapsed=False).resumed_at() == [22]
