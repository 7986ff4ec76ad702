"""What happened to each token of one translation."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

from renewnat.runtime.algorithm import Decoded, first_mask
from renewnat.runtime.lines import Lines
from renewnat.runtime.parts import Scored, parts_of
from renewnat.runtime.search import Found, Sentence
from renewnat.runtime.translator import Translator
from renewnat.text.vocabulary import FIRST_WORD


class Token(TypedDict):
    draft: str
    confidence: float
    masked: bool
    final: str


def explain(decoded: Decoded, row: int, translator: Translator) -> list[Token]:
    """`masked` is of the first pass."""
    first, symbols = decoded.draft, translator.segmenter.vocabulary.symbols
    masked = first_mask(first, translator.decoding)
    columns = first.tokens, first.confidence, masked, decoded.final.tokens
    shown = (first.tokens[row] >= FIRST_WORD) | (decoded.final.tokens[row] >= FIRST_WORD)
    entries = (column[row][shown].tolist() for column in columns)
    return [
        Token(draft=symbols[old], confidence=round(p, 3), masked=masked, final=symbols[new])
        for old, p, masked, new in zip(*entries, strict=True)
    ]


def explained(
    translator: Translator, lines: Sequence[str], batch_size: int, first: int = 1
) -> Iterator[tuple[Scored, list[Token]]]:
    """Each line's translation, and the tokens of all its sentences that were short enough."""
    tokens: dict[tuple[int, ...], list[Token]] = {}

    def search(sources: Sequence[Sentence]) -> list[Found]:
        decoded = translator.decode(sources)
        for row, source in enumerate(sources):
            tokens[tuple(source)] = explain(decoded, row, translator)
        return decoded.final.found()

    segmenter, decoding = translator.segmenter, translator.decoding
    around = Lines(search, segmenter, translator.max_length, batch_size)
    for line, scored in zip(lines, around.translate(lines, decoding, first), strict=True):
        sources = (segmenter.encode(part.text) for part in parts_of(line, segmenter, decoding))
        yield scored, [token for source in sources for token in tokens.get(tuple(source), ())]


def _if_renewed(token: Token) -> str:
    return token["final"] if token["masked"] or token["final"] != token["draft"] else ""


def explanation(number: int, tokens: list[Token]) -> str:
    from tabulate import tabulate  # slow to import

    if not tokens:
        return f"Line {number} has no single draft: it has no words, or is too long."
    rows = [
        ["draft", *(token["draft"] for token in tokens)],
        ["confidence", *(f"{token['confidence']:.2f}" for token in tokens)],
        ["renewed", *map(_if_renewed, tokens)],
    ]
    return f"Line {number}\n{tabulate(rows, tablefmt='plain', disable_numparse=True)}"
