"""The two ends of the road: a compiled paper, and a notebook."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from simstudy.cli.main import main

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.skipif(
    not shutil.which("pdflatex") and os.environ.get("CI") != "true", reason="needs pdflatex"
)
def test_the_tutorial_goes_from_two_study_files_to_a_compiled_paper(here):
    page = (ROOT / "docs/paper.md").read_text(encoding="utf-8")
    files = re.findall(
        r"^```(?:yaml|latex)\n[#%] (\S+)\n(.*?)^```$", page, re.DOTALL | re.MULTILINE
    )
    assert [name for name, _ in files] == ["paper/risk.yaml", "paper/coverage.yaml", "paper.tex"]
    (here / "paper").mkdir()
    for name, content in files:
        (here / name).write_text(content, encoding="utf-8")
    assert main(["figures", "paper/", "--jobs", "1"]) == 0
    for _ in range(2):
        command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
        subprocess.run(command, capture_output=True, check=True)
    assert (here / "paper.pdf").read_bytes().startswith(b"%PDF")
    assert not re.search(
        rb"Overfull|undefined|Missing character", (here / "paper.log").read_bytes()
    )


def test_a_notebook_runs_a_study_and_shows_its_results_a_plot_and_a_table(here):
    sources = [
        "import simstudy\n"
        "results = simstudy.run('dgp=normal_means', 'dgp.K=5,10', replications=20, jobs=1)",
        "results",
        "results.plot(x='dgp.K', width=3.3)",
        "results.table(rows='estimator')",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, timeout=300).execute()
    [results], [plot], [table] = (cell.outputs for cell in notebook.cells[1:])
    assert "image/png" in plot.data
    for shown in results, table:
        assert "<table>" in shown.data["text/html"] and "James–Stein" in shown.data["text/html"]
