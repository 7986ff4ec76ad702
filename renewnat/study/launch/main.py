"""Running Snakemake, and saying at the end what came of it."""

import logging
import shlex
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stderr
from functools import partial
from io import StringIO
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from snakemake.cli import args_to_api, parse_args
from snakemake.exceptions import print_exception
from snakemake.utils import available_cpu_count
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

from renewnat.config.loading import load_config
from renewnat.config.workflow import Config
from renewnat.errors import RenewNATError
from renewnat.study import layout
from renewnat.study import retrain as retraining
from renewnat.study.disk import full_disk
from renewnat.study.edition import Edition
from renewnat.study.launch import display
from renewnat.study.launch.arguments import snakemake_arguments, split_config, split_folder
from renewnat.study.locks import without_workflows
from renewnat.study.publishing import has_other_results, is_copy_of
from renewnat.study.results import ResultFiles
from renewnat.study.scratch import scratch_linked
from renewnat.study.study import Study

FULL_OUTPUT = "--full-output"
OWN_OUTPUT = FULL_OUTPUT, "--logger", "--quiet", "-q", "--verbose"  # these leave it to Snakemake


@contextmanager
def _in_its_folder(arguments: list[str]) -> Iterator[Config]:
    """Where the workflow will work, and paths in its config start. It makes no folder."""
    folder, _ = split_folder(arguments)
    _, files, pairs = split_config(arguments)
    if folder != Path():
        files = [file.absolute() for file in files]
    with TemporaryDirectory() as empty, chdir(folder if folder.exists() else empty):
        config = load_config(files, pairs)
        with scratch_linked(config.cluster.scratch):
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
    with _in_its_folder(arguments) as config:
        study = Study(config)
        rows = [arguments[0], *takewhile(partial(retraining.is_a_row, study), arguments[1:])]
        options = arguments[len(rows) :]
        _, parsed = parse_args(snakemake_arguments([o for o in options if o != FULL_OUTPUT]))
        runs = {run.id: run for row in rows for run in retraining.runs_of(study, row)}
        with without_workflows("Retrain after it."):
            for line in retraining.request(study, [*runs.values()]):
                print(line, file=sys.stderr)
        targets = [] if parsed.targets else retraining.targets(study, [*runs.values()])
    return run([*targets, *options], goes_on="`renewnat run`")


def run(arguments: list[str], goes_on: str = "The same command") -> int:
    """Returns the exit code. `goes_on` is how to go on after Ctrl-C."""
    with _in_its_folder(arguments):  # a bad config gets our message, not Snakemake's
        pass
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
        for line in _results(arguments) if succeeded else _causes(arguments, goes_on):
            print(line, file=sys.stderr)
    return 130 if display.LogHandler.interrupted else int(not succeeded)


def _results(arguments: list[str]) -> Iterator[str]:
    with _in_its_folder(arguments) as config:
        edition = Edition(ResultFiles(Study(config)))
        if not is_copy_of(layout.StudyFiles(config.study), edition.files):  # a target in work/
            return
    study = layout.StudyFiles(config.study, split_folder(arguments)[0] / layout.RESULTS)
    for table in edition.study.artifacts:
        file = study.folder / f"tables/{table}.md"
        if (table == "table1" or table.startswith("table-")) and file.exists():
            yield f"The main table: {file}"
            break
    if study.page.exists():
        yield f"The report:     {study.page}"
    if (best := study.model("best")).exists():
        yield f"To translate:   renewnat translate {shlex.quote(str(best))} < sentences.txt"


def _whose_results(arguments: list[str]) -> Iterator[str]:
    with _in_its_folder(arguments) as config:
        study, edition = layout.StudyFiles(config.study), Edition(ResultFiles(Study(config))).files
        if has_other_results(study, edition):
            yield (
                f"{study.folder} still has the results of an earlier config. For this one's "
                f"scores so far: renewnat report {edition.folder}"
            )


def _causes(arguments: list[str], goes_on: str) -> Iterator[str]:
    if display.LogHandler.interrupted:
        yield f"Stopped. {goes_on} goes on from where each training was saved."
    elif display.LogHandler.failures:
        yield from _whose_results(arguments)
        yield from (f"Failed: {cause}" for cause in display.LogHandler.failures.values())
    elif full := full_disk(layout.WORK, Path()):
        yield f"Failed: {full}"
    else:
        yield from display.LogHandler.muted
