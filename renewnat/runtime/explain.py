"""What happened to each token of one translation."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

from tabulate import tabulate

from renewnat.runtime.algorithm import Decoded, unsure
from renewnat.runtime.lines import search_lines
from renewnat.runtime.search import Sentence
from renewnat.runtime.translator import Translator


class Token(TypedDict):
    draft: str
    confidence: float
    masked: bool
    final: str


def explain(decoded: Decoded, row: int, translator: Translator) -> list[Token]:
    """`masked` is of the first pass."""
    first, symbols = decoded.draft, translator.segmenter.vocabulary.symbols
    masked = unsure(first, translator.decoding) & bool(translator.decoding.passes)
    columns = first.tokens, first.confidence, masked, decoded.final.tokens
    entries = (column[row][first.valid[row]].tolist() for column in columns)
    return [
        Token(draft=symbols[old], confidence=round(p, 3), masked=masked, final=symbols[new])
        for old, p, masked, new in zip(*entries, strict=True)
    ]


def explained(
    translator: Translator, lines: Sequence[str], batch_size: int, first: int = 1
) -> Iterator[tuple[Sentence, list[Token]]]:
    """Each line's translation, and the tokens of that very decoding if it was in one piece."""
    tokens: dict[tuple[tuple[int, ...], ...], list[Token]] = {}

    def search(sources: Sequence[Sentence]) -> list[Sentence]:
        decoded = translator.decode(sources)
        outputs = decoded.final.sentences()
        for row, (source, output) in enumerate(zip(sources, outputs, strict=True)):
            tokens[tuple(source), tuple(output)] = explain(decoded, row, translator)
        return outputs

    segmenter, max_length = translator.segmenter, translator.max_length
    outputs = search_lines(
        lines, search, segmenter, max_length, batch_size, first, map, translator.decoding
    )
    for line, output in zip(lines, outputs, strict=True):
        yield output, tokens.get((tuple(segmenter.encode(line)), tuple(output)), [])


def explanation(number: int, tokens: list[Token]) -> str:
    if not tokens:
        return f"Line {number} has no single draft: it is empty, in parts, or has protected spans."
    rows = [
        ["draft", *(token["draft"] for token in tokens)],
        ["confidence", *(f"{token['confidence']:.2f}" for token in tokens)],
        ["renewed", *(t["final"] * (t["masked"] or t["final"] != t["draft"]) for t in tokens)],
    ]
    return f"Line {number}\n{tabulate(rows, tablefmt='plain', disable_numparse=True)}"
