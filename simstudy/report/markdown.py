"""Tables in GitHub's Markdown."""

import re

from simstudy.report.labels import Label
from simstudy.report.latex_text import as_text, in_segments
from simstudy.report.tables import ResultTable, TableCell

# An underscore inside a word, as in lasso_cv, starts no emphasis.
_MARKUP = re.compile(r"[\\`*\[\]<>|$&~#@]|(?<![^\W_])_|_(?![^\W_])")
_EMPHASIS = {"best": "**", "tied": "*", None: ""}


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def to_markdown(table: ResultTable) -> str:
    rows = [
        [_source(head) for head in (*table.stub_heads, *table.flat_heads)],
        [":--"] * len(table.stub_heads) + ["--:"] * len(table.heads),
        *(
            [*map(_source, stub), *map(_cell, cells)]
            for stub, cells in zip(table.stubs, table.rows, strict=True)
        ),
    ]
    caption = _source(table.caption).strip()
    blocks = [
        caption and f"**{caption}**",
        "\n".join(f"| {' | '.join(row)} |" for row in rows),
        _source(table.notes(tied="Italic")),
        "\n".join(f"- {escape(note)}" for note in table.study_notes if table.annotated),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _source(label: Label) -> str:
    return label.render(
        escape, lambda tex: in_segments(tex, lambda t: escape(as_text(t)), _formula)
    )


def _formula(source: str) -> str:
    """GitHub typesets a formula, but a bar or a bracket in it would first be read as markup."""
    for sign, command in (r"\|", "Vert"), ("|", "vert"), ("<", "lt"), (">", "gt"):
        source = source.replace(sign, rf"\{command}{{}}")
    return source


def _cell(cell: TableCell) -> str:
    emphasis = _EMPHASIS[cell.rank]
    return f"{emphasis}{cell.value}{emphasis} {escape(cell.aside)}".strip()
