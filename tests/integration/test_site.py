"""What jobs ask for, and the GPUs that they get."""

import os
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from helpers import CHECK, ROOT, Workflow, nat_run, random_batch, study_with
from torch.utils.flop_counter import FlopCounterMode

from renewnat.errors import RenewNATError
from renewnat.model.objectives import losses
from renewnat.model.renewnat import build
from renewnat.study import hours
from renewnat.study.cluster.arithmetic import operations_a_token
from renewnat.study.cluster.executor import gpu_options
from renewnat.study.cluster.gpus import granted
from renewnat.study.cluster.needs import NEEDS
from renewnat.study.cluster.site import Site
from renewnat.study.scratch import scratch_linked


def site_with(overlay="seeds: [1]", cluster=True, cores=2, base="configs/paper.yaml"):
    workflow = SimpleNamespace(is_for_cluster=cluster, remote_exec=False, cores=cores)
    return Site(study_with(ROOT / base, overlay), workflow)


def asked(site, rule="train", run="wmt14.en-de.teacher", attempt=1):
    return site.resources(rule, site.study.named[run], attempt)


def test_account_and_partition_are_enough():
    site = site_with("cluster: {account: a, partition: p}")
    resources = asked(site)
    assert [resources[key] for key in ("gpu", "runtime", "slurm_partition")] == [1, 24 * 60, "p"]
    assert resources["cpus_per_task"] > 2 and site.device == "cuda"
    assert {rule for rule in NEEDS if asked(site, rule)["gpu"]} == {
        *("train", "approve_teacher", "distill_shard", "comet", "time"),
        *("tune", "decode_nat", "decode_transformer"),
    }


def test_a_table_that_is_timed_on_the_cpu_asks_for_no_gpu():
    site = site_with("cluster: {partition: p, gpu_partition: g}")
    resources = site.resources("time", site.study.named["wmt14.en-de.teacher"], 1, on_cpu=True)
    assert (resources["gpu"], resources["slurm_partition"]) == (0, "p")


def test_needs_grow_with_the_model_and_the_attempt_up_to_the_sites_limit():
    site = site_with("cluster: {max_hours: 8}")
    small, big = (
        asked(site, "tune", run) for run in ("iwslt14.de-en.teacher", "wmt14.en-de.teacher")
    )
    assert all(small[key] < big[key] for key in ("mem_mb", "runtime", "cpus_per_task"))
    retries = [asked(site, "tune", attempt=attempt) for attempt in (1, 2, 9)]
    assert retries[0]["mem_mb"] < retries[1]["mem_mb"] < retries[2]["mem_mb"]
    assert retries[0]["runtime"] < retries[1]["runtime"] == retries[2]["runtime"] == 8 * 60


def test_gpu_settings_reach_only_gpu_jobs_and_a_small_batch_takes_one():
    overlay = "{gpus: {per_job: 8, total: 4}, cluster: {gpu_partition: g, gpu_type: a100, qos: q}}"
    site, keys = site_with(overlay), ("gpu", "gpu_model", "slurm_partition", "qos")
    assert [asked(site)[key] for key in keys] == [4, "a100", "g", "q"]
    assert [asked(site, "average")[key] for key in keys] == [0, None, None, "q"]
    assert asked(site, run="iwslt14.de-en.teacher")["gpu"] == 1
    assert asked(site_with("device: cpu"))["gpu"] == 0


@pytest.mark.parametrize(
    ("cluster", "options"),
    [
        ("{}", ["--gpus=1"]),
        ("{gpu_type: v100-32}", ["--gpus=v100-32:1"]),
        ("{gpu_type: v100-32, gres: true}", ["--gres=gpu:v100-32:1"]),
    ],
)
def test_gpus_are_asked_for_in_the_sites_own_way(cluster, options):
    site = site_with(f"cluster: {cluster}")
    assert gpu_options(asked(site)) == options and gpu_options(asked(site, "average")) == []


@pytest.mark.parametrize("base_model", ["vanilla", "glat", "glat_dslp"])
@pytest.mark.parametrize("k", [0, 2])
def test_the_estimate_of_a_trainings_arithmetic_is_near_torchs_count(base_model, k):
    run = nat_run(base_model, width=128, feed_forward=512, renew_layers=k)
    run = run.but(
        training=run.training.but(glancing=(0.1, 0.1) if "glat" in base_model else (0, 0))
    )
    model, pairs = build(run.architecture(4000)), (random_batch(*[20] * 16) for _ in range(2))
    with FlopCounterMode(display=False) as counter:
        sum(losses(model, *pairs, run.training, 0).values()).backward()
    counted = counter.get_total_flops() / (20 * 16)
    assert operations_a_token(run, 4000) == pytest.approx(counted, rel=0.15)


