import re
import shutil
import string
import subprocess
from html import escape as html_escape

import pytest
from markdown_it import MarkdownIt

from simstudy.report.labels import Label
from simstudy.report.latex import to_document, to_latex
from simstudy.report.latex_text import as_text, escape
from simstudy.report.markdown import to_markdown
from simstudy.report.outputs import tables_of
from simstudy.report.tables import Heading, ResultTable, TableCell

TEXTS = [*string.punctuation, "[1]", "*a*", "a\\|b", "<b>&amp;", "_a_ b_c", "`a`", "~~a~~", "$x$"]
ALPHABETS = ["αβγδεζηθικλμνξοπρςστυφχψω", "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ", "ά é ǖ ç ß β̂ ℓ₁²", "岭 ж ̂😀"]


def table_of(texts):
    row = [
        TableCell("-1.5e-7", "0.2e-7", rank="best"),
        TableCell("2.0", "0.1", failures=3, rank="tied"),
    ]
    stubs, heads = [[Label.of(text)] for text in texts], [[Heading(Label.of(s))] for s in "$&"]
    return ResultTable(Label.of("50% #1"), [Label.of("a_b")], stubs, heads, [row] * len(texts))


def compiled(folder, tables):
    for name, table in tables.items():
        (folder / f"{name}.tex").write_text(to_latex(table, name))
    (folder / "all.tex").write_text(to_document(tables))
    command = ["pdflatex", "-interaction=nonstopmode", "all.tex"]
    for _ in range(3):  # a longtable with spanning heads takes three passes to settle its widths
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return (folder / "all.log").read_bytes()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("50% & $x_1$", r"50\% \& \$x\_1\$"),
        (r"\input{a}", r"${\backslash}$input\{a\}"),
        ("λ ≠ é", r"${\lambda}$ ${\ne}$ \'{e}"),
        ("Æœ£€§", r"\AE{}\oe{}\pounds{}\texteuro{}\S{}"),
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
    table = crowded.table()
    source = to_latex(table, "wmse")
    assert source.count(r"\begin{longtable}") > 1
    assert sorted(re.findall(r"\$\((.*?)\)\$", source)) == sorted(c.error for c in table.cells())


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_within_the_margins(awkward, crowded, tmp_path):
    tables = {
        **tables_of(awkward.view(), automatic=True),
        "long": crowded.table(metrics="bias2"),
        "grouped": crowded.table(columns=["K", "estimator"], where={"lam": [0, 1]}),
        "signs": table_of(["Æ œ Œ £ € § ¶ © ¥ ¿ ‰"]),
        "texts": table_of(TEXTS),
        "alphabets": table_of(ALPHABETS),
    }
    assert not re.search(rb"Overfull|Rerun LaTeX|Missing character", compiled(tmp_path, tables))


@pytest.mark.parametrize(
    ("source", "expected"),
    [(r"$\rho$", "ρ"), (r"$\hat\beta_1 \leq n^2$", "β̂₁ ≤ n²"), (r"\textbf{A}~5\%", "A 5%")],
)
def test_latex_has_a_nearest_plain_text(source, expected):
    assert as_text(source) == expected


def test_markdown_renders_labels_as_they_were_written():
    parser = MarkdownIt().enable(["table", "strikethrough"])
    cells = re.findall("<td.*?>(.*)</td>", parser.render(to_markdown(table_of(TEXTS))))
    assert cells[::3] == [html_escape(text).replace("&#x27;", "'") for text in TEXTS]
    assert cells[1:3] == ["<strong>-1.5e-7</strong> (0.2e-7)", "<em>2.0</em> (0.1) [3]"]
