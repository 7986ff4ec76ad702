"""What days of training need of Snakemake's SLURM plug-in, and it lacks.

A restarted workflow takes over the jobs that are still queued or running. A training that got
further before it was cut off uses up no retry. A failure's cause reaches the user's terminal.
"""

import subprocess
from pathlib import Path
from typing import Any

import snakemake_executor_plugin_slurm as plugin
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo

from renewnat.files import read_json, write_json
from renewnat.job import last_error
from renewnat.study.checkpoints import newest_update
from renewnat.study.runs import identify

SUBMITTED = Path("work/slurm")


class Executor(plugin.Executor):
    def run_job(self, job: Any) -> None:
        earlier = read_json(_record(job)) if _record(job).exists() else {}
        if earlier.get("id") in self._queue():
            self.logger.info(f"Job {job.jobid} continues as SLURM job {earlier['id']}.")
            aux = {"slurm_logfile": Path(earlier["log"]), "update": earlier["update"]}
            self._report_job_submission_threadsafe(SubmittedJobInfo(job, earlier["id"], aux))
        else:
            super().run_job(job)

    def report_job_submission(self, submitted: Any, register_job: bool = True) -> None:
        job, log = submitted.job, str(submitted.aux["slurm_logfile"])
        update = submitted.aux.setdefault("update", _update(job))
        write_json(_record(job), {"id": submitted.external_jobid, "log": log, "update": update})
        super().report_job_submission(submitted, register_job)

    def report_job_error(self, submitted: Any, msg: str = "", **options: Any) -> None:
        job, log = submitted.job, Path(submitted.job.log[0])
        aux = submitted.aux or {}  # empty if sbatch refused the job
        cause = (aux and last_error(log)) or msg.partition(" Detailed")[0]
        if _update(job) > aux.get("update", _update(job)) and "OUT_OF_MEMORY" not in msg:
            self.logger.warning(f"{job.wildcards.id} continues from update {_update(job)}.")
            job.attempt -= 1  # the scheduler adds it again
        self.logger.error(f"Error: {job.name}: {cause} (log: {log})")
        super().report_job_error(submitted, msg=msg, **options)

    def _queue(self) -> list[str]:
        command = ["squeue", "--me", "--noheader", "--format=%i", f"--name={self.run_uuid}"]
        return subprocess.run(command, capture_output=True, text=True).stdout.split()


def extend(executor: Any) -> None:
    """Snakemake offers no hook for this, so its executor changes class before the first job."""
    executor.__class__ = Executor
    executor.run_uuid = identify("renewnat", str(Path("work").resolve()))  # names all its jobs
    query = plugin.query_job_status

    async def preempted_as_cancelled(*arguments: Any) -> Any:
        # The plug-in waits for ever for a preempted job. If SLURM requeues it, it is taken over.
        states, seconds = await query(*arguments)
        return states and {
            job: state.replace("PREEMPTED", "CANCELLED") for job, state in states.items()
        }, seconds

    plugin.query_job_status = preempted_as_cancelled


def _record(job: Any) -> Path:
    return SUBMITTED / f"{identify(job.name, str(job.output[0]))}.json"


def _update(job: Any) -> int:
    return newest_update(Path(job.output[0]).parent / "checkpoints") if job.name == "train" else 0
