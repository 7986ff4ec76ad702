"""The miniature study, through the shipped profile and a real SLURM without accounting."""

import json
import os
import re
import shutil
import signal
import sys
from pathlib import Path

import pandas as pd
import pytest
import slurm
import stand_ins
from helpers import CHECK, ROOT, Workflow, example, needs_data, renewnat, wait_for
from slurm import PROFILE, SITE

from renewnat.stages.train.checkpoints import newest_update
from renewnat.study.environments import environment_folder

pytestmark = pytest.mark.skipif(bool(slurm.unavailable()), reason=str(slurm.unavailable()))

EXTRAS = "constraint=fast", "slurm_extra='--nice=7'"
GPU_RULES = {"train", "approve_teacher", "distill_shard", "tune", "time"}
GPU_RULES |= {"decode_nat", "decode_transformer"}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with slurm.cluster(tmp_path_factory.mktemp("slurm"), accounting=False) as started:
        yield started


def test_a_study_outlives_a_killed_controller_and_a_time_limit(cluster, tmp_path, fairseq_python):
    call, workflow = cluster.call, Workflow(tmp_path)
    teacher = workflow.study.named["generated.de-en.teacher"].id
    (tmp_path / "my clone").symlink_to(sys.prefix)
    workflow.python = tmp_path / "my clone/bin/python"
    (tmp_path / "idea.py").write_text(example("py"))
    overlay = """
    cluster: {account: 0123, partition: cpus, gpu_partition: gpus, gpu_type: model}
    gpus: {stand_ins: true, per_job: 2}
    tokens_per_device: 600
    plugins: [idea.py]
    tables: {both: {rows: [teacher, glat+renewnat], baseline: teacher, timed: true}}
    presets:
      tiny:
        nat:
          training:
            {strategy: unsure, strategy_options: {threshold: 0.3}, batch_tokens: 620, updates: 120}
    """

    def start():
        arguments = "table-both", *PROFILE, "--default-resources", *EXTRAS
        return workflow.start(*arguments, overlay=overlay, **cluster.environment)

    def jobs():
        return cluster.jobs("%i", "%k", "%T", "%P", "%a")

    def log():
        return workflow.log.read_text()

    first = start()
    wait_for(lambda: newest_update(tmp_path / f"work/runs/{teacher}/checkpoints"), first)
    slurm.freeze(tmp_path / f"work/logs/train/{teacher}.log")
    (training,) = (job[0] for job in jobs() if job[1].startswith("rule_train"))
    os.killpg(first.pid, signal.SIGKILL)
    assert first.wait() == -9

    second = start()
    wait_for(lambda: f"continues as SLURM job {training}." in log(), second)
    (tmp_path / "idea.py").write_text("An edit in the middle of the study must reach no job.")
    call("scontrol", "update", f"JobId={training}", "EndTime=now+2")
    assert second.wait() == 0, log()

    assert [job[2] for job in jobs() if f"train_wildcards_{teacher}" in job[1]] == [
        "TIMEOUT",
        "COMPLETED",
    ]
    assert re.search(rf"Error: train: .*TIMEOUT.* \(log: work/logs/train/{teacher}.log\)", log())
    assert "Resuming at update" in (tmp_path / f"work/logs/train/{teacher}.log").read_text()

    check, *others = jobs()
    assert check[2:] == ["COMPLETED", "gpus", "0123"]
    assert {*map(tuple, cluster.jobs("%f", "%y"))} == {("fast", "7")}  # the check's too
    (checked,) = tmp_path.glob("work/check/*")
    (resumed,) = checked.glob("work/runs/*teacher*/average.safetensors")
    resumed_log = checked / f"work/logs/train/{resumed.parent.name}.log"
    assert "Resuming at update 2." in resumed_log.read_text()
    assert any(checked.glob("results/check/scores/timing/*.json"))
    for number, comment, _, partition, account in others:
        rule = re.fullmatch(r"rule_(\w+?)(_wildcards_.*)?", comment)[1]
        asked = "gres:gpu:model" in call("scontrol", "show", "job", number).replace("/", ":")
        assert (asked, partition == "gpus", account) == (*[rule in GPU_RULES] * 2, "0123")
    for file in tmp_path.glob("work/logs/train/*.log"):
        granted = re.search(r"^GPUs: ([\d,]+)$", file.read_text(), re.MULTILINE)[1].split(",")
        assert len(granted) == (2 if "glat" in file.name else 1)

    table = pd.read_csv(workflow.results / "tables/table-both.csv")
    assert (table["sacrebleu"] > 5).all() and (table["speedup"] > 0).all()
    assert table["in_paper"].equals(~table["model"].str.contains("RenewNAT"))
    assert any(workflow.results.glob("translations/*-renewnat.*.unsure.seed1"))


def test_a_job_that_gets_no_cuda_fails_in_the_check(cluster, tmp_path):
    workflow, overlay = Workflow(tmp_path, *CHECK), "check: true"
    (tmp_path / "work/envs").unlink()
    (tmp_path / "work/envs").mkdir()
    for name, target in (("fairseq", ROOT / "work/envs"), ("cublas", None)):  # spares the download
        folder = environment_folder(ROOT / f"envs/{name}.txt", tmp_path / "work/envs")
        folder.symlink_to(target / folder.name) if target else folder.mkdir()
    result = workflow.run(*PROFILE, "--config", SITE, overlay=overlay, **cluster.environment)
    assert result.returncode != 0
    assert "The check failed, so no job starts: The device is cuda, but torch" in result.stdout
    assert not (tmp_path / "work/runs").exists()


