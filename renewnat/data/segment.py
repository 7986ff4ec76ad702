"""Writing the pairs that fairseq trains and validates on, as subword pieces."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from renewnat.config.corpus import Corpus, Text
from renewnat.data.parallel import parallel_map
from renewnat.errors import RenewNATError
from renewnat.files import read_aligned, write_aligned
from renewnat.text.segmenter import Segmenter


def segment_pairs(
    files: list[Path],
    tokenized: bool,
    text: Text,
    subwords: Path,
    max_length: int,
    threads: int,
    prefix: Path,
) -> None:
    """Keeps the pairs with 1 to max_length pieces a side."""
    segmenter = Segmenter(subwords, text)
    counts: Counter[str] = Counter()

    def split(pair: Sequence[str]) -> list[list[str]]:
        sides = []
        for words, line in zip((segmenter.source, segmenter.target), pair, strict=True):
            if tokenized and text.moses:  # a user's distilled text may have BPE marks as well
                tokens = segmenter.pieces.join(line.split())
            else:
                tokens = words.tokenize(line)
            sides.append(segmenter.pieces.split(words.recase(tokens)))
        return sides

    def kept() -> Iterator[list[str]]:
        for sides in parallel_map(split, read_aligned(*files), threads):
            fits = all(0 < len(side) <= max_length for side in sides)
            counts["kept" if fits else "dropped for their length"] += 1
            if fits:
                yield [" ".join(side) for side in sides]

    outputs = [prefix.with_suffix(f".{language}") for language in (text.source, text.target)]
    if not write_aligned(outputs, kept()):
        raise RenewNATError(f"No pair in {files[0]} has 1 to {max_length} subwords a side.")
    print(prefix.name, dict(counts))


def segment(corpus: Corpus, text: Path, subwords: Path, threads: int, output: Path) -> None:
    for split in ("train", "valid"):
        files = [text / f"{split}.{language}" for language in corpus.languages]
        processing, tokenized = corpus.text(*corpus.languages), split == "train"
        segment_pairs(
            files, tokenized, processing, subwords, corpus.max_length, threads, output / split
        )
