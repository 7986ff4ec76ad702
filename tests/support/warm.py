"""A Python that starts with the libraries imported: importing takes longer than most tests' jobs.

A server for each PYTHONPATH imports them once, and forks for each command of `warm_client.py`.
`Workflow.start`, runs through a profile, and the wheel's tests start every job as users do.
"""

import atexit
import gc
import json
import os
import runpy
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from select import select
from tempfile import TemporaryDirectory
from threading import Thread

import warm_client

from renewnat.study.environments import build_environment

ROOT = Path(__file__).parents[2]
WITHOUT_FAIRSEQ = [
    "snakemake.cli",
    "snakemake.workflow",
    "renewnat.cli",
    "renewnat.study.launch.main",
    "renewnat.stages.report.build",
]
WITHOUT_FAIRSEQ += ["renewnat.stages.evaluate.tuning", "ctranslate2"]
WITH_FAIRSEQ = ["renewnat.stages.train.in_fairseq.main", "torch._dynamo"]


@cache
def python():
    """The path of a program to call in place of this Python."""
    if shutil.which("nvidia-smi"):  # a fork keeps its parent's LD_LIBRARY_PATH, without cuBLAS
        return Path(sys.executable)
    fairseq_packages = build_environment(ROOT / "envs/fairseq.txt", ROOT / "work/envs")
    folder = TemporaryDirectory()
    atexit.register(folder.cleanup)
    program = Path(folder.name, "python")
    client = shlex.join([sys.executable, warm_client.__file__, str(program)])
    program.write_text(f'#!/bin/sh\nexec {client} "$@"\n')
    program.chmod(0o755)

    for packages, modules in (("", WITHOUT_FAIRSEQ), (str(fairseq_packages), WITH_FAIRSEQ)):
        address = warm_client.address(program, packages)
        with socket.create_server(address, family=socket.AF_UNIX) as listener:
            server = subprocess.Popen(
                [sys.executable, __file__, program, str(listener.fileno()), *modules],
                env=os.environ | {"PYTHONPATH": packages, "OMP_NUM_THREADS": "1"},
                pass_fds=[listener.fileno()],
                stdin=subprocess.PIPE,  # it ends when this closes
            )
        atexit.register(server.communicate)
    return program


def next_command(listener):
    """Returns only in the process that is to run it. Its parent tells the client how it ended."""
    while True:
        if sys.stdin in select([sys.stdin, listener], [], [])[0]:
            os._exit(0)
        connection, _ = listener.accept()
        if (go_between := os.fork()) == 0:
            break
        connection.close()
        os.waitpid(go_between, 0)
    if os.fork():  # so that the server has nothing to wait for
        os._exit(0)
    listener.close()
    _, streams, _, _ = socket.recv_fds(connection, 1, maxfds=3)
    command = json.loads(connection.makefile().readline())
    if (worker := os.fork()) == 0:
        connection.close()
        return command, streams

    def kill_with_the_client():
        connection.recv(1)
        with suppress(ProcessLookupError):  # it has ended by itself
            os.kill(worker, signal.SIGKILL)

    Thread(target=kill_with_the_client).start()
    _, status = os.waitpid(worker, 0)
    try:
        connection.sendall(b"%d\n" % os.waitstatus_to_exitcode(status))
    finally:
        os._exit(0)


def serve(program, descriptor, *modules):
    for name in modules:
        import_module(name)
    gc.freeze()
    command, streams = next_command(socket.socket(fileno=int(descriptor)))

    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(command["folder"])
    os.environ.clear()
    os.environ.update(command["environment"])
    sys.executable = program  # the jobs of a workflow are warm too
    first, *others = command["arguments"]
    if first == "-m":
        sys.argv, sys.path[0] = others, command["folder"]
        runpy.run_module(others[0], run_name="__main__", alter_sys=True)
    else:
        sys.argv, sys.path[0] = [first, *others], str(Path(first).parent)
        runpy.run_path(first, run_name="__main__")


if __name__ == "__main__":
    serve(*sys.argv[1:])
