import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from renewnat.stages.train.checkpoints import BestCheckpoints


def record(folder, update, bleu):
    """Each time through a new object, as after a restart."""
    best = BestCheckpoints(folder, 5)
    best.record(update, bleu, {"weight": np.array([float(update)])})
    return best


@given(st.lists(st.sampled_from([0, 9.5, 10.25, 10.2501, 30, 100]), min_size=1, max_size=14))
def test_exactly_the_best_five_are_averaged(tmp_path_factory, scores):
    folder = tmp_path_factory.mktemp("checkpoints")
    for update, bleu in enumerate(scores, start=1):
        best = record(folder, update, bleu)
    ranked = sorted(((bleu, update) for update, bleu in enumerate(scores, 1)), reverse=True)
    expected = sorted(update for _, update in ranked[:5])
    assert best.best() == expected
    assert best.average()["weight"].item() == pytest.approx(sum(expected) / len(expected))
    assert len(list(folder.glob("*.safetensors"))) <= 6


def test_a_validation_that_a_kill_undid_displaces_nothing(tmp_path):
    for update, bleu in [(1, 11), (2, 12), (3, 13), (4, 14), (5, 15), (6, 99), (6, 1)]:
        best = record(tmp_path, update, bleu)
    assert best.best() == [1, 2, 3, 4, 5]
    assert best.average()["weight"].item() == 3
