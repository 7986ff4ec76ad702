"""What an own corpus's study runs again, and an own corpus with distilled text."""

import pandas as pd
import pytest
from helpers import CHECK, ROOT, Workflow

from renewnat.files import read_aligned, read_json, read_lines, write_lines

OVERLAY = """
corpora: {own: {preset: tiny, max_length: 64, subwords: {size: 500}, test: [test.tsv]}}
distilled: {own.de-en: {source: given.de, target: given.en, tokenized: false}}
artifacts: {table1: [all], table4: null, figure2: null, figure3: null}
presets: {tiny: {nat: {network: {renew_layers: 0}}}}
timing: {sentences: 2, warmup: 0, threads: 1}
"""


@pytest.fixture(scope="module")
def workflow(tmp_path_factory, text, fairseq_python):
    folder = tmp_path_factory.mktemp("own")
    for split, name in (("train", "pairs.tsv"), ("test", "test.tsv")):
        pairs = read_aligned(text / f"{split}.de", text / f"{split}.en")
        write_lines(folder / name, map("\t".join, pairs))
    for language in ("de", "en"):
        write_lines(folder / f"given.{language}", read_lines(text / f"train.{language}"))
    workflow = Workflow(folder, *CHECK, ROOT / "configs/own-corpus.yaml")
    workflow.results = folder / "results/own-corpus"
    result = workflow.run(overlay=OVERLAY)
    assert result.returncode == 0, result.stdout
    return workflow


def test_it_runs_on_distilled_text_with_no_transformer(workflow):
    table = pd.read_csv(workflow.results / "tables/table1.csv")
    assert table["model"].tolist() == ["GLAT", "GLAT w/ NPD (m=5)"]
    assert "missing" not in (workflow.results / "tables/table1.md").read_text()


def test_another_test_file_is_scored_and_retrains_nothing_but_another_training_file_does(workflow):
    test = workflow.folder / "test.tsv"
    write_lines(test, [*read_lines(test)][:7])
    result = workflow.run(overlay=OVERLAY)
    assert result.returncode == 0 and "rule train" not in result.stdout, result.stdout
    (scores,) = map(read_json, workflow.results.glob("scores/runs/*.json"))
    (corpus,) = map(read_json, workflow.results.glob("scores/corpora/*.json"))
    assert len(scores["systems"]["torch"]["sentences"]) == corpus["pairs"]["test"] == 7

    test.rename(test.with_name("other.tsv"))
    joined = OVERLAY.replace("[test.tsv]", "[other.tsv, other.tsv]")
    assert {"decode_nat", "train"} & workflow.planned_rules(overlay=joined) == {"decode_nat"}
    write_lines(workflow.folder / "pairs.tsv", [*read_lines(workflow.folder / "pairs.tsv")][1:])
    assert "train" in workflow.planned_rules(overlay=joined)
