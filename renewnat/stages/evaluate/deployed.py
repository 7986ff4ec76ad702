"""The scores of a model folder's ways of decoding. Its card shows them, and no table does."""

from pathlib import Path
from typing import Any

from renewnat.config.decoding import Decoding
from renewnat.files import write_lines
from renewnat.runtime.loading import native_is_missing
from renewnat.stages.evaluate.metrics import score
from renewnat.stages.evaluate.records import FOLDER_SCORES, write_record
from renewnat.stages.evaluate.systems import System, Trained, open_system


def _can_run(decoding: Decoding) -> bool:
    return decoding.engine != "native" or not native_is_missing()


def score_model(trained: Trained, text: Path, valid_text: Path, threads: int, output: Path) -> None:
    direction, words = trained.run.direction, trained.segmenter().target

    def translated(system: System, folder: Path, split: str) -> tuple[list[str], dict[str, Any]]:
        sources, references = direction.read(folder, split)
        references = [words.comparable(line) for line in references]
        lines = [line for line, _ in system(sources, references)]
        return lines, score(lines, references, direction.text.bleu_tokenizer)

    systems = {}
    for name, decoding in trained.systems.items():
        if _can_run(decoding):
            system = open_system(trained, decoding, "cpu", threads)
            lines, found = translated(system, text, "test")
            write_lines(output / f"{name}.txt", lines)
            systems[name] = found | {"decoding": decoding.model_dump()}
            if name in ("native", "native-shortlist"):
                systems[name]["valid_bleu"] = translated(system, valid_text, "valid")[1]["bleu"]
    write_record(output / FOLDER_SCORES, {"id": trained.run.id, "systems": systems})
