"""That the benchmark runs, at a tiny size. No time is judged here."""

import pytest
from helpers import ROOT

from renewnat.cli.bench import run


@pytest.mark.parametrize(("training", "batches"), [(False, [1, 32]), (True, [32])])
def test_every_system_is_timed_at_every_batch_size(monkeypatch, fairseq_python, training, batches):
    monkeypatch.chdir(ROOT)
    rows = run.bench(threads=1, rounds=1, training=training, direction="generated.de-en", words=500)
    systems = run.TRAINING if training else run.TRANSLATING
    assert [(row["system"], row["batch"]) for row in rows] == [
        (s, b) for b in batches for s in systems
    ]
    assert all(
        row["quartiles_ms"][1] >= row["median_ms"] > 0 and row["peak_mb"] > 10 for row in rows
    )
    assert len(run.as_table(rows).splitlines()) == len(rows) + 2


def test_a_shallow_model_without_renewal_is_not_taken_for_a_bypass(monkeypatch, fairseq_python):
    monkeypatch.chdir(ROOT)
    rows = run.bench(1, 1, False, *run.SIZES["small"], only=["base-native"])
    assert [row["batch"] for row in rows] == [1, 32]
