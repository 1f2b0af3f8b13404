"""Tables in LaTeX, for a page with margins of an inch."""

import textwrap
from collections.abc import Iterable, Sequence

from simstudy.report.labels import Label
from simstudy.report.latex_text import escape
from simstudy.report.tables import ResultTable, TableCell
from simstudy.report.words import fold_key

PACKAGES = r"\usepackage{booktabs,graphicx,longtable}"
LETTERS_ACROSS = 104
LONGEST_STUB, LONGEST_HEAD = 28, 16  # longer ones are folded
MOST_LINES_FLOATING = 36  # a longer table runs over pages


def to_latex(table: ResultTable, name: str) -> str:
    """Return one table or, if it is too wide, several that share out its columns."""
    room = LETTERS_ACROSS - sum(
        max(_width([head], LONGEST_HEAD), _width(stubs, LONGEST_STUB))
        for head, *stubs in zip(table.stub_heads, *table.stubs, strict=True)
    )
    widths = [
        max(
            _width([head[-1].value], LONGEST_HEAD),
            3 + max(len(cell.value) for cell in cells) + max(len(cell.aside) for cell in cells),
        )
        for head, *cells in zip(table.heads, *table.rows, strict=True)
    ]
    parts = table.split(widths, room)
    comments = [f"Made by simstudy. It needs {PACKAGES}.", *table.study_notes]
    blocks = ["\n".join(f"% {comment}" for comment in comments)]
    for number, part in enumerate(parts, start=1):
        caption = part.caption + (f", part {number} of {len(parts)}" if parts[1:] else "")
        label = f"tab:{name}" + (f"-{number}" if number > 1 else "")
        blocks.append(_environment(part, rf"\caption{{{_source(caption)}}}\label{{{label}}}"))
    return "\n\n".join(blocks) + "\n"


def to_document(names: Iterable[str]) -> str:
    """Return a document that shows all the tables."""
    lines = [
        "% Made by simstudy.",
        r"\documentclass{article}",
        r"\usepackage[margin=1in]{geometry}",
        r"\usepackage{amsmath,amssymb}",
        PACKAGES,
        r"\begin{document}",
        *(rf"\input{{{name}.tex}}\clearpage" for name in names),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


def _environment(table: ResultTable, caption: str) -> str:
    columns = "@{}" + "l" * len(table.stub_heads) + r"r@{\,}l" * len(table.heads) + "@{}"
    top = [r"\toprule", *_header(table), r"\midrule"]
    notes = _source(table.notes(tied="Underlined"))
    notes = notes and rf"\parbox{{0.9\linewidth}}{{\footnotesize {notes}}}"
    height = sum(
        max((len(_lines(label, LONGEST_STUB)) for label in stub), default=1) for stub in table.stubs
    )
    if height <= MOST_LINES_FLOATING:
        lines = [
            r"\begin{table}[htbp]\centering\small",
            caption + r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *(rf"\begin{{tabular}}{{{columns}}}", *top, *_body(table, table.sparse_stubs())),
            *(r"\bottomrule", r"\end{tabular}}", rf"\par\smallskip{notes}", r"\end{table}"),
        ]
    else:
        lines = [
            rf"{{\small\begin{{longtable}}{{{columns}}}",
            *(caption + r"\\", *top, r"\endfirsthead", *top, r"\endhead", r"\bottomrule\endfoot"),
            *_body(table, table.stubs),  # any row may start a page, so each has its whole stub
            r"\end{longtable}",
            rf"\centerline{{{notes}}}}}",
        ]
    return "\n".join(lines)


def _header(table: ResultTable) -> list[str]:
    """Return a line for each tier, with a rule under each group of columns."""
    lines = []
    *groups, last = table.tiers()
    for tier in groups:
        start, rules = len(table.stub_heads) + 1, []
        for _, span in tier:
            rules.append(rf"\cmidrule(lr){{{start}-{start + 2 * span - 1}}}")
            start += 2 * span
        lines += [_row([""] * len(table.stub_heads) + _spanning(tier)), "".join(rules)]
    stub_heads = [_folded(head, LONGEST_HEAD, "b", "l") for head in table.stub_heads]
    return [*lines, _row(stub_heads + _spanning(last))]


def _spanning(tier: Sequence[tuple[Label, int]]) -> list[str]:
    return [
        rf"\multicolumn{{{2 * span}}}{{c}}{{{_folded(label, LONGEST_HEAD * span, 'b', 'c')}}}"
        for label, span in tier
    ]


def _body(table: ResultTable, stubs: Sequence[Sequence[Label]]) -> list[str]:
    lines: list[str] = []
    grouped = any(stub and not stub[0].pieces for stub in stubs)
    for stub, cells in zip(stubs, table.rows, strict=True):
        if grouped and lines and stub[0].pieces:
            lines.append(r"\addlinespace")
        names = (_folded(label, LONGEST_STUB, "t", "l") for label in stub)
        lines.append(_row([*names, *map(_cell, cells)]))
    return lines


def _row(entries: Sequence[str]) -> str:
    return " & ".join(entries) + r" \\"


def _cell(cell: TableCell) -> str:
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


def _source(label: Label) -> str:
    return label.render(escape, lambda tex: f"{{{tex}}}")


def _lines(label: Label, longest: int) -> list[str]:
    text = str(label)
    if label.has_tex or len(text) <= longest:
        return [text]
    return [part for line in fold_key(text).split("\n") for part in textwrap.wrap(line, longest)]


def _width(labels: Iterable[Label], longest: int) -> int:
    """Return the width in letters, with the space between columns."""
    return 3 + max((len(line) for label in labels for line in _lines(label, longest)), default=0)


def _folded(label: Label, longest: int, anchor: str, align: str) -> str:
    lines = _lines(label, longest)
    if not lines[1:]:
        return _source(label)
    stacked = r"\\".join(map(escape, lines))
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{align}@{{}}}}{stacked}\end{{tabular}}"
