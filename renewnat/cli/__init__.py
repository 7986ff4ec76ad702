"""The `renewnat` command. Each command has a file, and imports what it needs when it runs."""

import sys
import warnings
from typing import Annotated, Any

import typer

from renewnat.cli import (
    bench,
    check,
    clean,
    corpus,
    finish,
    plan,
    report,
    retrain,
    run,
    score,
    status,
    translate,
)
from renewnat.cli.parsing import Command, PassingOn
from renewnat.errors import RenewNATError

app = typer.Typer(
    help="Train RenewNAT models and translate with them.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
FOR_SNAKEMAKE: dict[str, Any] = {
    "cls": PassingOn,
    "context_settings": {"allow_extra_args": True, "ignore_unknown_options": True},
}

app.command("translate", cls=Command)(translate.command)
app.command("run", **FOR_SNAKEMAKE, options_metavar="[TARGET...] [OPTIONS]")(run.command)
app.command("corpus", cls=Command)(corpus.command)
app.command("score", cls=Command)(score.command)
app.command("plan", **FOR_SNAKEMAKE)(plan.command)
app.command("retrain", **FOR_SNAKEMAKE, options_metavar="ROW... [OPTIONS]")(retrain.command)
app.command("finish", cls=Command)(finish.command)
app.command("check", cls=Command)(check.command)
app.command("clean", cls=Command)(clean.command)
app.command("status", cls=Command)(status.command)
app.command("bench", cls=Command)(bench.command)
app.command("report", cls=Command)(report.command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"renewnat {version('renewnat')}")
        raise typer.Exit


@app.callback()
def options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        app()
    except (RenewNATError, OSError) as error:
        sys.exit(f"Error: {error}")
    except ModuleNotFoundError as error:
        sys.exit(
            f"Error: this command needs {error.name}. `pip install .` installs all of RenewNAT."
        )
