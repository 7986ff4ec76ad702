"""The time and memory of `renewnat translate` on more and more lines.

python benchmarks/streaming.py MODEL SENTENCES MOST_LINES [OPTIONS]
"""

import os
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

model, sentences = sys.argv[1], Path(sys.argv[2]).read_bytes().splitlines(keepends=True)
command = [Path(sys.executable).with_name("renewnat"), "translate", model, *sys.argv[4:]]
most = int(sys.argv[3])
with TemporaryDirectory() as scratch:
    for count in (1, most // 10, most):
        with Path(scratch, "input").open("w+b") as lines:
            lines.writelines(islice(cycle(sentences), count))
            lines.seek(0)
            start = time.perf_counter()
            process = subprocess.Popen(command, stdin=lines, stdout=subprocess.PIPE)
            times = (time.perf_counter() - start for _ in process.stdout)
            first, written = next(times), 1 + sum(1 for _ in times)
            megabytes = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
        seconds = time.perf_counter() - start
        print(f"{written:>9,} lines: first {first:.2f} s, all {seconds:.2f} s, {megabytes:.0f} MB")
