"""That the benchmark runs, at a tiny size. No time is judged here."""

import pytest
from helpers import ROOT

from renewnat.cli.bench import run
from renewnat.cli.bench.setup import LENGTH
from renewnat.stages.evaluate.race import take_turns

SECONDS = [8.0, 0.8, 2.4, 1.6, 3.2]  # of five turns
# A turn is eight calls with one sentence, or one call with 32.
MILLISECONDS = {1: (300, [200, 400]), 32: (2400, [1600, 3200])}
TOKENS_A_TURN = {1: 8 * LENGTH, 32: 32 * LENGTH}


def take_turns_with_known_times(entrants, turns):
    """The systems really run, and only the clock's readings are replaced."""
    results = take_turns(entrants, turns)
    for timed in results:
        assert len(timed.seconds) == 1
        timed.seconds[:] = SECONDS
    return results


@pytest.mark.parametrize(("training", "batches"), [(False, [1, 32]), (True, [32])])
def test_every_system_is_timed_at_every_batch_size(monkeypatch, fairseq_python, training, batches):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr(run, "take_turns", take_turns_with_known_times)
    rows = run.bench(threads=1, rounds=1, training=training, direction="generated.de-en", words=500)
    systems = run.TRAINING if training else run.TRANSLATING
    assert [(row["system"], row["batch"]) for row in rows] == [
        (s, b) for b in batches for s in systems
    ]
    for row in rows:
        assert (row["median_ms"], row["quartiles_ms"]) == MILLISECONDS[row["batch"]]
        assert row["tokens_per_second"] == round(TOKENS_A_TURN[row["batch"]] / 2.4)
        assert row["peak_mb"] > 10
    assert len(run.as_table(rows).splitlines()) == len(rows) + 2


def test_a_shallow_model_without_renewal_is_not_taken_for_a_bypass(monkeypatch, fairseq_python):
    monkeypatch.chdir(ROOT)
    rows = run.bench(1, 1, False, *run.SIZES["small"], only=["base-native"])
    assert [row["batch"] for row in rows] == [1, 32]
