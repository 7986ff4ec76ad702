"""Text that the user has distilled already, as a teacher."""

from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path

from renewnat.config.corpus import Distilled
from renewnat.config.runs import Direction
from renewnat.errors import RenewNATError
from renewnat.files import in_step, read_lines
from renewnat.stages.data.overlap import HeldOut, Pair, pairs_in
from renewnat.stages.data.sample import drawn
from renewnat.stages.data.sources.data_bin import data_bin_pairs
from renewnat.stages.data.sources.sentences import check_sentences
from renewnat.stages.distill.checks import Lesson, write_checked
from renewnat.text.moses import CASED_MOSES
from renewnat.text.pieces import MARK
from renewnat.text.words import normalize, words_for


def without_marks(line: str) -> str:
    if MARK in line:
        return line.replace(" ", "").replace(MARK, " ").strip()
    return f"{line} ".replace("@@ ", "").strip()


def given_pairs(direction: Direction, given: Distilled) -> Iterator[Pair]:
    """As cleaned training text has them."""
    moses, languages = direction.text.moses, direction.text.languages
    is_tokenized = bool(given.tokenized or given.data_bin)

    def lines(text: Iterable[str], file: Path | None, language: str) -> Iterator[str]:
        words, tokens = (
            words_for(language, moses),
            is_tokenized and words_for(language, CASED_MOSES),
        )

        def plain(line: str) -> str:
            if not tokens or MARK in line:  # SentencePiece's marks stand in raw text
                return " ".join(words.tokenize(without_marks(line) if tokens else line))
            return without_marks(line) if moses else tokens.detokenize(without_marks(line).split())

        found = map(normalize, text)
        if direction.text.segmented:
            kept, judged = tee(found)
            checked = check_sentences(map(without_marks, judged), str(file))
            return (line for _, line in zip(checked, kept, strict=True))
        if is_tokenized:
            return check_sentences(map(plain, found), str(file))
        return map(plain, check_sentences(found, f"{file} (with tokenized: false)"))

    def unequal(counts: list[int]) -> RenewNATError:
        return RenewNATError(
            f"{given.source} has {counts[0]:,} lines, but {given.target} has {counts[1]:,}."
        )

    texts: list[Iterable[str]]
    if given.data_bin:
        first, second = tee(data_bin_pairs(given.data_bin / "train", languages))
        texts = [(source for source, _ in first), (target for _, target in second)]
    else:
        texts = [*map(read_lines, given.files)]
    files = given.source or given.data_bin, given.target or given.data_bin
    return in_step([*map(lines, texts, files, languages)], unequal)


def import_distilled(
    direction: Direction,
    given: Distilled,
    text: Path,
    max_failed: float,
    output: Path,
    drop_overlap: bool = False,
) -> None:
    pairs = given_pairs(direction, given)
    splits = ("valid", "test") if drop_overlap else ()
    held = (pair for split in splits for pair in pairs_in(text, split, direction.text))
    held_out = HeldOut(held, direction.text)
    lessons: Iterable[Lesson]
    lessons = (Lesson(*pair) for pair in pairs if any(pair) and not held_out.shares(pair))
    if direction.sample:
        lessons = drawn(lessons, direction.sample.size)
    write_checked(lessons, direction, text, max_failed, output)
