"""A run's score file: all that a report may say about it."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from renewnat.config.addresses import without_secrets
from renewnat.config.decoding import Decoding, DecodingSettings
from renewnat.config.models import NatTraining
from renewnat.config.old_formats import upgraded_training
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


def run_record(
    run: AnyRun,
    sweeps: DecodingSettings,
    systems: dict[str, Decoding],
    translations: Path,
    segmenter: Segmenter,
    pairs: tuple[list[str], list[str]],
    facts: list[Path],
    examples: int,
    record: Path | None,
    pieces: Path | None,
    parents: Sequence[Path],
) -> dict[str, Any]:
    """What a run's scores on the test set and on the validation set have in common.

    `facts` are JSON files from earlier steps, such as the tuning, which are kept as they are.
    A pretrained teacher has no `record` of its training, and no `pieces`.
    """
    sources, references = pairs
    scorer = Scorer(run.direction.text, segmenter, references)
    scored = {}
    for name, decoding in systems.items():
        files = translations / f"{name}.txt", translations / f"pieces/{name}.txt"
        lines, subwords_written = zip(*read_aligned(*files), strict=True)
        scored[name] = scorer([*lines], [*subwords_written]) | {"decoding": decoding.model_dump()}
        scored[name]["quoted"] = spread(lines, examples)

    counts = pieces / "counts.json" if pieces and run.distilled else None
    found = {
        "id": run.id,
        "run": run.model_dump(mode="json"),
        "decoding": sweeps.model_dump(mode="json"),
        "distillation": read_json(counts) if counts and counts.exists() else {},
        **{key: value for file in facts for key, value in read_json(file).items()},
        "checkpoints": read_json(record) if record else {},
        "parents_updates": [upgraded_training(read_json(file))["updates"] for file in parents],
        **about_the_test_set(sources, scorer, segmenter, examples),
        "systems": scored,
    }
    if isinstance(run, Run):
        found |= _about_the_model(run, len(segmenter.vocabulary))
    return found


def score_run(
    run: AnyRun,
    sweeps: DecodingSettings,
    systems: dict[str, Decoding],
    translations: Path,
    subwords: Path,
    text: Path,
    valid_text: Path,
    more_tests: dict[str, Path],
    facts: list[Path],
    teacher: str | None,
    examples: int,
    output: Path,
    record: Path | None = None,
    pieces: Path | None = None,
    parents: Sequence[Path] = (),
) -> None:
    segmenter, pairs = Segmenter(subwords, run.direction.text), run.direction.read(text, "test")
    found = run_record(
        run,
        sweeps,
        systems,
        translations,
        segmenter,
        pairs,
        facts,
        examples,
        record,
        pieces,
        parents,
    )

    def scored_on(folder: str, cleaned: Path, split: str) -> dict[str, Any]:
        truths = [*map(segmenter.target.comparable, run.direction.read(cleaned, split)[1])]
        lines = {name: read_lines(translations / folder / f"{name}.txt") for name in systems}
        tokenizer = run.direction.text.bleu_tokenizer
        return {name: score([*each], truths, tokenizer) for name, each in lines.items()}

    for name, scores in scored_on("valid", valid_text, "valid").items():
        found["systems"][name]["valid_bleu"] = scores["bleu"]
    found["more_tests"] = {}
    for test, cleaned in more_tests.items():
        found["more_tests"][cleaned.name] = scored_on(f"tests/{test}", cleaned, "test")
    found |= {"teacher": teacher, "examples": read_json(translations / "examples.json")}
    write_record(output, found)


def _about_the_model(run: Run, vocabulary_size: int) -> dict[str, Any]:
    """What its settings leave unsaid. A run holds a method's own only where they are no default."""
    settings: dict[str, Any] = {"vocabulary_size": vocabulary_size}
    if not isinstance(run.training, NatTraining):  # tuning has counted a NAT model's parameters
        parameters = run.transformer(vocabulary_size).exact_parameters
        return {"more_settings": settings, "parameters": parameters}
    own = run.architecture(vocabulary_size).own
    training = run.training
    methods = [(run.base_model, own), (training.strategy, training.options())]
    for method, each in (*methods, (training.draft_loss, training.loss_options())):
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
        pairs = islice(pairs_in(folder, "test", direction.text), direction.held_out)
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
