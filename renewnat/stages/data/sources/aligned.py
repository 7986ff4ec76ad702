"""Text files with a sentence a line: alone, or two that are aligned."""

import re
from collections.abc import Iterator, Sequence

from renewnat.config.source import IF_RIGHT
from renewnat.errors import RenewNATError
from renewnat.files import in_step
from renewnat.stages.data.archives import sgml_segments
from renewnat.stages.data.marks import COLUMNS, Marks
from renewnat.stages.data.sources.sentences import sentence_pairs
from renewnat.stages.data.sources.text import File, Numbered, Pairs

ABOUT_A_TALK = re.compile(r"\s*</?(url|talkid|keywords|speaker|reviewer|translator|doc)\b")
AROUND_TEXT = re.compile("</?(title|description)>")


def sentence_lines(file: File, kind: str = "text") -> Iterator[str]:
    if kind == "sgml":
        return sgml_segments(file.lines())
    if kind == "ted":
        return (AROUND_TEXT.sub("", line) for line in file.lines() if not ABOUT_A_TALK.match(line))
    return file.lines() if file.trusted else _in_one_column(file)


def _in_one_column(file: File) -> Iterator[str]:
    """Later, a tab is a space like any other, and a line's number would pass for a word."""
    marks = Marks([COLUMNS])
    for number, line in enumerate(file.lines(), start=1):
        marks.add(line.strip(), number)
        yield line
    if marks.found():
        raise file.error(
            f"it holds {marks.describe(COLUMNS)}. Keep only the sentences, as `cut -f2` does. "
            + IF_RIGHT
        )


def aligned_pairs(files: Sequence[File], languages: Sequence[str], kind: str) -> Pairs:
    def unequal(counts: list[int]) -> RenewNATError:
        shorter, longer = files if counts[0] < counts[1] else files[::-1]
        return longer.error(
            f"it has {max(counts)} lines, but {shorter.name} has {min(counts)}. "
            "Give both one line for each pair.",
            min(counts) + 1,
        )

    rows = in_step([sentence_lines(file, kind) for file in files], unequal)
    pairs = (
        Numbered(first, second, number)
        for number, (first, second) in enumerate(rows, start=1)
        if first.strip() or second.strip()
    )
    if files[0].trusted:
        return pairs
    names = [f"{file.name}: it" for file in files]
    fix = "Give plain text, with one sentence a line, or set `format: sgml` for <seg> tags."
    return sentence_pairs(pairs, names, languages, fix=fix)
