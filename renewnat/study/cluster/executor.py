"""An executor plug-in: Snakemake's for SLURM, with the recovery that days of training need.

The plug-in writes each job's sbatch command, by its own settings and resources. `Queue` submits
and follows the job, because the plug-in loses all jobs at one failed poll, and spends a retry on
each refusal. Not all that is used here is public, so pyproject.toml pins the plug-in exactly.
"""

import shlex
import sys
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

import snakemake_executor_plugin_slurm as plugin
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from renewnat.config.ids import identify
from renewnat.errors import last_error
from renewnat.stages.train.checkpoints import newest_update
from renewnat.study import layout
from renewnat.study.cluster.squeue import COMPLETED, Queue, Submission, failure
from renewnat.study.jobs.calls import is_ours, trains

# With `Executor`, these make this module an executor plug-in.
ExecutorSettings, common_settings = plugin.ExecutorSettings, plugin.common_settings


def register() -> None:
    """In the plug-in's own place, so that any profile with `executor: slurm` gets this one."""
    ExecutorPluginRegistry().register_plugin(plugin.__name__, sys.modules[__name__])


class Executor(plugin.Executor):
    def __init__(self, workflow: Any, logger: Any) -> None:
        name = identify("renewnat", str(layout.WORK.resolve()))  # of all its jobs
        self.queue = Queue(name, logger.warning)  # first, as the next line starts to poll it
        super().__init__(workflow, logger)
        self.run_uuid = name
        first_pause = self.executor_settings.init_seconds_before_status_checks
        self.next_seconds_between_status_checks = first_pause
        self._fallback_partition = ""  # SLURM knows its default, and sinfo may not answer

    def submission(self, job: Any, tag: str, script: str, log: Path) -> Submission:
        """Of `job`, only the name, the threads and the resources count."""
        plugin.validate_slurm_extra(job)
        settings, partition = self.executor_settings, self.get_partition_arg(job)
        parameters = {
            "run_uuid": self.run_uuid,
            "slurm_logfile": log,
            "comment_str": tag,
            "account": next(self.get_account_arg(job)),
            "partition": partition,
            "workdir": self.workflow.workdir_init,
        }
        sbatch = plugin.get_submit_command(job, parameters, settings, self._failed_nodes)
        sbatch += "".join(f" {shlex.quote(option)}" for option in gpu_options(job.resources))
        clusters = map(job.resources.get, ("cluster", "clusters", "slurm_cluster"))
        cluster = next(filter(None, clusters), None)
        return Submission(tag, sbatch, script, layout.SLURM / tag, job.name, partition, cluster)

    def run_jobs(self, jobs: list[Any]) -> None:
        """They join the active jobs at once, and the next poll submits them."""
        for job in jobs:
            self.run_job_pre(job)
            log = self.slurm_logdir / f"rule_{job.name}" / plugin.get_job_wildcards(job) / "%j.log"
            log.parent.mkdir(parents=True, exist_ok=True)
            submission = self.submission(job, _tag(job), self.format_job_exec(job), log)
            submission.label = f"Job {job.jobid} ({job.name})"
            # A job that is taken over may have got further before this workflow began.
            update = _update(job) if job.attempt > 1 else 0
            aux = {"submission": submission, "logs": log.parent, "update": update}
            self.report_job_submission(SubmittedJobInfo(job, aux=aux))

    async def check_active_jobs(self, active_jobs: list[Any]) -> AsyncIterator[Any]:
        self.queue.poll([active.aux["submission"] for active in active_jobs])
        for active in active_jobs:
            submission = active.aux["submission"]
            active.external_jobid = submission.id
            if submission.outcome == COMPLETED:
                self._succeed(active)
            elif not submission.outcome or self._goes_on(active):
                yield active

    def cancel(self) -> None:
        super().cancel()
        self.cancel_jobs(self.active_jobs)  # those that a poll had in hand meanwhile

    def cancel_jobs(self, active_jobs: list[Any]) -> None:
        self.queue.cancel([active.aux["submission"] for active in active_jobs])

    def get_account_arg(self, job: Any) -> Iterator[str]:
        """sbatch checks it. The plug-in would ask the accounting database, and fail without it."""
        account = str(job.resources.get("slurm_account", "")).partition(",")[0]
        yield account and f" -A {shlex.quote(account)}"

    def get_python_executable(self) -> str:
        """The plug-in's is not quoted, so an install under `my clone/` would not be found."""
        return shlex.quote(super().get_python_executable())

    def additional_general_args(self) -> str:
        """With no srun inside the job, which would fail whenever the controller is down."""
        return "--executor local"

    @property
    def cores(self) -> str:
        """Those of the job's node, whatever --cores says of the login node."""
        return "all"

    def _succeed(self, active: Any) -> None:
        active.aux["submission"].done.unlink(missing_ok=True)
        if not self.executor_settings.keep_successful_logs:
            _slurm_log(active).unlink(missing_ok=True)
        self.report_job_success(active)

    def _goes_on(self, active: Any) -> bool:
        """Tells why a job failed. A training that got further goes on, and uses up no retry."""
        job, submission = active.job, active.aux["submission"]
        log = (
            Path(job.log[0]) if job.log else _slurm_log(active)
        )  # an importer's rule may have none
        update = _update(job)
        cause = (submission.id and last_error(log)) or failure(submission)
        self.logger.error(f"Error: {job.name}: {cause} (log: {log})")
        if update > active.aux["update"] and submission.outcome != "OUT_OF_MEMORY":
            self.logger.warning(f"{job.wildcards.id} continues from update {update}.")
            active.aux["update"], submission.id, submission.outcome = update, None, None
            return True
        logs = [str(_slurm_log(active))] if submission.id else []
        self.report_job_error(active, msg=f"{failure(submission)}. ", aux_logs=logs)
        return False


def gpu_options(resources: Any) -> list[str]:
    """The plug-in's know only --gpus, and refuse a type such as v100-32."""
    count, model = resources.get("gpu"), resources.get("gpu_model")
    gpus = f"{model}:{count}" if model else str(count)
    generic = [resources.get("gres")] if resources.get("gres") else []
    options = []
    if count and resources.get("gpu_by_gres"):
        generic.append(f"gpu:{gpus}")
    elif count:
        options.append(f"--gpus={gpus}")
    if generic:
        options.append(f"--gres={','.join(generic)}")
    return options


def _tag(job: Any) -> str:
    """Our paths hold a hash of what makes them. An importer's may not."""
    files = [*map(str, job.output)]
    if not is_ours(job.rule):
        files += map(str, (*job.input, *job.params))
    return identify(f"rule_{job.name}_wildcards_{plugin.get_job_wildcards(job)}", files)


def _slurm_log(active: Any) -> Path:
    return active.aux["logs"] / f"{active.external_jobid}.log"


def _update(job: Any) -> int:
    return newest_update(layout.RunFiles(job.wildcards.id).checkpoints) if trains(job.rule) else 0
