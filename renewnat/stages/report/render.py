"""A table as Markdown, LaTeX (booktabs) and CSV."""

import re
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import pandas as pd
from pylatexenc.latexencode import UnicodeToLatexEncoder

from renewnat.files import replacing, write_lines

LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": "$<$",
        ">": "$>$",
        "[": "{[}",
        "→": r"$\rightarrow$",
        "±": r"$\pm$",
        "§": r"$\mathsection$",  # the text fonts' may be a bitmap, which publishers refuse
        "$": r"$\mathdollar$",
        "‡": r"$^\ddagger$",
        "†": r"$^\dagger$",
    }
)
BEYOND_ASCII = UnicodeToLatexEncoder(non_ascii_only=True, unknown_char_warning=False)
NOT_CYRILLIC = re.compile("[^\u0400-\u052f]+")  # its commands need an encoding of their own
FORMULA = re.compile(r"\s*([=@].|[+-](?![\d.]*$))")  # a signed number is none


def latex(text: str) -> str:
    """Letters that LaTeX has no command for stay, for an engine that reads Unicode."""
    escaped = text.translate(LATEX)
    return NOT_CYRILLIC.sub(lambda found: BEYOND_ASCII.unicode_to_latex(found[0]), escaped)


def markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", text)


def _as_text(cell: object) -> object:
    """A label that starts like a formula stays text in a spreadsheet."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def _rounded(cell: object) -> object:
    """To eight digits. The last ones depend on the processor that built the report."""
    if isinstance(cell, float) and not cell.is_integer():
        return float(f"{cell:.8g}")
    return cell


def write_csv(path: Path, data: pd.DataFrame) -> None:
    with replacing(path) as partial:
        data.map(_rounded).map(_as_text).rename(columns=_as_text).to_csv(partial, index=False)


@dataclass
class Table:
    caption: str  # "Table 1: ..."
    cells: pd.DataFrame  # text, as a reader sees it; the first column names the row
    notes: list[str]
    data: pd.DataFrame | None  # numbers, for the CSV file
    # For LaTeX: the heading that a column shares with its neighbours, and its own below that.
    spans: dict[str, tuple[str, str]] = field(default_factory=dict)
    sections: list[str] = field(default_factory=list)  # each row's; a rule parts them
    best: set[tuple[int, str]] = field(default_factory=set)  # the line and column of bold cells
    latex_names: dict[str, str] = field(default_factory=dict)  # the user's, for the first column
    is_prose: bool = False  # whether the second column holds sentences

    def write(self, stem: Path, study: str) -> None:
        write_lines(stem.with_suffix(".md"), self._markdown())
        write_lines(stem.with_suffix(".tex"), self._latex(f"tab:{study}:{stem.name}"))
        if self.data is not None:
            write_csv(stem.with_suffix(".csv"), self.data)

    def _markdown(self) -> list[str]:
        cells = self.cells.map(markdown).rename(columns=markdown)
        align = ["left"] + ["left" if self.is_prose else "right"] * (cells.shape[1] - 1)
        body = cells.to_markdown(index=False, disable_numparse=True, colalign=align)
        notes = [f"- {markdown(note)}" for note in self.notes]
        return [f"**{markdown(self.caption)}**", "", body, "", *notes]

    def _latex(self, label: str) -> list[str]:
        caption = self.caption.partition(": ")[2]  # LaTeX numbers its tables itself
        columns = r"lp{0.68\linewidth}" if self.is_prose else "l" + "r" * (self.cells.shape[1] - 1)
        notes = [*self.notes, "Each column's best score is bold."] if self.best else self.notes
        return [
            r"% Needs \usepackage[T1]{fontenc} and \usepackage{booktabs,graphicx,lmodern}.",
            r"\begin{table*}",
            r"\centering",
            r"\setlength{\tabcolsep}{4pt}",
            rf"\caption{{{latex(caption[0].upper() + caption[1:])}}}",
            rf"\label{{{label}}}",
            r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            *self._latex_header(),
            r"\midrule",
            *self._latex_rows(),
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\par\smallskip\raggedright\footnotesize {latex(' '.join(notes))}",
            r"\end{table*}",
        ]

    def _latex_header(self) -> list[str]:
        headings = [self.spans.get(name, ("", name)) for name in self.cells.columns]
        stacked = [r"\shortstack{" + r"\\".join(latex(own).split()) + "}" for _, own in headings]
        if not self.spans:
            return [_latex_row(stacked)]
        above, rules, column = [], "", 1
        for shared, neighbours in groupby(shared for shared, _ in headings):
            count = len(list(neighbours))
            above.append(rf"\multicolumn{{{count}}}{{c}}{{{latex(shared)}}}")
            if shared:
                rules += rf"\cmidrule(lr){{{column}-{column + count - 1}}}"
            column += count
        return [_latex_row(above), rules, _latex_row(stacked)]

    def _latex_rows(self) -> list[str]:
        lines = []
        for index, (name, *cells) in enumerate(self.cells.to_numpy()):
            if index and self.sections and self.sections[index] != self.sections[index - 1]:
                lines.append(r"\midrule")
            row = [self.latex_names.get(name) or latex(name)]
            for column, cell in zip(self.cells.columns[1:], map(latex, cells), strict=True):
                if (index, column) in self.best:
                    cell = re.sub(r"^-?[\d.]+", r"\\textbf{\g<0>}", cell)
                # A deviation is set low and small, so that several seeds widen no column by much.
                row.append(re.sub(r" \$\\pm\$ ([\d.]+)", r"$_{\\pm\1}$", cell))
            lines.append(_latex_row(row))
        return lines


def _latex_row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
