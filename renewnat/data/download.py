"""Checked downloads."""

import shutil
from pathlib import Path

import pooch

from renewnat.config.corpus import Download
from renewnat.errors import RenewNATError
from renewnat.files import replacing


def fetch(file: Download, corpus: str, mirror: list[Path], output: Path) -> None:
    """Take the file from the first mirror that has it, else from its address."""
    copies = [folder.expanduser() / corpus / file.file_name for folder in mirror]
    local = next((copy for copy in copies if copy.exists()), None)
    with replacing(output) as partial:
        if local:
            shutil.copyfile(local, partial)
        else:
            try:
                pooch.HTTPDownloader(timeout=60)(file.url, str(partial), None)
            except OSError as error:
                place = copies[0] if copies else f"DIR/{corpus}/{file.file_name}, with mirror=DIR"
                raise RenewNATError(
                    f"Could not download {file.url} ({error}). Put a copy at {place}."
                ) from error
        found = pooch.file_hash(str(partial))
        if found != file.sha256.lower():
            raise RenewNATError(
                f"{local or file.url} has the sha256 {found}, but the config expects "
                f"{file.sha256}. Get the file again, or correct corpora.{corpus}.files."
            )
