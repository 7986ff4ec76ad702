"""A corpus's further test sets."""

import shutil

import pandas as pd
import pytest
import smallest
from helpers import Workflow

from renewnat.files import read_lines, write_lines

MORE = "corpora: {generated: {more_tests: {echo: {files: [echo.de, echo.en]}}}}"


def test_each_is_a_column_that_follows_its_files_and_trains_nothing(reference, tmp_path):
    shutil.copytree(reference.folder, tmp_path / "study", symlinks=True)
    workflow = Workflow(tmp_path / "study", smallest.STUDY)
    (sources,) = workflow.folder.glob("work/corpora/*/text/test.de")
    (own,) = workflow.results.glob("translations/*renewnat*/torch.txt")
    write_lines(workflow.folder / "echo.de", [*read_lines(sources)][::-1])
    write_lines(workflow.folder / "echo.en", [*read_lines(own)][::-1])

    assert not {"train", "distill_shard", "tune"} & workflow.planned_rules(overlay=MORE)
    result = workflow.run("results/smallest/tables/table-both.md", overlay=MORE)
    assert result.returncode == 0, result.stdout
    table = pd.read_csv(workflow.results / "tables/table-both.csv", index_col="model")
    assert table.loc["GLAT + RenewNAT", "sacrebleu (echo)"] == pytest.approx(100)
    assert table.loc["Transformer teacher (raw text)", "sacrebleu (echo)"] < 100
    assert "sacreBLEU (echo)" in (workflow.results / "tables/table-both.md").read_text()

    write_lines(workflow.folder / "echo.en", [*read_lines(own)])
    assert {"clean_test", "score"} <= workflow.planned_rules(overlay=MORE)
