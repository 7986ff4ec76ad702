"""`renewnat clean`."""

from typing import Annotated

import typer

from renewnat.errors import RenewNATError


def command(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Delete without asking.")] = False,
) -> None:
    """List the finished runs in ./work that no study needs, and delete them if you say yes."""
    from renewnat.study.clean import clean

    def agrees() -> bool:
        if dry_run:
            return False
        try:
            return yes or typer.confirm("Delete them?")
        except typer.Abort:
            raise RenewNATError("Nothing was deleted. To delete them, give --yes.") from None

    clean(agrees)
