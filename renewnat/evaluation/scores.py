"""A run's score file: all that a report may say about it."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from sacrebleu import BLEU

from renewnat.config.decoding import Decoding, Sweeps
from renewnat.config.runs import Run
from renewnat.evaluation.metrics import bleu_from, bleu_statistics, bleu_with, repeats, score
from renewnat.evaluation.records import provenance, write_record
from renewnat.export.card import write_card
from renewnat.files import read_aligned, read_json, write_json
from renewnat.text.moses import CASED_MOSES
from renewnat.text.segmenter import Segmenter
from renewnat.text.words import MosesWords


class Scorer:
    def __init__(self, run: Run, segmenter: Segmenter, references: list[str]) -> None:
        self.segmenter, self.text = segmenter, run.direction.text
        self.real_references = references
        self.references = [segmenter.target.comparable(line) for line in references]
        self.tokenize = cache(self._tokenizer())

    def _tokenizer(self) -> Callable[[str], str]:
        """For tokenized BLEU."""
        text = self.text
        if text.bleu_tokenizer != "13a" and not text.moses:
            return bleu_with(text.bleu_tokenizer).tokenizer
        words = self.segmenter.target if text.moses else MosesWords(text.target, CASED_MOSES, None)
        return lambda line: " ".join(words.recase(words.tokenize(line)))

    def __call__(self, lines: list[str], pieces: list[str]) -> dict[str, Any]:
        if self.text.moses:
            tokenized = [" ".join(self.segmenter.pieces.join(line.split())) for line in pieces]
        else:
            tokenized = [*map(self.tokenize, lines)]
        bleu = BLEU(tokenize="none", force=True)
        statistics = [
            bleu_statistics(bleu.corpus_score([tokens], [[self.tokenize(reference)]]))
            for tokens, reference in zip(tokenized, self.real_references, strict=True)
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
    run: Run,
    sweeps: Sweeps,
    systems: dict[str, Decoding],
    translations: Path,
    subwords: Path,
    text: Path,
    trained: Path,
    facts: list[Path],
    pieces: Path,
    model: Path,
    credit: str | None,
    output: Path,
) -> None:
    """`facts` are JSON files from earlier steps, such as the tuning, which are kept as they are.

    The MODEL gets its card here, where its scores are first known.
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
    counts = pieces / "counts.json"  # the first release counted no given text
    record = {
        "id": run.id,
        "run": run.model_dump(mode="json"),
        "decoding": sweeps.model_dump(mode="json"),
        "distillation": read_json(counts) if run.distilled and counts.exists() else {},
        **{key: value for file in facts for key, value in read_json(file).items()},
        "checkpoints": read_json(trained),
        "references_lack": segmenter.target.lost(),
        "provenance": provenance(),
        "examples": read_json(translations / "examples.json"),
        "source_lengths": " ".join(str(len(segmenter.split(line))) for line in sources),
        "systems": scored,
    }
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
