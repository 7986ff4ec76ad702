"""Each pass of the scheduler starts a timer for another pass, and so does each job that ends.

After 300 jobs it would make 300 passes a second. That takes a core, and disturbs the timing job.
"""

from threading import Timer
from typing import Any

from snakemake.scheduling.job_scheduler import JobScheduler


def keep_one_timer() -> None:
    def schedule_again(scheduler: Any, delay: float) -> None:
        if earlier := getattr(scheduler, "timer", None):
            earlier.cancel()
        scheduler.timer = Timer(delay, scheduler._open_jobs.release)
        scheduler.timer.daemon = True
        scheduler.timer.start()

    JobScheduler._schedule_reevalutation = schedule_again
