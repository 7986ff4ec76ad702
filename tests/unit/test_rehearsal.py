"""`sample`, a rehearsal's caps and advice, and timing on a busy machine."""

import subprocess
import sys
from itertools import count
from types import SimpleNamespace

import ctranslate2
import pytest
from helpers import DEMO, ROOT, study_with
from hypothesis import given
from hypothesis import strategies as st

from renewnat.errors import RenewNATError
from renewnat.runtime import ctranslate
from renewnat.stages.data.sample import drawn
from renewnat.stages.evaluate import quiet
from renewnat.stages.report import costs as account
from renewnat.stages.train.rehearsed import Memory, Rehearsed

PAPER, REHEARSAL = ROOT / "configs/paper.yaml", ROOT / "configs/rehearsal.yaml"


@given(st.integers(0, 300), st.integers(1, 100), st.integers(0, 100))
def test_a_sample_keeps_the_order_and_lies_within_every_larger_one(lines, size, more):
    small, large = drawn(range(lines), size), drawn(range(lines), size + more)
    assert len(small) == min(lines, size) and small == sorted(set(small))
    assert set(small) <= set(large)


def test_a_sample_comes_from_all_over_the_corpus():
    assert 4000 < sorted(drawn(range(10_000), 500))[250] < 6000


def test_a_sample_has_runs_of_its_own_and_shares_cleaning_subwords_and_the_test_set():
    study = study_with("sample: 500")
    assert study.runs.keys().isdisjoint(DEMO.runs) and study.named.keys() == DEMO.named.keys()
    for name, run in study.named.items():
        whole = DEMO.named[name]
        assert run.training == whole.training
        assert run.direction.whole_corpus == run.direction.test_corpus == whole.direction.corpus_id
        assert (
            study.texts.datasets[run.dataset_id].subwords
            == DEMO.texts.datasets[whole.dataset_id].subwords
        )
        assert study.grid.floor(run.direction).bleu == 0 < DEMO.grid.floor(whole.direction).bleu


def test_a_rehearsal_has_every_run_at_its_real_size_and_its_speeds_serve_the_real_ones():
    real, rehearsal = study_with(PAPER), study_with(PAPER, REHEARSAL)
    assert rehearsal.named.keys() == real.named.keys()
    assert rehearsal.texts.downloads == real.texts.downloads
    for name, run in rehearsal.named.items():
        theirs = real.named[name]
        assert (run.network, run.shape) == (theirs.network, theirs.shape) and run.id != theirs.id
        assert run.training == theirs.training.but(updates=6, validate_every=6)
    assert len({run.shape for run in real.runs.values()}) > 20


def test_a_rehearsal_runs_again_for_another_machine():
    first = study_with(REHEARSAL).runs.keys()
    for change in ("tokens_per_device: 4000", "bfloat16: true", "cluster: {gpu_type: h100}"):
        assert first.isdisjoint(study_with(REHEARSAL, change).runs)


def test_the_advice_never_takes_gpus_from_a_training():
    memory = Memory(tokens=8000, fixed=4 * 10**9, peak=8 * 10**9, total=80 * 10**9)
    measured = Rehearsed(hardware="", gpus=4, threads=8, seconds_per_update=1, memory=memory)
    results = SimpleNamespace(
        account={"rehearsed": {"it": measured.model_dump()}},
        config={"tokens_per_device": 8192, "gpus": {"per_job": 4}},
        valid={},
        runs={"it": {"run": {"training": {"batch_tokens": 64_000}}}},
    )
    assert account._advice(results)[0].endswith("Set tokens_per_device to 16000.")


def test_tokens_that_fit_follow_from_the_memory_of_a_batch():
    memory = Memory(tokens=8000, fixed=4 * 10**9, peak=8 * 10**9, total=80 * 10**9)
    assert memory.tokens_that_fit == 120_000
    assert memory.but(total=4 * 10**9).tokens_that_fit == 0


@pytest.fixture
def machine(monkeypatch):
    """Two cores, and a clock on which each look takes a second. Append the others' loads."""
    loads, clock, busy = [], count(), [0.0]

    def seconds_of_others():
        if next(calls) % 2:
            busy[0] += loads.pop(0)
        return busy[0]

    calls = count()
    monkeypatch.setattr(quiet.os, "sched_getaffinity", lambda _: {0, 1})
    monkeypatch.setattr(quiet, "_seconds_of_others", seconds_of_others)
    monkeypatch.setattr(quiet, "LOOK", 0)
    monkeypatch.setattr(quiet.time, "monotonic", lambda: next(clock))
    return loads


def test_a_disturbed_turn_is_timed_again_once_the_machine_is_quiet(machine):
    machine += [0.7, 1, 1, 0.1, 0.1]
    assert quiet.Quiet(threads=2).during(count(1).__next__) == 2 and not machine


def test_a_busy_machine_gives_no_figure_unless_enough_cores_are_left(machine):
    machine += [1] * 100
    with pytest.raises(quiet.DisturbedError, match=r"kept 1\.0 of the 2 cores busy"):
        quiet.Quiet(threads=2).during(int)
    assert quiet.Quiet(threads=1).during(count(1).__next__) == 1
    assert quiet.Quiet(threads=2, is_required=False).during(count(1).__next__) == 1


def test_another_process_counts_as_other_work():
    before = quiet._seconds_of_others()
    busy = "import time\nwhile time.process_time() < 0.3: pass"
    subprocess.run([sys.executable, "-c", busy], check=True)
    assert quiet._seconds_of_others() - before > 0.15


def test_an_old_gpu_gets_a_precision_that_it_has(monkeypatch):
    assert ctranslate.compute_type("cpu", "int8") == "int8"
    monkeypatch.setattr(ctranslate2, "get_supported_compute_types", lambda _: {"float32"})
    assert ctranslate.compute_type("cuda", "float16") == "float32"


def test_cublas_is_found_where_pip_puts_it_or_named(tmp_path, monkeypatch):
    monkeypatch.setattr(ctranslate, "CUBLAS", "libmade-up.so.12")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(RenewNATError, match="pip install nvidia-cublas-cu12"):
        ctranslate.load_cublas()
    library = tmp_path / "nvidia/cublas/lib/libmade-up.so.12"
    library.parent.mkdir(parents=True)
    build = [
        "c++",
        "-shared",
        "-x",
        "c++",
        "/dev/null",
        f"-Wl,-soname,{library.name}",
        "-o",
        library,
    ]
    subprocess.run(build, check=True)
    ctranslate.load_cublas()
    assert ctranslate.ctypes.CDLL(library.name)


COUNTING_TIMERS = """
import threading
from renewnat.study.patches.timers import keep_one_timer

if config["patched"]:
    keep_one_timer()

onsuccess:
    timers = [each for each in threading.enumerate() if isinstance(each, threading.Timer)]
    print(sum(not timer.finished.is_set() for timer in timers))
    for timer in timers:
        timer.cancel()

rule all:
    input: expand("{number}.done", number=range(8))

rule one:
    output: touch("{number}.done")
"""


def test_snakemakes_timers_pile_up_as_jobs_end_unless_we_keep_one(tmp_path):
    def waiting_timers(patched):
        command = [sys.executable, "-m", "snakemake", "--cores=1", "--forceall"]
        command += ["--config", f"patched={patched}"]
        return int(subprocess.check_output(command, cwd=tmp_path))

    (tmp_path / "Snakefile").write_text(COUNTING_TIMERS)
    assert waiting_timers(patched=True) <= 1 < waiting_timers(patched=False)
