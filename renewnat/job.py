"""How a rule calls the package: `python -m renewnat.job MODULE.FUNCTION --parameter value ...`.

The function's annotations turn the values into paths, numbers and settings (given as JSON).
All output goes to the log; a failure also prints its cause and the log's name.
"""

import argparse
import importlib
import inspect
import os
import re
import shutil
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args, get_origin

from filelock import FileLock
from pydantic import BaseModel, TypeAdapter

from renewnat.cluster.gpus import granted
from renewnat.errors import RenewNATError


def _convert(text: Any, annotation: Any) -> Any:
    if get_origin(annotation) is list:
        return [_convert(item, *get_args(annotation)) for item in text]
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        return annotation.model_validate_json(text)
    return TypeAdapter(annotation).validate_python(text)


def call(function: Callable[..., None], flags: list[str]) -> None:
    parameters = inspect.signature(function).parameters
    parser = argparse.ArgumentParser(argument_default=argparse.SUPPRESS, allow_abbrev=False)
    for name, parameter in parameters.items():
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            nargs="*" if get_origin(parameter.annotation) is list else None,
            required=parameter.default is parameter.empty,
        )
    given = vars(parser.parse_args(flags))
    function(**{name: _convert(text, parameters[name].annotation) for name, text in given.items()})


def fill_folder(function: Callable[..., None], flags: list[str], folder: Path) -> None:
    """The folder appears whole, or not at all."""
    partial = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    call(function, [*flags, f"--output={partial}"])
    shutil.rmtree(folder, ignore_errors=True)
    partial.rename(folder)


def last_error(log: Path) -> str | None:
    """The cause that a failed job left in its log."""
    text = log.read_text(errors="replace") if log.exists() else ""
    return next(iter(re.findall("^Error: (.*)", text, re.MULTILINE)[::-1]), None)


def main() -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("function")
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--gpus", type=int, default=0)
    parser.add_argument("--folder", type=Path, help="in place of --output, for a directory")
    job, flags = parser.parse_known_args()

    terminal = os.fdopen(os.dup(sys.stderr.fileno()), "w", buffering=1)
    sys.__stderr__ = terminal  # type: ignore[misc]
    try:
        with job.log.open("a") as log:
            os.dup2(log.fileno(), sys.stdout.fileno())
            os.dup2(log.fileno(), sys.stderr.fileno())
        # After a kill, a job can be started while its earlier copy still runs.
        with FileLock(job.log.with_suffix(".lock")), granted(job.gpus, Path("work/locks")):
            module, name = f"renewnat.{job.function}".rsplit(".", 1)
            function = getattr(importlib.import_module(module), name)
            fill_folder(function, flags, job.folder) if job.folder else call(function, flags)
    except Exception as error:
        cause = str(error) if isinstance(error, RenewNATError | OSError) else repr(error)
        print(f"Error: {cause} (log: {job.log})", file=terminal)
        # By name, as a restarted workflow replaces the log. The disk may be full.
        with suppress(OSError), job.log.open("a") as log:
            print(f"{traceback.format_exc()}Error: {cause}", file=log)
        sys.exit(1)


if __name__ == "__main__":
    main()
