"""What days of training need of Snakemake's SLURM plug-in, and it lacks.

A restarted workflow takes over the jobs that are still queued or running. A training that got
further before it was cut off uses up no retry. A failure's cause reaches the user's terminal.
"""

import subprocess
from pathlib import Path
from typing import Any

import snakemake_executor_plugin_slurm as plugin
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo

from renewnat.config.ids import identify
from renewnat.errors import last_error
from renewnat.files import read_json, write_json
from renewnat.training.checkpoints import newest_update

SUBMITTED = Path("work/slurm")


class Executor(plugin.Executor):
    def run_job(self, job: Any) -> None:
        earlier = read_json(_record(job)) if _record(job).exists() else {}
        try:
            running = earlier and earlier["id"] in self._queue()
        except subprocess.CalledProcessError as error:
            return self._report_job_error_threadsafe(SubmittedJobInfo(job), str(error))
        if running:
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
        """Without the jobs that are ending. If SLURM does not answer, the attempt fails."""
        command = ["squeue", "--me", "--noheader", "--format=%i", f"--name={self.run_uuid}"]
        states = "--states=PENDING,CONFIGURING,RUNNING,SUSPENDED,STOPPED,REQUEUED"
        return subprocess.check_output([*command, states], text=True).split()


def extend(executor: Any) -> None:
    """Snakemake offers no hook for this, so its executor changes class before the first job."""
    executor.__class__ = Executor
    executor.run_uuid = identify("renewnat", str(Path("work").resolve()))  # names all its jobs
    query = plugin.query_job_status

    async def plain_states(*arguments: Any) -> Any:
        # The plug-in waits for ever on sacct's "CANCELLED by 1000", and on a preempted job. If
        # SLURM requeues that, it is taken over.
        states, seconds = await query(*arguments)
        for job, state in (states or {}).items():
            states[job] = state.partition(" ")[0].replace("PREEMPTED", "CANCELLED")
        return states, seconds

    plugin.query_job_status = plain_states


def _record(job: Any) -> Path:
    """A job whose paths hold no hash is the same only with the same inputs and settings."""
    files = [*map(str, job.output)]
    if not any(key in ("id", "dataset", "corpus") for key in job.wildcards_dict):
        files += map(str, (*job.input, *job.params))
    return SUBMITTED / f"{identify(job.name, files)}.json"


def _update(job: Any) -> int:
    return newest_update(Path(job.output[0]).parent / "checkpoints") if job.name == "train" else 0
