"""`renewnat report`."""

import warnings
from pathlib import Path
from typing import Annotated

import typer


def command(folder: Annotated[Path, typer.Argument(help="A study: results/<study>.")]) -> None:
    """Rebuild a study's tables, figures and page from its scores/."""
    from renewnat.stages.report.build import write_all

    for run in write_all(folder):
        warnings.warn(f"{run} has no scores. Its cells are marked as missing.", stacklevel=1)
    print(folder / "report.html")
