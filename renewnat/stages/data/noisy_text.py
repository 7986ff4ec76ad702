"""A student's training pairs, as people would type them. The teacher has read the clean lines."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from random import Random

from renewnat.config.noise import Noise
from renewnat.stages.data.names import Names
from renewnat.stages.data.noise import KINDS
from renewnat.stages.data.short_lines import short_lines
from renewnat.text.frames import tidied

SAMPLE = 200_000  # pairs, from which the names and the short lines are learnt


def with_noise(
    pairs: Callable[[], Iterable[tuple[str, ...]]], noise: Noise
) -> Iterator[tuple[str, str]]:
    """`pairs` reads them anew. Their sources end up tidied, as a model's input will be."""
    random, names = Random(0), Names(islice(pairs(), SAMPLE))
    short = short_lines([*islice(pairs(), SAMPLE)] if noise.short_lines else [], Random(0))
    rates = {kind: rate for kind in KINDS if (rate := getattr(noise, kind, 0))}
    for _ in range(noise.copies):
        for source, target in pairs():
            if random.random() < noise.names:
                source, target = names.swapped(source, target, random)
            for kind, rate in rates.items():
                if random.random() < rate:
                    source, target = KINDS[kind](source, target, random)
            yield tidied(source), target
            if noise.short_lines and random.random() < noise.short_lines:
                yield from islice(short, 1)
