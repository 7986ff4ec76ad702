"""The link from work/ to `cluster.scratch`."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from renewnat.errors import RenewNATError
from renewnat.study.layout import WORK
from renewnat.study.locks import has_started


@contextmanager
def scratch_linked(scratch: Path | None) -> Iterator[None]:
    """A plan or a dry run must see what the scratch folder holds. Only a start keeps the link."""
    if not scratch:
        yield
        return
    scratch, link = scratch.expanduser().resolve(), WORK.absolute()
    is_new = not (link.exists() or link.is_symlink())
    if not is_new and link.resolve() != scratch:
        raise RenewNATError(
            f"cluster.scratch: {WORK}/ is there already. Move its content to {scratch}, "
            f"remove it, and link it: ln -s {shlex.quote(str(scratch))} {WORK}"
        )
    made = [folder for folder in (scratch, *scratch.parents) if not folder.exists()]
    scratch.mkdir(parents=True, exist_ok=True)
    if is_new:
        link.symlink_to(scratch)
    try:
        yield
    finally:
        if not has_started():
            if is_new:
                link.unlink()
            with suppress(OSError):  # another folder may have begun to use it
                for folder in made:
                    folder.rmdir()
