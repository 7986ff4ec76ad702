"""The notes under a measured table: how its numbers came about, and what they cannot show."""

from collections.abc import Iterable, Iterator

from renewnat.config import sweeps
from renewnat.config.comparisons import TIMED_COLUMNS
from renewnat.config.decoding import listed
from renewnat.config.manifest import Row
from renewnat.stages.evaluate.significance import LEVEL, RESAMPLES
from renewnat.stages.report.results import Results, direction_label

Rows = tuple[Row, ...]

REHEARSAL = "This is a rehearsal: a few updates and sentences, whose scores mean nothing."
# Table 1's further columns, by the engine. Only stored timings have onnx.
INT8_SPEEDUPS = {"onnx_speedup": "onnx", "native_speedup": "native"}
ON_VALIDATION = "Checkpoints and decoding were chosen on this set, so its scores are optimistic."
CAVEATS = {
    "table2": "All rows share one base model, so a deeper row's gain includes that of depth.",
    "table3": "Only the strategies that replace just masked tokens can fall back to their draft.",
}


def notes(results: Results, artifact: str, metrics: list[str]) -> list[str]:
    """At most five, one for each topic. `metrics` are the table's columns."""
    topics = {
        "Scores": _on_scores(results, artifact, metrics),
        "Models": _on_models(results, artifact),
        "Decoding": _on_decoding(results, artifact, metrics),
        "Marks": _on_marks(results, artifact, metrics),
        "Speed": _on_speed(results, artifact, metrics),
    }
    found = []
    for topic, sentences in topics.items():
        found += paragraph(topic, sentences)
    return found


def paragraph(topic: str, sentences: Iterable[str]) -> list[str]:
    """One note, or none if there is nothing to say."""
    text = " ".join(dict.fromkeys(sentences))
    return [f"{topic}. {text}"] if text else []


def _on_scores(results: Results, artifact: str, metrics: list[str]) -> Iterator[str]:
    rows = results.artifacts[artifact]
    if results.is_rehearsal:
        yield REHEARSAL
    if results.is_on_validation(artifact):
        yield ON_VALIDATION
    else:
        yield from _on_test_sets(results, rows)
    yield from _on_metrics(results, rows, metrics, base_of(results, artifact))


def _on_models(results: Results, artifact: str) -> Iterator[str]:
    rows = results.artifacts[artifact]
    yield from _on_training(results, rows)
    yield from _on_sweeps(results, rows)
    if caveat := CAVEATS.get(results.papers_table(artifact) or ""):
        yield caveat
    if not results.is_on_validation(artifact):
        yield from _on_the_best_model(results, rows)


def _on_decoding(results: Results, artifact: str, metrics: list[str]) -> Iterator[str]:
    rows = results.artifacts[artifact]
    if "decoding" not in metrics and decodings_differ(results, artifact):
        for row in rows:
            if (words := decoding_in_words(results, artifact, row)) not in ("plain", "-"):
                yield f"{row.label}: {words}."
    for row in rows:
        if row.is_oracle:
            yield "An oracle row is given the reference's length, which no real system knows."
        tuned = results.runs.get(row.runs[0], {}).get("valid_sweeps", ())
        if row.decoding.length_beam > 1 and "length_weight" in tuned:
            yield "The validation set chose how much each length's probability counts in NPD."
        if row.base_model and (method := results.base_model(row.base_model)).weighs_length:
            yield f"{method.label} counts each length's probability when it ranks its candidates."


def _on_marks(results: Results, artifact: str, metrics: list[str]) -> Iterator[str]:
    if {"tokenized_bleu", "gain"} & set(metrics):
        yield from _on_significance(results, artifact)
    if not all(map(results.in_paper, results.artifacts[artifact])):
        yield "A row with § is not in the paper."


def base_of(results: Results, artifact: str) -> str:
    bases = {row.base for row in results.artifacts[artifact] if row.base} or {"-"}
    return bases.pop() if artifact.startswith("table-") and len(bases) == 1 else "its base model"


def engine_of(row: Row) -> str:
    if row.decoding.engine == "torch":
        return "torch" if row.base_model else "fairseq"
    return "CTranslate2" if row.decoding.engine == "ctranslate2" else f"{row.decoding.engine} int8"


def decoding_in_words(results: Results, artifact: str, row: Row) -> str:
    """Its engine, and what the row sets besides. What validation tuned is in the appendix."""
    if row.is_external:
        return "-"
    given, words = row.decoding.given(), []
    if row.decoding.engine != "torch" or artifact in results.speed_figures.values():
        words.append(engine_of(row))
    given.pop("engine", None)
    if not row.base_model and "beam" in given:
        words.append(f"beam {given['beam']}" if given["beam"] > 1 else "greedy")
    given.pop("beam", None)
    given |= given.pop("search", {}) | given.pop("rule_options", {})
    return ", ".join([*words, *listed(given)]) or "plain"


