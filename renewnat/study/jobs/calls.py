"""A rule's typed arguments on their way to its job, and whether they have changed since it ran.

Snakemake's own record of params lies in the hidden .snakemake/, which a copy may lack. It would
also train again for a param that is only written another way.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from renewnat.config.base import Settings
from renewnat.config.ids import identify
from renewnat.files import write_lines
from renewnat.study import layout


class Call(Settings):
    arguments: dict[str, Any]
    output: Path | None = None
    is_folder: bool = False
    stamp: str | None = None  # a hash of the settings, if the output's path holds none
    rule: str | None = None  # None outside the workflow

    @contextmanager
    def stamping(self) -> Iterator[None]:
        file = layout.stamp(self.output) if self.output and self.stamp else None
        if file:
            file.unlink(missing_ok=True)
        yield
        if file:
            write_lines(file, [str(self.stamp)])


def command(function: str, log: Path, output: Path | None = None, **arguments: Any) -> list[str]:
    """Starts a job from outside the workflow."""
    call = Call(arguments=arguments, output=output).model_dump_json()
    return [sys.executable, "-m", "renewnat.study.jobs.main", function, call, f"--log={log}"]


class Arguments:
    """A rule's first param: its named files, and these settings, each a value or a function.

    They must all be in the hash that names the output, or else make no difference to it.
    """

    def __init__(self, **settings: Any) -> None:
        self.settings = settings
        self.is_folder = False
        self.rule: str | None = None

    @property
    def is_attached(self) -> bool:
        return self.rule is not None

    def attach(self, rule: Any) -> None:
        self.is_folder, self.rule = rule.output[0].is_directory, rule.name

    def __call__(self, wildcards: Any, input: Any, output: Any) -> str:
        files = dict(input.items()) | dict(output.items())
        call = Call(
            arguments=to_jsonable_python(files) | self._values(wildcards),
            output=Path(output[0]),
            is_folder=self.is_folder,
            stamp=self._stamp(wildcards),
            rule="train" if _is_a_training(output[0]) else self.rule,
        )
        return call.model_dump_json()

    def _values(self, wildcards: Any) -> dict[str, Any]:
        return to_jsonable_python(_evaluated(self.settings, wildcards))

    def _stamp(self, wildcards: Any) -> str | None:
        return None


class Tracked(Arguments):
    """For an output that goes by a name. Its job runs again when these change.

    So it does when `also` changes, which its function does not get.
    """

    def __init__(self, also: Any = None, **settings: Any) -> None:
        super().__init__(**settings)
        self.also = also

    def attach(self, rule: Any) -> None:
        def if_changed(wildcards: Any) -> list[str]:
            output = Path(rule.output[0].apply_wildcards(dict(wildcards.items())))
            file = layout.stamp(output)
            same = file.exists() and file.read_text().strip() == self._stamp(wildcards)
            outdated = output.exists() and not same and rule.workflow.is_main_process
            return again_if(outdated)

        super().attach(rule)
        rule.set_input(if_changed)

    def _stamp(self, wildcards: Any) -> str:
        also = to_jsonable_python(_evaluated({"also": self.also}, wildcards))
        return identify("settings", self._values(wildcards), also)


def is_ours(rule: Any) -> bool:
    """A Snakefile that imports the workflow has ordinary rules too."""
    return bool(rule.params) and isinstance(rule.params[0], Arguments)


def trains(rule: Any) -> bool:
    """Not by its name, which an importer may change."""
    return is_ours(rule) and _is_a_training(rule.output[0])


def _is_a_training(output: str) -> bool:
    return Path(output).name == layout.RunFiles("").trained.name


def after_making(missing: list[Path]) -> list[str]:
    """Inputs that make a job run again once these are there. Snakemake would leave them missing."""
    return [*map(str, missing), _newer_than_all()] if missing else []


def again_if(condition: bool) -> list[str]:
    """Inputs that make a job run again."""
    return [_newer_than_all()] if condition else []


def _evaluated(settings: dict[str, Any], wildcards: Any) -> dict[str, Any]:
    return {name: each(wildcards) if callable(each) else each for name, each in settings.items()}


@cache
def _newer_than_all() -> str:
    write_lines(layout.CHANGED, [str(time.time_ns())])  # Snakemake compares the content too
    return str(layout.CHANGED)
