"""The paper's own numbers. They appear only under the label "published"."""

import math
from collections.abc import Iterator
from importlib.resources import files

import pandas as pd

from renewnat.stages.report.render import Table
from renewnat.stages.report.results import Results, direction_label
from renewnat.stages.report.tables import HEADINGS, TABLES

TITLE = "RenewNAT: Renewing Potential Translation for Non-Autoregressive Transformer"

# The shipped recipes. A changed one, say with diacritics kept, gives scores on other text.
CORPUS_IDS = {"wmt14-6c1d7484d3", "wmt16-776b7fed21", "iwslt14-7b0ecacc61"}

# The paper's figures print no values. This is all that its text says of them.
FIGURES = {
    "figure2": "on WMT14 DE→EN, the best alpha is 0.6 for vanilla NAT and 0.7 for GLAT, "
    "and delta works best from 0.2 to 0.5.",
    "figure3": "on WMT16 EN→RO, RenewNAT gains in all five bins, and most at 20 to 40 subwords.",
}


def _score_columns(data: pd.DataFrame) -> dict[str, tuple[str, str]]:
    """A column is named `<direction>` for BLEU, or `<direction> <metric>`."""
    parts = {column: column.partition(" ") for column in data.columns if "." in column}
    return {
        column: (name, metric or "tokenized_bleu") for column, (name, _, metric) in parts.items()
    }


def _published(artifact: str) -> pd.DataFrame:
    with (files("renewnat.stages.report") / f"published/{artifact}.csv").open("rb") as file:
        return pd.read_csv(file, dtype=str)


def _own_scores(artifact: str) -> Iterator[tuple[str, str, str, float]]:
    """Model, direction, metric and value, of the rows that the paper's authors trained."""
    data = _published(artifact).query("published_by == 'RenewNAT paper'")
    for column, (direction, metric) in _score_columns(data).items():
        for model, value in zip(data["model"], data[column].astype(float), strict=True):
            yield model, direction, metric, value


def published_bleu(artifact: str) -> dict[tuple[str, str], float]:
    """By model and direction."""
    return {
        (model, direction): value
        for model, direction, metric, value in _own_scores(artifact)
        if metric == "tokenized_bleu"
    }


def is_the_papers(results: Results, artifact: str, direction: str) -> bool:
    """Whether a table's runs have the text of the paper's, and start as those do."""
    if any(map(results.starts_from_its_teacher, results.artifacts[artifact])):
        return False
    same_corpus = results.manifest.directions[direction].corpus_id in CORPUS_IDS
    return same_corpus and not results.ablates_on_raw_text(artifact)


def published_table(artifact: str) -> Table:
    data = _published(artifact)
    names = {"model": "Model", "passes": "Passes", "speedup": "Speed-up"}
    for column, (direction, metric) in _score_columns(data).items():
        names[column] = f"{direction_label(direction)} {HEADINGS[metric]}"
    notes = [f"From '{TITLE}'."]
    if artifact == "table1":
        names["published_by"] = "Published by"
        notes.append("It timed its own rows on one Nvidia A5000, and quotes the others.")
    cells = data[[column for column in data.columns if column in names]].rename(columns=names)
    caption = f"{TABLES[artifact][0]}. As published: nothing in it was measured here."
    sections = list(data["group"]) if "group" in data else []
    return Table(caption, cells.fillna("-"), notes, data, sections=sections)


def comparison(results: Results, artifact: str, measured: Table) -> pd.DataFrame:
    """The cells that both tables have: the same model, on the same corpus and direction."""
    assert measured.data is not None
    ours, rows = measured.data.query("in_paper").set_index(["model", "direction"]), []
    for model, direction, metric, theirs in _own_scores(artifact):
        value = ours[metric].get((model, direction), math.nan)
        if pd.isna(value) or not is_the_papers(results, artifact, direction):
            continue
        if metric == "repetition" and not results.repetition_is_on_tokens:
            continue
        numbers = f"{value:.2f}", f"{theirs:.2f}", f"{value - theirs:+.2f}"
        rows.append([model, f"{direction_label(direction)} {HEADINGS[metric]}", *numbers])
    return pd.DataFrame(rows, columns=["Model", "Score", "Measured", "Published", "Difference"])
