"""What happened to each token of one translation."""

from typing import TypedDict

from renewnat.decoding.algorithm import draft, encode, renew, unsure
from renewnat.decoding.translator import Translator


class Token(TypedDict):
    draft: str
    confidence: float
    masked: bool
    final: str


def explain(translator: Translator, line: str) -> list[Token]:
    """Empty for a line that is not translated in one piece."""
    engine, symbols = translator.engine, translator.segmenter.vocabulary.symbols
    source = translator.segmenter.encode(line)
    if not 0 < len(source) <= engine.max_length:
        return []
    encoded, lengths = encode(engine, [source])
    first = draft(engine, encoded, lengths)
    final = renew(engine, encoded, first, translator.masking)
    columns = first.tokens, first.confidence, unsure(first, translator.masking), final.tokens
    return [
        Token(draft=symbols[old], confidence=round(p, 3), masked=masked, final=symbols[new])
        for old, p, masked, new in zip(*(column[0].tolist() for column in columns), strict=True)
    ]