def test_a_request_that_slurm_will_never_grant_fails_with_its_reason(cluster, tmp_path):
    overlay = "{device: cpu, cluster: {partition: nowhere}}"
    result = Workflow(tmp_path, *CHECK).run(*PROFILE, overlay=overlay, **cluster.environment)
    assert result.returncode != 0
    assert re.search("Error: clean: .*invalid partition specified: nowhere", result.stdout)


@pytest.mark.parametrize("gres", [False, True])
def test_a_dry_run_shows_what_slurm_is_then_asked_for(cluster, miniature, tmp_path, gres):
    workflow = Workflow(shutil.copytree(miniature.folder, tmp_path / "copy", symlinks=True))
    site = {"partition": "cpus", "gpu_partition": "gpus", "gpu_type": "model", "gres": gres}
    overlay = {"seeds": [2], "check": False, "cluster": site, "tokens_per_device": 200}
    overlay = json.dumps(overlay | {"gpus": {"stand_ins": True, "per_job": 2}})
    target = "results/miniature/tuning/generated.de-en.glat.N3.seed2.json"
    arguments = target, *PROFILE, "--default-resources", "slurm_extra='--hold'"
    shown = workflow.run(*arguments, "--dry-run", overlay=overlay, **cluster.environment).stdout
    resources = re.search(r"^rule train:.*?^    resources: (.*?)$", shown, re.M | re.S)[1]
    dry = dict(each.split("=", 1) for each in resources.split(", "))
    assert (dry["gpu"], dry["slurm_partition"], "gpu_by_gres" in dry) == ("2", "gpus", gres)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    process = workflow.start(*arguments, overlay=overlay, **cluster.environment)
    job = wait_for(lambda: re.search(r"is SLURM job (\d+)\.", workflow.log.read_text()), process)
    asked = dict(re.findall(r"(\S+?)=(\S+)", cluster.call("scontrol", "show", "job", job[1])))
    process.send_signal(signal.SIGINT)
    process.wait(600)
    gpus = asked["TresPerNode" if gres else "TresPerJob"]
    assert gpus.endswith(f"gpu:{dry['gpu_model']}:{dry['gpu']}")
    assert asked["Partition"] == dry["slurm_partition"]
    assert asked["MinMemoryNode"] == f"{dry['mem_mb']}M"
    assert asked["CPUs/Task"] == dry["cpus_per_task"]
    assert asked["TimeLimit"] == "{:02}:{:02}:00".format(*divmod(int(dry["runtime"]), 60))


def test_ctrl_c_cancels_the_jobs(cluster, tmp_path):
    workflow, held = Workflow(tmp_path, *CHECK), ("--default-resources", "slurm_extra='--hold'")
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's & would pass on "ignore"
    process = workflow.start(*PROFILE, *held, overlay="device: cpu", **cluster.environment)
    job = wait_for(lambda: re.search(r"is SLURM job (\d+)\.", workflow.log.read_text()), process)
    process.send_signal(signal.SIGINT)
    assert process.wait(600) != 0
    assert [job[1], "CANCELLED"] in cluster.jobs("%i", "%T")


SMALL_PAPER = """
directions: [iwslt14.de-en]
comet: null
check: false
artifacts:
  {table1: null, table2: null, table3: null, table4: [first], table5: null, figure2: null,
   figure3: null}
presets: {iwslt14: {teacher: {shards: 1}}}
rehearsal: {updates: 2, sentences: 2}
sample: 100
"""


@needs_data
def test_the_papers_grid_is_rehearsed_and_plan_takes_its_speeds(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mirror.json").write_text(json.dumps(stand_ins.mirror(tmp_path / "mirror", 300)))
    Path("small.yaml").write_text(SMALL_PAPER)
    paper, rehearsal = ROOT / "configs/paper.yaml", ROOT / "configs/rehearsal.yaml"
    ours = "mirror.json", ROOT / "tests/support/narrow.yaml", "small.yaml"
    workflow = Workflow(tmp_path, paper, rehearsal, *ours)
    result = workflow.run("report", *PROFILE, overlay="device: cpu", **cluster.environment)
    assert result.returncode == 0, result.stdout

    assert re.search(r"^train +3 +\d+ s +\d+ s +0\.\d\d$", result.stdout, re.M)
    assert "Keep tokens_per_device at 8192" in result.stdout
    results = tmp_path / "results/rehearsal"
    assert "A rehearsal" in (results / "tables/table4.md").read_text().partition("\n")[0]
    hours = pd.read_csv(results / "appendix/account-runs.csv")
    assert len(hours) == 3 and (hours["hours"] > 0).all() and set(hours["updates"]) == {2}
    assert not (results / "models").exists()

    real = "--configfile", paper, *ours, "--config", "rehearsal=null", "sample=null", "device=cpu"
    assert "3 of the 3 speeds are measured" in renewnat("plan", *real).stdout.decode()
    left = renewnat("run", "--dry-run", *real).stdout
    assert b"rule train:" in left and not re.search(rb"rule (download|clean|learn_bpe):", left)
