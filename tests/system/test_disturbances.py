"""One study through all that a real SLURM does to it, with no retry to spend.

Each step waits for a state that lasts, never for a time, so that a loaded machine only slows it.
"""

import os
import subprocess
import time
from contextlib import suppress

import psutil
import pytest
import slurm
import smallest
from helpers import Workflow, wait_for

from renewnat.stages.train.checkpoints import newest_update

pytestmark = pytest.mark.skipif(bool(slurm.unavailable()), reason=str(slurm.unavailable()))


class Watched:
    """The smallest study, running on a cluster."""

    def __init__(self, cluster, folder):
        self.cluster, self.work = cluster, folder / "work"
        self.workflow = Workflow(folder, smallest.STUDY)
        arguments = [*smallest.TO_SCORES, *slurm.PROFILE, "--slurm-keep-successful-logs"]
        arguments += ["--config", slurm.SITE]
        overlay = "gpus: {stand_ins: true}"
        self.process = self.workflow.start(*arguments, overlay=overlay, **cluster.environment)

    def wait_until(self, condition):
        try:
            return wait_for(condition, self.process)
        except AssertionError as error:
            raise AssertionError(self.workflow.log.read_text()) from error

    def wait_until_it_says(self, text):
        self.wait_until(lambda: text in self.workflow.log.read_text())

    def wait_for_file(self, pattern):
        self.wait_until(lambda: any(self.work.glob(pattern)))

    def hold(self, name):
        """Stops a training after its first save. Returns its SLURM job, node and processes."""
        id = self.workflow.study.named[name].id
        self.wait_until(lambda: newest_update(self.work / f"runs/{id}/checkpoints"))
        processes = slurm.freeze(self.work / f"logs/train/{id}.log")
        jobs = self.cluster.jobs("%i", "%N", "%k")
        ((job, node),) = (row[:2] for row in jobs if f"train_wildcards_{id}" in row[2])
        return job, node, processes

    def finish(self):
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1800)
        log = self.workflow.log.read_text()
        assert self.process.returncode == 0 and "Error" not in log, log


def test_a_study_outlives_five_disturbances(reference, tmp_path, tmp_path_factory):
    with slurm.cluster(tmp_path_factory.mktemp("slurm"), accounting=True) as cluster:
        call = cluster.call

        # A limit of two submitted jobs, for the whole study. Two others fill it at first.
        call("sacctmgr", "-i", "modify", "user", "root", "account=project", "set", "MaxSubmit=2")
        slurm.until(lambda: "MaxSubmitJobs=2(" in call("scontrol", "show", "assoc_mgr"))
        other = "sbatch", "--account=project", "--job-name=other", "--hold", "--wrap=true"
        slurm.until(lambda: "AssocMaxSubmitJobLimit" in cluster.run(*other).stderr)
        assert len(cluster.jobs("%i")) == 2
        study = Watched(cluster, tmp_path)
        study.wait_until_it_says("Waiting for SLURM: sbatch: error: AssocMaxSubmitJobLimit")
        call("scancel", "--name=other")

        # The controller goes away under a job that has just started, and comes back.
        study.wait_for_file("logs/slurm/rule_clean/*/*.log")
        cluster.stop("slurmctld")
        study.wait_until_it_says("Unable to contact slurm controller")
        study.wait_for_file("corpora/*/text")
        cluster.start("slurmctld")

        # Accounting stops for a minute at least. Meanwhile a job of a higher tier preempts the
        # teacher, and the study goes on to the student.
        teacher, node, _ = study.hold(smallest.TEACHER)
        cluster.stop("slurmdbd")
        back = time.monotonic() + 60
        call("sbatch", "-Aroot", "-purgent", f"--nodelist={node}", "--exclusive", "--wrap=true")
        study.wait_until_it_says(f"SLURM job {teacher} ended as PREEMPTED")
        student, node, processes = study.hold(smallest.STUDENT)
        time.sleep(max(0, back - time.monotonic()))
        cluster.start("slurmdbd")

        # The student's node goes down. SLURM requeues the job, and would delay it by two minutes.
        call("scontrol", "update", f"NodeName={node}", "State=DOWN", "Reason=test")
        slurm.until(lambda: [student, "PENDING"] in cluster.jobs("%i", "%T"))
        for process in processes:  # SLURM does not make sure of that on a node that is down
            with suppress(psutil.NoSuchProcess):
                process.kill()
        call("scontrol", "update", f"JobId={student}", "StartTime=now")

        study.finish()
        assert dict(cluster.jobs("%i", "%N"))[student] in set(slurm.NODES) - {node}
        slurm.until(lambda: "PREEMPTED" in call("sacct", "-X", "-j", teacher, "--format=State"))

    logs = [log.read_text() for log in tmp_path.glob("work/logs/train/*.log")]
    assert ["Resuming at update" in log for log in logs] == [True, True]
    smallest.assert_same(study.workflow, reference, deployed=False)


@pytest.mark.skipif(
    not os.environ.get("NO_ACCOUNTING"),
    reason="NO_ACCOUNTING=1 runs it; test_slurm.py takes a larger study through such a cluster",
)
def test_a_study_needs_no_accounting(reference, tmp_path, tmp_path_factory):
    with slurm.cluster(tmp_path_factory.mktemp("slurm"), accounting=False) as cluster:
        assert cluster.run("sacct").returncode
        study = Watched(cluster, tmp_path)
        study.finish()
    smallest.assert_same(study.workflow, reference, deployed=False)
