"""kill -9 of the whole workflow, at seeded moments. KILLS=10 gives the long form."""

import os
import signal
import time
from random import Random

from helpers import Workflow, wait_for

TARGET = "results/miniature/translations/generated.de-en.glat-renewnat.N3-K1.seed1"

# A moment is a seeded delay, of up to so many seconds, after a file appears.
MOMENTS = {
    "logs/clean/*.log": 0.3,
    "datasets/*raw*/.binarized.partial": 0.1,
    "runs/*teacher*/checkpoints/weights-80.*": 0.01,  # between the weights and the state
    "runs/*teacher*/checkpoints/state-240.pt": 1,
    "logs/convert/*.log": 2,
    "logs/distill_shard/*.log": 0.5,
    "runs/*renewnat*/checkpoints/weights-100.*": 0.01,
    "runs/*renewnat*/checkpoints/state-300.pt": 0.01,  # trained, but not yet marked so
    "runs/*/.onnx.partial": 0.5,
    "../results/*/translations/.*.partial": 0.1,
}


def test_a_killed_workflow_ends_with_the_translations_of_an_undisturbed_one(miniature, tmp_path):
    workflow, random, work = Workflow(tmp_path), Random(0), tmp_path / "work"
    chosen = random.sample([*MOMENTS], int(os.environ.get("KILLS", 3)))
    for pattern in filter(chosen.__contains__, MOMENTS):
        process = workflow.start(TARGET)
        wait_for(lambda pattern=pattern: any(work.glob(pattern)), process)
        time.sleep(random.uniform(0, MOMENTS[pattern]))
        os.killpg(process.pid, signal.SIGKILL)
        assert process.wait() == -9

    result = workflow.run(TARGET)
    assert result.returncode == 0, result.stdout
    files = sorted((miniature.folder / TARGET).glob("*.txt"))
    assert len(files) == 6
    for file in files:
        assert (tmp_path / TARGET / file.name).read_bytes() == file.read_bytes()
