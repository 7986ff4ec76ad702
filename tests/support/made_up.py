"""Score files that no workflow wrote, and whose right reading is known."""

import numpy as np
from helpers import study_with

from renewnat.files import write_json
from renewnat.stages.evaluate.metrics import bleu_from

HOSTILE = r"R&D_1 100% <b> \x"


def as_in_the_paper(run, system):
    """How many of each sentence's 20 words a system gets right."""
    if not run.renews or system == "torch-draft":
        return 10
    strategy = {"target_tokens": 0, "mixed_tokens": 1}.get(run.training.strategy, -1)
    return 13 + system.endswith("npd") + strategy - (run.network.renew_layers != 2)


def describe(study, folder):
    write_json(folder / "scores/study.json", study.manifest().model_dump(mode="json"))


def write_scores(folder, *overlays, right=as_in_the_paper, alpha=0.5, sentences=None):
    """`sentences` gives a system's statistics, in place of 200 that are alike."""
    study = study_with(*overlays)
    describe(study, folder)
    latencies = {}
    for run in study.runs.values():
        systems = {}
        for name, decoding in study.systems_of(run).items():
            hits = right(run, name) + 2 * (run.seed - 1)
            rows = np.tile([hits] * 4 + [20] * 6 + [20 - hits, 20], (200, 1))
            if sentences:
                rows = sentences(run, name)
            metrics = ["bleu", "bleu_real_reference", "tokenized_bleu", "chrf", "repetition"]
            score = bleu_from(rows.sum(0)[:10].tolist())
            systems[name] = dict.fromkeys(metrics, score) | {"signature": "a|b"}
            systems[name]["sentences"] = [" ".join(map(str, row)) for row in rows.tolist()]
            systems[name]["decoding"] = decoding.model_dump()
            systems[name]["quoted"] = [f"output of {HOSTILE}"]
        for timed in dict.fromkeys(study.speed_figures.values()):
            for file, runs in study.timings_of(timed).items():
                for name, decoding in runs.get(run.name, {}).items():
                    timing = {"run": run.name, "system": name, "decoding": decoding.model_dump()}
                    timing["mean_ms"] = {"beam": 100, "native": 4}.get(name, 10)
                    timing["bleu"] = right(run, name) + 2 * (run.seed - 1)
                    latencies.setdefault(file, []).append(timing)
        token = {"draft": HOSTILE, "confidence": 0.1, "masked": True, "final": "b"}
        content = {
            "format_version": 4,
            "id": run.id,
            "repetition_on": "tokens",
            "run": run.model_dump(),
            "decoding": study.config.decoding.model_dump(),
            "tuned": {"alpha": alpha(run) if callable(alpha) else alpha},
            "valid_sacrebleu": 1,
            "valid_sweeps": {"alpha": {0.5: run.seed, 0: 0}, "delta": {0.3: 1}},
            "parameters": 5,
            "checkpoints": {"bleu": {1: 0, 2: 1}, "hardware": HOSTILE},
            "references_lack": "",
            "provenance": {"commit": None, "versions": {}},
            "examples": [{"source": HOSTILE, "reference": HOSTILE, "tokens": [token]}],
            "quoted": {"sources": [f"source {HOSTILE}"], "references": [f"reference {HOSTILE}"]},
            "source_lengths": "1 2 3 4 5 6 7 8 9 10 " * 20,
            "systems": systems,
        }
        write_json(folder / f"scores/runs/{run.name}.json", content)
    for direction, measured in latencies.items():
        timing = {"format_version": 4, "run_ids": {}, "hardware": HOSTILE, "sentences": 5}
        timing |= study.config.model_dump(include={"decoding", "timing"})
        write_json(
            folder / f"scores/timing/{direction}.json",
            timing | {"latencies": measured, "batched": measured},
        )


def noisy_sentences(bleu, count, random, shared):
    """Statistics with exactly this BLEU, to 0.01. `shared` is how hard each sentence is.

    On 3,003 of them a score is as unsure as WMT14's, by about 0.6, and a gain by about 0.26.
    """
    share = bleu / 100 + 0.17 * (shared - shared.mean()) + random.normal(0, 0.052, count)
    matches = np.round(25 * share.clip(0, 1)).astype(int)
    while lacking := round(bleu / 4 * count) - matches.sum():
        step = np.sign(lacking)
        free = np.flatnonzero((matches + step >= 0) & (matches + step <= 25))
        matches[random.choice(free, min(abs(lacking), len(free)), replace=False)] += step
    return np.column_stack([*[matches] * 4, np.full((count, 6), 25), 0 * matches, [25] * count])
