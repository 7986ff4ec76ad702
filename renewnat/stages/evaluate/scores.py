"""A run's score file: all that a report may say about it."""

from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

from renewnat.config.addresses import without_secrets
from renewnat.config.decoding import Decoding, DecodingSettings
from renewnat.config.models import NatTraining
from renewnat.config.pretrained import AnyRun
from renewnat.config.runs import Direction, Run
from renewnat.files import read_aligned, read_json, read_lines, write_json
from renewnat.stages.data.overlap import HeldOut, pairs_in
from renewnat.stages.evaluate.metrics import score
from renewnat.stages.evaluate.records import provenance, write_record
from renewnat.stages.evaluate.scorer import Scorer
from renewnat.text.sampling import spread
from renewnat.text.segmenter import Segmenter


def about_the_test_set(
    sources: list[str], scorer: Scorer, segmenter: Segmenter, examples: int
) -> dict[str, Any]:
    shown = spread(sources, examples)
    if scorer.text.comes_in_tokens:
        shown = [segmenter.source.comparable(source) for source in shown]
    return {
        "references_lack": segmenter.target.lost(),
        "repetition_on": "tokens",
        "provenance": provenance(),
        "source_lengths": " ".join(str(len(segmenter.split(line))) for line in sources),
        "quoted": {"sources": shown, "references": spread(scorer.real_references, examples)},
    }


def score_run(
    run: AnyRun,
    sweeps: DecodingSettings,
    systems: dict[str, Decoding],
    translations: Path,
    subwords: Path,
    text: Path,
    more_tests: dict[str, Path],
    facts: list[Path],
    teacher: str | None,
    examples: int,
    output: Path,
    trained: Path | None = None,
    pieces: Path | None = None,
) -> None:
    """`facts` are JSON files from earlier steps, such as the tuning, which are kept as they are.

    A pretrained teacher has no `trained` and no `pieces`.
    """
    sources, references = run.direction.read(text, "test")
    segmenter = Segmenter(subwords, run.direction.text)
    scorer = Scorer(run.direction.text, segmenter, references)
    scored = {}
    for name, decoding in systems.items():
        files = translations / f"{name}.txt", translations / f"pieces/{name}.txt"
        lines, subwords_written = zip(*read_aligned(*files), strict=True)
        scored[name] = scorer([*lines], [*subwords_written]) | {"decoding": decoding.model_dump()}
        scored[name]["quoted"] = spread(lines, examples)

    def scored_on(test: str, folder: Path) -> dict[str, Any]:
        truths = [*map(segmenter.target.comparable, run.direction.read(folder, "test")[1])]
        found = {name: read_lines(translations / f"tests/{test}/{name}.txt") for name in systems}
        tokenizer = run.direction.text.bleu_tokenizer
        return {name: score([*lines], truths, tokenizer) for name, lines in found.items()}

    counts = pieces / "counts.json" if pieces and run.distilled else None
    record = {
        "id": run.id,
        "teacher": teacher,
        "run": run.model_dump(mode="json"),
        "decoding": sweeps.model_dump(mode="json"),
        "distillation": read_json(counts) if counts and counts.exists() else {},
        **{key: value for file in facts for key, value in read_json(file).items()},
        "checkpoints": read_json(trained) if trained else {},
        **about_the_test_set(sources, scorer, segmenter, examples),
        "examples": read_json(translations / "examples.json"),
        "systems": scored,
        "more_tests": {folder.name: scored_on(test, folder) for test, folder in more_tests.items()},
    }
    if isinstance(run, Run):
        record |= _about_the_model(run, len(segmenter.vocabulary))
    write_record(output, record)


def _about_the_model(run: Run, vocabulary_size: int) -> dict[str, Any]:
    """What its settings leave unsaid. A run holds a method's own only where they are no default."""
    settings: dict[str, Any] = {"vocabulary_size": vocabulary_size}
    if not isinstance(run.training, NatTraining):  # tuning has counted a NAT model's parameters
        parameters = run.transformer(vocabulary_size).exact_parameters
        return {"more_settings": settings, "parameters": parameters}
    own = run.architecture(vocabulary_size).own
    for method, each in ((run.base_model, own), (run.training.strategy, run.training.options())):
        for key, value in each.model_dump(mode="json").items():
            settings[f"{method}.{key}"] = value
    return {"more_settings": settings}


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
    direction: Direction,
    pieces: Path,
    cleaned: Path,
    tested: Path,
    more_tests: list[Path],
    downloads: list[Path],
    output: Path,
) -> None:
    """`tested` is the cleaned text that has today's test set. Any of the corpus's directions do."""
    counts, test = read_json(pieces / "counts.json"), read_json(tested / "counts.json")
    counts["pairs"]["test"], counts["overlap"] = test["pairs"]["test"], test["overlap"]

    def overlap(folder: Path) -> tuple[dict[str, int], int]:
        pairs = islice(pairs_in(folder, "test", direction.text), direction.rehearsed)
        held_out = HeldOut(pairs, direction.text)
        for pair in pairs_in(cleaned, "train", direction.text):
            held_out.meet(pair)
        return held_out.overlap(), len(held_out.pairs)

    if direction.sample:
        counts["overlap"], counts["pairs"]["test"] = overlap(tested)
    counts["more_tests"] = {}
    for folder in more_tests:
        found, size = overlap(folder)
        counts["more_tests"][folder.name] = found | {"pairs": size}
    files = without_secrets([read_json(record) for record in dict.fromkeys(downloads)])
    ids = {"id": direction.corpus_id, "test_id": direction.test_corpus}
    write_record(output, ids | {"files": files} | counts)
