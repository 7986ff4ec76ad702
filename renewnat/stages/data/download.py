"""Downloads that resume, retry and are verified."""

import gzip
import json
import os
import re
import shutil
import sys
import time
from http import HTTPStatus
from pathlib import Path

import requests
import urllib3
from tqdm import tqdm

from renewnat.config.addresses import HIDDEN, identity
from renewnat.config.corpus import Download
from renewnat.errors import RenewNATError
from renewnat.files import read_json, replacing, sha256, write_json

ADDRESSES = "RENEWNAT_ADDRESSES"  # a variable with the path of `offer_addresses`
PAUSES = (1, 5, 20, 60)  # seconds between tries that brought no new byte
PASSING = HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_EARLY, HTTPStatus.TOO_MANY_REQUESTS
GZIP, ZIP = b"\x1f\x8b", b"PK"
SIGNATURES = {".gz": GZIP, ".tgz": GZIP, ".zip": ZIP, ".xlsx": ZIP, ".parquet": b"PAR1"}
SIGNATURES |= {".bz2": b"BZh", ".xz": b"\xfd7zXZ", ".zst": b"\x28\xb5\x2f\xfd"}
PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*<(!doctype html|html|head|script)[\s>]",
    re.IGNORECASE | re.DOTALL,
)


class Failure(Exception):
    """Its message holds no address: a library's would, and so its secrets."""

    def __init__(self, cause: str, may_pass: bool = True) -> None:
        super().__init__(cause)
        self.may_pass = may_pass


def offer_addresses(addresses: dict[str, str]) -> None:
    """Hands the whole addresses to this process's downloads, in a file that is only in memory.

    A command line would be logged, and the environment reaches every job.
    """
    descriptor = os.memfd_create("addresses")
    os.write(descriptor, json.dumps(addresses).encode())
    os.environ[ADDRESSES] = f"/proc/{os.getpid()}/fd/{descriptor}"


def fetch(
    file: Download, places: list[Path], mirror: list[Path], output: Path, record: Path
) -> None:
    """Take the file from the first mirror that has it at one of `places`, else from its address."""
    offered = read_json(Path(os.environ[ADDRESSES])) if ADDRESSES in os.environ else {}
    address = offered.get(file.url, file.url)
    copies = [root.expanduser() / place for root in mirror for place in places]
    spelled_out = [
        root.expanduser() / each
        for root in mirror
        for place in places
        for each in _spelled_out(place, address)
    ]
    local = next((copy for copy in (*copies, *spelled_out) if copy.exists()), None)
    partial = output.with_name(f"{output.name}.partial")  # no output, so it outlives a failed job
    partial.parent.mkdir(parents=True, exist_ok=True)
    if local:
        shutil.copyfile(local, partial)
    else:
        try:
            _download(file, address, partial)
        except Failure as failure:
            fix = "Run again"
            if places:
                place = copies[0] if copies else f"DIR/{places[0]}, with mirror=DIR"
                fix += f", or put a copy at {place}"
            raise RenewNATError(f"Could not download {file.url} ({failure}). {fix}.") from None
    _version_file(partial).unlink(missing_ok=True)
    found = sha256(partial)
    if file.sha256 and found != file.sha256.lower():
        partial.unlink()
        origin = local if local in copies else file.url
        raise RenewNATError(
            f"{origin} has the sha256 {found}, but the config expects "
            f"{file.sha256}. Get the file again, or correct corpora.{places[0].parts[0]}."
        )
    write_json(record, {"url": file.url, "sha256": found, "verified": bool(file.sha256)})
    partial.replace(output)


def _spelled_out(place: Path, address: str) -> list[Path]:
    """A place in a mirror, with the folders or the name that the config hides of this address."""
    corpus, *folders, name = place.parts
    parts = Download.model_construct(url=identity(address), sha256=None).parts
    found = [] if name == parts[-1] else [Path(corpus, parts[-1])]
    if any(folder.startswith(HIDDEN) for folder in folders):
        found += [Path(corpus, *parts[first:]) for first in range(len(parts) - 1)]
    return found


def is_page(path: Path) -> bool:
    """Such as a sign-in page, which servers give in a file's place."""
    return bool(PAGE.match(_head(path)))


