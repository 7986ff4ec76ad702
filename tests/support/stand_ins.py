"""A mirror of the paper's archives, with their member names and other text from ../shared/data.

python tests/support/stand_ins.py FOLDER PAIRS   prints the overlay that reads it
"""

import hashlib
import json
import sys
import zipfile
from collections import defaultdict
from itertools import cycle, islice
from pathlib import Path

from archives import pack, render
from helpers import DATA, DEMO

from renewnat.config.corpus import SPLITS
from renewnat.files import read_aligned

HELD_OUT = 30  # sentences in a member


def _pairs(*files):
    return [pair for name in files for pair in read_aligned(*(DATA / each for each in name))]


def _texts():
    """By corpus, pairs in the order of its languages."""
    news = _pairs(("wmt14/newstest2014.deu", "wmt14/newstest2014.eng"))
    talks = _pairs(("iwslt14/train-sample/train.de", "iwslt14/train-sample/train.en"))
    captions = _pairs(("multi30k/train.de.gz", "multi30k/train.en.gz"))
    lines = zipfile.ZipFile(DATA / "tatoeba/deu-eng.zip").read("deu.txt").decode().splitlines()
    phrases = [line.split("\t")[1::-1] for line in reversed(lines)]
    romanian = [
        (f"wmt16/{name}2016-enro.en.gz", f"wmt16/{name}2016-enro.ro.gz")
        for name in ("newsdev", "newstest")
    ]
    return {
        "wmt14": news + talks + captions + phrases,
        "wmt16": _pairs(*romanian),
        "iwslt14": talks,
    }


def mirror(folder, size):
    """Each corpus has `size` training pairs. Returns the overlay."""
    overlay = {"mirror": str(folder), "corpora": {}}
    contents, texts = defaultdict(dict), _texts()  # by address: two corpora share dev.tgz
    for name, text in texts.items():
        corpus, pairs, members = DEMO.config.corpora[name], cycle(text), defaultdict(list)
        for split in reversed(SPLITS):
            for part in corpus.parts(split):
                count = size // len(corpus.parts(split)) if split == "train" else HELD_OUT
                sides = zip(*islice(pairs, count), strict=True)
                for language, lines in zip(corpus.languages, sides, strict=True):
                    archive = contents[corpus.archives[part.archive].url]
                    archive[part.names[language]] = render(lines, part.format)
                members[split].append(part.but(lines=count).model_dump(mode="json"))
        overlay["corpora"][name] = {"members": {**members, "train_pairs": None}, "archives": {}}

    packed = {address: pack(address, members) for address, members in contents.items()}
    for name in texts:
        (folder / name).mkdir(parents=True, exist_ok=True)
        for key, archive in DEMO.config.corpora[name].archives.items():
            (folder / name / archive.file_name).write_bytes(packed[archive.url])
            sha256 = hashlib.sha256(packed[archive.url]).hexdigest()
            overlay["corpora"][name]["archives"][key] = {"sha256": sha256}
    return overlay


if __name__ == "__main__":
    print(json.dumps(mirror(Path(sys.argv[1]).absolute(), int(sys.argv[2]))))
