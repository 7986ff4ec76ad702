"""The miniature study, through the shipped profile and a real SLURM."""

import os
import re
import signal

import pandas as pd
import pytest
import slurm
from helpers import CHECK, ROOT, Workflow, wait_for

from renewnat.environments import environment_folder
from renewnat.training.checkpoints import newest_update

pytestmark = pytest.mark.skipif(bool(slurm.unavailable()), reason=str(slurm.unavailable()))

# Without a database for sacct, and with less patience than a shared cluster asks for.
PROFILE = ["--profile", ROOT / "profiles/slurm", "--slurm-status-command", "squeue"]
PROFILE += [
    "--slurm-init-seconds-before-status-checks",
    "1",
    "--seconds-between-status-checks",
    "1",
]
PROFILE += ["--retries", "0"]
SITE = "cluster={account: project, partition: cpus, gpu_partition: gpus, gpu_type: model}"
GPU_RULES = {"train", "approve_teacher", "distill_shard", "tune", "time"}
GPU_RULES |= {"decode_nat", "decode_transformer"}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with slurm.cluster(tmp_path_factory.mktemp("slurm")) as started:
        yield started


def test_a_study_outlives_a_killed_controller_and_a_time_limit(cluster, tmp_path, fairseq_python):
    (environment, call), workflow = cluster, Workflow(tmp_path)
    teacher = workflow.study.named["generated.de-en.teacher"].id
    overlay = """
    gpus: {stand_ins: true, per_job: 2}
    tokens_per_device: 600
    presets: {tiny: {baseline: {training: {batch_tokens: 700}}}}
    """

    def start():
        arguments = "table1", *PROFILE, "--config", SITE
        return workflow.start(*arguments, overlay=overlay, **environment)

    def jobs():
        listed = call("squeue", "--noheader", "--states=all", "--format=%i|%k|%T|%P|%a")
        return sorted(([int(n), *rest] for n, *rest in (j.split("|") for j in listed.split())))

    def log():
        return workflow.log.read_text()

    first = start()
    wait_for(lambda: newest_update(tmp_path / f"work/runs/{teacher}/checkpoints"), first)
    (training,) = (str(job[0]) for job in jobs() if job[1].startswith("rule_train"))
    call("scancel", "--signal=STOP", training)  # so that it is still there for what follows
    os.killpg(first.pid, signal.SIGKILL)
    assert first.wait() == -9

    second = start()
    wait_for(lambda: f"continues as SLURM job {training}." in log(), second)
    call("scontrol", "update", f"JobId={training}", "EndTime=now+2")
    assert second.wait() == 0, log()

    assert [job[2] for job in jobs() if job[1].endswith(teacher) and "train" in job[1]] == [
        "TIMEOUT",
        "COMPLETED",
    ]
    assert re.search(rf"Error: train: .*TIMEOUT.* \(log: work/logs/train/{teacher}.log\)", log())
    assert "Resuming at update" in (tmp_path / f"work/logs/train/{teacher}.log").read_text()

    check, *others = jobs()
    assert check[2:] == ["COMPLETED", "gpus", "project"]
    for number, comment, _, partition, account in others:
        rule = re.fullmatch(r"rule_(\w+?)(_wildcards_.*)?", comment)[1]
        asked = "gres:gpu:model" in call("scontrol", "show", "job", str(number)).replace("/", ":")
        assert (asked, partition == "gpus", account) == (*[rule in GPU_RULES] * 2, "project")
    for file in tmp_path.glob("work/logs/train/*.log"):
        granted = re.search(r"^GPUs: ([\d,]+)$", file.read_text(), re.MULTILINE)[1].split(",")
        assert len(granted) == (2 if "transformer" in file.name else 1)

    table = pd.read_csv(workflow.results / "tables/table1.csv")
    assert (table["sacrebleu"] > 5).all() and (table["speedup"] > 0).all()


def test_a_job_that_gets_no_cuda_fails_in_the_check(cluster, tmp_path):
    workflow, overlay = Workflow(tmp_path, CHECK), "check: true"
    (tmp_path / "work/envs").unlink()
    (tmp_path / "work/envs").mkdir()
    for name, target in (("fairseq", ROOT / "work/envs"), ("cublas", None)):  # spares the download
        folder = environment_folder(ROOT / f"envs/{name}.txt", tmp_path / "work/envs")
        folder.symlink_to(target / folder.name) if target else folder.mkdir()
    result = workflow.run(*PROFILE, "--config", SITE, overlay=overlay, **cluster[0])
    assert result.returncode != 0
    assert "The check failed, so no job starts: The device is cuda, but torch" in result.stdout
    assert not (tmp_path / "work/runs").exists()
