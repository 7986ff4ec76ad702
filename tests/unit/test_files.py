import gzip
import os
import sys
from subprocess import PIPE, Popen
from threading import Thread

import pytest

from renewnat.config.source import Source
from renewnat.errors import RenewNATError
from renewnat.files import (
    read_aligned,
    read_json,
    read_lines,
    read_versioned,
    remove_partials,
    replacing,
    replacing_folder,
    write_lines,
)
from renewnat.stages.data.sources import read_pairs


@pytest.mark.parametrize(
    "content", [b"a\n\nb\n", b"a\r\n\r\nb\r\n", b"\xef\xbb\xbfa\n\nb\n", b"a\n\nb"]
)
def test_files_as_people_save_them_read_alike(tmp_path, content):
    (tmp_path / "plain").write_bytes(content)
    (tmp_path / "packed.gz").write_bytes(gzip.compress(content))
    assert list(read_aligned(*tmp_path.iterdir())) == [("a", "a"), ("", ""), ("b", "b")]


def test_only_a_line_feed_ends_a_line(tmp_path):
    line = "a\rb\u2028c\x85d\x0ce"
    write_lines(tmp_path / "file", [line])
    assert list(read_lines(tmp_path / "file")) == [line]


def test_a_file_with_cr_alone_is_not_read_as_one_line(tmp_path):
    (tmp_path / "file").write_bytes(b"a\rb\r")
    with pytest.raises(RenewNATError, match="CR alone"):
        list(read_lines(tmp_path / "file"))


def test_blank_lines_past_the_other_files_end_are_ignored(tmp_path):
    write_lines(tmp_path / "a", ["1", "", " ", ""])
    write_lines(tmp_path / "b", ["1", "2"])
    assert list(read_aligned(tmp_path / "a", tmp_path / "b")) == [("1", "1"), ("", "2")]


def test_another_encoding_is_refused_by_line(tmp_path):
    (tmp_path / "file").write_bytes("gut\nschön\n".encode("cp1252"))
    with pytest.raises(RenewNATError, match="file, line 2: not UTF-8"):
        list(read_lines(tmp_path / "file"))


def test_unequal_files_are_refused_with_their_counts(tmp_path):
    write_lines(tmp_path / "a", "123")
    write_lines(tmp_path / "b", "12")
    with pytest.raises(RenewNATError, match=r"a has 3, .*b has 2"):
        list(read_aligned(tmp_path / "a", tmp_path / "b"))


def test_a_failed_write_keeps_the_old_file(tmp_path):
    write_lines(tmp_path / "file", ["old"])
    with pytest.raises(ZeroDivisionError):
        write_lines(tmp_path / "file", (str(1 / n) for n in (1, 0)))
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"file": "old\n"}


def test_links_and_pipes_are_written_through(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "file")
    write_lines(tmp_path / "link", ["a"])
    assert (tmp_path / "file").read_text() == "a\n"

    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_lines(tmp_path / "pipe", ["b"])
    assert os.read(reader, 10) == b"b\n"
    os.close(reader)


@pytest.fixture
def piped(tmp_path):
    """Makes a named pipe that gives its text once."""

    def piped(name, text):
        os.mkfifo(tmp_path / name)
        Thread(target=(tmp_path / name).write_text, args=[text], daemon=True).start()
        return tmp_path / name

    return piped


def test_pipes_are_read_once_and_counted(tmp_path, piped):
    write_lines(tmp_path / "ref", ["a"])
    with pytest.raises(RenewNATError, match=r"hyp has 5, .*ref has 1"):
        list(read_aligned(piped("hyp", "1\n2\n3\n4\n5\n"), tmp_path / "ref"))
    paths = [piped("de", "Ja.\n"), piped("en", "Yes.\n\nNo.\n\n")]
    with pytest.raises(RenewNATError, match="it has 4 lines, but a has 1"):
        list(read_pairs(Source(files=["a", "b"]), paths, ("de", "en")))


def test_zstandard_is_written_and_read(tmp_path):
    write_lines(tmp_path / "train.de.zst", ["schön"])
    assert (tmp_path / "train.de.zst").read_bytes().startswith(b"\x28\xb5\x2f\xfd")
    assert list(read_lines(tmp_path / "train.de.zst")) == ["schön"]
    (tmp_path / "train.de.zst").write_text("not packed")
    with pytest.raises(RenewNATError, match="damaged"):
        list(read_lines(tmp_path / "train.de.zst"))


WRITER = """
import sys
from pathlib import Path
from renewnat.files import replacing, replacing_folder
with replacing(Path("run/file")) as file, replacing_folder(Path("folder")) as folder:
    file.write_text("a")
    folder.mkdir()
    print(flush=True)
    sys.stdin.read()
"""


@pytest.mark.parametrize("killed", [True, False])
def test_partials_go_once_their_writer_is_dead(tmp_path, killed):
    (tmp_path / "download.partial").touch()
    (tmp_path / ".unmarked.7.partial").touch()
    command = [sys.executable, "-c", WRITER]
    with Popen(command, cwd=tmp_path, stdin=PIPE, stdout=PIPE) as writer:
        writer.stdout.readline()
        if killed:
            writer.kill()
            writer.wait()
        remove_partials(tmp_path)
    kept = {"download.partial", "run"} | (set() if killed else {"file", "folder"})
    assert {path.name for path in tmp_path.rglob("*")} == kept


@pytest.mark.parametrize("killed", [True, False])
def test_writing_a_file_again_removes_what_a_dead_writer_left_of_it(tmp_path, killed):
    with Popen([sys.executable, "-c", WRITER], cwd=tmp_path, stdin=PIPE, stdout=PIPE) as writer:
        writer.stdout.readline()
        if killed:
            writer.terminate()
            writer.wait()
        write_lines(tmp_path / "run/file", ["b"])
        assert len([*(tmp_path / "run").iterdir()]) == (1 if killed else 3)


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o440])
def test_a_replaced_file_keeps_its_mode_and_is_private_until_then(tmp_path, mode):
    (tmp_path / "file").touch()
    (tmp_path / "file").chmod(mode)
    with replacing(tmp_path / "file") as scratch:
        scratch.write_text("new")
        assert scratch.stat().st_mode & 0o077 == 0
    assert (tmp_path / "file").stat().st_mode & 0o777 == mode


@pytest.mark.parametrize("depth", [300, 100_000])
@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
def test_deeply_nested_json_is_refused(tmp_path, depth, opening, closing):
    file = tmp_path / "config.json"
    file.write_text(f'{{"format_version": 1, "run": {opening * depth}1{closing * depth}}}')
    for read in (read_json, lambda path: read_versioned(path, 1)):
        with pytest.raises(RenewNATError, match=r"config\.json .* nested over 100 levels"):
            read(file)


def test_a_failed_folder_keeps_the_old_one(tmp_path):
    write_lines(tmp_path / "folder/old", [])
    with pytest.raises(ZeroDivisionError), replacing_folder(tmp_path / "folder") as scratch:
        write_lines(scratch / "new", (str(1 / n) for n in (1, 0)))
    assert {path.name for path in tmp_path.rglob("*")} == {"folder", "old"}
