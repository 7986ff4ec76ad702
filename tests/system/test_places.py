"""Folders, addresses and disks as people have them."""

import os
import re
import shutil
import subprocess
import tarfile

import pytest
from helpers import CHECK, ROOT, renewnat

from renewnat.files import read_aligned

SECRET = "open-sesame"
OWN = """
directions: [own.de-en]
corpora:
  own: {languages: [de, en], train: '%s', preset: tiny, max_length: 64, subwords: {size: 500}}
"""


def enter(folder, monkeypatch):
    (folder / "work").mkdir(parents=True, exist_ok=True)
    (folder / "work/envs").symlink_to(ROOT / "work/envs")
    monkeypatch.chdir(folder)


def test_until_runs_all_that_it_plans_in_a_folder_with_braces_and_leaks_no_password(
    tmp_path, monkeypatch, server, text, fairseq_python
):
    enter(tmp_path / "v{old}", monkeypatch)
    (tmp_path / "v{old}/work/envs").unlink()  # the environment's own path gets the braces too
    for folder in (ROOT / "work/envs").glob("fairseq-*[!k]"):
        shutil.copytree(folder, f"work/envs/{folder.name}", copy_function=os.symlink)
    pairs = read_aligned(text / "train.de", text / "train.en")
    server.files["pairs.tsv"], server.password = "\n".join(map("\t".join, pairs)).encode(), SECRET
    address = server.url.replace("//", f"//name:{SECRET}@") + "/pairs.tsv"
    (tmp_path / "own.yaml").write_text(OWN % address)

    result = renewnat("run", "--until", "binarize", "--configfile", *CHECK, tmp_path / "own.yaml")
    output = result.stderr.decode()
    done, planned = re.findall(r"^\[(\d+)/(\d+)\]", output, re.M)[-1]
    assert result.returncode == 0 and done == planned, output
    assert len(list(tmp_path.glob("*/work/datasets/*/binarized"))) == 2
    written = [file for file in (tmp_path / "v{old}").rglob("*") if "envs" not in file.parts]
    assert any(file.name == "config.yaml" for file in written) and SECRET not in output
    assert [
        file for file in written if file.is_file() and SECRET.encode() in file.read_bytes()
    ] == []


@pytest.fixture
def small_disk(tmp_path):
    command = ["mount", "-t", "tmpfs", "-o", "size=20m", "tmpfs", tmp_path]
    if subprocess.run(command, capture_output=True).returncode:
        pytest.skip("only root can mount a small disk")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.parametrize("room", [0, 70_000])
def test_a_full_disk_is_named_without_a_traceback(small_disk, monkeypatch, fairseq_python, room):
    with tarfile.open(ROOT / "tests/fixtures/v2/study.tar.xz") as archive:
        archive.extractall(small_disk, filter="data")
    enter(small_disk, monkeypatch)
    (dataset,) = small_disk.glob("work/datasets/*distilled*")
    for name in ("shards", "text"):
        shutil.rmtree(dataset / name)
    (small_disk / "other").write_bytes(bytes(shutil.disk_usage(small_disk).free - room))

    target = dataset.relative_to(small_disk) / "text"
    result = renewnat("run", target, "--configfile", "results/stored/config.yaml")
    output = result.stderr.decode()
    assert result.returncode == 1 and "Traceback" not in output, output
    assert f"No space is left on the disk of {small_disk}" in output.splitlines()[-1]
