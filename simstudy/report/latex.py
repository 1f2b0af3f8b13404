"""Tables in LaTeX, for a page with margins of an inch."""

import textwrap
from collections.abc import Iterable, Sequence

from simstudy.report.files import SIGNATURE
from simstudy.report.grid import fold_key
from simstudy.report.latex_text import escape
from simstudy.report.tables import Cell, Table

PACKAGES = r"\usepackage{booktabs,graphicx,longtable}"
LETTERS_ACROSS = 104
LONGEST_LABEL = 20  # longer ones are folded
MOST_LINES_FLOATING = 36  # a longer table runs over pages


def to_latex(table: Table, name: str) -> str:
    """One table or, if it is too wide, several that share out its columns."""
    stubs = zip(map(fold_key, table.stub_heads), *table.stubs, strict=True)
    room = LETTERS_ACROSS - sum(_width(column) for column in stubs)
    widths = [
        max(_width([head]), _width(c.value for c in cells) + max(len(c.aside) for c in cells))
        for head, *cells in zip(table.heads, *table.rows, strict=True)
    ]
    parts = table.split(widths, room)
    blocks = [f"% {SIGNATURE} with each report.\n% It needs {PACKAGES}."]
    for number, part in enumerate(parts, start=1):
        title = part.title + (f", part {number} of {len(parts)}" if parts[1:] else "")
        label = f"tab:{name}" + (f"-{number}" if number > 1 else "")
        blocks.append(_environment(part, rf"\caption{{{escape(title)}}}\label{{{label}}}"))
    return "\n\n".join(blocks) + "\n"


def to_document(names: Iterable[str]) -> str:
    """A document that shows all the tables."""
    lines = [
        f"% {SIGNATURE} with each report.",
        r"\documentclass{article}",
        r"\usepackage[margin=1in]{geometry}",
        PACKAGES,
        r"\begin{document}",
        *(rf"\input{{{name}.tex}}\clearpage" for name in names),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


def _environment(table: Table, caption: str) -> str:
    columns = "@{}" + "l" * len(table.stub_heads) + r"r@{\,}l" * len(table.heads) + "@{}"
    heads = [_label(fold_key(head), "b") for head in table.stub_heads]
    heads += [rf"\multicolumn{{2}}{{c}}{{{_label(head, 'b')}}}" for head in table.heads]
    top = [r"\toprule", _row(heads), r"\midrule"]
    body = [
        _row([*(_label(text, "t") for text in stub), *map(_cell, cells)])
        for stub, cells in zip(table.stubs, table.rows, strict=True)
    ]
    notes = escape(" ".join(table.full_notes(tied="Underlined")))
    notes = rf"\parbox{{0.9\linewidth}}{{\footnotesize {notes}}}"
    height = sum(max((len(_lines(text)) for text in stub), default=1) for stub in table.stubs)
    if height <= MOST_LINES_FLOATING:
        lines = [
            r"\begin{table}[htbp]\centering\small",
            caption + r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *(rf"\begin{{tabular}}{{{columns}}}", *top, *body, r"\bottomrule", r"\end{tabular}}"),
            rf"\par\smallskip{notes}",
            r"\end{table}",
        ]
    else:
        lines = [
            rf"{{\small\begin{{longtable}}{{{columns}}}",
            *(caption + r"\\", *top, r"\endfirsthead", *top, r"\endhead", r"\bottomrule\endfoot"),
            *body,
            r"\end{longtable}",
            rf"\centerline{{{notes}}}}}",
        ]
    return "\n".join(lines)


def _row(entries: Sequence[str]) -> str:
    return " & ".join(entries) + r" \\"


def _cell(cell: Cell) -> str:
    if not cell.is_number:
        return rf"\multicolumn{{2}}{{c}}{{{cell.value}}}"
    value = _number(cell.value)
    if cell.rank:
        value = {"best": rf"{{\boldmath${value}$}}", "tied": rf"$\underline{{{value}}}$"}[cell.rank]
    else:
        value = f"${value}$"
    error = f"$({_number(cell.error)})$" if cell.error else ""
    return f"{value} & {error}{escape(cell.remark)}"


def _number(text: str) -> str:
    digits, _, exponent = text.partition("e")
    power = rf"{{\times}}10^{{{exponent}}}" if exponent else ""
    return digits.replace("inf", r"\mathrm{inf}") + power


def _lines(text: str) -> list[str]:
    if text.isprintable() and 0 < len(text) <= LONGEST_LABEL:  # most are, and wrapping is slow
        return [text]
    return [part for line in text.split("\n") for part in textwrap.wrap(line, LONGEST_LABEL)]


def _width(texts: Iterable[str]) -> int:
    """In letters, with the space between columns."""
    return 3 + max((len(line) for text in texts for line in _lines(text)), default=0)


def _label(text: str, anchor: str) -> str:
    lines = _lines(text)
    joined = r"\\".join(map(escape, lines))
    return (
        rf"\begin{{tabular}}[{anchor}]{{@{{}}l@{{}}}}{joined}\end{{tabular}}"
        if lines[1:]
        else joined
    )
