"""A rule's typed arguments on their way to its job."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic_core import to_jsonable_python

from renewnat.config.base import Settings
from renewnat.errors import RenewNATError
from renewnat.study import layout

if TYPE_CHECKING:
    from renewnat.study.results import Result


class Call(Settings):
    arguments: dict[str, Any]
    output: Path | None = None


def command(function: str, log: Path, output: Path | None = None, **arguments: Any) -> list[str]:
    """Starts a job from outside the workflow."""
    call = Call(arguments=arguments, output=output).model_dump_json()
    return [sys.executable, "-m", "renewnat.study.jobs.main", function, call, f"--log={log}"]


class Arguments:
    """A rule's first param: its named files, the settings of its `Result`, and more settings.

    Each of those is a value or a function of the wildcards. It must be in the hash that names the
    output, or else make no difference to the output.
    """

    def __init__(self, result: Callable[[Any], "Result"] | None = None, /, **settings: Any) -> None:
        self.result, self.settings = result, settings

    def __call__(self, wildcards: Any, input: Any, output: Any) -> str:
        arguments = dict(input.items()) | dict(output.items())
        if self.result:
            result = self.result(wildcards)
            if result.path != Path(output[0]):  # a cluster's job reads the config again
                raise RenewNATError(f"The config no longer names {output[0]}. Start it again.")
            arguments |= result.settings
        for name, setting in self.settings.items():
            arguments[name] = setting(wildcards) if callable(setting) else setting
        call = Call(arguments=to_jsonable_python(arguments), output=Path(output[0]))
        return call.model_dump_json()


def is_ours(rule: Any) -> bool:
    """A Snakefile that imports the workflow has ordinary rules too."""
    return bool(rule.params) and isinstance(rule.params[0], Arguments)


def trains(rule: Any) -> bool:
    """Not by its name, which an importer may change."""
    return is_ours(rule) and is_a_training(Path(rule.output[0]))


def is_a_training(output: Path) -> bool:
    return output.name == layout.RunFiles("").trained.name
