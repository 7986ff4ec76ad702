import gzip
import os

import pytest

from renewnat.errors import RenewNATError
from renewnat.files import read_aligned, read_lines, write_lines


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
