"""From a study to what must be computed. Whatever is wrong with it is refused here, at once."""

import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from simstudy.core.errors import InputError, OptionError, suggest, within
from simstudy.core.truth import RegressionTruth, Truth
from simstudy.core.user_code import without_bytecode
from simstudy.engine.conditions import one_thread
from simstudy.engine.file_reads import FileRead, FileReads
from simstudy.engine.fingerprint import Fingerprint, Fingerprints, digest, package_digest
from simstudy.engine.fitting import USUAL, Work
from simstudy.engine.memory import memory_limit
from simstudy.engine.study import Scenario, Study
from simstudy.estimators.base import Method
from simstudy.measures.base import Measure, MeasureContext, all_measures
from simstudy.measures.columns import SHOWN, column, of_baseline
from simstudy.measures.group_sums import GROUPS
from simstudy.measures.settings import Measures
from simstudy.measures.tally import wanted_measures

BARE_WORKER = 200e6  # bytes
REGRESSION_SCORES = (
    *("model_size", "true_positives", "false_positives", "exact_support"),
    *("prediction_risk", "penalty", "ridge_weight"),
)


@dataclass(frozen=True, eq=False)
class Series:
    """One method on one stream of draws. Scenarios that have it in common compute it once."""

    label: str
    method: Method
    code: Fingerprint
    inputs: dict[str, str]  # a digest of each thing that its outputs depend on, by its name
    blockwise: bool
    takes: frozenset[str]  # of `level` and `null_value`

    @cached_property
    def key(self) -> str:
        return digest(*self.inputs.values())


@dataclass(frozen=True, eq=False)
class Planned:
    scenario: Scenario
    dgp_code: Fingerprint
    dgp_reads: dict[str, FileRead]  # while it was tried, since it may keep what it read
    per_fit: Measures  # the settings that change the stored scores
    per_fit_code: Fingerprint
    series: dict[str, Series]  # by label
    skipped: dict[str, str]  # the reasons, by label
    vector: str | None  # the name of the vector estimand
    p: int  # its length
    estimands: list[str]  # the others, after the followed coefficients
    possible_scores: tuple[str, ...]  # besides those of the estimands, and users' own
    memory: float  # about how many bytes a worker needs

    @property
    def scoring(self) -> str:
        """A digest of `per_fit`, which is empty for the usual scores."""
        return "" if self.per_fit == USUAL else self.per_fit_code.digest

    @cached_property
    def draws(self) -> str:
        """Scenarios with the same value can be fitted in the same task."""
        one = self.scenario
        return digest(
            self.dgp_code.digest, self.scoring, repr((one.seed, one.timeout, one.warnings))
        )

    @property
    def width(self) -> int:
        """About how many scores a fit has."""
        return len(self.possible_scores) + 3 * len(self.estimands) + len(self.per_fit.metrics) or 1

    def has_user_code(self, series: Series) -> bool:
        return any(code.has_user_code for code in (self.dgp_code, series.code, self.per_fit_code))

    def work(self, series: Sequence[Series], kept: frozenset[str]) -> Work:
        return Work(
            self.scenario.dgp,
            self.scenario.seed,
            self.per_fit,
            {one.key: one.method for one in series},
            {one.key: one.label for one in series},
            series[0].blockwise,
            kept & {one.key for one in series},
            self.scenario.timeout,
            self.scenario.warnings == "fail",
            any(map(self.has_user_code, series)),
        )

    def possible_measures(self) -> list[Measure]:
        """Return those that the summary can have, as far as that is known before any fit."""
        settings = self.scenario.measures
        numbers = [name for name, _ in settings.metrics]
        numbers += [name for one in self.series.values() for name in one.method.further_numbers]
        kinds = *SHOWN, "squared_error", "length"
        scores = {column(kind, name) for name in self.estimands for kind in kinds}
        scores |= {*self.possible_scores, *numbers}
        scores |= set(map(of_baseline, scores))
        measures: dict[str, Measure] = {}
        for main in ("wmse", "prediction_risk") if self.vector else ("rmse",):
            context = MeasureContext(settings, self.estimands, 0, main, numbers)
            context.baseline = context if self.scenario.baseline else None
            measures |= {one.metric: one for one in wanted_measures(context) if one.applies(scores)}
        return list(measures.values())


