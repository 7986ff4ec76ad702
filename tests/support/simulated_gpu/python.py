"""A Python whose process has simulated GPUs, as have all the jobs that it starts."""

import runpy
import shlex
import sys
from pathlib import Path

SUPPORT = Path(__file__).parents[1]


def write_program(folder, python, card="A100"):
    """Returns the path of a program to call in place of `python`."""
    program = folder / f"python-{card}"
    command = shlex.join(map(str, [python, __file__, program, card]))
    program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    program.chmod(0o755)
    return program


def main(program, card, *arguments):
    sys.path[0] = str(SUPPORT)
    from simulated_gpu.machine import simulated

    sys.executable = program
    with simulated(card):
        if arguments[0] == "-m":
            sys.argv = list(arguments[1:])
            runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        else:
            sys.argv = list(arguments)
            runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main(*sys.argv[1:])
