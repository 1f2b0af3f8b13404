"""The manual's examples, run in order on each page as a reader would run them."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from simstudy.cli.main import main

ROOT = Path(__file__).resolve().parents[1]
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", text(page), re.DOTALL | re.MULTILINE)
    return [(language, code) for language, code in found if language in languages]


def assert_printed(page, capsys):
    printed = [line.split() for line in capsys.readouterr().out.splitlines()]
    [(_, table)] = blocks(page, "text")
    assert all(line.split() in printed for line in table.splitlines())


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh", "python")])
def test_the_examples_run(page, here, monkeypatch, capsys):
    monkeypatch.syspath_prepend(here)
    monkeypatch.delitem(sys.modules, "methods", raising=False)
    session = {"__name__": "__main__"}
    for language, code in blocks(page, "sh", "python", "yaml"):
        if named := re.match(r"# (\S+\.(?:py|yaml))\n", code):
            (here / named[1]).parent.mkdir(parents=True, exist_ok=True)
            (here / named[1]).write_text(code, encoding="utf-8")
            if language == "yaml" and "/" not in named[1]:
                assert main(["run", named[1], "--dry-run"]) == 0, named[1]
        elif language == "python":
            exec(code, session)
        elif language == "sh":
            for line in code.splitlines():
                program, *words = shlex.split(line, comments=True)
                assert program == "simstudy" and main(words) == 0, line
    if page.startswith("docs/first-"):  # the tutorials quote what their commands print
        assert_printed(page, capsys)


def test_the_readme_shows_what_the_default_study_prints(here, capsys):
    assert main(["run"]) == 0
    assert_printed("README.md", capsys)
    assert (here / "results/default/risk.png").exists()


def test_an_estimator_takes_one_source_file_and_one_yaml_file(here, run):
    (_, source), (_, preset), _ = blocks("docs/architecture.md", "py", "yaml")
    (here / "marginal.py").write_text(source)
    (here / "estimator").mkdir()
    (here / "estimator/marginal.yaml").write_text(preset.replace("simstudy.estimators.", ""))
    results = run("dgp.x=orthonormal", "dgp=sparse", "estimator=[ols,marginal]", replications=20)
    assert results.paired("marginal", "ols").ratio.value == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target in re.findall(r'(?:\]\(|src=")(?!https:)([^)"\s]+)', text(page)):
        name, _, anchor = target.partition("#")
        file = (ROOT / page).parent / name if name else ROOT / page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text(file).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], target


def test_the_readme_lists_every_page():
    assert all(f"({page})" in text("README.md") for page in PAGES[1:])
