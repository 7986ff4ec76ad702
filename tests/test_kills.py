"""kill -9 of the whole workflow. KILLS=10 gives the long form."""

import os
import signal
from contextlib import suppress
from random import Random
from subprocess import TimeoutExpired

from helpers import Workflow, wait_for

KILLS = int(os.environ.get("KILLS", 2))
RUN = "generated.de-en.glat-renewnat.N3-K1.seed1"


def test_a_killed_workflow_ends_with_the_translations_of_an_undisturbed_one(miniature, tmp_path):
    workflow, random = Workflow(tmp_path), Random(1)
    target = f"results/miniature/translations/{RUN}"
    # Seeded moments: some time after the start of a job. Together they cover the whole workflow.
    rules = ["train", "distill_shard", "train", "train", "export", "learn_bpe", "train"]
    rules = (rules + ["binarize", "decode_nat", "convert"] * KILLS)[:KILLS]
    order = ["learn_bpe", "binarize", "train", "convert", "distill_shard", "export", "decode_nat"]
    stages = [
        (order.index(rule) + (2.5 if n in (2, 3) else 0), rule) for n, rule in enumerate(rules)
    ]

    for _, rule in sorted(stages):
        process = workflow.start(target)
        wait_for(lambda rule=rule: f"rule {rule}:" in (tmp_path / "log").read_text(), process)
        if rule == "train":
            saved = set(tmp_path.glob("work/runs/*/checkpoints/weights-*"))
            wait_for(
                lambda s=saved: set(tmp_path.glob("work/runs/*/checkpoints/weights-*")) - s, process
            )
        with suppress(TimeoutExpired):
            process.wait(random.uniform(0, 0.1 if rule == "train" else 2))
        os.killpg(process.pid, signal.SIGKILL)
        assert process.wait() == -9

    result = workflow.run(target)
    assert result.returncode == 0, result.stdout
    files = sorted((miniature.folder / target).glob("*.txt"))
    assert len(files) == 6
    for file in files:
        assert (tmp_path / target / file.name).read_bytes() == file.read_bytes()
