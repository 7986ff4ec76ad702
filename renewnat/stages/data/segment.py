"""Writing the pairs that fairseq trains and validates on, as subword pieces."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from renewnat.config.corpus import Corpus, Text
from renewnat.errors import RenewNATError
from renewnat.files import read_aligned, read_json, write_aligned, write_json
from renewnat.stages.data.clean import advice, check_dropped
from renewnat.stages.data.parallel import parallel_map
from renewnat.stages.data.segmented import check_known
from renewnat.text.segmenter import Segmenter
from renewnat.text.words import normalize


def _verdict(sides: list[list[str]], max_length: int, max_ratio: float | None) -> str:
    shorter, longer = sorted(map(len, sides))
    if not shorter:
        return "dropped: an empty side"
    if longer > max_length:
        return "dropped: too many subwords"
    if max_ratio and longer > shorter * max_ratio:
        return "dropped: unequal lengths"
    return "kept"


def segment_pairs(
    files: list[Path],
    tokenized: bool,
    text: Text,
    subwords: Path,
    max_length: int,
    threads: int,
    output: Path,
    name: str = "train",
    max_ratio: float | None = None,
) -> Counter[str]:
    """Keeps the pairs with 1 to max_length pieces a side, and counts each pair's fate."""
    if text.segmented:
        check_known(files, subwords)
    segmenter = Segmenter(subwords, text)
    counts: Counter[str] = Counter()

    def split(pair: Sequence[str]) -> list[list[str]]:
        sides = []
        for words, line in zip((segmenter.source, segmenter.target), pair, strict=True):
            if tokenized and text.moses:  # a user's distilled text may have BPE marks as well
                tokens = segmenter.pieces.join(normalize(line).split())
            else:
                tokens = words.tokenize(line)
            sides.append(segmenter.pieces.split(words.recase(tokens)))
        return sides

    def kept() -> Iterator[list[str]]:
        for sides in parallel_map(split, read_aligned(*files), threads):
            fate = _verdict(sides, max_length, max_ratio)
            counts[fate] += 1
            if fate == "kept":
                yield [" ".join(side) for side in sides]

    outputs = [output / f"{name}.{language}" for language in (text.source, text.target)]
    if not write_aligned(outputs, kept()):
        raise RenewNATError(
            f"No pair in {files[0]} has 1 to {max_length} subwords a side.{advice(counts)}"
        )
    print(name, dict(counts))
    return counts


def segment(corpus: Corpus, text: Path, subwords: Path, threads: int, output: Path) -> None:
    def write(split: str, max_ratio: float | None) -> Counter[str]:
        files = [text / f"{split}.{language}" for language in corpus.languages]
        how = split == "train", corpus.text(*corpus.languages), subwords, corpus.max_length
        return segment_pairs(files, *how, threads, output, split, max_ratio)

    if corpus.segmented:
        check_known([text / f"test.{language}" for language in corpus.languages], subwords)
    fates, record = write("train", corpus.max_ratio), read_json(text / "counts.json")
    cleaning = Counter(record["cleaning"] | {"kept": 0}) + fates
    check_dropped(cleaning, corpus.max_dropped)
    validation = write("valid", None)  # fairseq takes no pair that is empty or too long
    record["pairs"] |= {"train": fates["kept"], "valid": validation["kept"]}
    write_json(output / "counts.json", record | {"cleaning": cleaning, "validation": validation})
