"""The ids of downloads, corpora, training sets and runs: a name, then a hash of what makes it.

Its work folder is named by that id, so a changed setting never meets old checkpoints.
"""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from renewnat.config.base import Settings
from renewnat.config.corpus import Corpus, Download
from renewnat.config.old_formats import as_hashed
from renewnat.config.source import Source, is_address
from renewnat.errors import RenewNATError
from renewnat.files import OPENERS, sha256

# Raise a number when a change of the code alters that stage's results. The stage then runs again.
REVISIONS = {"data": 2, "transformer": 2, "nat": 2, "decoding": 4, "scoring": 2}

Hash = Callable[[Path, str], str]  # of a file; the config's key is for messages
Identify = Callable[..., str]


def identify(name: str, *determinants: Any) -> str:
    return f"{name}-{digest(determinants)}"


def digest(determinants: Any) -> str:
    # A setting added later has the old behaviour as its default, and so leaves old ids alone.
    def plain(settings: Settings) -> Any:
        return as_hashed(settings.model_dump(mode="json", exclude_defaults=True))

    text = json.dumps(determinants, default=plain, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def download_id(file: Download, identify: Identify = identify) -> str:
    """Not by file name, which corpora share. The suffix tells the compression."""
    suffix = next((s for s in OPENERS if file.file_name.lower().endswith(s)), "")
    return identify("file", file.identity) + suffix


def file_hash(path: Path, key: str = "distilled") -> str:
    try:
        return sha256(path.expanduser())
    except OSError as error:
        raise RenewNATError(f"{key}: cannot read {path}: {error.strerror}.") from None


def content_of(source: Source, key: str, hash_of: Hash) -> list[Any]:
    """So that a moved file is the same text, and an edited one is not."""
    files = (file if is_address(file) else hash_of(Path(file), key) for file in source.files)
    if source.kind == "data_bin":
        files = (hash_of(file, key) for file in source.local_files())
    content = [source.kind, source.columns, source.encoding, *files]
    if source.quotes:
        content.append(source.quotes)
    return content


def corpus_id(
    name: str, corpus: Corpus, hash_of: Hash = file_hash, identify: Identify = identify
) -> str:
    origin: Any = corpus.generator or [
        corpus.members and corpus.members.but(train_pairs=None),  # it only checks the text
        *(file.identity for file in corpus.downloads()),
    ]
    if corpus.files:
        origin = [
            [split, language, file.identity]
            for split, files in corpus.files
            for language, file in sorted(files.items())
        ]
    key = f"corpora.{name}"
    if corpus.is_own:
        origin = [[split, *content_of(source, key, hash_of)] for split, source in corpus.sources()]
    split_used = None if corpus.valid and corpus.test else corpus.split
    given = [hash_of(file, f"{key}.segmented") for _, file in corpus.segmented or () if file]
    optional = (
        corpus.moses,
        split_used,
        corpus.max_ratio,
        corpus.tokenizers,
        given,
        corpus.tokenized,
    )
    processing = [corpus.subwords, corpus.max_length, *filter(None, optional)]
    if corpus.drops_overlap:
        processing.append("without overlap")
    return identify(name, REVISIONS["data"], corpus.languages, origin, *processing)
