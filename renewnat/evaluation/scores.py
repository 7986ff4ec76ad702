"""A run's score file: all that a report may say about it."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from sacrebleu import BLEU

from renewnat.config.decoding import Decoding, Sweeps
from renewnat.config.pretrained import AnyRun
from renewnat.config.runs import Run
from renewnat.evaluation.metrics import bleu_from, bleu_statistics, bleu_with, repeats, score
from renewnat.evaluation.records import provenance, write_record
from renewnat.export.card import write_card
from renewnat.files import read_aligned, read_json, read_lines, write_json
from renewnat.text.moses import CASED_MOSES
from renewnat.text.segmenter import Segmenter
from renewnat.text.words import MosesWords, merged


def _unmarked(pieces: str) -> str:
    return " ".join(merged(pieces.split()))


class Scorer:
    def __init__(self, run: AnyRun, segmenter: Segmenter, references: list[str]) -> None:
        self.segmenter, self.text = segmenter, run.direction.text
        self.given_references = references
        self.references = [segmenter.target.comparable(line) for line in references]
        self.real_references = self.references if self.text.comes_in_tokens else references
        self.tokenize = cache(self._tokenizer())

    def _tokenizer(self) -> Callable[[str], str]:
        """For tokenized BLEU."""
        text = self.text
        if text.segmented:
            return _unmarked
        if text.bleu_tokenizer != "13a" and not text.moses:
            return bleu_with(text.bleu_tokenizer).tokenizer
        words = self.segmenter.target if text.moses else MosesWords(text.target, CASED_MOSES, None)
        return lambda line: " ".join(words.recase(words.tokenize(line)))

    def __call__(self, lines: list[str], pieces: list[str]) -> dict[str, Any]:
        tokenized = map(_unmarked, pieces) if self.text.moses else map(self.tokenize, lines)
        bleu = BLEU(tokenize="none", force=True)
        statistics = [
            bleu_statistics(bleu.corpus_score([tokens], [[self.tokenize(reference)]]))
            for tokens, reference in zip(tokenized, self.given_references, strict=True)
        ]
        tokenizer = self.text.bleu_tokenizer
        real = bleu_with(tokenizer).corpus_score(lines, [self.real_references])
        return score(lines, self.references, tokenizer) | {
            "bleu_real_reference": real.score,
            "tokenized_bleu": bleu_from([*map(sum, zip(*statistics, strict=True))]),
            # For each sentence: tokenized BLEU's ten statistics, its repeats, and its words.
            "sentences": [
                " ".join(map(str, (*numbers, *repeats(line, tokenizer))))
                for numbers, line in zip(statistics, lines, strict=True)
            ],
        }


def score_run(
    run: AnyRun,
    sweeps: Sweeps,
    systems: dict[str, Decoding],
    translations: Path,
    subwords: Path,
    text: Path,
    more_tests: dict[str, Path],
    facts: list[Path],
    model: Path,
    credit: str | None,
    output: Path,
    trained: Path | None = None,
    pieces: Path | None = None,
) -> None:
    """`facts` are JSON files from earlier steps, such as the tuning, which are kept as they are.

    The MODEL gets its card here, where its scores are first known. A pretrained teacher has
    no card, no `trained` and no `pieces`.
    """
    sources, references = run.direction.read(text, "test")
    segmenter = Segmenter(subwords, run.direction.text)
    scorer = Scorer(run, segmenter, references)
    scored = {}
    for name, decoding in systems.items():
        files = translations / f"{name}.txt", translations / f"pieces/{name}.txt"
        lines, subwords_written = zip(*read_aligned(*files), strict=True)
        scored[name] = scorer([*lines], [*subwords_written]) | {"decoding": decoding.model_dump()}
        if name.startswith("onnx"):
            del scored[name]["sentences"]  # no test or figure reads them

    def scored_on(test: str, folder: Path) -> dict[str, Any]:
        truths = [*map(segmenter.target.comparable, run.direction.read(folder, "test")[1])]
        found = {name: read_lines(translations / f"tests/{test}/{name}.txt") for name in systems}
        tokenizer = run.direction.text.bleu_tokenizer
        return {name: score([*lines], truths, tokenizer) for name, lines in found.items()}

    # The first release counted no given text.
    counts = pieces / "counts.json" if pieces and run.distilled else None
    record = {
        "id": run.id,
        "run": run.model_dump(mode="json"),
        "decoding": sweeps.model_dump(mode="json"),
        "distillation": read_json(counts) if counts and counts.exists() else {},
        **{key: value for file in facts for key, value in read_json(file).items()},
        "checkpoints": read_json(trained) if trained else {},
        "references_lack": segmenter.target.lost(),
        "provenance": provenance(),
        "examples": read_json(translations / "examples.json"),
        "source_lengths": " ".join(str(len(segmenter.split(line))) for line in sources),
        "systems": scored,
        "more_tests": {folder.name: scored_on(test, folder) for test, folder in more_tests.items()},
    }
    if isinstance(run, Run):
        write_card(model, run, record, credit)
    write_record(output, record)


def count_unalignable(run: Run, pieces: Path, output: Path) -> None:
    """Training pairs whose target is longer than their draft."""
    own = run.architecture(vocabulary_size=1).own
    languages = run.direction.text.source, run.direction.text.target
    too_long = Counter(
        own.positions_needed(target.split()) > own.longest_draft(run.network, len(source.split()))
        for source, target in read_aligned(*(pieces / f"train.{each}" for each in languages))
    )
    write_json(output, {"unalignable": too_long[True], "training_pairs": too_long.total()})


def record_corpus(
    corpus_id: str, pieces: Path, tested: Path, downloads: list[Path], output: Path
) -> None:
    """`tested` is the cleaned text that has today's test set."""
    counts, test = read_json(pieces / "counts.json"), read_json(tested / "counts.json")
    counts["pairs"]["test"], counts["overlap"] = test["pairs"]["test"], test["overlap"]
    files = [read_json(record) for record in dict.fromkeys(downloads)]
    write_record(output, {"id": corpus_id, "files": files} | counts)
