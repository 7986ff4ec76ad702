"""Cleaning: one sentence a line, with both languages aligned.

Training text comes out tokenized. Validation and test text stays raw, as it is what models
translate and are scored against.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from renewnat.config.corpus import SPLITS, Corpus, Moses
from renewnat.data.archives import member_pairs
from renewnat.data.parallel import parallel_map
from renewnat.errors import RenewNATError
from renewnat.files import read_aligned, write_aligned, write_json
from renewnat.text.words import normalize, words_for

Pair = Sequence[str]


def read_splits(corpus: Corpus, files: list[Path]) -> dict[str, Iterable[Pair]]:
    """`files` are in the order of `Corpus.downloads`."""
    remaining = iter(files)
    if not corpus.members:
        return {split: read_aligned(next(remaining), next(remaining)) for split in SPLITS}
    return {
        split: chain(
            *(member_pairs(next(remaining), m, corpus.languages) for m in corpus.parts(split))
        )
        for split in SPLITS
    }


def verdict(lengths: Sequence[int], moses: Moses | None) -> str:
    if min(lengths) == 0:
        return "dropped: an empty side"
    if moses and max(lengths) > moses.max_words:
        return "dropped: too many words"
    if moses and moses.max_ratio and max(lengths) / min(lengths) > moses.max_ratio:
        return "dropped: unequal lengths"
    return "kept"


def clean(corpus: Corpus, files: list[Path], threads: int, output: Path) -> None:
    splits = read_splits(corpus, files)
    tokenizers = [words_for(language, corpus.moses) for language in corpus.languages]
    valid_every = corpus.members and corpus.members.valid_every
    counts: Counter[str] = Counter()
    held_out: list[Pair] = []

    def judge(pair: Pair) -> tuple[Pair, Pair, str]:
        sides = [words.tokenize(side) for words, side in zip(tokenizers, pair, strict=True)]
        return pair, [" ".join(side) for side in sides], verdict([*map(len, sides)], corpus.moses)

    def training() -> Iterator[Pair]:
        for raw, tokenized, fate in parallel_map(judge, splits["train"], threads):
            counts[fate] += 1
            if fate == "kept" and valid_every and counts["kept"] % valid_every == 0:
                held_out.append(raw)
            elif fate == "kept":
                yield tokenized

    sizes = {}
    for split in SPLITS:
        whole = chain(splits[split], held_out if split == "valid" else ())
        pairs = training() if split == "train" else ([*map(normalize, pair)] for pair in whole)
        sizes[split] = write_aligned(
            [output / f"{split}.{each}" for each in corpus.languages], pairs
        )
        if not sizes[split]:
            raise RenewNATError(f"The corpus's {split} set has no sentence pair: {dict(counts)}.")
    write_json(output / "counts.json", {"pairs": sizes, "cleaning": counts})
