"""A study of a few seconds, and ways to disturb it."""

import os
import signal
from contextlib import chdir

from helpers import ROOT, Workflow, renewnat, wait_for

from renewnat.stages.train.checkpoints import newest_update

FILES = ROOT / "configs/check.yaml", ROOT / "tests/support/quick.yaml"
TEACHER, STUDENT = "generated.de-en.teacher", "generated.de-en.glat-renewnat.N2-K1.seed1"
ONE_THREAD = "--max-threads", "1"  # weights are the same only on as many threads
REFUSED_CORPUS = f"""
directions: [own.de-en]
corpora:
  own:
    languages: [de, en]
    train: {{files: ['{ROOT}/README.md', '{ROOT}/Makefile']}}
    preset: tiny
    max_length: 64
"""


class Quick(Workflow):
    def __init__(self, folder):
        super().__init__(folder, *FILES)
        self.results = folder / "results/quick"

    def command(self, *arguments, overlay=None):
        """One of `renewnat`, in this folder."""
        options = []
        if overlay is not None:
            (self.folder / "overlay.yaml").write_text(overlay)
            options = [*ONE_THREAD, "--configfile", *FILES, "overlay.yaml"]
        with chdir(self.folder):
            return renewnat(*arguments, *options)

    def succeeds(self, *targets, overlay="{}"):
        result = self.run(*targets, *ONE_THREAD, overlay=overlay)
        assert result.returncode == 0, result.stdout
        return result.stdout

    def stop_a_training(self, overlay, how=signal.SIGINT):
        """Once it has a checkpoint. Returns the run's folder."""
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's & passes on "ignore"
        before = set(self.folder.glob("work/runs/*renewnat*"))
        process = self.start(*ONE_THREAD, overlay=overlay)
        (run,) = wait_for(lambda: set(self.folder.glob("work/runs/*renewnat*")) - before, process)
        wait_for(lambda: newest_update(run / "checkpoints") >= 4, process)
        os.killpg(process.pid, how)
        process.wait()
        return run


def content(folder, *left_out):
    """Of every file in it, by its path."""
    files = (file for file in folder.rglob("*") if file.is_file())
    names = (file.relative_to(folder) for file in files if not file.name.startswith("."))
    kept = (name for name in names if not any(part.startswith(left_out) for part in name.parts))
    return {str(name): (folder / name).read_bytes() for name in kept}
