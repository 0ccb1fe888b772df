"""A grid as a LaTeX `tabular`, to be `\\input` into a paper. It needs no package."""

from collections.abc import Iterable

from slowtui.store.base.text import one_line
from slowtui.store.output.blocks import Cell, Grid, text_of

_WRITTEN = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "#$%&_{}"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After the end of a row these would be its arguments, and in pairs they would be joined.
        **{sign: f"{{{sign}}}" for sign in "[*"},
        **{sign: f"{{}}{sign}" for sign in "`'"},
        # The signs that slowtui itself writes, which pdfLaTeX does not all know.
        "−": "$-$",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "≈": r"$\approx$",
        "→": r"$\rightarrow$",
        "↵": r"$\hookleftarrow$",
        "✓": r"$\surd$",
        "✗": r"$\times$",
        "●": r"$\bullet$",
        "κ": r"$\kappa$",
        "\N{GREEK SMALL LETTER RHO}": r"$\rho$",
    }
)


def as_latex(grid: Grid, comments: Iterable[str]) -> str:
    """What is only drawn, as an interval's line is, is left out."""
    shown = [
        number
        for number in grid.filled_columns
        if any(text_of(row.cells[number].text) for row in grid.rows)
    ]
    columns = [grid.columns[number] for number in shown]
    alignment = "".join("l" if column.is_name else "r" for column in columns)
    lines = [
        *(f"% {one_line(comment)}" for comment in comments if comment),
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\hline",
        _row(Cell(column.title) for column in columns),
        r"\hline",
        *(_row(row.cells[number] for number in shown) for row in grid.rows),
        r"\hline",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: Iterable[Cell]) -> str:
    return " & ".join(map(_cell, cells)) + r" \\"


def _cell(cell: Cell) -> str:
    text = one_line(text_of(cell.text)).translate(_WRITTEN)
    while "--" in text:  # it would be set as a dash
        text = text.replace("--", "-{}-")
    return rf"\textbf{{{text}}}" if text and cell.tone == "strong" else text