def decodings_differ(results: Results, artifact: str) -> bool:
    """In one of the config's own tables. The labels of the paper's tables say how."""
    rows = [row for row in results.artifacts[artifact] if row.key and not row.is_external]
    if artifact in results.speed_figures.values() and len(set(map(engine_of, rows))) > 1:
        return True
    return any(row.is_variant for row in rows)


def _on_sweeps(results: Results, rows: Rows) -> Iterator[str]:
    for candidate in dict.fromkeys(candidate for row in rows for candidate in row.when):
        rivals = results.candidates(sweeps.sweep_of(candidate))
        for row in rivals:
            if row.when[-1] == candidate and candidate in results.winners:
                yield (
                    f"{direction_label(row.direction)}: of {len(rivals)} candidates for {row.key}, "
                    f"the validation set chose {row.label}."
                )


def _directions(rows: Rows) -> list[str]:
    return list(dict.fromkeys(row.direction for row in rows))


def _on_metrics(results: Results, rows: Rows, metrics: list[str], base: str) -> Iterator[str]:
    if any(results.generated(row.direction) for row in rows):
        yield "A generated corpus checks the pipeline, not the method."
    if "gain" in metrics:
        yield f"The gain is in BLEU over {base}, with its 95% interval."
    if {"tokenized_bleu", "gain"} & set(metrics):
        yield (
            "BLEU is computed on the corpus's Moses tokens, or on cased tokens with split hyphens "
            "if it has none."
        )
        if not any(row.decoding.rule for row in rows):
            yield "Repeated words are not removed."
    for direction in _directions(rows):
        text, name = results.manifest.directions[direction].text, direction_label(direction)
        if text.comes_in_tokens:
            yield f"{name}: the corpus comes in tokens, and BLEU is on those."
        elif text.bleu_tokenizer != "13a" and not text.moses:
            yield f"{name}: BLEU is on the tokens of sacreBLEU's {text.bleu_tokenizer}."
        if lack := results.references_lack(direction):
            but = (
                "" if text.comes_in_tokens else ", for every metric but sacreBLEU (real reference)"
            )
            yield f"{name}: the references have their {lack} removed, like the training text{but}."
    if {"sacrebleu", "chrf"} & set(metrics):
        signatures = {str(each) for row in rows for each in results.values(row, "signature")}
        yield f"sacreBLEU and chrF use detokenized text ({' '.join(sorted(signatures))})."
    if "repetition" in metrics:
        if results.repetition_is_on_tokens:
            yield "Rep. is the share of tokens that repeat the token before them."
        else:
            yield (
                "Rep. was counted between spaces, which misses repeats beside punctuation. The "
                "paper counts tokens, and so does this study if it is run again."
            )
    if "comet" in metrics:
        yield f"COMET model: {results.config['comet'] or 'none (see the setting comet)'}."


def _on_test_sets(results: Results, rows: Rows) -> Iterator[str]:
    for direction in _directions(rows):
        text = results.manifest.directions[direction].text
        for test, overlap in results.overlaps(direction).items():
            sources, references = overlap[text.source], overlap[text.target]
            if sources or references:
                yield (
                    f"{direction_label(direction)}: of {overlap['pairs']:,} pairs in {test}, "
                    f"{sources:,} sources and {references:,} references are in the training text."
                )


def _on_training(results: Results, rows: Rows) -> Iterator[str]:
    if (scale := results.config.get("scale", 1)) != 1:
        yield f"Every training had {scale:g} times its budget."
    if sample := results.config.get("sample"):
        yield f"Training had a sample of at most {sample:,} pairs, and as many monolingual lines."
    if held_out := results.config.get("sample_held_out"):
        yield f"Only the first {held_out:,} sentences of each validation and test set were used."
    if heirs := dict.fromkeys(row.label for row in rows if results.starts_from_its_teacher(row)):
        yield f"These rows start from the teacher's weights, with every seed: {'; '.join(heirs)}."
    for row in rows:
        scores, name = results.runs.get(row.runs[0]), direction_label(row.direction)
        if not scores:
            continue
        for run in row.runs:
            if results.updates(run) != results.budget(run):
                seed = f", seed {results.runs[run]['run']['seed']}" if row.runs[1:] else ""
                yield (
                    f"{name}: {row.label}{seed} was finished after {results.updates(run):,} of "
                    f"{results.budget(run):,} updates."
                )
        if row.is_external:
            yield f"{row.label} was trained elsewhere, and only its translations are scored here."
        if tests := (scores.get("distillation") or {}).get("test_sources"):
            yield f"{name}: the distilled text holds {tests} test sources."
        if teacher := scores["run"].get("pretrained"):
            commit = f", at commit {scores['hub_commit']}" if scores["hub_commit"] else ""
            precision = "" if teacher.get("dictionaries") else ", in int8"
            yield f"{name}: the teacher is {teacher['model']}{precision}{commit}."


