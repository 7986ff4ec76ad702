"""What BLEU hides of a German-English MODEL: lost negations and names, and its confidence.

python benchmarks/doubts.py MODEL GERMAN ENGLISH LINES_OF_ANOTHER_LANGUAGE

names.txt has real names of people and places that Tatoeba lacks. Each takes Tom's place once.
"""

import re
import sys
from itertools import cycle
from pathlib import Path
from random import Random

import numpy as np
from sacrebleu import corpus_bleu

from renewnat import Translator
from renewnat.files import read_lines

GERMAN_NEGATION = re.compile(r"\b(nicht|nichts|kein\w*|nie|niemals|niemand\w*)\b", re.I)
ENGLISH_NEGATION = re.compile(r"\b(not|no|never|nothing|nobody|none|cannot)\b|n\Wt\b", re.I)
TOM = re.compile(r"\bTom\b")

translator = Translator.load(sys.argv[1])
sources, references, foreign = (list(read_lines(Path(name))) for name in sys.argv[2:5])
found = translator.translate_scored(sources)

negated = []
for source, reference in zip(sources, references, strict=True):
    if GERMAN_NEGATION.search(source) and ENGLISH_NEGATION.search(reference):
        negated.append(source)


def print_negations(label: str, lines: list[str]) -> None:
    kept = sum(bool(ENGLISH_NEGATION.search(line)) for line in translator.translate(lines))
    print(f"{label} kept: {kept} of {len(lines)}")


print_negations("Negations", negated)

names = list(read_lines(Path(__file__).with_name("names.txt")))
pairs = zip(sources, references, strict=True)
frames = [source for source, reference in pairs if TOM.search(source) and TOM.search(reference)]
Random(1).shuffle(frames)
asked = [TOM.sub(name, frame) for name, frame in zip(names, cycle(frames))]
kept = 0
for name, translation in zip(names, translator.translate(asked), strict=False):
    kept += name in re.findall(r"\w+", translation)
print(f"Names kept: {kept} of {len(asked)}")

in_capitals = [GERMAN_NEGATION.sub(lambda word: word[0].upper(), line) for line in negated]
print_negations("Negations in capitals", in_capitals)
print_negations("Negations in tags", [GERMAN_NEGATION.sub(r"<b>\1</b>", line) for line in negated])

confidence = np.array([line.confidence for line in found])
of_foreign = np.array([line.confidence for line in translator.translate_scored(foreign)])
differences = confidence[:, None] - of_foreign[None, :]
auc = np.mean(differences > 0) + np.mean(differences == 0) / 2
print(f"AUC of confidence, against the other language: {auc:.3f}")

order = confidence.argsort()
fifth = len(order) // 5
for name, chosen in ("The least sure fifth", order[:fifth]), ("The rest", order[fifth:]):
    translations = [found[index].translation for index in chosen]
    bleu = corpus_bleu(translations, [[references[index] for index in chosen]])
    print(f"{name}: {bleu.score:.1f} sacreBLEU")
