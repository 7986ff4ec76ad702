"""What happened to each token of one translation."""

from typing import TypedDict

from tabulate import tabulate

from renewnat.runtime.algorithm import candidate_lengths, draft, encode, renew, unsure
from renewnat.runtime.translator import Translator


class Token(TypedDict):
    draft: str
    confidence: float
    masked: bool
    final: str


def explain(translator: Translator, line: str, length_beam: int = 1) -> list[Token]:
    """Of NPD's candidates, the best. Empty for a line that is not translated in one piece."""
    engine, symbols = translator.engine, translator.segmenter.vocabulary.symbols
    source, limit = translator.segmenter.encode(line), engine.architecture.max_draft_length
    if not 0 < len(source) <= engine.architecture.max_length:
        return []
    words = translator.shortlist.words([source]) if translator.shortlist else None
    encoded, lengths = encode(engine, [source], words)
    lengths = candidate_lengths(lengths, length_beam, limit).ravel()
    first = draft(engine, encoded, lengths, translator.blank_penalty)
    final = renew(engine, encoded, first, translator.masking)
    best = final.mean_log_probability().argmax() if length_beam > 1 else 0
    columns = first.tokens, first.confidence, unsure(first, translator.masking), final.tokens
    entries = (column[best][first.valid[best]].tolist() for column in columns)
    return [
        Token(draft=symbols[old], confidence=round(p, 3), masked=masked, final=symbols[new])
        for old, p, masked, new in zip(*entries, strict=True)
    ]


def explanation(translator: Translator, number: int, line: str, length_beam: int) -> str:
    tokens = explain(translator, line, length_beam)
    if not tokens:
        return f"Line {number} has no single draft: it is empty, or translated in parts."
    rows = [
        ["draft", *(token["draft"] for token in tokens)],
        ["confidence", *(f"{token['confidence']:.2f}" for token in tokens)],
        ["renewed", *(t["final"] * (t["masked"] or t["final"] != t["draft"]) for t in tokens)],
    ]
    return f"Line {number}\n{tabulate(rows, tablefmt='plain', disable_numparse=True)}"
