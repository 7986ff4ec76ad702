"""`renewnat corpus`: a source's pairs as the workflow reads them."""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from renewnat.config.addresses import without_secrets
from renewnat.config.corpus import Download
from renewnat.config.ids import download_id
from renewnat.config.source import IF_RIGHT, Source, is_address
from renewnat.errors import RenewNATError
from renewnat.stages.data.clean import PARAGRAPHS, verdict
from renewnat.stages.data.download import fetch, offer_addresses
from renewnat.stages.data.flaws import Flaws
from renewnat.stages.data.reading import Form, read_sources
from renewnat.stages.data.subwords import MAX_BYTES


def preview(
    files: list[str],
    languages: tuple[str, str],
    kind: str | None,
    columns: list[str],
    encoding: str,
    quotes: str | None,
    trusted: bool,
    form: Form,
) -> None:
    if languages[0].lower() == languages[1].lower():
        raise RenewNATError("--source and --target must be two languages.")
    named = {key: value for key, _, value in (column.partition("=") for column in columns)}
    if not (set(named) <= set(languages) and all(named.values())):
        raise RenewNATError(f"Write --column as {languages[0]}=NAME or {languages[1]}=NUMBER.")
    if len(named) < len(columns):
        raise RenewNATError("--column is given twice for one language. Give it once.")
    chosen = {key: int(value) if value.isdecimal() else value for key, value in named.items()}
    given, files = files, without_secrets(files)
    settings: dict[str, object] = {
        "files": files,
        "format": kind,
        "columns": chosen,
        "encoding": encoding,
    }
    settings |= {"quotes": quotes, "trusted": trusted}
    source, counts = Source.checked(settings, "The source"), Counter(kept=0)
    with TemporaryDirectory() as scratch:
        fetched = {
            name: _local(name, address, Path(scratch))
            for name, address in zip(files, given, strict=True)
        }
        paragraphs, flaws = 0, Flaws()
        for pair in read_sources([source], languages, fetched, form):
            fate = verdict([len(side.split()) for side in pair], None)
            counts[fate] += 1
            if fate == "kept":
                flaws.add(pair, counts["kept"])
                paragraphs += any(len(side.encode()) > MAX_BYTES for side in pair)
                sys.stdout.buffer.write("\t".join(pair).encode() + b"\n")
    sys.stdout.flush()
    fates = [f"{count:,} {fate}" for fate, count in counts.items()]
    print(*fates, *flaws.describe(), sep="\n", file=sys.stderr)
    if paragraphs > counts["kept"] / 2 and not trusted:
        raise RenewNATError(
            f"{paragraphs:,} pairs have a side of over {MAX_BYTES:,} bytes. {PARAGRAPHS} {IF_RIGHT}"
        )
    if not counts["kept"]:
        raise RenewNATError(f"{files[0]} has no pair.")


def _local(name: str, address: str, scratch: Path) -> Path:
    if not is_address(name):
        return Path(name).expanduser()
    file = Download.checked({"url": name, "sha256": None}, name)
    offer_addresses({name: address})
    fetch(file, [], [], scratch / download_id(file), scratch / "record.json")
    return scratch / download_id(file)
