"""`renewnat bench MODEL --against PEER --input FILE`: two trained models on the same cores."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from tabulate import tabulate

from renewnat.errors import RenewNATError
from renewnat.files import read_lines
from renewnat.runtime.lines import MAX_CHARACTERS
from renewnat.runtime.loading import EngineName
from renewnat.runtime.model_folder import holds_transformer
from renewnat.runtime.translator import Translator
from renewnat.stages.evaluate.race import Entrant, Layout, fastest, layouts, quartiles, take_turns
from renewnat.text.sampling import spread

# The batch sizes to try, and the most lines of a turn.
USES = {"one at a time": ((1,), 200), "bulk": ((16, 32, 64, 128, 256), 4096)}
MOST_LINES = 1_000_000  # that are read, to draw a turn's from

Row = dict[str, Any]


def _entrant(model: Path, engine: EngineName | None, layout: Layout, beam: int) -> Entrant:
    how: dict[str, Any] = layout._asdict()
    del how["batch"]
    translator = Translator.load(model, engine, device="cpu", **how)
    return Entrant.of(translator.using(beam=_beam(model, beam)), layout)


def _beam(model: Path, beam: int) -> int | None:
    return beam if holds_transformer(model) else None


def race(
    model: Path,
    peer: Path,
    file: Path,
    cores: int,
    rounds: int,
    beam: int = 1,
    engine: EngineName | None = None,
) -> Iterator[Row]:
    """A Transformer is greedy unless `beam` says otherwise, whatever its folder stores."""
    sentences = (line for line in read_lines(file, MAX_CHARACTERS) if line.strip())
    if not (text := list(islice(sentences, MOST_LINES))):
        raise RenewNATError(f"{file} has no sentence to translate.")
    for use, (batches, count) in USES.items():
        lines = spread(text, count)
        trial = spread(lines, count // 2)
        tried = layouts(cores, batches, shortlists=(False, True))
        entrants = [
            fastest((_entrant(folder, engine, each, beam) for each in tried), trial)
            for folder in (model, peer)
        ]
        results = take_turns(entrants, [lines] * rounds)
        for folder, entrant, timed in zip((model, peer), entrants, results, strict=True):
            yield {"use": use, "model": str(folder), **entrant.layout._asdict()} | {
                "beam": _beam(folder, beam),
                "sentences_per_second": quartiles(
                    len(lines) / seconds for seconds in timed.seconds
                ),
                "ratio": quartiles(map(float.__truediv__, results[1].seconds, timed.seconds)),
            }


def as_table(rows: list[Row]) -> str:
    cells = [
        [
            row["use"],
            Path(row["model"]).name,
            "{threads} x {workers}".format(**row),
            row["batch"],
            row["beam"] or "-",
            "yes" if row["shortlist"] else "no",
            "{1:,.0f} ({0:,.0f} to {2:,.0f})".format(*row["sentences_per_second"]),
            "{1:.2f} ({0:.2f} to {2:.2f})".format(*row["ratio"]),
        ]
        for row in rows
    ]
    headers = ["Use", "Model", "Threads x workers", "Batch", "Beam", "Shortlist"]
    return tabulate(cells, [*headers, "Sentences a second", "Ratio"], disable_numparse=True)