@dataclass(frozen=True, eq=False)
class Plan:
    study: Study
    scenarios: list[Planned]
    fingerprints: Fingerprints

    @property
    def fits(self) -> int:
        """How many the study asks for, before any that `precision` adds."""
        most: dict[str, int] = {}
        for planned in self.scenarios:
            for series in planned.series.values():
                most[series.key] = max(most.get(series.key, 0), planned.scenario.replications)
        return sum(most.values())

    @cached_property
    def has_user_code(self) -> bool:
        return any(one.has_user_code(s) for one in self.scenarios for s in one.series.values())

    @cached_property
    def has_user_methods(self) -> bool:
        """Whether a method may give named numbers that `metrics` does not list."""
        return any(s.code.has_user_code for one in self.scenarios for s in one.series.values())

    @cached_property
    def measures(self) -> list[Measure]:
        kinds = {
            (id(one.scenario.measures), one.scenario.baseline, *one.series, one.vector): one
            for one in self.scenarios
        }
        kinds |= {tuple(one.estimands): one for one in self.scenarios}
        return [measure for planned in kinds.values() for measure in planned.possible_measures()]

    @property
    def metrics(self) -> tuple[str, ...]:
        """The names in the summary that can be known before any fit."""
        return tuple(dict.fromkeys(measure.metric for measure in self.measures))

    def with_test_rows(self, planned: Planned) -> Planned:
        """Return the scenario with prediction_risk for every estimator, if it lacks that."""
        settings = replace(planned.scenario.measures, measures=("prediction_risk",))
        with one_thread(planned.scenario.dgp):
            per_fit = settings.for_each_fit(planned.scenario.dgp.truth(planned.scenario.seed))
        if per_fit == planned.per_fit:
            return planned
        return replace(planned, per_fit=per_fit, per_fit_code=self.fingerprints(per_fit))


def make_plan(study: Study) -> Plan:
    planner = Planner()
    with importable(study.folder), without_bytecode():
        for scenario in study.scenarios:  # before any of the code runs, and perhaps changes itself
            for part in scenario.dgp, *scenario.estimators.values():
                planner.fingerprints(part)
        scenarios = [planner.plan(scenario) for scenario in study.scenarios]
    if not any(planned.series for planned in scenarios):
        raise InputError(_why_none_applies(scenarios[0]))
    plan = Plan(study, scenarios, planner.fingerprints)
    _check_requests(plan)
    return plan


