"""Judging the claims of many cases together, with more replications for the undecided ones."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from simstudy.checks.cases import Case
from simstudy.checks.claims import Claim, Verdict, critical_value
from simstudy.checks.simulation import Observation, Quantity, measure


@dataclass(frozen=True, eq=False)
class Finding:
    case: Case
    claim: Claim
    observed: Observation
    verdict: Verdict

    @property
    def concern(self) -> tuple[int, float]:
        """It grows with the verdict, and then as the observation nears the edge of its range."""
        width = self.claim.high - self.claim.low
        unit = width if width < math.inf else self.observed.mcse or 1.0
        return list(Verdict).index(self.verdict), -self.claim.room(self.observed) / unit


def judge(cases: Sequence[Case], jobs: int | None = None, progress: bool = False) -> list[Finding]:
    """Return a finding for each statement of each case, from its worst data set."""
    claims = {claim: case for case in cases for claim in case.claims}
    pending = {c: c.quantity for c in claims if isinstance(c.quantity, Quantity)}
    # Every look at every claim is paid for, so stopping at the first decisive one is sound.
    z = critical_value(sum(len(claims[claim].check.stages) for claim in claims if claim.is_random))
    findings: dict[Claim, Finding] = {}

    def record(claim: Claim, observed: Observation) -> None:
        case = claims[claim]
        findings[claim] = Finding(
            case, claim, observed, claim.verdict(observed, z, case.check.fewest)
        )

    for claim in claims:
        if not isinstance(claim.quantity, Quantity):
            record(claim, Observation(claim.quantity))
    with TemporaryDirectory(prefix="simstudy-verify-") as store:
        for stage in count():
            if not pending:
                break
            wanted = [(q, q.draws or claims[c].check.stages[stage]) for c, q in pending.items()]
            observations = measure(wanted, Path(store), jobs, progress)
            for claim, observed in zip(pending, observations, strict=True):
                record(claim, observed)
            failed = {f.case.name for f in findings.values() if f.verdict is Verdict.FAIL}
            pending = {
                claim: quantity
                for claim, quantity in pending.items()
                if findings[claim].verdict is Verdict.INCONCLUSIVE
                and stage + 1 < len(claims[claim].check.stages)
                and claims[claim].name not in failed
            }
    in_order = (findings[claim] for claim in claims)
    return [worst(group) for group in grouped(in_order, lambda f: (f.case, f.claim.statement))]


def worst(findings: Iterable[Finding]) -> Finding:
    return max(findings, key=lambda finding: finding.concern)


def grouped(findings: Iterable[Finding], key: Callable[[Finding], Hashable]) -> list[list[Finding]]:
    groups: dict[Hashable, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(key(finding), []).append(finding)
    return list(groups.values())
