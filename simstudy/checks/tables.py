"""Findings as a table for the terminal, and as the rows of verify.csv."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from simstudy.checks import CHECKS
from simstudy.checks.claims import Verdict
from simstudy.checks.findings import Finding, grouped, worst

COLOURS = {Verdict.PASS: "green", Verdict.INCONCLUSIVE: "yellow", Verdict.FAIL: "bold red"}
ROOMY = 110  # columns; a narrower terminal names only the cases that do not pass
SHORT_KEYS = {"noncentrality": "λ", "penalty": "λ", "relative_penalty": "λ/max", "order": "p"}


def csv_rows(findings: Sequence[Finding]) -> Iterator[Sequence[object]]:
    yield "check", "claim", "verdict", "expected", "observed", "mcse"
    for finding in findings:
        claim, observed = finding.claim, finding.observed
        where = " ".join(f"{key}={value}" for key, value in finding.case.varied.items())
        text = f"{claim.statement}{f' at {where}' * bool(where)} [{claim.requirement}]"
        yield (
            finding.case.name,
            text,
            finding.verdict,
            claim.expected,
            observed.value,
            observed.mcse,
        )


def show(findings: Sequence[Finding], console: Console) -> None:
    """Print a line for each claim, with the numbers of the case that came closest to failing."""
    for of_check in grouped(findings, lambda finding: finding.case.name):
        name = of_check[0].case.name
        console.print(Text.assemble((name, "bold"), "  ", CHECKS[name]))
        table = Table(box=None, header_style="dim", padding=(0, 0, 0, 2))
        table.add_column("claim", overflow="fold")
        for heading in ("expected", "observed", "error"):
            table.add_column(heading, justify="right", no_wrap=True)
        table.add_column("verdict", no_wrap=True)
        for of_claim in grouped(of_check, lambda finding: finding.claim.statement):
            table.add_row(*_cells(of_claim, roomy=console.width >= ROOMY))
        console.print(table, "")
    for sentence in _closing(findings):
        console.print(Text(sentence))


def _cells(findings: Sequence[Finding], roomy: bool) -> list[Text]:
    shown = worst(findings)
    value, mcse, replications, _ = shown.observed
    claim = Text(shown.claim.statement)
    if shown.case.varied and (roomy or shown.verdict is not Verdict.PASS):
        keys = {key.rpartition(".")[2]: setting for key, setting in shown.case.varied.items()}
        where = (v if k == "noise" else f"{SHORT_KEYS.get(k, k)}={v}" for k, v in keys.items())
        claim.append(f" ({', '.join(where)})", "dim")
    alike = sum(finding.verdict is shown.verdict for finding in findings)
    tally = f" {alike}/{len(findings)}" * (len(findings) > 1)
    return [
        claim,
        Text(shown.claim.requirement),
        Text("no fit" if math.isnan(value) else f"{value:z.4g}"),
        Text("exact" if replications is None else f"{mcse:.2g}"),
        Text(f"{shown.verdict}{tally}", COLOURS[shown.verdict]),
    ]


def _closing(findings: Sequence[Finding]) -> Iterator[str]:
    counts = Counter(finding.verdict for finding in findings)
    if counts[Verdict.PASS] == len(findings):
        yield f"All {len(findings)} claims pass."
        return
    yield f"Of {len(findings)} claims: {', '.join(f'{counts[v]} {v}' for v in Verdict)}."
    problems = {f.case.name: f.observed.problem for f in findings if f.observed.problem}
    for name, problem in problems.items():
        yield f"A fit failed in {name}: {problem}"
    undecided = [finding for finding in findings if finding.verdict is Verdict.INCONCLUSIVE]
    if too_few := [f for f in undecided if (f.observed.replications or 0) < f.case.check.fewest]:
        fewest = max(finding.case.check.fewest for finding in too_few)
        yield f"These settings give too few replications to judge by: {fewest:,} are needed."
    if undecided and not counts[Verdict.FAIL]:
        fixed = any(getattr(finding.case.check, "replications", None) for finding in undecided)
        remedy = "leave out replications" if fixed else "raise max_replications"
        yield f"To decide the inconclusive ones, {remedy}."
