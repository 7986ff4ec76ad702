"""Time and peak memory of WMT14's preparation, on made-up text: `preparation.py PAIRS THREADS`."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from renewnat.config.loading import load_config
from renewnat.files import write_lines
from renewnat.study.jobs.calls import command

SYLLABLES = [first + second for first in "bdfghklmnprstw" for second in ("a", "e", "i", "o", "ün")]
WORDS_A_SENTENCE = 25


def spell(rank: int) -> str:
    rank, syllable = divmod(rank, len(SYLLABLES))
    return SYLLABLES[syllable] + (spell(rank) if rank else "")


def write_text(file: Path, sentences: int, seed: int) -> None:
    """Zipf's law with no bound on the vocabulary, so new words keep coming."""
    random = np.random.default_rng(seed)
    rows = (random.zipf(1.2, WORDS_A_SENTENCE).tolist() for _ in range(sentences))
    write_lines(file, (" ".join(map(spell, row)) + "." for row in rows))


def measure(function: str, output: Path, threads: int, **arguments: object) -> None:
    start, peak = time.perf_counter(), 0
    job = psutil.Popen(
        [
            *command(function, output.with_suffix(".log"), output, **arguments),
            f"--threads={threads}",
        ]
    )
    while job.poll() is None:
        with suppress(psutil.Error):
            processes = [job, *job.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in processes))
        time.sleep(0.2)
    if job.returncode:
        raise subprocess.CalledProcessError(job.returncode, function)
    print(f"{function:22} {time.perf_counter() - start:6.0f} s {peak / 1e9:6.2f} GB", flush=True)


def main(pairs: int, threads: int) -> None:
    corpora = load_config([], []).corpora
    corpus = corpora["wmt14"].but(members=None, files=corpora["multi30k"].files)  # plain files
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = [folder / f"{number}.txt" for number in range(6)]
        for number, file in enumerate(files):
            write_text(file, pairs if number < 2 else 100, number)
        text, subwords, pieces = folder / "text", folder / "subwords", folder / "pieces"
        measure("stages.data.clean.clean", text, threads, corpus=corpus, files=files)
        measure("stages.data.subwords.learn", subwords, threads, corpus=corpus, text=text)
        measure(
            "stages.data.segment.segment",
            pieces,
            threads,
            corpus=corpus,
            text=text,
            subwords=subwords,
        )
        words = {word for file in text.glob("train.*") for word in file.read_text().split()}
        print(f"{pairs:,} pairs, {len(words):,} distinct words")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
