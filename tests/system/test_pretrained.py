"""A study whose teacher was trained elsewhere."""

import os
import shutil

import pandas as pd
import pytest
import requests
from helpers import CHECK, MINIATURE, ROOT, Workflow, renewnat

from renewnat import Translator
from renewnat.files import read_aligned, read_lines, write_lines

STUDY = [ROOT / f"configs/{name}.yaml" for name in ("own-student", "own-teacher", "trial")]
SMALL = """
corpora: {own: {max_length: 64, subwords: {size: 400}, more_tests: {other: other.tsv}}}
presets: {tiny: {teacher: {min_bleu: 10}}}
distillation: {beam: 1}
decoding: {beam: 1}
variants: {student: {training: {updates: 2, warmup: 1}}}
timing: {sentences: 2, warmup: 0, threads: 1}
"""


def test_t5_teaches_a_student_from_monolingual_text_alone(tmp_path, text, fairseq_python):
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co")
    try:
        requests.head(
            f"{hub}/google-t5/t5-small/resolve/main/config.json", timeout=30
        ).raise_for_status()
    except requests.RequestException as error:
        pytest.skip(f"The Hub does not serve google-t5/t5-small here: {error}")
    pairs = list(read_aligned(text / "train.en", text / "train.de"))
    write_lines(tmp_path / "text.en", (source for source, _ in pairs[:100]))
    for number, name in enumerate(("valid", "test", "other")):
        write_lines(tmp_path / f"{name}.tsv", map("\t".join, pairs[100 + number : 130 : 3]))
    workflow = Workflow(tmp_path, *CHECK, *STUDY)

    refused = workflow.run(overlay=SMALL + "pretrained: {own.en-de: {codes: {de: French}}}")
    assert "below its floor of 10" in refused.stdout
    assert not [*tmp_path.glob("work/runs/*/checkpoints")]

    result = workflow.run(overlay=SMALL)
    assert result.returncode == 0, result.stdout
    tables = tmp_path / "results/trial/tables"
    table = pd.read_csv(tables / "table-student.csv", index_col="model")
    assert table.loc["Teacher", ["sacrebleu", "sacrebleu (other)"]].min() > 10
    assert table["speedup"].notna().all()
    assert "is google-t5/t5-small, in int8, at commit" in (tables / "table-student.md").read_text()
    best = tmp_path / "results/trial/models/best"
    assert "learnt from `google-t5/t5-small@main`" in (best / "README.md").read_text()
    assert "▁die" in read_lines(best / "vocabulary.txt")  # only the teacher wrote German
    assert renewnat("translate", best, stdin=b"A dog runs.\n").stdout.count(b"\n") == 1


def test_one_of_our_own_model_folders_teaches_without_transformers(miniature, tmp_path):
    trained = miniature.results / "models/generated.de-en.teacher"
    teacher = shutil.copytree(trained, tmp_path / "my teacher")
    workflow = Workflow(tmp_path, MINIATURE, CHECK[0])
    overlay = "pretrained: {generated.de-en: {model: %s}}"

    one_pass = shutil.copytree(miniature.results / "models/best", tmp_path / "one-pass")
    assert "is a one-pass model" in workflow.run("table4", overlay=overlay % one_pass).stdout
    backwards = "{directions: [generated.en-de], pretrained: {generated.en-de: {model: %s}}}"
    assert "it translates de-en" in workflow.run("table4", overlay=backwards % teacher).stdout

    result = workflow.run("table1", "--printshellcmds", overlay=overlay % teacher)
    assert result.returncode == 0 and "envs/teacher" not in result.stdout, result.stdout
    assert not [*tmp_path.glob("work/runs/*teacher*/checkpoints")]
    (distilled,) = tmp_path.glob("work/datasets/*de-en.distilled*/text")
    sources, targets = zip(
        *read_aligned(distilled / "train.de", distilled / "train.en"), strict=True
    )
    expected = Translator.load(teacher).translate(sources, split_sentences=False)
    assert sum(map(str.__eq__, targets, expected)) > 0.9 * len(targets) > 0
    table = pd.read_csv(tmp_path / "results/check/tables/table1.csv", index_col="model")
    assert table.loc["Pretrained teacher", "speedup"] == 1
