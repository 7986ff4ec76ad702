"""A table as Markdown, LaTeX (booktabs) and CSV."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pylatexenc.latexencode import UnicodeToLatexEncoder

from renewnat.files import write_lines

LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "[": "{[}",
        "→": r"$\rightarrow$",
        "±": r"$\pm$",
        "§": r"\S{}",
        "‡": r"$^\ddagger$",
        "†": r"$^\dagger$",
    }
)
BEYOND_ASCII = UnicodeToLatexEncoder(non_ascii_only=True, unknown_char_warning=False)


def latex(text: str) -> str:
    """Letters that LaTeX has no command for stay, for an engine that reads Unicode."""
    return BEYOND_ASCII.unicode_to_latex(text.translate(LATEX))


def markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", text)


def spreadsheet(cell: object) -> object:
    """A label that starts like a formula stays text."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"[=+@-].", cell) else cell


@dataclass
class Table:
    caption: str  # "Table 1: ..."
    cells: pd.DataFrame  # text, as a reader sees it; the first column names the row
    notes: list[str]
    data: pd.DataFrame  # numbers, for the CSV file

    def write(self, stem: Path) -> None:
        write_lines(stem.with_suffix(".md"), self._markdown())
        write_lines(stem.with_suffix(".tex"), self._latex())
        self.data.map(spreadsheet).to_csv(stem.with_suffix(".csv"), index=False)

    def _markdown(self) -> list[str]:
        cells = self.cells.map(markdown).rename(columns=markdown)
        align = ["left"] + ["right"] * (cells.shape[1] - 1)
        body = cells.to_markdown(index=False, disable_numparse=True, colalign=align)
        notes = [f"- {markdown(note)}" for note in self.notes]
        return [f"**{markdown(self.caption)}**", "", body, "", *notes]

    def _latex(self) -> list[str]:
        cells = self.cells.map(latex)
        stacked = [
            r"\shortstack{" + r"\\".join(latex(name).split()) + "}" for name in cells.columns
        ]
        header, *rows = [" & ".join(row) + r" \\" for row in [stacked, *cells.to_numpy()]]
        caption = self.caption.partition(": ")[2]  # LaTeX numbers its tables itself
        return [
            r"% Needs \usepackage{booktabs,graphicx}.",
            r"\begin{table*}",
            r"\centering",
            rf"\caption{{{latex(caption[0].upper() + caption[1:])}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{l{'r' * (cells.shape[1] - 1)}}}",
            r"\toprule",
            header,
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\par\smallskip\raggedright\footnotesize {latex(' '.join(self.notes))}",
            r"\end{table*}",
        ]
