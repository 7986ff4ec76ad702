"""Sequence-level distillation: the teacher's translations replace the training targets."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path

from renewnat.config.models import Device
from renewnat.config.runs import Direction
from renewnat.distill.autoregressive import Autoregressive
from renewnat.errors import RenewNATError
from renewnat.evaluation.metrics import bleu_with
from renewnat.files import read_aligned, read_lines, write_aligned, write_json, write_lines
from renewnat.text.segmenter import Segmenter

BLOCK = 5000  # lines in memory at once


def approve_teacher(
    direction: Direction,
    teacher: Path,
    subwords: Path,
    text: Path,
    beam: int,
    min_bleu: float,
    device: Device,
    threads: int,
    output: Path,
) -> None:
    model = Autoregressive(
        teacher, Segmenter(subwords, direction.text), direction.max_length, threads, device
    )
    sources, references = direction.read(text, "valid")
    hypotheses = [model.segmenter.decode(ids) for ids in model.ids(sources, beam)]
    references = [model.segmenter.target.comparable(line) for line in references]
    bleu = bleu_with(direction.text.bleu_tokenizer).corpus_score(hypotheses, [references]).score
    if bleu < min_bleu:
        raise RenewNATError(
            f"The teacher for {direction.name} scores {bleu:.2f} sacreBLEU on the validation set, "
            f"below its floor of {min_bleu:g}, so no student trains. "
            "Give it more updates, or lower teacher.min_bleu in the corpus's preset."
        )
    write_json(output, {"valid_sacrebleu": bleu})


def translate_shard(
    direction: Direction,
    teacher: Path,
    subwords: Path,
    pieces: Path,
    beam: int,
    shard: int,
    shards: int,
    device: Device,
    threads: int,
    output: Path,
) -> None:
    """Write `<line number> TAB <pieces>` for one run of consecutive lines. Shards count from 1."""
    model = Autoregressive(
        teacher, Segmenter(subwords, direction.text), direction.max_length, threads, device
    )
    vocabulary = model.segmenter.vocabulary
    file = pieces / f"train.{direction.text.source}"
    total = sum(1 for _ in read_lines(file))
    start, end = total * (shard - 1) // shards, total * shard // shards
    lines = islice(read_lines(file), start, end)

    def translations() -> Iterator[str]:
        while block := list(islice(lines, BLOCK)):
            for ids in model.search([vocabulary.ids(line.split()) for line in block], beam):
                found = vocabulary.pieces(ids)
                yield " ".join(found) if model.segmenter.pieces.join(found) else ""

    write_lines(output, (f"{n}\t{line}" for n, line in enumerate(translations(), start + 1)))


def _kind(translation: str, max_length: int) -> str:
    length = len(translation.split())
    if length > max_length:
        return "unfinished"
    return "distilled" if length else "empty"


def merge_shards(direction: Direction, pieces: Path, shards: list[Path], output: Path) -> None:
    """Every line stays, in order. An empty or unfinished translation keeps its raw target."""
    names = f"train.{direction.text.source}", f"train.{direction.text.target}"
    counts = Counter(distilled=0, empty=0, unfinished=0)

    def pairs() -> Iterator[tuple[str, str]]:
        raw = read_aligned(pieces / names[0], pieces / names[1])
        translated = chain.from_iterable(map(read_lines, shards))
        for number, (pair, line) in enumerate(zip_longest(raw, translated), start=1):
            found, _, translation = (line or "").partition("\t")
            if pair is None or found != str(number):
                raise RenewNATError(
                    f"The distilled text and its source part ways at line {number}. "
                    f"Delete {shards[0].parent} to distill again."
                )
            kind = _kind(translation, direction.max_length)
            counts[kind] += 1
            yield pair[0], translation if kind == "distilled" else pair[1]

    write_aligned([output / name for name in names], pairs())
    write_json(output / "counts.json", counts)
    print(dict(counts))
