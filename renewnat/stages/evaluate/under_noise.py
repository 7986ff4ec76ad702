"""A system's test scores under each kind of noise."""

import re
from pathlib import Path
from random import Random

from renewnat.config.decoding import DecodingSettings
from renewnat.config.models import Device
from renewnat.stages.data.names import WORD, Names
from renewnat.stages.data.noise import KINDS
from renewnat.stages.evaluate.metrics import bleu_with
from renewnat.stages.evaluate.records import write_record
from renewnat.stages.evaluate.systems import System, Trained, open_system

MARKS_AT_THE_ENDS = re.compile(r"^\W+|\W+$")


def _bare(line: str) -> str:
    """Case and the marks at a line's ends would move BLEU by themselves."""
    return MARKS_AT_THE_ENDS.sub("", line.lower())


def _share_of_names_kept(system: System, pairs: list[tuple[str, str]]) -> float | None:
    """The test set's own names become made-up ones."""
    names, random = Names(pairs), Random(1)
    sources, targets, wanted = [], [], []
    for pair in pairs:
        source, target = names.swapped(*pair, random)
        if new := set(WORD.findall(target)) - set(WORD.findall(pair[1])):
            sources.append(source)
            targets.append(target)
            wanted.append(new)
    if not wanted:
        return None
    found = system(sources, targets)
    kept = (new & set(WORD.findall(line)) for new, (line, _) in zip(wanted, found, strict=True))
    return 100 * sum(map(len, kept)) / sum(map(len, wanted))


def score_noise(
    trained: Trained,
    sweeps: DecodingSettings,
    text: Path,
    device: Device,
    threads: int,
    output: Path,
) -> None:
    """A kind that changes no line of the test set, as case in Chinese, is left out."""
    direction, words = trained.run.direction, trained.segmenter().target
    sources, references = direction.read(text, "test")
    pairs = list(zip(sources, map(words.comparable, references), strict=True))
    bare = [_bare(reference) for _, reference in pairs]
    bleu = bleu_with(direction.text.bleu_tokenizer, references=[bare])

    tests = {"clean": sources}
    for kind, noise in KINDS.items():
        random = Random(1)
        if (noisy := [noise(*pair, random)[0] for pair in pairs]) != sources:
            tests[kind] = noisy

    systems = {}
    for name, decoding in trained.systems.items():
        system, scores = open_system(trained, decoding, device, threads), {}
        for kind, lines in tests.items():
            translations = [_bare(line) for line, _ in system(lines, references)]
            scores[kind] = bleu.corpus_score(translations, None).score
        if (kept := _share_of_names_kept(system, pairs)) is not None:
            scores["names"] = kept
        systems[name] = {"decoding": decoding.model_dump(), "scores": scores}
    record = {"id": trained.run.id, "decoding": sweeps.model_dump(mode="json"), "systems": systems}
    write_record(output, record)
