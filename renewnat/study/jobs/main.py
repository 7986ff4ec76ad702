"""How a rule calls the package: `python -m <this module> MODULE.FUNCTION CALL --log FILE`.

CALL is JSON, and the function's annotations turn its arguments into paths and settings. All output
goes to the log; a failure also prints its cause and the log's name.
"""

import argparse
import atexit
import gc
import inspect
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from pkgutil import resolve_name
from tempfile import gettempdir
from typing import Any

from filelock import FileLock
from pydantic import validate_call

from renewnat.config import plugins
from renewnat.errors import RenewNATError, cause_of
from renewnat.files import replacing_folder
from renewnat.runtime.garbage import collector_paused
from renewnat.study import layout
from renewnat.study.cluster.gpus import granted
from renewnat.study.disk import NO_ROOM, full_disk, no_room
from renewnat.study.jobs.calls import Call, is_a_training
from renewnat.study.jobs.usage import accounted

# These are spared the plug-ins' import of torch.
WITHOUT_METHODS = "stages.data.", "stages.report.", "study."


def _imported(name: str) -> Callable[..., Any]:
    with collector_paused():
        if not name.startswith(WITHOUT_METHODS):
            plugins.load_for_job()
        function: Callable[..., Any] = resolve_name("renewnat.{}:{}".format(*name.rsplit(".", 1)))
    atexit.register(gc.freeze)  # the exit would search them too
    return function


def execute(job: argparse.Namespace) -> None:
    """The function gets its output, and what it runs on, only if it asks for them."""
    call: Call = job.call
    machine = {"threads": job.threads, "gpus": job.gpus, "device": job.device}
    account: AbstractContextManager[None] = nullcontext()
    if job.rule and call.output:
        rule = "train" if is_a_training(call.output) else job.rule  # an importer may rename it
        account = accounted(layout.account(call.output), rule, job.threads, job.gpus)

    def write(output: Path | None) -> None:
        function = _imported(job.function)
        asked = inspect.signature(function).parameters
        offered = machine | {"output": output}
        validate_call(function)(**{k: v for k, v in offered.items() if k in asked} | call.arguments)

    with account:
        if call.output and job.folder:  # it appears whole, or not at all
            with replacing_folder(call.output) as partial:
                write(partial)
        else:
            write(call.output)


def _cause(error: Exception, output: Path) -> str:
    if isinstance(error, RenewNATError):
        return str(error)
    if full := full_disk(output.parent, layout.WORK, Path(gettempdir())):
        return full
    if isinstance(error, OSError):  # the job's scratch files are gone, and have made some room
        return no_room(output.parent) if error.errno in NO_ROOM else str(error)
    return cause_of(error)


def main() -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("function")
    parser.add_argument("call", type=Call.model_validate_json)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--rule", help="under which the job enters the study's account")
    parser.add_argument("--folder", action="store_true")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--gpus", type=int, default=0)
    parser.add_argument("--jobs-each", type=int, default=1)
    parser.add_argument("--total-gpus", type=int)
    parser.add_argument("--device", default="cpu")
    job = parser.parse_args()
    # OpenMP's threads would spin for milliseconds, on the very core that their partner needs.
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")

    terminal = os.fdopen(os.dup(sys.stderr.fileno()), "w", buffering=1)
    sys.__stderr__ = terminal  # type: ignore[misc]
    try:
        with job.log.open("a") as log:
            os.dup2(log.fileno(), sys.stdout.fileno())
            os.dup2(log.fileno(), sys.stderr.fileno())
        # After a kill, a job can be started while its earlier copy still runs.
        alone = FileLock(job.log.with_suffix(".lock"))
        with alone, granted(job.gpus, layout.LOCKS, job.jobs_each, job.total_gpus):
            execute(job)
    except Exception as error:
        cause = _cause(error, job.call.output or job.log)
        print(f"Error: {cause} (log: {job.log})", file=terminal)
        # By name, as a restarted workflow replaces the log. The disk may be full.
        with suppress(OSError), job.log.open("a") as log:
            print(f"{traceback.format_exc()}Error: {cause}", file=log)
        sys.exit(1)


if __name__ == "__main__":
    main()
