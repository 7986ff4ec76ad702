"""`renewnat finish`."""

import sys
from typing import Annotated

import typer


def command(
    run: Annotated[str, typer.Argument(help="Its id, as `status` shows it, or its name.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what it would do.")] = False,
) -> None:
    """End a training early, and keep its best checkpoints."""
    from renewnat.study import finish

    found = finish.unfinished_run(run)
    print(*finish.consequences(found), sep="\n", flush=True)
    if dry_run:
        return
    if finish.is_shared(found) and sys.stdin.isatty():
        typer.confirm("Finish it for all of them?", abort=True)
    print(finish.finish(found))
