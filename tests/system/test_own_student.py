"""The path that the README leads with: from pairs and monolingual text to `models/best`."""

import pandas as pd
from helpers import CHECK, ROOT, Workflow, renewnat

from renewnat.files import read_aligned, read_json, read_lines, write_lines

STUDY = *CHECK, ROOT / "configs/own-student.yaml", ROOT / "configs/trial.yaml"
OVERLAY = """
corpora: {own: {max_length: 64, subwords: {size: 500}, monolingual: {de: [more.de]}}}
presets: {tiny: {teacher: {training: {updates: 80}}}} # so that it ends its sentences
variants: {student: {training: {updates: 2, warmup: 1}}}
timing: {sentences: 2, warmup: 0, threads: 1}
"""


def test_pairs_become_a_model_with_a_card_and_a_timed_table(tmp_path, text, fairseq_python):
    pairs = list(read_aligned(text / "train.de", text / "train.en"))
    write_lines(tmp_path / "pairs.tsv", map("\t".join, pairs[:100]))
    write_lines(tmp_path / "more.de", (source for source, _ in pairs[100:200]))
    result = Workflow(tmp_path, *STUDY).run(overlay=OVERLAY)
    assert result.returncode == 0, result.stdout

    table = pd.read_csv(tmp_path / "results/trial/tables/table-student.csv")
    assert table["model"].tolist() == ["Teacher", "Student, first stage", "Student, second stage"]
    assert table["speedup"].notna().all()
    best = tmp_path / "results/trial/models/best"
    assert read_json(best / "config.json")["decoding"]["protect"]
    assert "trigrams.safetensors" in read_json(best / "config.json")["sha256"]
    assert "## Scores" in read_lines(best / "README.md")
    card = (best / "README.md").read_text()
    assert read_json(best / "config.json")["decoding"]["tidy"] and "Its teacher" in card
    noise = pd.read_csv(tmp_path / "results/trial/tables/noise-student.csv", index_col="model")
    assert noise.notna().all(axis=None) and {"clean", "typo", "capitals"} <= set(noise.columns)
    assert noise["in_quotes"].iloc[1] == noise["clean"].iloc[1]
    teacher = read_json(tmp_path / "results/trial/models/own.de-en.teacher/config.json")
    tried = read_json(next(tmp_path.glob("work/runs/*teacher*/length-penalty-*")))
    scores = tried["valid_length_penalties"]
    assert scores[str(float(teacher["decoding"]["length_penalty"]))] == max(scores.values())
    translated = renewnat("translate", best, stdin=b"Zimmer 4711\n\n")
    assert [b"4711" in line for line in translated.stdout.splitlines()] == [True, False]
