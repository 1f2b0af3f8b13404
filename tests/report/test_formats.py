import re
import shutil
import string
import subprocess
from html import escape as html_escape

import pytest
from markdown_it import MarkdownIt

from simstudy.report.contents import tables_of
from simstudy.report.latex import to_document, to_latex
from simstudy.report.latex_text import escape
from simstudy.report.markdown import to_markdown
from simstudy.report.tables import Cell, Table

TEXTS = [*string.punctuation, "[1]", "*a*", "a\\|b", "<b>&amp;", "_a_ b_c", "`a`", "~~a~~", "$x$"]
ALPHABETS = ["αβγδεζηθικλμνξοπρςστυφχψω", "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ", "ά é ǖ ç ß β̂ ℓ₁²", "岭 ж ̂😀"]


def table_of(texts):
    row = [Cell("-1.5e-7", "0.2e-7", rank="best"), Cell("2.0", "0.1", failures=3, rank="tied")]
    return Table("50% #1", ["a_b"], [[text] for text in texts], ["$", "&"], [row] * len(texts), "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("50% & $x_1$", r"50\% \& \$x\_1\$"),
        (r"\input{a}", r"${\backslash}$input\{a\}"),
        ("λ ≠ é", r"${\lambda}$ ${\ne}$ \'{e}"),
        ("岭", "(U+5CAD)"),
    ],
)
def test_latex_keeps_text_as_text(text, expected):
    assert escape(text) == expected


def test_latex_marks_the_best_and_the_tied():
    source = to_latex(table_of(["a"]), "name")
    assert r"{\boldmath$-1.5{\times}10^{-7}$} & $(0.2{\times}10^{-7})$" in source
    assert r"$\underline{2.0}$ & $(0.1)$ {[}3{]}" in source


def test_a_wide_latex_table_is_split_and_keeps_every_number(crowded):
    table = tables_of(crowded)["wmse"]
    source = to_latex(table, "wmse")
    assert source.count(r"\begin{longtable}") > 1
    assert sorted(re.findall(r"\$\((.*?)\)\$", source)) == sorted(c.error for c in table.cells())


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_within_the_margins(awkward, crowded, tmp_path):
    tables = {
        **tables_of(awkward),
        "long": tables_of(crowded)["bias2"],
        "texts": table_of(TEXTS),
        "alphabets": table_of(ALPHABETS),
    }
    for name, table in tables.items():
        (tmp_path / f"{name}.tex").write_text(to_latex(table, name))
    (tmp_path / "all.tex").write_text(to_document(tables))
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "all.tex"]
    for _ in range(3):  # a longtable with spanning heads takes three passes to settle its widths
        subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert not re.search(
        rb"Overfull|Rerun LaTeX|Missing character", (tmp_path / "all.log").read_bytes()
    )


def test_markdown_renders_labels_as_they_were_written():
    parser = MarkdownIt().enable(["table", "strikethrough"])
    cells = re.findall("<td.*?>(.*)</td>", parser.render(to_markdown(table_of(TEXTS))))
    assert cells[::3] == [html_escape(text).replace("&#x27;", "'") for text in TEXTS]
    assert cells[1:3] == ["<strong>-1.5e-7</strong> (0.2e-7)", "<em>2.0</em> (0.1) [3]"]
