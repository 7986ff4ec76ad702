"""`renewnat score`: any files of translations."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from renewnat.config.corpus import Text
from renewnat.config.tokenizers import Tokenizer, tokenizer_for
from renewnat.errors import RenewNATError
from renewnat.files import read_aligned, read_versioned
from renewnat.runtime.model_folder import CONFIG_FILE, FORMAT_VERSION
from renewnat.stages.data import marks
from renewnat.stages.evaluate.metrics import bleu_statistics, bleu_with, score
from renewnat.stages.evaluate.scorer import tokenized_bleu
from renewnat.stages.evaluate.significance import Statistics, paired_bootstrap
from renewnat.text.words import normalize

# Scripts in which 13a finds no words, each with a language that is written in it.
UNSPACED = {
    "ja": "\u3040-\u30ff",
    "zh": "\u3400-\u9fff",
    "th": "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff",
}
ALSO_SUITED = {("zh", "ja-mecab"), ("zh", "ko-mecab")}  # these languages have Chinese characters
REGIONS = {"cn", "tw", "hk", "mo", "sg", "jp", "kr", "kp", "la", "kh", "mm", "bt"}


DETOKENIZE = "Give detokenized text, as `sacremoses detokenize` writes it."
FIXES = {
    marks.SGML: r"Take the sentences out first: sed -n 's/<seg[^>]*>\(.*\)<\/seg>/\1/p' FILE.",
    marks.TALKS: "Remove the lines with tags.",
    marks.GENERATED: "Take its D- lines, in the order of their numbers, and their third column.",
    marks.COLUMNS: "Keep only the sentences, as `cut -f2` does.",
    marks.SENTENCEPIECE: "Join them with spm_decode.",
    marks.BPE: f"Join them with sed 's/@@ //g'. {DETOKENIZE}",
    marks.ESCAPED: DETOKENIZE,
    marks.TOKENS: DETOKENIZE,
}
ANYWAY = "To score it as it is, give --trusted."


def _tokenizer(target: str) -> Tokenizer:
    language, _, rest = target.partition("-")
    # It matters only where the tokenizers differ, and zh-cn and en-MY are no pairs.
    pair = re.fullmatch("[a-z]{2,3}", rest) and rest not in REGIONS
    if pair and tokenizer_for(rest) != tokenizer_for(language):
        raise RenewNATError(
            f"--target {target} reads like a pair. Give one language, such as {rest}."
        )
    return tokenizer_for(target)


def _check_script(file: Path, lines: Sequence[str], tokenizer: Tokenizer) -> None:
    text = "".join(lines)
    for code, script in UNSPACED.items():
        suited = tokenizer_for(code)
        if len(re.findall(f"[{script}]", text)) > len(text) / 5:
            if tokenizer in (suited, "char") or (code, tokenizer) in ALSO_SUITED:
                return
            raise RenewNATError(
                f"{file}: the tokenizer {tokenizer} finds no words in its script. Give its "
                f"language, such as --target {code}, which takes the tokenizer {suited}. {ANYWAY}"
            )


def _check_plain(file: Path, lines: Sequence[str]) -> None:
    text = marks.Marks(FIXES)
    for number, line in enumerate(lines, start=1):
        text.add(line.strip(), number)
    if mark := text.found():
        raise RenewNATError(f"{file} holds {text.describe(mark)}. {FIXES[mark]} {ANYWAY}")


def _check_referenced(file: Path, lines: Sequence[str], truths: list[list[str]]) -> None:
    for number, (line, *theirs) in enumerate(zip(lines, *truths, strict=True), start=1):
        if normalize(line) and not any(theirs):
            raise RenewNATError(
                f"{file}, line {number} has no reference: that line of --ref is blank. Fill it "
                f"in, or remove it from every file. {ANYWAY}"
            )


def _without_blanks(truths: list[list[str]]) -> list[Any]:
    """sacreBLEU skips None, but takes a blank line for a reference that is always short enough."""
    rows = []
    for theirs in zip(*truths, strict=True):
        row = [line or None for line in theirs]
        if not any(row):
            row[0] = ""  # it needs one
        rows.append(row)
    return list(zip(*rows, strict=True))


def _text_of(model: Path) -> Text:
    if not (model / CONFIG_FILE).is_file():
        raise RenewNATError(f"{model} is not a model folder: it has no {CONFIG_FILE}.")
    stored = read_versioned(model / CONFIG_FILE, FORMAT_VERSION)
    return Text.checked(stored.get("text"), model / CONFIG_FILE, one_line=True)


def score_files(
    hypotheses: Path,
    references: Sequence[Path],
    sources: Path | None = None,
    baseline: Path | None = None,
    target: str = "en",
    trusted: bool = False,
    tokenized: bool = False,
    like: Path | None = None,
) -> dict[str, Any]:
    """`tokenized` adds the tables' BLEU: in the recipe of the model `like`, or else in WMT14's."""
    text = _text_of(like) if like else None
    if tokenized and not text:
        language = re.split("[-_]", target)[0].lower()
        given = {"source": language, "target": language, "subwords": "sentencepiece"}
        text = Text.checked(given, "--target", one_line=True)
    if text and len(references) > 1:
        raise RenewNATError("The tables' BLEU has one reference, so give --ref once.")
    target = text.target if text and like else target
    files = [hypotheses, *references, *filter(None, (sources, baseline))]
    columns = list(zip(*read_aligned(*files), strict=True))
    if not columns:
        raise RenewNATError(f"{hypotheses} and {references[0]} are empty.")
    ours, *others = ([*map(normalize, column)] for column in columns)
    truths, tokenizer = others[: len(references)], _tokenizer(target)
    if not trusted:
        written = dict(zip(files, columns, strict=True))
        for file in references:
            _check_plain(file, written[file])
            _check_script(file, written[file], tokenizer)
        for file in filter(None, (hypotheses, baseline)):
            _check_plain(file, written[file])
            _check_referenced(file, written[file], truths)
    as_in_tables = {"tokenized_bleu": tokenized_bleu(ours, truths[0], text, like)} if text else {}
    truths = _without_blanks(truths)
    scores = score(ours, truths[0], tokenizer, *truths[1:]) | as_in_tables
    if not baseline:
        return scores
    bleu = bleu_with(tokenizer)

    def statistics(lines: list[str]) -> Statistics:
        each = zip(lines, *truths, strict=True)
        found = (bleu.corpus_score([line], [[one] for one in theirs]) for line, *theirs in each)
        return np.array([[*map(bleu_statistics, found)]])

    difference = paired_bootstrap(statistics(ours), statistics(others[-1]))
    return scores | {
        "baseline_bleu": bleu.corpus_score(others[-1], truths).score,
        "p_value": difference.p,
    }
