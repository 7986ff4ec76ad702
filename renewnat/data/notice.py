"""Warnings about a corpus, which its owner should see before anything trains."""

import sys


def warn(message: str) -> None:
    for stream in {sys.stderr, sys.__stderr__}:  # in a job, its log and the terminal
        print(f"Warning: {message}", file=stream, flush=True)