def _on_significance(results: Results, artifact: str) -> Iterator[str]:
    rows, base = results.artifacts[artifact], base_of(results, artifact)
    seeds = max(len(row.runs) for row in rows)
    differs = f"A score with † differs from {base} at p < {LEVEL}"
    if seeds == 1:
        yield f"{differs} (paired bootstrap, {RESAMPLES} samples)."
        yield "Each model is trained once, so p does not cover the variation between seeds."
    else:
        yield f"± is the standard deviation over {seeds} seeds."
        yield f"{differs}, over seeds and test sentences together."
        if any(len(row.runs) == 1 for row in rows):
            yield "A row without ± is trained once, and its p ignores the choice of seed."
        if any(results.runs.get(row.runs[0], {}).get("run", {}).get("distilled") for row in rows):
            yield "The seeds share one teacher, so p ignores the choice of teacher."

    idle = {row: results.seeds_that_renew_nothing(row) for row in rows}
    if any(idle.values()):
        yield "A score with ‡ is the draft alone, because renewing nothing was best on validation."
    for row, some in idle.items():
        if some and len(row.runs) > 1:
            yield f"‡ {row.label}, {direction_label(row.direction)}: {seeds_in_words(some)}."


def seeds_in_words(seeds: list[int]) -> str:
    return f"{'seeds' if len(seeds) > 1 else 'seed'} {', '.join(map(str, seeds))}"


def _on_the_best_model(results: Results, rows: Rows) -> Iterator[str]:
    names: dict[str, str] = {}  # of each run, by the first row that decodes it as its model does
    for row in rows:
        if row.decoding.given().keys() <= {"engine"}:
            for run, seed in zip(row.runs, results.seeds(row), strict=False):
                names.setdefault(run, f"{row.label}, seed {seed}" if row.runs[1:] else row.label)
    ranking = results.one_pass_ranking({run for row in rows for run in row.runs})
    if not ranking or (best := next(iter(ranking))) not in names:
        return
    note = (
        f"models/best is {names[best]}: of the one-pass models it has the best validation "
        f"sacreBLEU, {ranking.pop(best):.2f}"
    )
    if ranking:
        second, score = next(iter(ranking.items()))
        note += f", before {names.get(second, second)} with {score:.2f}"
    yield f"{note}."


def _on_speed(results: Results, artifact: str, metrics: list[str]) -> Iterator[str]:
    if not {*INT8_SPEEDUPS, *TIMED_COLUMNS} & set(metrics):
        return
    rows = results.artifacts[artifact]
    if artifact == "table1":
        references = {results.reference(direction) for direction in _directions(rows)}
        timed = [row for row in rows if row.label in references]
        if not timed:
            yield "There is no speed-up, because the study has no Transformer to compare with."
            return
        reference = timed[0].label
        whose = "fairseq's" if timed[0].decoding.engine == "torch" else "its"
        search = "beam" if timed[0].decoding.beam > 1 else "greedy"
        yield (
            f"Speed-up is at batch size 1, from raw text to raw text, over {reference} in "
            f"{whose} {search} search, as the mean over the directions."
        )
        if "speedup" in metrics:
            yield (
                "Both sides run eager torch (bfloat16 on a GPU that has it, and else fp32). The "
                "NAT models' attention is fused, and that of fairseq's decoder is not, which "
                "favours them."
            )
        else:
            yield "The int8 engines are for CPUs only, and the Transformer runs eager torch."
        if any(row.decoding.engine == "ctranslate2" for row in rows):
            yield "Only a pretrained teacher runs on CTranslate2 instead."
        if results.config["decoding"]["ranker"] == "teacher":
            yield "NPD's time includes the teacher, on CTranslate2."
    else:
        yield (
            "Times are from raw text to raw text. Speed-up is at batch size 1, over "
            f"{base_of(results, artifact)}, and batches have {results.batch_sizes} sentences."
        )
    for direction in _directions(rows):
        timing = results.timing(artifact, direction)
        if "disturbed" in timing:
            yield (
                f"{direction_label(direction)} is not timed: {timing['disturbed']}. Start the "
                "study again on an idle machine."
            )
        elif timing:
            yield f"Timed on {timing['sentences']} test sentences. Hardware: {timing['hardware']}."
    if not results.config["timing"].get("idle_only", True):
        yield "Other work may have disturbed the timing, as timing.idle_only is false."
