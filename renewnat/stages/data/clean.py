"""Cleaning: one sentence a line, with both languages aligned.

Training text comes out tokenized. Validation and test text stays raw, as it is what models
translate and are scored against.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from renewnat.config.corpus import SPLITS, Corpus, Moses
from renewnat.errors import RenewNATError
from renewnat.files import read_aligned, write_aligned, write_json
from renewnat.stages.data.archives import check_training_pairs, member_pairs
from renewnat.stages.data.overlap import LEFT_OUT, HeldOut
from renewnat.stages.data.own import own_splits
from renewnat.stages.data.parallel import parallel_map
from renewnat.text.words import normalize, words_of

Pair = Sequence[str]

PARAGRAPHS = "The lines are paragraphs, not sentences: split them into aligned sentences first."


def read_splits(corpus: Corpus, files: list[Path], scratch: Path) -> dict[str, Iterable[Pair]]:
    """`files` are in the order of `Corpus.downloads`."""
    if corpus.is_own:
        return {**own_splits(corpus, files, scratch)}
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


def advice(counts: Mapping[str, int]) -> str:
    """To end a message about pairs with these fates, if most are too long."""
    too_long = sum(count for fate, count in counts.items() if "too many" in fate)
    return f" {PARAGRAPHS}" if too_long > sum(counts.values()) / 2 else ""


def check_dropped(counts: Mapping[str, int], limit: float) -> None:
    """`counts` are the training pairs, by their fate."""
    dropped = {fate: count for fate, count in counts.items() if fate != "kept" and count}
    share = sum(dropped.values()) / max(1, sum(counts.values()))
    if share > limit:
        reasons = "; ".join(f"{count:,} {fate}" for fate, count in dropped.items())
        raise RenewNATError(
            f"Cleaning drops {share:.1%} of the training pairs ({reasons}). Look at the files "
            f"with `renewnat corpus`, or raise the corpus's max_dropped from {limit:g}."
            + advice(counts)
        )


def clean(corpus: Corpus, files: list[Path], threads: int, output: Path) -> None:
    splits = read_splits(corpus, files, output)
    text = corpus.text(*corpus.languages)
    tokenizers = [words_of(text, each) for each in corpus.languages]
    limits = None if corpus.segmented else corpus.moses  # its makers have applied theirs
    valid_every = corpus.members and corpus.members.valid_every
    counts: Counter[str] = Counter()
    valid: list[Pair] = [[*map(normalize, pair)] for pair in splits["valid"]]
    test: list[Pair] = [[*map(normalize, pair)] for pair in splits["test"]]
    tested, left_out = HeldOut(test, text), []
    if corpus.drops_overlap and not (corpus.valid or corpus.test):  # both were drawn by one side
        tokenized = HeldOut(valid, text).pairs
        valid = [
            pair for pair, each in zip(valid, tokenized, strict=True) if not tested.shares(each)
        ]
    held_out = HeldOut([*valid, *test] if corpus.drops_overlap else [], text)

    def judge(pair: Pair) -> tuple[Pair, Pair, str]:
        sides = [words.tokenize(side) for words, side in zip(tokenizers, pair, strict=True)]
        return pair, [" ".join(side) for side in sides], verdict([*map(len, sides)], limits)

    def training() -> Iterator[Pair]:
        for raw, tokenized, fate in parallel_map(judge, splits["train"], threads):
            if fate == "kept" and held_out.shares(tokenized):
                left_out.append(tokenized)
                continue
            counts[fate] += 1
            if fate == "kept" and valid_every and counts["kept"] % valid_every == 0:
                valid.append([*map(normalize, raw)])
            elif fate == "kept":
                tested.meet(tokenized)
                yield tokenized

    def write(split: str, pairs: Iterable[Pair]) -> int:
        return write_aligned([output / f"{split}.{each}" for each in corpus.languages], pairs)

    sizes = {"train": write("train", training())}
    check_dropped(counts, corpus.max_dropped)
    check_training_pairs(corpus, sizes["train"])
    sizes |= {"valid": write("valid", valid), "test": write("test", test)}
    if left_out and not sizes["train"]:
        raise RenewNATError(
            "Every training pair shares a sentence with the validation or the test set. Give "
            "other files for those, or none, so that some pairs are held out of training."
        )
    for split, size in sizes.items():
        if not size and (corpus.has_pairs or split != "train"):
            raise RenewNATError(
                f"The corpus's {split} set has no sentence pair: {dict(counts)}.{advice(counts)}"
            )
    record: dict[str, object] = {"pairs": sizes, "cleaning": counts, "overlap": tested.overlap()}
    if left_out:
        record["left_out"] = write(LEFT_OUT, left_out)
    write_json(output / "counts.json", record)
