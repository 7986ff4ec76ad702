import gzip
import hashlib
from pathlib import Path
from random import Random

import pytest
from helpers import config_with

from renewnat.config.corpus import Download
from renewnat.errors import RenewNATError
from renewnat.files import read_json
from renewnat.stages.data import download

CONTENT = download.GZIP + Random(0).randbytes(2**20 - 2)
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def fetch(tmp_path, server, monkeypatch):
    monkeypatch.setattr(download, "PAUSES", (0, 0))
    server.files["a.tgz"] = CONTENT

    def fetch(name="a.tgz", sha256=SHA256):
        file = Download(url=f"{server.url}/{name}", sha256=sha256)
        download.fetch(
            file,
            [Path("corpus", name), Path("other", name)],
            [tmp_path / "mirror"],
            tmp_path / "out",
            tmp_path / "record",
        )
        return (tmp_path / "out").read_bytes()

    return fetch


def test_cut_connections_resume_for_as_long_as_they_make_progress(fetch, server, capfd):
    server.faults += ["cut", "busy", "cut", "cut"]
    assert fetch() == CONTENT
    assert [start / 2**20 for start in server.starts] == [0, 0.5, 0.5, 0.75, 0.875]
    assert "a.tgz: 100%" in capfd.readouterr().err


def test_a_server_without_ranges_starts_over(fetch, server):
    server.faults += ["cut", "no ranges"]
    assert fetch() == CONTENT


def test_a_later_job_resumes_where_a_failed_one_gave_up(fetch, server):
    server.faults += ["cut", "busy", "busy"]
    with pytest.raises(RenewNATError, match=r"503.*mirror/corpus/a\.tgz"):
        fetch()
    assert fetch() == CONTENT
    assert server.starts[-1] == 2**19


def test_a_part_that_is_already_whole_is_no_obstacle(fetch, tmp_path):
    (tmp_path / "out.partial").write_bytes(CONTENT)
    assert fetch() == CONTENT


def test_a_404_is_not_tried_again(fetch, server):
    with pytest.raises(RenewNATError, match="404"):
        fetch("gone.tgz")
    assert server.starts == [0]


def test_a_wrong_checksum_leaves_nothing(fetch, tmp_path):
    with pytest.raises(RenewNATError, match=f"has the sha256 {SHA256}"):
        fetch(sha256="0" * 64)
    assert not list(tmp_path.iterdir())


def test_without_a_published_checksum_the_one_seen_is_recorded(fetch, tmp_path):
    fetch(sha256=None)
    record = read_json(tmp_path / "record")
    assert (record["sha256"], record["verified"]) == (SHA256, False)


def test_the_mirror_comes_first_and_is_checked_too(fetch, server, tmp_path):
    copy = tmp_path / "mirror/other/a.tgz"
    copy.parent.mkdir(parents=True)
    copy.write_bytes(CONTENT)
    assert (fetch(), server.starts) == (CONTENT, [])
    copy.write_bytes(b"other")
    with pytest.raises(RenewNATError, match=r"other/a\.tgz has the sha256"):
        fetch()


@pytest.mark.parametrize("version", ["ETag", "Last-Modified", "ETag, and no If-Range", None])
def test_a_file_that_changes_between_two_tries_is_not_spliced(fetch, server, version):
    newer = CONTENT[:2] + CONTENT[:1:-1]
    server.version = version
    server.faults += ["cut", "busy", "busy"]
    with pytest.raises(RenewNATError):
        fetch(sha256=None)
    server.files["a.tgz"] = newer
    assert fetch(sha256=None) == newer


def test_without_a_checksum_an_unchanged_file_resumes(fetch, server):
    server.version = "ETag"
    server.faults += ["cut"]
    assert (fetch(sha256=None), server.starts) == (CONTENT, [0, 2**19])


TEXT = b"Ein Hund rennt.\n"
PACKED = gzip.compress(TEXT, mtime=0)


@pytest.mark.parametrize(
    ("name", "sent", "stored"),
    [("a.gz", PACKED, PACKED), ("a.gz", gzip.compress(PACKED), PACKED), ("a.de", PACKED, TEXT)],
    ids=["said to be encoded", "encoded", "text, encoded"],
)
def test_a_content_encoding_leaves_the_file_as_its_name_says(fetch, server, name, sent, stored):
    server.files[name] = sent
    server.faults += ["gzip"]
    assert fetch(name, sha256=None) == stored


@pytest.mark.parametrize("fault", ["page", "timeout"])
@pytest.mark.parametrize(("name", "content"), [("a.gz", PACKED), ("a.de", TEXT)], ids=["gz", "de"])
def test_a_page_or_a_timeout_is_asked_for_again(fetch, server, capfd, fault, name, content):
    server.files[name] = content
    server.faults += [fault]
    assert fetch(name, sha256=None) == content
    printed = capfd.readouterr()
    assert printed.out == "" and "Trying again" in printed.err


def test_a_page_that_stays_is_named_and_not_kept(fetch, server, tmp_path):
    server.faults += ["page"] * 4
    with pytest.raises(RenewNATError, match="a web page, as for signing in"):
        fetch(sha256=None)
    assert not (tmp_path / "out").exists() and fetch(sha256=None) == CONTENT


@pytest.mark.parametrize(
    ("addresses", "depth"),
    [
        (["a/train.de", "a/train.en"], 2),
        (["a/de/train.txt", "a/en/train.txt"], 3),
        (["get.txt?f=de", "get.txt?f=en"], 3),
    ],
)
def test_two_files_of_one_name_have_two_places_in_a_mirror(addresses, depth):
    files = [f"https://host/{address}" for address in addresses]
    config = config_with(f"corpora: {{own: {{languages: [de, en], train: {{files: {files}}}}}}}")
    (one,), (other,) = (config.mirror_places(file) for file in config.corpora["own"].downloads())
    assert one != other and len(one.parts) == len(other.parts) == depth
