"""Scores on the validation set, for tables that ask for them and for choosing a sweep's winner."""

from collections.abc import Sequence
from pathlib import Path

from renewnat.config.decoding import DecodingSettings
from renewnat.config.manifest import Row
from renewnat.config.models import Device
from renewnat.config.sweeps import winner
from renewnat.files import read_json
from renewnat.stages.evaluate.records import FOLDER_SCORES, write_record
from renewnat.stages.evaluate.scores import run_record
from renewnat.stages.evaluate.systems import Trained, open_system, write_translations


def validate(
    trained: Trained,
    sweeps: DecodingSettings,
    text: Path,
    facts: list[Path],
    examples: int,
    device: Device,
    threads: int,
    output: Path,
    record: Path | None = None,
    pieces: Path | None = None,
    parents: Sequence[Path] = (),
) -> None:
    run, systems, segmenter = trained.run, trained.systems, trained.segmenter()
    pairs = run.direction.read(text, "valid")
    for name, decoding in systems.items():
        write_translations(output, name, open_system(trained, decoding, device, threads)(*pairs))
    found = run_record(
        run, sweeps, systems, output, segmenter, pairs, facts, examples, record, pieces, parents
    )
    write_record(output / FOLDER_SCORES, found)


def choose(candidates: list[Row], scores: dict[str, Path], output: Path) -> None:
    """`scores` has the folders that `validate` wrote, by the run's name."""

    def sacrebleu(row: Row) -> float:
        return read_json(scores[row.runs[0]] / FOLDER_SCORES)["systems"][row.system]["bleu"]

    write_record(output, {"winner": winner(candidates, sacrebleu)})