@pytest.mark.simulated_gpu
@pytest.mark.parametrize("bfloat16", [False, True])
def test_plan_tries_this_machines_gpu_in_the_precision_that_will_train(cuda, bfloat16):
    study = study_with(f"bfloat16: {bfloat16}")
    run = study.named["generated.de-en.teacher"]
    with patch.object(hours, "in_bfloat16", wraps=hours.in_bfloat16) as mixed:
        cost = hours.on_gpus(study, run, updates=10, is_here=True)
    assert cost.hours > 0 and cuda.calls and mixed.called == bfloat16


def test_a_short_time_limit_shortens_the_time_between_saves():
    assert site_with().save_minutes == 30
    assert site_with("cluster: {max_hours: 0.5}").save_minutes == 7.5


def test_on_a_cpu_the_trainings_that_run_side_by_side_share_the_cores():
    site = site_with("device: cpu", cluster=False, cores=64, base="configs/wmt16.yaml")
    threads = {run.role: site.threads("train", run) for run in site.study.runs.values()}
    assert threads == {"teacher": 8, "baseline": 3, "nat": 3}  # of 2 teachers and 18 students


HOLD = """
import os, pathlib, sys
from renewnat.study.cluster.gpus import granted
with granted(int(sys.argv[1]), pathlib.Path(sys.argv[2]), *map(int, sys.argv[3:])):
    sys.stdin.read()
"""


def holder(count, locks, jobs_each=1, total=3):
    command = [sys.executable, "-c", HOLD, str(count), locks, str(jobs_each), str(total)]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": "4,5,7"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=environment, **pipes)


def test_jobs_at_once_get_separate_gpus_and_a_killed_ones_are_free_again(tmp_path):
    with holder(1, tmp_path) as first:
        assert first.stdout.readline() == "GPUs: 4\n"
        with holder(2, tmp_path) as second:
            assert second.stdout.readline() == "GPUs: 5,7\n"
            with holder(2, tmp_path) as third:
                second.kill()
                assert third.stdout.readline() == "GPUs: 5,7\n"


def test_jobs_share_a_gpu_only_once_none_is_idle_and_no_job_gets_one_twice(tmp_path):
    with holder(2, tmp_path, jobs_each=2) as first:
        assert first.stdout.readline() == "GPUs: 4,5\n"
        with holder(3, tmp_path, jobs_each=2) as second:
            assert second.stdout.readline() == "GPUs: 7,4,5\n"


def test_jobs_that_share_a_gpu_leave_those_past_the_total_idle(tmp_path):
    with holder(1, tmp_path, jobs_each=2, total=1) as first:
        assert first.stdout.readline() == "GPUs: 4\n"
        with holder(1, tmp_path, jobs_each=2, total=1) as second:
            assert second.stdout.readline() == "GPUs: 4\n"


def test_jobs_that_share_a_gpu_share_the_cores_but_never_on_a_cluster(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    overlay = "gpus: {stand_ins: true, jobs_each: 4, total: 1}"
    site = site_with(overlay, cluster=False, cores=16)
    assert site.gpu_seats == 4 and asked(site)["cpus_per_task"] == 4
    assert site_with(overlay).gpu_seats == 1


def test_a_job_without_its_gpus_fails(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    with pytest.raises(RenewNATError, match=r"needs 2 GPU.* shows 1"), granted(2, tmp_path):
        pass


def test_work_links_to_the_scratch_folder_and_never_hides_earlier_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with scratch_linked(tmp_path / "a b"), scratch_linked(tmp_path / "a b"):
        assert (tmp_path / "work").resolve() == tmp_path / "a b"
        refused = pytest.raises(RenewNATError, match=r"is there already.* ln -s .*other work$")
        with refused, scratch_linked(tmp_path / "other"):
            pass
    assert not any(tmp_path.iterdir())  # no workflow has started


NO_FLOCK = """
import errno, fcntl, os
def flock(*_):
    raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))
fcntl.flock = flock
"""


def test_without_flock_the_workflow_refuses_at_the_start_and_says_why(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NO_FLOCK)  # as Lustre answers without the option
    result = Workflow(tmp_path, *CHECK).run(PYTHONPATH=str(tmp_path))
    assert result.returncode != 0
    assert f"{tmp_path}/work has no flock (Function not implemented)" in result.stdout
    assert "cluster.scratch" in result.stdout and "Traceback" not in result.stdout
    assert not any(tmp_path.glob("work/l*/*"))  # no job's log, and no lock to stay behind
