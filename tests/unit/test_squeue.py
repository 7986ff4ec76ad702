"""What a real SLURM does too rarely or too slowly for a test, and what we use of its plug-in."""

import inspect
import os
import re
import tomllib
from importlib.metadata import version

import pytest
import snakemake_executor_plugin_slurm as plugin
from helpers import ROOT
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from renewnat.study.cluster.executor import Executor, register
from renewnat.study.cluster.squeue import Queue, Submission, failure

TIMED_OUT = "echo 'Socket timed out on send/recv operation' >&2; false"
FULL = "echo QOSMaxSubmitJobPerUserLimit >&2; false"


@pytest.fixture
def told():
    return []


@pytest.fixture
def poll(tmp_path, monkeypatch, told):
    """Polls once. squeue lists the given rows, or runs the given script."""
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    queue = Queue("name", told.append)

    def poll(*jobs, rows="", script=None):
        (tmp_path / "squeue").write_text(f"#!/bin/sh\n{script or f'echo {rows!r}'}\n")
        (tmp_path / "squeue").chmod(0o755)
        queue.poll(jobs)
        return [(job.id, job.outcome) for job in jobs]

    return poll


@pytest.fixture
def job(tmp_path):
    return lambda sbatch="echo 8", tag="tag", **more: Submission(
        tag, sbatch, "true", tmp_path / tag, "A job", **more
    )


def test_failed_polls_lose_no_job_and_are_told_once(poll, job, told):
    jobs = job(id="7"), job(tag="new")
    for _ in range(3):
        assert poll(*jobs, script=TIMED_OUT) == [("7", None), (None, None)]
    assert told == ["Waiting for SLURM: Socket timed out on send/recv operation"]
    assert poll(*jobs, rows="7|COMPLETED|tag") == [("7", "COMPLETED"), ("8", None)]


@pytest.mark.parametrize("state", ["PREEMPTED", "NODE_FAIL", "BOOT_FAIL"])
def test_an_evicted_job_is_submitted_again(poll, job, state):
    evicted = job(id="7")
    assert poll(evicted, rows=f"7|{state}|tag") == [(None, None)]
    assert poll(evicted, rows=f"7|{state}|tag") == [("8", None)]


@pytest.mark.parametrize("state", ["CANCELLED", "FAILED", "TIMEOUT", "OUT_OF_MEMORY"])
def test_any_other_end_is_the_outcome(poll, job, state):
    assert poll(job(id="7"), rows=f"7|{state}|tag") == [("7", state)]


def test_a_submission_that_timed_out_but_got_through_is_not_repeated(poll, job):
    slow = job(TIMED_OUT)
    assert poll(slow) == [(None, None)]
    slow.sbatch = "echo 8"
    assert poll(slow, rows="7|PENDING|tag") == [("7", None)]


def test_an_earlier_copy_that_is_ending_is_waited_for(poll, job):
    assert poll(job(), rows="7|COMPLETING|tag") == [(None, None)]
    assert poll(job(), rows="7|CANCELLED|tag") == [("8", None)]


def test_a_full_partition_holds_up_only_its_own_new_jobs(poll, job):
    jobs = [job(FULL, "a", partition="gpu"), job(tag="b", partition="gpu")]
    jobs += [job(tag="c", partition="gpu"), job(tag="d", partition="cpu")]
    assert [id for id, _ in poll(*jobs, rows="7|RUNNING|c")] == [None, None, "7", "8"]


def test_a_lasting_refusal_is_a_failure(poll, job):
    refused = job("echo Invalid qos specification >&2; false")
    poll(refused)
    assert failure(refused) == "Invalid qos specification"


def test_a_job_that_slurm_has_forgotten_counts_by_what_it_did(poll, job):
    finished, unknown = job("sh && echo 8", "finished"), job(id="7")
    poll(finished)
    assert poll(finished, unknown) == [("8", "COMPLETED"), (None, None)]
    assert poll(unknown) == [("8", None)]
    assert poll(unknown) == [("8", "FORGOTTEN")]


def test_the_users_own_squeue_filter_hides_no_job(poll, job, monkeypatch):
    monkeypatch.setenv("SQUEUE_PARTITION", "other")
    script = '[ "$SQUEUE_PARTITION" ] || echo "7|RUNNING|tag"'
    assert poll(job(id="7"), script=script) == [("7", None)]


def test_the_plug_in_is_the_pinned_one():
    name = "snakemake-executor-plugin-slurm"
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert f"'{name}=={version(name)}'" in str(project)


def test_the_private_parts_that_we_use_have_not_moved():
    for name, member in vars(Executor).items():
        own = name.startswith("_") or name == "submission"
        assert own or type(inspect.getattr_static(plugin.Executor, name)) is type(member), name
    for name in re.findall(r"\bplugin\.(\w+)", inspect.getsource(inspect.getmodule(Executor))):
        assert name in ("common_settings", "__name__") or callable(getattr(plugin, name))


def test_snakemake_takes_our_executor_for_slurm():
    register()
    assert ExecutorPluginRegistry().get_plugin("slurm").executor is Executor
