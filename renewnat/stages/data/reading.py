"""A user's text, read and checked: for marks of other tools, its languages, and its alignment.

Each check judges a whole source, so a large one is refused at its end.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal

from renewnat.config.corpus import Monolingual
from renewnat.config.source import IF_RIGHT, Source
from renewnat.errors import RenewNATError
from renewnat.stages.data import marks
from renewnat.stages.data.alignment import Alignment
from renewnat.stages.data.languages import Languages
from renewnat.stages.data.sources import read_pairs, read_sentences
from renewnat.stages.data.sources.sentences import check_sentences
from renewnat.stages.data.sources.text import File, Numbered, Pairs

Pair = tuple[str, str]
Fetched = dict[str, Path]  # the local copy of each address
Form = Literal["raw", "tokenized", "segmented"]

BLOCK = 2000  # rows held back, so that a small file is refused before any of it is used

WITH_MOSES = "with the text's `moses` settings and `subwords.kind: subword-nmt`"
SET_TOKENIZED = "Set the corpus's `tokenized: true` (--form tokenized)."
FIXES = {
    marks.SGML: "Give it as two aligned files, with `format: sgml`.",
    marks.TALKS: "Give it as two aligned files, with `format: ted`.",
    marks.NUMBERED: "Remove the numbers.",
    marks.SENTENCEPIECE: "Give the raw text, which spm_decode restores.",
    marks.BPE: f"Set the corpus's `segmented: {{codes: FILE}}`, {WITH_MOSES} (--form segmented).",
    marks.ESCAPED: SET_TOKENIZED,
    marks.TOKENS: SET_TOKENIZED,
    marks.UNTOKENIZED: "All files of a `tokenized` or `segmented` corpus must be so.",
}
NEVER = [marks.SGML, marks.TALKS, marks.NUMBERED, marks.SENTENCEPIECE]
FORBIDDEN = {
    "raw": [*NEVER, marks.BPE, marks.ESCAPED, marks.TOKENS],
    "tokenized": [*NEVER, marks.BPE, marks.UNTOKENIZED],
    "segmented": [*NEVER, marks.UNTOKENIZED],
}


def read_sources(
    sources: Sequence[Source], languages: Pair, fetched: Fetched, form: Form = "raw"
) -> Iterator[Pair]:
    for source in sources:
        paths = [fetched.get(name) or Path(name).expanduser() for name in source.files]
        pairs = read_pairs(source, paths, languages)
        if not source.trusted:
            pairs = _checked(pairs, source, languages, form)
        for pair in pairs:
            yield pair.first, pair.second


def _checked(pairs: Pairs, source: Source, languages: Pair, form: Form) -> Iterator[Numbered]:
    sides = [marks.Marks(FORBIDDEN[form]) for _ in languages]
    spelling = marks.Marks([marks.CONTRACTIONS])
    identified, alignment = Languages(languages), Alignment()
    while True:
        block = list(islice(pairs, BLOCK))
        for pair in block:
            sides[0].add(pair.first, pair.number)
            sides[1].add(pair.second, pair.number)
            spelling.add(f"{pair.first} {pair.second}", pair.number)
        identified.add([(_in_words(pair.first), _in_words(pair.second)) for pair in block])
        alignment.add(block)
        if len(block) < BLOCK:
            break
        yield from block

    name = " and ".join(source.files)
    for language, side in zip(languages, sides, strict=True):
        mark = side.found()
        if mark == marks.TOKENS and spelling.found():  # some transcripts only space their stops
            continue
        if mark:
            what = f"the {language} side holds {side.describe(mark, source.unit)}"
            raise RenewNATError(f"{name}: {what}. {FIXES[mark]} {IF_RIGHT}")
    if problem := identified.problem():
        raise RenewNATError(f"{name}: {problem}. {_choosing(source, languages)} {IF_RIGHT}")
    if number := alignment.lost_from():
        raise RenewNATError(
            f"{name}: from about {source.unit} {number} on, the lengths of the two sides stop "
            f"agreeing. Look there for a sentence that one side lacks, or has split. {IF_RIGHT}"
        )
    yield from block


def _in_words(line: str) -> str:
    """Subwords look like no language."""
    return line.replace("@@ ", "")


def _choosing(source: Source, languages: Pair) -> str:
    first, second = languages
    if len(source.files) == 2:
        return f"Give the file in {first} first, and then the one in {second}."
    return (
        f"Say where each language is in `columns`, such as {{{first}: 2, {second}: 1}} for a "
        f"table that is the wrong way round (--column {first}=2 --column {second}=1)."
    )


def read_monolingual(given: Monolingual, path: Path, languages: Pair) -> Iterator[str]:
    """Its sentences, which should be in the first of the corpus's `languages`."""
    lines = read_sentences(File(given.file, path, given.encoding, trusted=given.trusted))
    if not given.trusted:
        lines = _checked_alone(check_sentences(lines, given.file, IF_RIGHT), given.file, languages)
    return filter(None, lines)


def _checked_alone(lines: Iterator[str], name: str, languages: Pair) -> Iterator[str]:
    text, identified = marks.Marks(FORBIDDEN["raw"]), Languages(languages)
    numbered = enumerate(lines, start=1)
    while block := list(islice(numbered, BLOCK)):
        for number, line in block:
            text.add(line, number)
        identified.add([(line,) for _, line in block])
        yield from (line for _, line in block)
    fix = f"Give raw text in {languages[0]}, with one sentence a line. {IF_RIGHT}"
    if mark := text.found():
        raise RenewNATError(f"{name}: it holds {text.describe(mark)}. {fix}")
    if problem := identified.problem():
        raise RenewNATError(f"{name}: {problem}. {fix}")
