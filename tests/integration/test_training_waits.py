"""What an update asks of the simulated GPU."""

import pytest
from helpers import AUTHORS, nat_run
from trainings import BUDGET, FOUR_GPUS, ONE_GPU, TEACHER, with_training

from renewnat.files import read_json

pytestmark = pytest.mark.simulated_gpu

LAYERS = {"encoder_layers": 6, "decoder_layers": 6}
PAPERS = nat_run("glat", **AUTHORS, **LAYERS, renew_layers=2, dropout=0.1)
PAPERS = with_training(PAPERS, **BUDGET | {"optimizer": "fairseq_adam"}, clip_norm=5)
DEEP_TEACHER = TEACHER.but(network=TEACHER.network.but(**LAYERS, width=16, feed_forward=32))

# From one update to the next, so with all that the loop does between them.
COUNT_THE_SECOND_UPDATE = """
from renewnat.files import write_json
updates = loop.Loop._updates
def counted(self):
    cuda = torch.overrides._get_current_function_mode()
    for update, tokens in updates(self):
        if update == 2 and self.is_data_parallel_master:
            write_json(self.checkpoints / "counts.json", {"waits": cuda.waits, "calls": cuda.calls})
        cuda.waits.clear()
        cuda.calls.clear()
        yield update, tokens
loop.Loop._updates = counted
"""


@pytest.mark.parametrize(
    ("run", "gpus", "bfloat16"),
    [
        pytest.param(PAPERS, ONE_GPU, False, id="one GPU"),
        pytest.param(PAPERS, FOUR_GPUS, False, id="four GPUs"),
        pytest.param(PAPERS, FOUR_GPUS, True, id="bfloat16"),
        pytest.param(DEEP_TEACHER, FOUR_GPUS, False, id="teacher"),
    ],
)
def test_an_update_waits_at_most_ten_times_and_makes_no_call_for_each_weight(
    job_for, run, gpus, bfloat16
):
    job = job_for(with_training(run, updates=2))
    job.finish(*gpus, bfloat16=bfloat16, prelude=COUNT_THE_SECOND_UPDATE)
    counts = read_json(job.checkpoints / "counts.json")
    assert 0 < sum(counts["waits"].values()) <= 10, counts["waits"]
    # The network's 12 layers have about 200 weights.
    outside_the_layers = {line: n for line, n in counts["calls"].items() if "layers.py" not in line}
    assert max(outside_the_layers.values()) < 50, outside_the_layers
