"""Seeded sequences of all that people do to studies, in two folders that share one work/.

SEQUENCES=20 gives the long form.
"""

import os
import re
import signal
import subprocess
import time
from contextlib import suppress
from random import Random

import pandas as pd
import pytest
from quick import ONE_THREAD, REFUSED_CORPUS, STUDENT, TEACHER, Quick, content

from renewnat.files import read_json

CONFIGS = [
    "{}",
    "{decoding: {beam: 2, alphas: [0.3]}, tables: {both: {timed: true}}}",
    "presets: {tiny: {nat: {training: {learning_rate: 0.01}}}}",
]
TARGETS = [
    "table-both",
    "best",
    f"results/quick/scores/runs/{TEACHER}.json",
    f"results/quick/models/{STUDENT}",
    "results/quick/tables/table-both.csv",
]
ACTIONS = ["run"] * 3 + ["target"] * 3 + ["fail", "kill", "kill", "finish", "retrain", "clean"]
TIMES = ["speedup", "mean_ms", "batched_per_second"]


class World:
    def __init__(self, folder, finished, random):
        self.random = random
        subprocess.run(["cp", "-a", finished.folder, folder / "first"], check=True)
        (folder / "second").mkdir()
        (folder / "second/work").symlink_to(folder / "first/work")
        self.studies = Quick(folder / "first"), Quick(folder / "second")
        self.work = folder / "first/work"
        self.complete = {CONFIGS[0]}  # the configs of which all is computed

    def trained(self):
        return {file.parent.name for file in self.work.glob("runs/*/trained.json")}

    def run(self, study, config):
        jobs = set(re.findall(r"^(?:local)?rule (\S+):", study.succeeds(overlay=config), re.M))
        assert config not in self.complete or jobs <= {"publish", "all"}
        self.complete.add(config)

    def target(self, study, config):
        study.succeeds(self.random.choice(TARGETS), overlay=config)

    def fail(self, study, _):
        before = content(study.results)
        assert study.run(overlay=REFUSED_CORPUS).returncode != 0
        assert content(study.results) == before

    def kill(self, study, config):
        """At a moment after the start of a job."""
        process = study.start(*ONE_THREAD, overlay=config)
        jobs, delay = self.random.randint(1, 4), self.random.uniform(0, 0.5)
        while process.poll() is None and study.log.read_text().count("rule ") < jobs:
            time.sleep(0.02)
        with suppress(subprocess.TimeoutExpired):
            process.wait(delay)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        assert process.wait() in (0, -signal.SIGKILL), study.log.read_text()

    def finish(self, study, _):
        updates = self.random.randint(10_000, 99_999)
        endless = f"presets: {{tiny: {{nat: {{training: {{updates: {updates}, warmup: 3}}}}}}}}"
        run = study.stop_a_training(endless, self.random.choice([signal.SIGINT, signal.SIGKILL]))
        assert study.command("finish", run.name).returncode == 0
        study.succeeds(overlay=endless)
        assert "was finished after" in (study.results / "tables/table-both.md").read_text()

    def retrain(self, study, config):
        result = study.command("retrain", "glat+renewnat", overlay=config)
        assert result.returncode == 0, result.stderr.decode()
        self.complete.clear()

    def clean(self, study, _):
        before = self.trained()
        study.command("clean")
        assert self.trained() == before
        listed = study.command("clean", "--yes").stdout.decode()
        assert before - self.trained() <= set(re.findall(r"work/runs/(\S+)", listed))
        if before != self.trained():
            self.complete.clear()

    def assert_is_of_one_config(self, study):
        """Every file is that of the edition which its manifest names, and its runs are there."""
        files = content(study.results, "replaced")
        if files:
            manifest = read_json(study.results / "scores/study.json")
            edition = self.work / "editions" / manifest["edition"]
            files.pop("tables/summary.csv", None)  # another folder may have scored more since
            assert files == {name: (edition / name).read_bytes() for name in files}
            for file in study.results.glob("scores/runs/*.json"):
                assert read_json(file)["id"] == manifest["run_ids"][file.stem] in self.trained()


def assert_equal_but_for_times(study, fresh):
    ours, theirs = (content(each.results, "replaced") for each in (study, fresh))
    assert ours.keys() == theirs.keys()
    for name in ours:
        if name.startswith(("config", "translations", "tuning")) or name.endswith("safetensors"):
            assert ours[name] == theirs[name], name
        elif name.startswith("tables") and name.endswith(".csv"):
            one, other = (pd.read_csv(each.results / name) for each in (study, fresh))
            one, other = (each.drop(columns=TIMES, errors="ignore") for each in (one, other))
            pd.testing.assert_frame_equal(one, other)


@pytest.fixture(scope="module")
def fresh(quick_study, tmp_path_factory):
    """A study of each config, in a folder and a work/ of its own."""
    studies = {CONFIGS[0]: quick_study}

    def study_of(config):
        if config not in studies:
            studies[config] = Quick(tmp_path_factory.mktemp("fresh"))
            studies[config].succeeds(overlay=config)
        return studies[config]

    return study_of


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEQUENCES", 1))))
def test_after_any_sequence_each_folder_has_the_results_of_one_config(
    seed, quick_study, fresh, tmp_path
):
    random = Random(seed)
    world = World(tmp_path, quick_study, random)
    for action in random.sample(ACTIONS, len(ACTIONS)):
        study, config = random.choice(world.studies), random.choice(CONFIGS)
        print(action, study.folder.name, config)  # shown on failure
        before = world.trained()
        getattr(world, action)(study, config)
        assert action == "clean" or world.trained() >= before
        for each in world.studies:
            world.assert_is_of_one_config(each)

    chosen = random.sample(CONFIGS, 2)
    for study, config in zip(world.studies, chosen, strict=True):
        world.run(study, config)
        assert_equal_but_for_times(study, fresh(config))
    for study, config in zip(world.studies, reversed(chosen), strict=True):
        world.run(study, config)  # nothing is computed
        assert_equal_but_for_times(study, fresh(config))
