"""Downloads that resume, retry and are verified."""

import shutil
import sys
import time
from http import HTTPStatus
from pathlib import Path

import requests
from tqdm import tqdm

from renewnat.config.corpus import Download
from renewnat.errors import RenewNATError
from renewnat.files import sha256, write_json

PAUSES = (1, 5, 20, 60)  # seconds between tries that brought no new byte


def fetch(
    file: Download, corpora: list[str], mirror: list[Path], output: Path, record: Path
) -> None:
    """Take the file from the first mirror that has it, else from its address."""
    copies = [root.expanduser() / name / file.file_name for root in mirror for name in corpora]
    local = next((copy for copy in copies if copy.exists()), None)
    partial = output.with_name(f"{output.name}.partial")  # no output, so it outlives a failed job
    partial.parent.mkdir(parents=True, exist_ok=True)
    if local:
        shutil.copyfile(local, partial)
    else:
        try:
            _download(file, partial)
        except requests.RequestException as error:
            place = copies[0] if copies else f"DIR/{corpora[0]}/{file.file_name}, with mirror=DIR"
            raise RenewNATError(
                f"Could not download {file.url} ({error}). Run again, or put a copy at {place}."
            ) from error
    found = sha256(partial)
    if file.sha256 and found != file.sha256.lower():
        partial.unlink()
        raise RenewNATError(
            f"{local or file.url} has the sha256 {found}, but the config expects "
            f"{file.sha256}. Get the file again, or correct corpora.{corpora[0]}."
        )
    write_json(record, {"url": file.url, "sha256": found, "verified": bool(file.sha256)})
    partial.replace(output)


def _download(file: Download, partial: Path) -> None:
    partial.touch()
    pauses, furthest = iter(PAUSES), partial.stat().st_size
    while True:
        try:
            return _continue(file, partial)
        except requests.RequestException as error:
            print(error)
            if partial.stat().st_size > furthest:
                pauses, furthest = iter(PAUSES), partial.stat().st_size
            refused = error.response is not None and 400 <= error.response.status_code < 429
            if refused or (pause := next(pauses, None)) is None:
                raise
            time.sleep(pause)


def _continue(file: Download, partial: Path) -> None:
    have = partial.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with requests.get(file.url, headers=headers, stream=True, timeout=60) as response:
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE and have:
            partial.write_bytes(b"")
            return _continue(file, partial)
        response.raise_for_status()
        if response.status_code != HTTPStatus.PARTIAL_CONTENT:
            have = 0  # this server sends all of it again
        progress = tqdm(
            desc=file.file_name,
            initial=have,
            total=have + int(response.headers.get("Content-Length", 0)),
            unit="B",
            unit_scale=True,
            mininterval=5,
            file=sys.__stderr__,  # the terminal, not the job's log
        )
        with progress, partial.open("ab" if have else "wb") as content:
            for chunk in response.iter_content(2**16):
                progress.update(content.write(chunk))
