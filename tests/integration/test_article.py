"""The committed tables and figures in a two-column article."""

import re
import shutil
import subprocess

import pytest
from helpers import ROOT

from renewnat.files import read_json
from renewnat.stages.report.render import latex

pytestmark = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdffonts")),
    reason="needs pdflatex and pdffonts",
)


def test_tables_and_figures_fit_the_page_and_use_fonts_that_publishers_accept(tmp_path):
    (tmp_path / "results").symlink_to(ROOT / "results/reference")
    lines = [r"\documentclass[twocolumn]{article}", r"\usepackage[T1]{fontenc}"]
    lines.append(r"\usepackage{booktabs,graphicx,lmodern}")
    lines += [
        r"\setlength{\textwidth}{7in}\setlength{\oddsidemargin}{-0.25in}",
        r"\begin{document}",
    ]
    tables, figures = (sorted(tmp_path.glob(f"results/*/*/*.{kind}")) for kind in ("tex", "pdf"))
    for table in tables:
        study = read_json(table.parents[1] / "scores/study.json")["config"]["study"]
        label = f"tab:{study}:{table.stem}"
        lines.append(rf"Table~\ref{{{label}}}. \input{{{table.relative_to(tmp_path)}}}\clearpage")
    lines.append(latex("„Hallo“, «oui», są, Țară, 5 € or $5 at 20 °C ~ 100% <b>_x_ \\ #1 ^"))
    for figure in figures:
        image = rf"\includegraphics[width=\linewidth]{{{figure.relative_to(tmp_path)}}}"
        lines.append(rf"\begin{{figure*}}{image}\end{{figure*}}\clearpage")
    (tmp_path / "article.tex").write_text("\n".join([*lines, r"\end{document}"]))

    for _ in range(2):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "article"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout[-2000:]
    assert not re.findall("Overfull.*|.*undefined.*|.*multiply.defined.*", result.stdout)
    fonts = subprocess.check_output(["pdffonts", tmp_path / "article.pdf"], text=True)
    assert len(tables) > 20 and "TrueType" in fonts and "Type 3" not in fonts
