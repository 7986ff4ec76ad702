"""kill -9 of the whole workflow, at moments drawn from KILL_SEED. KILLS=100 gives the long form."""

import itertools
import os
import signal
import subprocess
import time
from contextlib import suppress
from random import Random

import smallest
from helpers import Workflow

# A moment is a drawn delay, of up to so many seconds, after a file appears. A log appears as its
# job starts, and *name* as an output is being written, since it matches .name.partial too.
MOMENTS = {
    "editions/*/scores": 0.05,
    "logs/generate/*.log": 0.5,
    "logs/clean/*.log": 0.5,
    "logs/learn_bpe/*.log": 0.5,
    "logs/apply_bpe/*.log": 0.5,
    "logs/describe_corpus/*.log": 0.5,
    "logs/binarize/*raw*.log": 0.5,
    "datasets/*raw*/*binarized*": 0.1,
    "logs/train/*teacher*.log": 5,
    "runs/*teacher*/checkpoints/weights-40.*": 0.01,  # between the weights and the state
    "runs/*teacher*/checkpoints/weights-60.*": 1,
    "logs/average/*teacher*.log": 0.5,
    "logs/convert/*.log": 3,
    "runs/*teacher*/*ctranslate2*": 0.1,
    "logs/approve_teacher/*.log": 2,
    "logs/distill_shard/*.log": 2,
    "logs/distill/*.log": 0.5,
    "logs/segment_dataset/*.log": 0.5,
    "logs/shortlist/*.log": 0.5,
    "runs/*renewnat*/checkpoints/weights-20.*": 0.01,
    "runs/*renewnat*/checkpoints/weights-40.*": 1,
    "runs/*renewnat*/checkpoints/state-100.pt": 0.01,  # trained, but not yet marked so
    "logs/average/*renewnat*.log": 0.5,
    "logs/tune/*.log": 2,
    "logs/decode/*renewnat*.log": 2,
    "../results/*/translations/*renewnat*": 0.1,
    "logs/score/*renewnat*.log": 0.5,
    "logs/score_model/*renewnat*.log": 1,
    "logs/package/*renewnat*.log": 0.5,
    "logs/choose_best/*.log": 0.5,
    "logs/time/*.log": 3,
    "logs/table-both/*.log": 1.5,
    "logs/speed-both/*.log": 2,
    "logs/account/*.log": 0.5,
    "logs/report/*.log": 2,
    "logs/publish/*/all.log": 0.5,
}


def killed(workflow, pattern, delay):
    """False if the workflow finished first. An earlier kill may have come after the moment."""
    process, work = workflow.start(*smallest.WHOLE), workflow.folder / "work"
    while process.poll() is None:
        if any(work.glob(pattern)) and "localrule " in workflow.log.read_text():
            break
        time.sleep(0.01)
    with suppress(subprocess.TimeoutExpired):
        process.wait(delay)
    if process.returncode is None:
        os.killpg(process.pid, signal.SIGKILL)
    assert process.wait() in (0, -signal.SIGKILL), workflow.log.read_text()
    return process.returncode != 0


def test_the_moments_cover_every_stage(reference):
    work = reference.folder / "work"
    found = {pattern: [*work.glob(pattern)] for pattern in MOMENTS}
    assert [pattern for pattern, files in found.items() if not files] == []
    stages = {log.parent for log in work.glob("logs/**/*.log")}
    assert stages - {file.parent for files in found.values() for file in files} == set()


def test_a_killed_workflow_ends_with_the_translations_of_an_undisturbed_one(reference, tmp_path):
    seed, left = os.environ.get("KILL_SEED", "1"), int(os.environ.get("KILLS", 4))
    print(f"To draw the same moments again: KILL_SEED={seed} KILLS={left}")  # shown on failure
    random, numbers = Random(seed), itertools.count(1)
    while left:  # a study meets each moment once at most
        folder = tmp_path / f"study{next(numbers)}"
        folder.mkdir()
        workflow = Workflow(folder, smallest.STUDY)
        chosen = random.sample([*MOMENTS], min(left, len(MOMENTS)))
        for pattern in filter(chosen.__contains__, MOMENTS):
            delay = random.uniform(0, MOMENTS[pattern])
            hit = killed(workflow, pattern, delay)
            print(f"{folder.name}: {'killed' if hit else 'finished'} {delay:.3f} s after {pattern}")
            left -= hit
        result = workflow.run(*smallest.WHOLE)
        assert result.returncode == 0, result.stdout
        smallest.assert_same(workflow, reference)
        assert "missing" not in (workflow.results / "tables/table-both.md").read_text()