def _head(path: Path) -> bytes:
    with path.open("rb") as content:
        return content.read(4096)


def _version_file(partial: Path) -> Path:
    """It holds the server's name for the version of which `partial` is the start."""
    return partial.with_suffix(".version")


def _download(file: Download, address: str, partial: Path) -> None:
    if HIDDEN in address:
        raise Failure(
            "a saved config has only its host and file name: give the whole address again"
        )
    partial.touch()
    pauses, furthest = iter(PAUSES), partial.stat().st_size
    while True:
        try:
            _try(file, address, partial)
            return
        except Failure as failure:
            if partial.stat().st_size > furthest:
                pauses, furthest = iter(PAUSES), partial.stat().st_size
            if not failure.may_pass or (pause := next(pauses, None)) is None:
                raise
            print(f"{file.file_name}: {failure}. Trying again.", file=sys.stderr, flush=True)
            time.sleep(pause)


def _try(file: Download, address: str, partial: Path) -> None:
    try:
        _continue(file, address, partial)
    except (requests.exceptions.InvalidURL, urllib3.exceptions.LocationParseError):
        fix = "in a password, write / as %2F, ? as %3F and # as %23"
        raise Failure(f"it is no valid address: {fix}", may_pass=False) from None
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise Failure(_cause(error)) from None

    signature = SIGNATURES.get(Path(file.file_name).suffix.lower(), b"")
    if is_page(partial) or not _head(partial).startswith(signature):
        sent = "a web page, as for signing in," if is_page(partial) else "something else"
        partial.write_bytes(b"")
        raise Failure(f"the server sent {sent} in the file's place")


def _cause(error: BaseException) -> str:
    """The innermost one, such as "Connection refused"."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or type(error).__name__


def _continue(file: Download, address: str, partial: Path) -> None:
    version_file = _version_file(partial)
    version = version_file.read_text() if version_file.exists() else ""
    # With neither a version nor a checksum, two different files could be joined unnoticed.
    have = partial.stat().st_size if version or file.sha256 else 0
    headers = {"Accept-Encoding": "identity"}
    if have:
        headers["Range"] = f"bytes={have}-"
    if have and version:
        headers["If-Range"] = version

    with requests.get(address, headers=headers, stream=True, timeout=60) as response:
        status = response.status_code
        resumes = status == HTTPStatus.PARTIAL_CONTENT
        is_other = resumes and version and _version(response) not in (version, "")
        if have and (is_other or status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE):
            partial.write_bytes(b"")
            return _continue(file, address, partial)
        if not response.ok:
            raise Failure(_refusal(status), may_pass=status >= 500 or status in PASSING)

        if not resumes:
            have = 0
            partial.write_bytes(b"")
            version_file.write_text(_version(response))
        total = have + int(response.headers.get("Content-Length", 0))
        progress = tqdm(
            desc=file.file_name,
            initial=have,
            total=total,
            unit="B",
            unit_scale=True,
            mininterval=5,
            file=sys.__stderr__,  # the terminal, not the job's log
        )
        with progress, partial.open("ab") as content:
            for chunk in response.raw.stream(2**16, decode_content=False):  # as ranges count them
                progress.update(content.write(chunk))
        if "gzip" in response.headers.get("Content-Encoding", ""):
            _undo_encoding(file, partial)


def _version(response: requests.Response) -> str:
    tag = response.headers.get("ETag", "")
    is_strong = tag and not tag.startswith("W/")  # If-Range takes no other
    return tag if is_strong else response.headers.get("Last-Modified", "")


def _refusal(status: int) -> str:
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return f"HTTP {status}: check any password or token, which a saved config lacks"
    return f"HTTP {status}"


def _undo_encoding(file: Download, partial: Path) -> None:
    """Some servers compress what they send. Others only say of a .gz file that it is compressed."""
    is_packed = SIGNATURES.get(Path(file.file_name).suffix.lower()) == GZIP
    with gzip.open(partial) as unpacked:
        if is_packed and not unpacked.peek(2).startswith(GZIP) and not PAGE.match(unpacked.peek(2)):
            return
        with replacing(partial) as scratch, scratch.open("wb") as content:
            shutil.copyfileobj(unpacked, content)
