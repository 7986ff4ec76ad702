"""The one way from any teacher's lines to a distilled text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from renewnat.config.runs import Direction
from renewnat.errors import RenewNATError
from renewnat.files import write_aligned, write_json
from renewnat.text.stand_ins import hide
from renewnat.text.words import words_of

WORD = re.compile(
    r"[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]{1,3}|[^\W\d]+"
)  # of unspaced scripts too


class Lesson(NamedTuple):
    """Its lines are as a corpus's cleaned training text has them: words, not subwords."""

    source: str
    translation: str | None  # None if the teacher did not finish
    raw_target: str = ""  # takes a failed translation's place; without one, the line is dropped


def _is_copy(source: str, translation: str) -> bool:
    """Up to two words may be a name, which stays as it is. So do addresses and numbers."""
    words, translated = (WORD.findall(hide(each)[0].casefold()) for each in (source, translation))
    return len(words) > 2 and words == translated


def _fate(lesson: Lesson, pretrained: bool) -> str:
    if lesson.translation is None:
        return "unfinished"
    if pretrained and _is_copy(lesson.source, lesson.translation):
        return "copied"
    return "distilled" if lesson.translation and lesson.source else "empty"


def write_checked(
    lessons: Iterable[Lesson],
    direction: Direction,
    text: Path,
    max_failed: float,
    output: Path,
    pretrained: bool = False,
) -> None:
    """`text` is the cleaned corpus, whose test sources are counted where they occur.

    A study's own teacher copies only where its corpus does, so just a pretrained one's copies fail.
    """
    source, target = direction.text.source, direction.text.target
    words = words_of(direction.text, source)
    tests = Counter(" ".join(words.tokenize(s)).lower() for s in direction.read(text, "test")[0])
    counts = Counter(distilled=0, empty=0, unfinished=0, kept_raw=0, test_sources=0)

    def pairs() -> Iterator[tuple[str, str]]:
        for lesson in lessons:
            counts[fate := _fate(lesson, pretrained)] += 1
            chosen = lesson.translation if fate == "distilled" else lesson.raw_target
            if chosen:
                counts["kept_raw"] += fate != "distilled"
                counts["test_sources"] += tests.pop(lesson.source.lower(), 0)
                yield lesson.source, chosen

    write_aligned([output / f"train.{source}", output / f"train.{target}"], pairs())
    failed = counts["empty"] + counts["unfinished"] + counts["copied"]
    copies = f", {counts['copied']:,} copied" if pretrained else ""
    if failed > max_failed * (total := failed + counts["distilled"]):
        raise RenewNATError(
            f"Of {total:,} distilled lines for {direction.name}, {counts['empty']:,} are empty"
            f"{copies} and {counts['unfinished']:,} unfinished. Look at the teacher or its text, "
            f"or raise distillation.max_failed from {max_failed:g}."
        )
    write_json(output / "counts.json", counts)
    print(dict(counts))
