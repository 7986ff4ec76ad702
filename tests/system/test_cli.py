import gzip
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import warm
from helpers import MINIATURE, ROOT, renewnat
from sacrebleu import BLEU

from renewnat import Translator
from renewnat.files import read_lines, write_lines
from renewnat.stages.evaluate.metrics import repetition
from renewnat.study.launch.arguments import snakemake_arguments

LINES = ["Ein Hund rennt.", "", "Die Katze schläft."]


def test_translate_reads_a_pipe_or_a_file(model_folder, tmp_path):
    expected = Translator.load(model_folder, "native").translate(LINES, length_beam=3)
    command = "translate", model_folder, "--engine", "native", "--length-beam", 3
    windows = "\r\n".join(LINES).encode("utf-8-sig")
    assert renewnat(*command, stdin=windows).stdout.decode().split("\n") == [*expected, ""]
    write_lines(tmp_path / "in", LINES)
    renewnat(*command, "--input", tmp_path / "in", "--output", tmp_path / "out")
    assert list(read_lines(tmp_path / "out")) == expected


def test_a_slow_pipe_is_answered_line_by_line(model_folder):
    expected = Translator.load(model_folder, "native").translate(LINES, batch_size=1)
    command = [
        Path(sys.executable).with_name("renewnat"),
        "translate",
        model_folder,
        "--engine=native",
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for line, translation in zip(LINES, expected, strict=True):
            process.stdin.write(f"{line}\n".encode())
            process.stdin.flush()
            assert process.stdout.readline().decode() == f"{translation}\n"
        process.stdin.write(b"x" * 120_000)  # refused though its end has not come
        process.stdin.flush()
        assert process.wait() == 1


def test_explain_shows_the_draft_its_confidences_and_what_was_renewed(model_folder):
    translator = Translator.load(model_folder, "native")
    result = renewnat("translate", model_folder, "--engine=native", "--explain", stdin=b"Hund\n\n")
    assert result.stdout.decode() == f"{translator.translate(['Hund'])[0]}\n\n"
    title, draft, confidence, renewed, empty = result.stderr.decode().splitlines()
    assert title == "Line 1" and "Line 2 has no single draft" in empty
    assert len(draft.split()) == len(confidence.split()) == len(renewed.split())  # all are unsure
    assert translator.segmenter.join(renewed.split()[1:]) == result.stdout.decode().strip()


@pytest.mark.parametrize("options", [["--shortlist"], ["--passes=3", "--length-beam=3"]])
def test_explain_shows_the_decoding_that_is_printed(model_folder, options):
    command = "translate", model_folder, "--engine=native", "--alpha=1", *options
    lines = b"Ein Hund rennt.\nDie Frau kauft den Ball.\n"
    plain, result = renewnat(*command, stdin=lines), renewnat(*command, "--explain", stdin=lines)
    assert result.stdout == plain.stdout and plain.stdout.count(b"\n") == 2

    # The text rules would drop the half characters that random weights write.
    command += ("--no-split-sentences",)
    plain, result = renewnat(*command, stdin=lines), renewnat(*command, "--explain", stdin=lines)
    rows = [row.split()[1:] for row in result.stderr.decode().splitlines() if row[:7] == "renewed"]
    shown = [*map(Translator.load(model_folder, "native").segmenter.join, rows)]
    assert shown == result.stdout.decode().splitlines() == plain.stdout.decode().splitlines()


def scored(folder, *options, **files):
    for name, lines in files.items():
        write_lines(folder / name, lines)
        options += (f"--{name.rstrip('123')}", folder / name)
    result = renewnat("score", "--json", *options)
    return json.loads(result.stdout), result.stderr.decode()


def test_score_takes_every_reference_and_tests_against_a_baseline(tmp_path):
    hyp, other = ["the cat sat on the mat today"] * 40, ["the cat sat on a rug"] * 40
    refs = ["the cat sat on a mat"] * 40, ["a cat is on the mat today"] * 40
    scores, _ = scored(tmp_path, hyp=hyp, ref1=refs[0], ref2=refs[1], baseline=other)
    assert (
        scores["bleu"] == BLEU().corpus_score(hyp, refs).score and "nrefs:2" in scores["signature"]
    )
    assert scores["baseline_bleu"] == BLEU().corpus_score(other, refs).score
    assert scores["p_value"] == 1 / 1001
    assert scored(tmp_path, hyp=hyp, ref=refs[0], baseline=hyp)[0]["p_value"] == 1


def test_version():
    assert re.fullmatch(rb"renewnat \d[\w.]+\n", renewnat("--version").stdout)


def test_score_prints_json(tmp_path):
    write_lines(tmp_path / "hyp", ["the the cat sat on the mat"])
    write_lines(tmp_path / "ref", ["the cat sat on the mat"])
    result = renewnat("score", "--hyp", tmp_path / "hyp", "--ref", tmp_path / "ref", "--json")
    scores = json.loads(result.stdout)
    assert scores["bleu"] == pytest.approx(100 * (6 / 7 * 5 / 6 * 4 / 5 * 3 / 4) ** 0.25)
    assert scores["repetition"] == pytest.approx(100 / 7)
    assert 90 < scores["chrf"] < 100
    assert "tok:13a" in scores["signature"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("score --hyp one --ref two", "one has 1, two has 2"),
        ("score --hyp one --ref one --src two", "two has 2"),
        ("score --hyp none --ref one", "none"),
        ("score --hyp empty --ref empty", "empty"),
        ("score --hyp cut.gz --ref one", "cut.gz"),
        ("score --hyp one --hyp two --ref one", "--hyp is given 2 times"),
        ("translate model --alpha 0 --alpha=1", "--alpha is given 2 times"),
        ("translate model --engine native --alpha 2", "alpha: should be less than or equal to 1"),
        ("score --hyp one --ref one --target en-zh", "reads like a pair"),
        ("score --hyp one --ref one --target ja-en", "reads like a pair"),
        ("corpus one --source de --target en --column de=1 --column de=2", "given twice"),
        ("run --set-threads train=1 --set-threads time=2", "--set-threads is given 2 times"),
        ("score --hyp pieces --ref one", "marked by @@"),
        ("translate model --engine native --input a.srt --output out", "a sentence a line"),
        ("report .", "no scores/study.json"),
        ("plan --configfile one", "should hold keys"),
        ("run --configfile none.yaml", "none.yaml"),
        ("plan tabel1", "did you mean 'table1'"),
        ("translate .", "not a model folder"),
        ("translate model --engine native --input latin --output out", "latin, line 1: not UTF-8"),
        ("translate model --engine native --input utf16 --output out", "utf16, line 1: not UTF-8"),
        (
            "translate model --input long",
            "long, line 2001: over 100,000 characters",
        ),
        ("corpus one two --source de --target en", "two, line 2: it has 2 lines"),
    ],
)
def test_a_mistake_gets_one_line_and_no_output(
    tmp_path, model_folder, monkeypatch, command, message
):
    monkeypatch.chdir(tmp_path)
    files = {
        "one": b"a\n",
        "two": b"a\nb\n",
        "empty": b"",
        "pieces": b"Tick@@ ets\n",
        "a.srt": b"1\n",
        "latin": b"\xe4",
        "utf16": "a\n".encode("utf-16-le"),
        "long": b"a\n" * 2000 + b"a" * 100_001,
        "cut.gz": b"\x1f\x8b\x08",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "model").symlink_to(model_folder)
    result = renewnat(*command.split())
    (line,) = result.stderr.decode().splitlines()
    assert message in line
    assert (result.returncode, result.stdout, (tmp_path / "out").exists()) == (1, b"", False)


