import hashlib
from random import Random

import pytest

from renewnat.config.corpus import Download
from renewnat.data import download
from renewnat.errors import RenewNATError
from renewnat.files import read_json

CONTENT = Random(0).randbytes(2**20)
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def fetch(tmp_path, server, monkeypatch):
    monkeypatch.setattr(download, "PAUSES", (0, 0))
    server.files["a.tgz"] = CONTENT

    def fetch(name="a.tgz", sha256=SHA256):
        file = Download(url=f"{server.url}/{name}", sha256=sha256)
        download.fetch(
            file, ["corpus", "other"], [tmp_path / "mirror"], tmp_path / "out", tmp_path / "record"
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
