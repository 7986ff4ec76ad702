"""Running Snakemake, and saying at the end what came of it."""

import shlex
import sys
from collections.abc import Iterator

from snakemake.cli import args_to_api, parse_args
from snakemake.exceptions import print_exception
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from renewnat import layout
from renewnat.config.loading import load_config
from renewnat.launch import display
from renewnat.launch.arguments import snakemake_arguments, split_config

FULL_OUTPUT = "--full-output"
OWN_OUTPUT = FULL_OUTPUT, "--logger", "--quiet", "-q", "--verbose"  # these leave it to Snakemake


def run(arguments: list[str]) -> int:
    """Returns the exit code."""
    study = layout.StudyFiles(load_config(*split_config(arguments)[1:]).study)
    LoggerPluginRegistry().register_plugin("snakemake_logger_plugin_renewnat", display)
    words = snakemake_arguments([word for word in arguments if word != FULL_OUTPUT])
    readable = not any(word.startswith(OWN_OUTPUT) for word in arguments)
    parser, options = parse_args(words + ["--logger=renewnat"] * readable)
    try:
        succeeded = args_to_api(options, parser)
    except KeyboardInterrupt:
        succeeded, display.LogHandler.interrupted = False, True
    except Exception as error:
        print_exception(error)
        succeeded = False
    if not options.dryrun:
        for line in _results(study) if succeeded else _causes():
            print(line, file=sys.stderr)
    return 130 if display.LogHandler.interrupted else int(not succeeded)


def _results(study: layout.StudyFiles) -> Iterator[str]:
    tables = study.folder / "tables"
    main = next(iter([*tables.glob("table1.md"), *sorted(tables.glob("table-*.md"))]), None)
    if main:
        yield f"The main table: {main}"
    if study.page.exists():
        yield f"The report:     {study.page}"
    if (best := study.model("best")).exists():
        yield f"To translate:   renewnat translate {shlex.quote(str(best))} < sentences.txt"


def _causes() -> Iterator[str]:
    if display.LogHandler.interrupted:
        yield "Stopped. The same command goes on from where each training was saved."
    else:
        yield from (f"Failed: {cause}" for cause in display.LogHandler.failures.values())