def test_no_import_prints_a_warning():
    """The other tests fork their commands after these imports, and would not see one."""
    command = [sys.executable, "-c", f"import {', '.join(warm.WITHOUT_FAIRSEQ)}"]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""


def test_run_keeps_every_config_file_and_pair_however_they_are_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "b").write_text("examples: 1")
    words = (
        "table1 --configfile configs/paper.yaml b -n --config study=x --configfile=b -C seeds=[2]"
    )
    paper = str(ROOT / "configs/paper.yaml")
    assert snakemake_arguments(words.split())[1:] == [
        *("--cores=all", "table1", "-n", "--configfile", paper, "b", "b"),
        *("--config", "study=x", "seeds=[2]"),
    ]
    on_slurm = snakemake_arguments(["--profile", "profiles/slurm"])[1:]
    assert on_slurm == ["--profile", str(ROOT / "profiles/slurm")]


def test_output_is_compressed_by_its_name_and_a_redirected_stream_keeps_its_start(tmp_path):
    write_lines(tmp_path / "out.gz", ["ä"])
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()) == "ä\n".encode()
    with (tmp_path / "log").open("a") as log:
        print("before", file=log, flush=True)
        write_lines(Path(f"/dev/fd/{log.fileno()}"), ["after"])
    assert (tmp_path / "log").read_text() == "before\nafter\n"


def test_repetition_counts_left_neighbours_within_a_line():
    assert repetition(["a a a b", "b c", "c a c", "d"]) == 20
    assert repetition([""]) == 0


def test_plan_says_what_is_trained_and_what_a_change_would_train_again(miniature, monkeypatch):
    monkeypatch.chdir(miniature.folder)
    assert b"0 of 5 runs to train" in renewnat("plan", "--configfile", MINIATURE).stdout
    change = "presets={tiny: {nat: {training: {updates: 1000}}}}"
    lines = renewnat("plan", "--configfile", MINIATURE, "--config", change).stdout.decode()
    assert re.search(r"teacher +0\.1 +0\.01 +trained +0\.00", lines)
    assert lines.count("trains again: updates 240 → 1000") == 3
    assert "3 of 5 runs to train: at most 1.2 million tokens" in lines
