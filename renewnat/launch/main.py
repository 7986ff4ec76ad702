"""Running Snakemake, and saying at the end what came of it."""

import logging
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from snakemake.cli import args_to_api, parse_args
from snakemake.exceptions import print_exception
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from renewnat import layout
from renewnat.config.addresses import without_secrets
from renewnat.config.loading import load_config
from renewnat.disk import full_disk
from renewnat.launch import display
from renewnat.launch.arguments import snakemake_arguments, split_config
from renewnat.study.results_folder import main_table

FULL_OUTPUT = "--full-output"
OWN_OUTPUT = FULL_OUTPUT, "--logger", "--quiet", "-q", "--verbose"  # these leave it to Snakemake


def run(arguments: list[str]) -> int:
    """Returns the exit code."""
    name = load_config(*split_config(arguments)[1:]).study
    sys.argv = without_secrets(sys.argv)  # Snakemake logs it
    logging.raiseExceptions = False  # on a full disk, each line of its log would give a traceback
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
        folder = Path(options.directory or "")
        for line in _results(folder, name) if succeeded else _causes():
            print(line, file=sys.stderr)
    return 130 if display.LogHandler.interrupted else int(not succeeded)


def _results(folder: Path, name: str) -> Iterator[str]:
    """Only current ones: the start of a workflow takes away what another config left."""
    study = layout.StudyFiles(name, folder / layout.RESULTS)
    if table := main_table(study):
        yield f"The main table: {table}"
    if study.page.exists():
        yield f"The report:     {study.page}"
    best = layout.StudyFiles(name).model("best")
    if (folder / best).exists() and (folder / layout.stamp(best)).exists():
        model = shlex.quote(str(folder / best))
        yield f"To translate:   renewnat translate {model} < sentences.txt"


def _causes() -> Iterator[str]:
    if display.LogHandler.interrupted:
        yield "Stopped. The same command goes on from where each training was saved."
    elif display.LogHandler.failures:
        yield from (f"Failed: {cause}" for cause in display.LogHandler.failures.values())
    elif full := full_disk(layout.WORK, Path()):
        yield f"Failed: {full}"
    else:
        yield from display.LogHandler.muted
