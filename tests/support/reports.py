"""Overlays for made-up scores, and reading the reports on them."""

from renewnat.stages.report import build
from renewnat.stages.report.claims import claims
from renewnat.stages.report.results import Results

REAL = "directions: [multi30k.de-en]"
ONLY_GLAT = """
base_models: [glat]
artifacts: {table2: null, table3: null, table4: null, table5: null, figure2: null, figure3: null}
"""
SEEDS = "seeds: [1, 2]"


def table(folder, name):
    build.write(folder, name.removesuffix("-published").removesuffix("-metrics"))
    lines = (folder / f"tables/{name}.md").read_text().splitlines()
    cells = [[cell.strip() for cell in line[1:-1].split("|")] for line in lines if line[:1] == "|"]
    return {label: values for label, *values in cells[2:]}


def verdicts(folder):
    return {claim.statement: claim.verdict for claim in claims(Results(folder))}
