"""Scripts that start with fairseq imported: importing takes longer than most tests' training."""

import multiprocessing
import os
import runpy
import sys
from multiprocessing import forkserver
from unittest.mock import patch

PRELOADED = ["renewnat.fairseq_plugin.train", "renewnat.job", "torch._dynamo"]


def _run(packages, script, arguments):
    sys.path.insert(0, packages)
    sys.argv = [script, *arguments]
    runpy.run_path(script, run_name="__main__")


class Script:
    """A process of its own, with as much of Popen as the tests use."""

    def __init__(self, packages, script, *arguments):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(PRELOADED)
        with patch.dict(os.environ, PYTHONPATH=str(packages)):
            forkserver.ensure_running()
        given = str(packages), str(script), [*map(str, arguments)]
        self.process = context.Process(target=_run, args=given)
        self.process.start()

    def poll(self):
        return self.process.exitcode

    def wait(self):
        self.process.join()
        return self.process.exitcode

    def kill(self):
        self.process.kill()
