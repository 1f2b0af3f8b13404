"""Tables in GitHub's Markdown."""

import re

from simstudy.report.files import SIGNATURE
from simstudy.report.tables import Cell, Table

# An underscore inside a word, as in lasso_cv, starts no emphasis.
_MARKUP = re.compile(r"[\\`*\[\]<>|$&~#@]|(?<![^\W_])_|_(?![^\W_])")
_EMPHASIS = {"best": "**", "tied": "*", None: ""}


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def to_markdown(table: Table) -> str:
    rows = [
        [escape(head) for head in (*table.stub_heads, *table.heads)],
        [":--"] * len(table.stub_heads) + ["--:"] * len(table.heads),
        *(
            [*map(escape, stub), *map(_cell, cells)]
            for stub, cells in zip(table.stubs, table.rows, strict=True)
        ),
    ]
    blocks = [
        f"<!-- {SIGNATURE} with each report. -->",
        f"**{escape(table.title)}**",
        "\n".join(f"| {' | '.join(row)} |" for row in rows),
        escape(" ".join(table.full_notes(tied="Italic"))),
    ]
    return "\n\n".join(blocks) + "\n"


def _cell(cell: Cell) -> str:
    emphasis = _EMPHASIS[cell.rank]
    return f"{emphasis}{cell.value}{emphasis} {escape(cell.aside)}".strip()
