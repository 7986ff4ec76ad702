"""`renewnat corpus`: a source's pairs as the workflow reads them."""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from renewnat.config.corpus import Download
from renewnat.config.runs import download_id
from renewnat.config.source import Source, is_address
from renewnat.data.clean import verdict
from renewnat.data.download import fetch
from renewnat.data.sources import read_pairs
from renewnat.errors import RenewNATError


def preview(
    files: list[str],
    languages: tuple[str, str],
    kind: str | None,
    columns: list[str],
    encoding: str,
) -> None:
    if languages[0].lower() == languages[1].lower():
        raise RenewNATError("--source and --target must be two languages.")
    named = {key: value for key, _, value in (column.partition("=") for column in columns)}
    if not (set(named) <= set(languages) and all(named.values())):
        raise RenewNATError(f"Write --column as {languages[0]}=NAME or {languages[1]}=NUMBER.")
    chosen = {key: int(value) if value.isdecimal() else value for key, value in named.items()}
    settings = {"files": files, "format": kind, "columns": chosen, "encoding": encoding}
    source, counts = Source.checked(settings, "The source"), Counter(kept=0)
    with TemporaryDirectory() as scratch:
        paths = [_local(name, Path(scratch)) for name in source.files]
        for pair in read_pairs(source, paths, languages):
            fate = verdict([len(side.split()) for side in pair], None)
            counts[fate] += 1
            if fate == "kept":
                sys.stdout.buffer.write("\t".join(pair).encode() + b"\n")
    sys.stdout.flush()
    print(*(f"{count:,} {fate}" for fate, count in counts.items()), sep="\n", file=sys.stderr)
    if not counts["kept"]:
        raise RenewNATError(f"{files[0]} has no pair.")


def _local(name: str, scratch: Path) -> Path:
    if not is_address(name):
        return Path(name).expanduser()
    file = Download.checked({"url": name, "sha256": None}, name)
    fetch(file, ["<corpus>"], [], scratch / download_id(file), scratch / "record.json")
    return scratch / download_id(file)
