"""What BLEU hides of a German-English MODEL: lost negations, and whether its confidence helps.

python benchmarks/doubts.py MODEL GERMAN ENGLISH LINES_OF_ANOTHER_LANGUAGE
"""

import re
import sys
from pathlib import Path

import numpy as np
from sacrebleu import corpus_bleu

from renewnat import Translator
from renewnat.files import read_lines

GERMAN_NEGATION = re.compile(r"\b(nicht|nichts|kein\w*|nie|niemals|niemand\w*)\b", re.I)
ENGLISH_NEGATION = re.compile(r"\b(not|no|never|nothing|nobody|none|cannot)\b|n\Wt\b", re.I)

translator = Translator.load(sys.argv[1])
sources, references, foreign = (list(read_lines(Path(name))) for name in sys.argv[2:5])
found = translator.translate_scored(sources)

negated = kept = 0
for source, reference, line in zip(sources, references, found, strict=True):
    if GERMAN_NEGATION.search(source) and ENGLISH_NEGATION.search(reference):
        negated += 1
        kept += bool(ENGLISH_NEGATION.search(line.translation))
print(f"Negations kept: {kept} of {negated}")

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
