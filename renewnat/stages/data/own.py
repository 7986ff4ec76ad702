"""A corpus of the user's own: its sources joined, and split where it has no held-out sets."""

import hashlib
import heapq
import weakref
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile

from renewnat.config.corpus import SPLITS, Corpus, Split, addressed
from renewnat.config.source import Source
from renewnat.errors import RenewNATError
from renewnat.files import write_aligned
from renewnat.stages.data.reading import Fetched, Form, Pair, read_sources
from renewnat.text.moses import CASED_MOSES
from renewnat.text.words import words_for


def clean_test(sources: list[Source], languages: Pair, files: list[Path], output: Path) -> None:
    """One of a corpus's `more_tests`. `files` are the downloads among its sources."""
    fetched = {each.url: path for each, path in zip(addressed(sources), files, strict=True)}
    pairs = read_sources(sources, languages, fetched)
    write_aligned([output / f"test.{language}" for language in languages], pairs)


def read_split(corpus: Corpus, split: str, fetched: Fetched) -> Iterator[Pair]:
    form: Form = "raw"
    if corpus.segmented:
        form = "segmented"
    elif corpus.tokenized:
        form = "tokenized"
    pairs = read_sources(getattr(corpus, split), corpus.languages, fetched, form)
    if corpus.tokenized and not corpus.keeps_tokens:
        return _detokenized(pairs, corpus.languages)
    return pairs


def _detokenized(pairs: Iterable[Pair], languages: Pair) -> Iterator[Pair]:
    one, other = (words_for(language, CASED_MOSES) for language in languages)
    for first, second in pairs:
        yield one.detokenize(first.split()), other.detokenize(second.split())


def own_splits(corpus: Corpus, downloads: list[Path], scratch: Path) -> dict[str, Iterable[Pair]]:
    """`downloads` are in the order of `Corpus.downloads`."""
    fetched = {file.url: path for file, path in zip(corpus.downloads(), downloads, strict=True)}
    splits: dict[str, Iterable[Pair]] = {
        split: read_split(corpus, split, fetched) for split in SPLITS
    }
    if lacking := [split for split in ("valid", "test") if not getattr(corpus, split)]:
        assert corpus.split
        side = corpus.languages.index(corpus.split.by or corpus.languages[0])
        splits |= hold_out(_spooled(splits["train"], scratch), side, lacking, corpus.split)
    return splits


def _spooled(pairs: Iterable[Pair], folder: Path) -> Callable[[], Iterator[Pair]]:
    """The draw takes three passes, and the sources are read once: so they go to a nameless file."""
    folder.mkdir(parents=True, exist_ok=True)
    spool = TemporaryFile("w+", encoding="utf-8", newline="\n", dir=folder)  # noqa: SIM115

    def again() -> Iterator[Pair]:
        spool.seek(0)
        for line in spool:
            first, second = line[:-1].split("\t")
            yield first, second

    weakref.finalize(again, spool.close)
    spool.writelines(f"{first}\t{second}\n" for first, second in pairs)
    return again


def hold_out(
    pairs: Callable[[], Iterator[Pair]], side: int, names: list[str], split: Split
) -> dict[str, Iterable[Pair]]:
    """The sentences with the lowest seeded hashes leave training, with all their translations."""

    def draw(pair: Pair) -> int:
        text = f"{split.seed} {pair[side].casefold()}".encode()
        return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest())

    # Enough of them to know whether the corpus is so small that a tenth is less than was asked.
    lowest = _lowest(map(draw, filter(all, pairs())), 10 * max(split.valid, split.test))
    if len(lowest) < 10:
        raise RenewNATError(
            f"The corpus has only {len(lowest)} distinct sentences: too few to hold some out."
        )
    homes: dict[int, str] = {}
    for name in names:
        size = min(getattr(split, name), len(lowest) // 10)
        homes |= dict.fromkeys(lowest[len(homes) : len(homes) + size], name)
    held: dict[str, list[Pair]] = {name: [] for name in names}
    for pair in filter(all, pairs()):
        if home := homes.get(draw(pair)):
            held[home].append(pair)
    train = (pair for pair in pairs() if not all(pair) or draw(pair) not in homes)
    return {"train": train, **held}


def _lowest(values: Iterable[int], count: int) -> list[int]:
    """The lowest distinct values, in bounded memory."""
    kept: set[int] = set()
    for value in values:
        kept.add(value)
        if len(kept) > 2 * count:
            kept = set(heapq.nsmallest(count, kept))
    return heapq.nsmallest(count, kept)