class Planner:
    def __init__(self) -> None:
        self.fingerprints, self._memory = Fingerprints(), memory_limit()
        self._per_fit: dict[Measures, Measures] = {}  # equal ones share a fingerprint

    def plan(self, scenario: Scenario) -> Planned:
        dgp, measures = scenario.dgp, scenario.measures
        memory = BARE_WORKER + dgp.memory()
        self._refuse_beyond_memory(memory, scenario)
        code, reads = self.fingerprints(dgp), FileReads()
        watched = reads.recording(tuple) if code.has_user_code else nullcontext()
        with within("dgp"), one_thread(dgp), watched, warnings.catch_warnings(action="ignore"):
            truth = dgp.truth(scenario.seed)
            dgp.check_randomness(scenario.seed)
        series, skipped = {}, {}
        for label, method in scenario.estimators.items():
            with within(f"estimator.{label}"):
                if reason := method.skip_reason(truth):
                    skipped[label] = reason
                else:
                    series[label] = self._series(label, scenario, truth)
        measures.check_against(truth, {name for one in series.values() for name in one.takes})
        memory += 32 * GROUPS * truth.p * len(series)
        self._refuse_beyond_memory(memory, scenario)
        per_fit = measures.for_each_fit(truth)
        per_fit = self._per_fit.setdefault(per_fit, per_fit)
        scores = ("wmse", "mse") if truth.vector else ()
        return Planned(
            scenario,
            code,
            reads.inputs(),
            per_fit,
            self.fingerprints(per_fit),
            series,
            skipped,
            truth.vector,
            truth.p,
            measures.estimands(truth),
            scores + (REGRESSION_SCORES if isinstance(truth, RegressionTruth) else ()),
            memory,
        )

    def _series(self, label: str, scenario: Scenario, truth: Truth) -> Series:
        given, dgp = scenario.estimators[label], scenario.dgp
        settings = {"level": scenario.measures.level, "null_value": scenario.measures.null_value}
        taken = {k: v for k, v in settings.items() if given.with_settings(**{k: v}) is not given}
        code = self.fingerprints(given)
        inputs = {
            "the version of simstudy or NumPy": package_digest(),
            "the seed": str(scenario.seed),
            "the DGP": self.fingerprints(dgp).digest,
            "its code or an option": code.digest,
            "level or null_value": repr(taken),
            "the key warnings": scenario.warnings,
        }
        if "timeout" in scenario.settings:  # each limit of a sweep fails its own draws
            inputs["the swept timeout"] = repr(scenario.timeout)
        blockwise = dgp.block_size > 1 and given.takes_blocks(truth)
        return Series(
            label, given.with_settings(**taken), code, inputs, blockwise, frozenset(taken)
        )

    def _refuse_beyond_memory(self, needed: float, scenario: Scenario) -> None:
        if needed > max(self._memory, BARE_WORKER + 1e8):
            raise InputError(
                f"One replication{where(scenario.settings)} needs about {needed / 1e9:,.1f} GB of"
                f" memory, but there are {self._memory / 1e9:,.1f} GB. Lower dgp.n and dgp.p, or"
                " dgp.K."
            )


def _why_none_applies(planned: Planned) -> str:
    labels = defaultdict(list)
    for label, reason in planned.skipped.items():
        labels[reason].append(label)
    reasons = "; ".join(f"{', '.join(same)}: {reason}" for reason, same in labels.items())
    remedy = "Choose others from `simstudy list`."
    if planned.dgp_code.has_user_code and "model_size" not in planned.possible_scores:
        remedy = (
            "A DGP that is no regression needs methods of your own under the key estimator."
            " `simstudy new NAME --kind general` writes an example."
        )
    return f"No estimator applies ({reasons}). {remedy}"


def _check_requests(plan: Plan) -> None:
    requested = {name for one in plan.scenarios for name in one.scenario.measures.measures}
    for name in sorted(requested):
        kind = next((kind for kind in all_measures() if kind.name == name), None)
        if any(name in (measure.name, measure.metric) for measure in plan.measures):
            continue
        if kind:
            lacks = "a scalar estimand or `coefficients`" if kind.of_estimand else "a regression"
            baseline = ", and a `baseline`" * kind.against_baseline
            raise OptionError("measures", f"has {name}, which needs {lacks}{baseline}.")
        if not (name.startswith("median_") and plan.has_user_methods):
            scores = [one.scores[0] for one in plan.measures if one.pairing and not one.estimand]
            names = [kind.name for kind in all_measures() if kind.on_request and kind.needs]
            hint = suggest(name, [*names, *(f"median_{score}" for score in scores)])
            raise OptionError("measures", f"has {name!r}, which is not a measure. {hint}")


def where(settings: dict[str, object]) -> str:
    """Return the words that name a scenario, to follow a statement about it."""
    return " at " * bool(settings) + ", ".join(f"{key}={value}" for key, value in settings.items())


@contextmanager
def importable(folder: Path | None) -> Iterator[None]:
    """Let users' functions import, when they are called, the modules beside their study."""
    before = list(sys.path)
    sys.path.append(str(folder or Path.cwd()))
    try:
        yield
    finally:
        sys.path[:] = before
