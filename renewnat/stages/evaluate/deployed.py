"""A MODEL folder's own scores, and its card. No table rests on them."""

from pathlib import Path
from typing import Any

from renewnat.config.decoding import Decoding
from renewnat.config.pretrained import PretrainedRun
from renewnat.files import read_json, write_lines
from renewnat.runtime.loading import native_is_missing
from renewnat.stages.evaluate.metrics import score
from renewnat.stages.evaluate.records import write_record
from renewnat.stages.evaluate.systems import Trained, open_system
from renewnat.stages.package.card import write_card


def _can_run(decoding: Decoding) -> bool:
    return decoding.engine != "native" or not native_is_missing()


def _as_stored(systems: dict[str, Any]) -> dict[str, float]:
    """The scores of the system that changes least of its MODEL's decoding."""
    return min(systems.values(), key=lambda system: len(system["decoding"]))["scores"]


def score_model(
    trained: Trained,
    text: Path,
    scores: Path,
    translations: Path,
    credit: str | None,
    threads: int,
    output: Path,
    noise: Path | None = None,
    teachers_noise: Path | None = None,
) -> None:
    """`scores` are the run's. The translations join the run's too."""
    direction, words = trained.run.direction, trained.segmenter().target
    sources, references = direction.read(text, "test")
    references = [words.comparable(line) for line in references]
    systems = {}
    for name, decoding in trained.systems.items():
        if _can_run(decoding):
            lines = [line for line, _ in open_system(trained, decoding, "cpu", threads)(sources)]
            write_lines(translations / f"{name}.txt", lines)
            found = score(lines, references, direction.text.bleu_tokenizer)
            systems[name] = found | {"decoding": decoding.model_dump()}
    assert trained.model and not isinstance(trained.run, PretrainedRun)
    record = read_json(scores)
    under_noise = {}
    for heading, file in (("This model", noise), ("Its teacher", teachers_noise)):
        if file:
            under_noise[heading] = _as_stored(read_json(file)["systems"])
    record["systems"] |= systems
    write_card(trained.model, trained.run, record, credit, under_noise)
    write_record(output, {"id": trained.run.id, "systems": systems})
