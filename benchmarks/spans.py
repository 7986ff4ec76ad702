"""How many numbers, addresses and placeholders survive, when one is put into each German sentence.

python benchmarks/spans.py MODEL SENTENCES
"""

import random
import sys
from pathlib import Path

from renewnat import Translator
from renewnat.text.stand_ins import STAND_IN, hide

COUNT = 200
FORMS = "{n}", "{n},50", "https://example.org/p/{n}?q=a", "{{field{n}}}", "%(v{n})s", "<a{n}>"

rng = random.Random(1)
spans, sources = [], []
for index, line in enumerate(Path(sys.argv[2]).read_text().splitlines()[:COUNT]):
    words = line.split()
    spans.append(FORMS[index % len(FORMS)].format(n=rng.randrange(1000, 100_000)))
    words.insert(rng.randrange(len(words)), spans[-1])
    sources.append(" ".join(words))

spans = [span.replace(",50", ".50") for span in spans]  # as English writes that number

protecting = Translator.load(sys.argv[1])
bare = protecting.using(protect=False)
for name, translator in ("Kept", protecting), ("Kept without protection", bare):
    print(f"{name}: {sum(map(str.__contains__, translator.translate(sources), spans))}")
written = bare.translate(hide(source)[0] for source in sources)
print(f"Placed by the network, not appended: {sum(bool(STAND_IN.search(w)) for w in written)}")
print(f"Of {len(sources)}")
