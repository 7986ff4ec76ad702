"""Small archives with the member names and the quirks of the real ones."""

import hashlib
import io
import tarfile
import zipfile
from collections import defaultdict
from itertools import islice

from helpers import DEMO

from renewnat.config.corpus import SPLITS
from renewnat.stages.data.generate import distinct_pairs

TRAIN, HELD_OUT = 60, 4  # sentences in a member
QUIRKS = {
    "de": ["Die E-Mail\rkommt von Tom & Anna.", "", "Wort " * 81],
    "en": ["The e-mail\u2028comes from Tom & Anna.", "Alone.", "word " * 81],
    "ro": ["Şi ţara are o E-Mail de la Tom & Ană.", "", "cuvânt " * 81],
}


def render(lines, format_):
    if format_ == "ted":
        head = ["<url>http://x</url>", "<keywords>a, b</keywords>", "<talkid>1</talkid>"]
        lines = [
            *head,
            f"<title>{lines[0]}</title>",
            f"<description>{lines[1]}</description>",
            *lines[2:],
        ]
    elif format_ != "text":
        segments = [f'<seg id="{n}"> {line} </seg>' for n, line in enumerate(lines, 1)]
        lines = ['<doc docid="1">', "<title>No sentence</title>", *segments, "</doc>"]
    return "".join(f"{line}\n" for line in lines).encode()


def pack(file_name, members):
    content = io.BytesIO()
    members = {"../escape": b"must never be unpacked"} | members
    if file_name.endswith(".zip"):
        with zipfile.ZipFile(content, "w") as archive:
            for name, data in members.items():
                archive.writestr(name, data)
    else:
        with tarfile.open(fileobj=content, mode="w:gz") as archive:
            for name, data in members.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))
    return content.getvalue()


def serve(server, name):
    """Put a corpus on the server, and return the overlay that points its recipe there."""
    corpus, pairs = DEMO.config.corpora[name], distinct_pairs(1)
    contents, members = defaultdict(dict), {split: [] for split in SPLITS}
    for split in SPLITS:
        size = TRAIN if split == "train" else HELD_OUT
        for part in corpus.parts(split):
            german, english = zip(*islice(pairs, size - 3), strict=True)
            for language, member in part.names.items():
                lines = [*QUIRKS[language], *(english if language == "en" else german)]
                if split != "train":
                    lines[2] = lines[3]
                contents[part.archive][member] = render(lines, part.format)
            members[split].append(part.but(lines=size).model_dump(mode="json"))
    members["train_pairs"] = None
    archives = {}
    for key, archive in corpus.archives.items():
        path = f"{name}/{archive.file_name}"
        server.files[path] = pack(archive.file_name, contents[key])
        sha256 = archive.sha256 and hashlib.sha256(server.files[path]).hexdigest()
        archives[key] = {"url": f"{server.url}/{path}", "sha256": sha256}
    return {"archives": archives, "members": members}
