"""`renewnat clean`."""

from typing import Annotated

import typer


def command(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
) -> None:
    """Delete the finished runs in ./work that no study in ./results needs, and their text."""
    from renewnat.study.clean import clean

    for line in clean(dry_run):
        print(line, flush=True)
