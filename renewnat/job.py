"""How a rule calls the package: `python -m renewnat.job MODULE.FUNCTION --parameter value ...`.

The function's annotations turn the values into paths, numbers and settings (given as JSON).
All output goes to the log; a failure also prints its cause and the log's name.
"""

import argparse
import importlib
import inspect
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel, TypeAdapter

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


def main() -> None:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("function")
    job, flags = parser.parse_known_args()

    terminal = os.fdopen(os.dup(sys.stderr.fileno()), "w", buffering=1)
    sys.__stderr__ = terminal  # type: ignore[misc]
    with job.log.open("a") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    try:
        module, name = f"renewnat.{job.function}".rsplit(".", 1)
        call(getattr(importlib.import_module(module), name), flags)
    except Exception as error:
        traceback.print_exc()
        cause = str(error) if isinstance(error, RenewNATError) else repr(error)
        print(f"Error: {cause} (log: {job.log})", file=terminal)
        sys.exit(1)


if __name__ == "__main__":
    main()
