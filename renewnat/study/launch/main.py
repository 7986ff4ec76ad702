"""Running Snakemake, and saying at the end what came of it."""

import logging
import shlex
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stderr
from io import StringIO
from pathlib import Path

from snakemake.cli import args_to_api, parse_args
from snakemake.exceptions import print_exception
from snakemake.utils import available_cpu_count
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from renewnat.config.addresses import without_secrets
from renewnat.config.loading import load_config
from renewnat.config.workflow import Config
from renewnat.errors import RenewNATError
from renewnat.study import layout
from renewnat.study import retrain as retraining
from renewnat.study.disk import full_disk
from renewnat.study.launch import display
from renewnat.study.launch.arguments import snakemake_arguments, split_config, split_folder
from renewnat.study.results_folder import main_table
from renewnat.study.start import link_scratch
from renewnat.study.study import Study

FULL_OUTPUT = "--full-output"
OWN_OUTPUT = FULL_OUTPUT, "--logger", "--quiet", "-q", "--verbose"  # these leave it to Snakemake


@contextmanager
def _in_its_folder(arguments: list[str]) -> Iterator[Config]:
    """Where the workflow will work, and paths in its config start."""
    folder, _ = split_folder(arguments)
    _, files, pairs = split_config(arguments)
    if folder != Path():
        files = [file.absolute() for file in files]
        folder.mkdir(parents=True, exist_ok=True)
    with chdir(folder):
        config = load_config(files, pairs)
        if config.cluster.scratch:
            link_scratch(config.cluster.scratch)
        yield config


def plan(arguments: list[str]) -> str:
    from renewnat.study import plan as planning  # it imports torch

    with redirect_stderr(StringIO()) as said:  # it names the profiles that it reads
        try:
            _, options = parse_args(snakemake_arguments(arguments))
        except SystemExit:
            raise RenewNATError(said.getvalue().strip().rpartition("error: ")[2]) from None
    cores = options.cores if isinstance(options.cores, int) else available_cpu_count()
    with _in_its_folder(arguments) as config:
        is_for_cluster = options.executor not in (None, "local")
        return planning.plan(Study(config), options.targets, cores, is_for_cluster)


def retrain(arguments: list[str]) -> int:
    if not arguments or arguments[0].startswith("-"):
        raise RenewNATError("Name the row first, as in: renewnat retrain glat --configfile ...")
    row, *options = arguments
    _, parsed = parse_args(snakemake_arguments([o for o in options if o != FULL_OUTPUT]))
    with _in_its_folder(options) as config:
        study = Study(config)
        runs = retraining.runs_of(study, row)
        for line in retraining.put_aside(study, runs, parsed.dryrun):
            print(line, file=sys.stderr)
        targets = [] if parsed.targets else retraining.targets(study, runs)
    return 0 if parsed.dryrun else run([*targets, *options], goes_on="`renewnat run`")


def run(arguments: list[str], goes_on: str = "The same command") -> int:
    """Returns the exit code. `goes_on` is how to go on after Ctrl-C."""
    with _in_its_folder(arguments) as config:
        name = config.study
    sys.argv = without_secrets(sys.argv)  # Snakemake logs it
    logging.raiseExceptions = False  # on a full disk, each line of its log would give a traceback
    LoggerPluginRegistry().register_plugin("snakemake_logger_plugin_renewnat", display)
    words = snakemake_arguments([word for word in arguments if word != FULL_OUTPUT])
    if not any(word.startswith(OWN_OUTPUT) for word in arguments):
        words.append("--logger=renewnat")
    parser, options = parse_args(words)
    try:
        succeeded = args_to_api(options, parser)
    except KeyboardInterrupt:
        succeeded, display.LogHandler.interrupted = False, True
    except Exception as error:
        print_exception(error)
        succeeded = False
    if not options.dryrun:
        folder = Path(options.directory or "")
        for line in _results(folder, name) if succeeded else _causes(goes_on):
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


def _causes(goes_on: str) -> Iterator[str]:
    if display.LogHandler.interrupted:
        yield f"Stopped. {goes_on} goes on from where each training was saved."
    elif display.LogHandler.failures:
        yield from (f"Failed: {cause}" for cause in display.LogHandler.failures.values())
    elif full := full_disk(layout.WORK, Path()):
        yield f"Failed: {full}"
    else:
        yield from display.LogHandler.muted
