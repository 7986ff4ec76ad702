"""`renewnat check`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    files: Annotated[list[Path], typer.Argument(help="Plug-ins, as under `plugins`.")],
) -> None:
    """Try your plug-ins' methods on a tiny network, before any training."""
    from renewnat.model.checks import check

    has_failed = False
    for method, name, fault in check(files):
        print(f"{method}: {name}: {f'FAILED: {fault}' if fault else 'ok'}", flush=True)
        has_failed |= bool(fault)
    raise typer.Exit(int(has_failed))
