"""The score file of another system's translations, in the same conventions as a run's."""

from pathlib import Path

from renewnat.config.corpus import Text
from renewnat.config.decoding import DecodingSettings
from renewnat.config.external import SYSTEM, External
from renewnat.errors import RenewNATError
from renewnat.files import read_aligned, sha256
from renewnat.stages.data import marks
from renewnat.stages.distill.given import without_marks
from renewnat.stages.evaluate.metrics import bleu_with
from renewnat.stages.evaluate.records import write_record
from renewnat.stages.evaluate.score_files import FIXES
from renewnat.stages.evaluate.scorer import Scorer
from renewnat.stages.evaluate.scores import about_the_test_set
from renewnat.text.moses import CASED_MOSES
from renewnat.text.pieces import MARK
from renewnat.text.sampling import spread
from renewnat.text.segmenter import Segmenter
from renewnat.text.words import normalize, words_for

OF_TOKENS = marks.SENTENCEPIECE, marks.BPE, marks.ESCAPED, marks.TOKENS


def _check_form(system: External, lines: list[str]) -> None:
    """`tokenized: false` is the user's word that the lines are plain."""
    if system.tokenized is False:
        return
    text = marks.Marks(mark for mark in FIXES if not (system.tokenized and mark in OF_TOKENS))
    for number, line in enumerate(lines, start=1):
        text.add(line.strip(), number)
    if mark := text.found():
        key = f"variants.{system.variant}.tokenized"
        fix = f"Set {key} to true." if mark in OF_TOKENS else FIXES[mark]
        raise RenewNATError(
            f"{system.file} holds {text.describe(mark)}. {fix} To score it as it is, set {key} "
            "to false."
        )


def _both_forms(
    lines: list[str], tokenized: bool, text: Text, subwords: Path | None
) -> tuple[list[str], list[str]]:
    """Detokenized, and in the tokens of the corpus's recipe."""
    if tokenized and any(MARK in line for line in lines):  # SentencePiece's pieces spell raw text
        lines, tokenized = [without_marks(line) for line in lines], False
    words = words_for(text.target, text.moses, subwords)
    if not tokenized:
        return lines, [" ".join(words.recase(words.tokenize(line))) for line in lines]
    tokens = [without_marks(line) for line in lines]
    moses = words if text.moses else words_for(text.target, CASED_MOSES)
    detokenized = [moses.detokenize(line.split()) for line in tokens]
    return detokenized, [" ".join(words.recase(words.comparable(line).split())) for line in tokens]


def given_lines(system: External, text: Path) -> list[str]:
    """`text` is the cleaned corpus, whose test set they must match."""
    file, target = system.file.expanduser(), system.direction.text.target
    given = [line for line, _ in read_aligned(file, text / f"test.{target}")]
    if sha256(file) != system.sha256:
        raise RenewNATError(f"{system.file} has changed since the workflow began. Start it again.")
    _check_form(system, given)
    return [normalize(line) for line in given[: system.direction.held_out]]


def detokenized(system: External, text: Path) -> list[str]:
    """Without the case and diacritics that the corpus's references have lost."""
    form = system.direction.text
    lines, _ = _both_forms(given_lines(system, text), bool(system.tokenized), form, None)
    return [*map(words_for(form.target, form.moses).comparable, lines)]


def score_external(
    system: External,
    sweeps: DecodingSettings,
    subwords: Path,
    text: Path,
    examples: int,
    output: Path,
) -> None:
    form, (sources, references) = system.direction.text, system.direction.read(text, "test")
    lines, tokens = _both_forms(given_lines(system, text), bool(system.tokenized), form, subwords)
    segmenter = Segmenter(subwords, form)
    scorer, words = Scorer(form, segmenter, references), words_for(form.target, form.moses)
    scores = scorer([words.comparable(line) for line in lines], tokens)
    if not form.comes_in_tokens:  # it may write the capitals and diacritics that our models lack
        real = bleu_with(form.bleu_tokenizer).corpus_score(lines, [references])
        scores["bleu_real_reference"] = real.score
    record = {
        "id": system.id,
        "decoding": sweeps.model_dump(mode="json"),
        "run": system.model_dump(mode="json", exclude={"file"}),
        "checkpoints": {},
        "examples": [],
        "systems": {SYSTEM: scores | {"decoding": {}, "quoted": spread(lines, examples)}},
    }
    write_record(output, record | about_the_test_set(sources, scorer, segmenter, examples))
