"""A run's score file: all that a report may say about it."""

import platform
import subprocess
from collections import Counter
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sacrebleu import BLEU

from renewnat.config.corpus import Moses
from renewnat.config.models import Decoding, NatNetwork
from renewnat.config.runs import Run
from renewnat.evaluation.metrics import bleu_from, bleu_statistics, bleu_with, repeats, score
from renewnat.files import read_aligned, read_json, write_json
from renewnat.study.study import SCORES_FORMAT_VERSION
from renewnat.text.segmenter import Segmenter
from renewnat.text.words import MosesWords

# The NAT papers' convention for WMT14, for corpora that have no Moses recipe of their own.
CASED_MOSES = Moses(
    normalize_punctuation=False,
    strip_diacritics=False,
    split_hyphens=True,
    case="keep",
    max_words=1,
    max_ratio=None,
)


def provenance() -> dict[str, Any]:
    checkout = Path(__file__).parents[2]
    commit = None
    if (checkout / ".git").exists():
        command = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--abbrev=12"]
        commit = subprocess.run(command, capture_output=True, text=True).stdout.strip()
    packages = ("renewnat", "torch", "ctranslate2", "onnxruntime", "sacrebleu", "snakemake")
    versions = {"python": platform.python_version()} | {name: version(name) for name in packages}
    return {"commit": commit, "versions": versions}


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
    decoding: Decoding,
    translations: Path,
    subwords: Path,
    text: Path,
    trained: Path,
    facts: list[Path],
    output: Path,
) -> None:
    """`facts` are JSON files from earlier steps, such as the tuning, which are kept as they are."""
    sources, references = run.direction.read(text, "test")
    segmenter = Segmenter(subwords, run.direction.text)
    scorer = Scorer(run, segmenter, references)
    systems = {}
    for file in sorted(translations.glob("*.txt")):
        lines, pieces = zip(*read_aligned(file, translations / "pieces" / file.name), strict=True)
        systems[file.stem] = scorer(list(lines), list(pieces))
        if file.stem.startswith("onnx"):
            del systems[file.stem]["sentences"]  # no test or figure reads them
    examples = translations / "examples.json"
    write_json(
        output,
        {
            "format_version": SCORES_FORMAT_VERSION,
            "id": run.id,
            "run": run.model_dump(mode="json"),
            "decoding": decoding.model_dump(mode="json"),
            **{key: value for file in facts for key, value in read_json(file).items()},
            "checkpoints": read_json(trained),
            "references_lack": segmenter.target.lost(),
            "provenance": provenance(),
            "examples": read_json(examples) if run.role == "nat" else [],
            "source_lengths": " ".join(str(len(segmenter.split(line))) for line in sources),
            "systems": systems,
        },
    )


def count_unalignable(run: Run, pieces: Path, output: Path) -> None:
    """Training pairs whose target, with a blank between repeats, is longer than their draft."""
    assert isinstance(run.network, NatNetwork)
    languages = run.direction.text.source, run.direction.text.target
    too_long = Counter(
        sum(repeats(target)) > run.network.upsampling * len(source.split())
        for source, target in read_aligned(*(pieces / f"train.{each}" for each in languages))
    )
    write_json(output, {"unalignable": too_long[True], "training_pairs": too_long.total()})


def record_corpus(corpus_id: str, pieces: Path, downloads: list[Path], output: Path) -> None:
    files = [read_json(record) for record in dict.fromkeys(downloads)]
    content = {"format_version": SCORES_FORMAT_VERSION, "id": corpus_id, "files": files}
    write_json(output, content | read_json(pieces / "counts.json"))
