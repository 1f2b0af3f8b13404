"""Writing one method's outputs into a shard as they come, and scoring them all at the end."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from simstudy.core.arrays import Matrix, Vector, squared_norms
from simstudy.core.errors import FitError, UsageError
from simstudy.core.fits import Fits
from simstudy.core.outputs import Estimate, Outputs
from simstudy.core.truth import Block, RegressionTruth
from simstudy.measures.columns import INTERCEPT, KINDS, TAKEN, column, kept_se
from simstudy.measures.group_sums import GroupSums
from simstudy.measures.scores import Scorer
from simstudy.store.shard import Shard

if TYPE_CHECKING:
    from simstudy.engine.fitting import Fitter

NOT_FINITE = "The estimate holds NaN or infinity, or is too large to square."


@dataclass(frozen=True, eq=False)
class Fitted:
    outputs: Shard  # what the method returned, with the scores that no setting changes
    scores: Shard  # under the study's weight, coefficients and metrics; or `outputs` itself


class Recorder:
    def __init__(self, fitter: "Fitter", shard: Shard) -> None:
        self.shard, self._fitter, self._truth = shard, fitter, fitter.truth
        self.measured = Shard(shard.start, shard.stop)  # what needed the data or a user's metric
        self._vector = column("estimate", self._truth.vector)
        self._truths: dict[int, Any] = {}  # of the replications whose truth is not the study's
        self._estimated: list[int] = []  # the rows that were given a vector one at a time
        self._is_block = False
        self._has_law = isinstance(self._truth, RegressionTruth) and self._truth.mean_x is not None

    def add(self, rows: range, block: Block, outputs: Outputs) -> None:
        """Take one replication's outputs, or a block's if it holds all of the shard's rows."""
        shard, at = self.shard, rows.start - self.shard.start
        self.note_truth(block)
        if isinstance(outputs, Fits):
            self._add_fits(rows, block, outputs)
        elif outputs.predict:
            shard.traits.only_predicts = True
            shard.column("prediction_risk")[at] = self._risk_on_test_rows(block, outputs.predict)
        for name, estimate in outputs.estimates.items():
            self._add_estimate(at, name, estimate, block)
        for name, number in outputs.numbers.items():
            if name not in shard.traits.numbers:
                self._add_name(name)
            shard.column(name)[at : at + len(rows)] = number if math.isfinite(number) else np.nan

    def note_truth(self, block: Block) -> None:
        if block.truth is not self._truth:
            self._truths[block.data.first] = block.truth
            self.shard.traits.truth_varies = True

    def add_test_risk(self, block: Block, outputs: Outputs) -> None:
        if isinstance(outputs, Fits):
            intercept, coef = outputs.intercepts(block.data)[0], outputs.coef[0]
            risk = self._risk_on_test_rows(block, lambda X: np.asarray(X) @ coef + intercept)
            self.measured.column("prediction_risk")[block.data.first - self.shard.start] = risk

    def stored(self, replication: int) -> Outputs:
        """Return what the shard holds for one replication, as the method gave it."""
        row = {k: v[replication - self.shard.start] for k, v in self.shard.columns.items()}
        row = {name: value for name, value in row.items() if not np.isnan(value).all()}
        names = (name for name in self._truth.others if column("estimate", name) in row)
        estimates = {name: Estimate(row[column("estimate", name)]) for name in names}
        if self._vector not in row:
            return Outputs(estimates=estimates)
        intercept = np.array([row[INTERCEPT]]) if INTERCEPT in row else None
        return Fits(row[self._vector][None], intercept, row.get("penalty"), estimates=estimates)

    def finish(self, stop: int) -> Fitted:
        """Score the replications before `stop`."""
        rows, fitter = range(self.shard.start, stop), self._fitter
        outputs, measured = self.shard.part(rows), self.measured.part(rows)
        if self._vector in outputs.columns:
            truths = [self._truths.get(row, self._truth) for row in rows] if self._truths else []
            scorer = Scorer(outputs.columns, truths or [self._truth], self._is_block)
            with np.errstate(all="ignore"):
                if outputs.sums is None:  # a whole stored shard has them, and its scores
                    self._score(outputs, scorer)
                if fitter.weight:
                    whitened = scorer.whitened(fitter.weight)
                    measured.columns["wmse"] = squared_norms(whitened)
                    measured.sums = self._sums(outputs, whitened, measured.columns["wmse"])
            if len(fitter.followed):
                measured.columns |= scorer.by_coefficient(fitter.followed)
        _blank_failures(outputs, outputs)
        if fitter.work.has_usual_scores:
            return Fitted(outputs, outputs)
        _blank_failures(measured, outputs)
        scores = {k: v for k, v in outputs.columns.items() if v.ndim == 1 and k != INTERCEPT}
        return Fitted(
            outputs,
            replace(
                measured,
                columns=_overlaid(scores, measured.columns),
                failures=outputs.failures,
                warnings=measured.warnings | outputs.warnings,
                traits=replace(outputs.traits | measured.traits, lacks_vectors=False),
                sums=measured.sums or outputs.sums,
            ),
        )

    def _add_fits(self, rows: range, block: Block, fits: Fits) -> None:
        shard, at = self.shard, rows.start - self.shard.start
        values = {self._vector: fits.coef}
        if fits.intercept is not None or self._has_law:
            values[INTERCEPT] = fits.intercepts(block.data)
        if fits.inference is not None:
            shard.traits.has_inference = True
            if len(followed := self._fitter.followed):
                errors = fits.inference.standard_errors(self._fitter.contrasts)
                values |= dict(zip(map(kept_se, followed + 1), errors.T, strict=True))
        if len(fits.coef) > 1:
            self._is_block, first = True, rows.start - block.data.first
            shard.columns |= {k: v[first : first + len(rows)] for k, v in values.items()}
        else:
            self._estimated.append(at)
            for name, value in values.items():
                if name not in shard.columns:
                    shard.column(name, *value.shape[1:])
                shard.columns[name][at] = value[0]
        if fits.penalty is not None:
            shard.column("penalty")[at : at + len(rows)] = fits.penalty
        if fits.ridge_weight is not None:
            shard.column("ridge_weight")[at : at + len(rows)] = fits.ridge_weight

    def _add_estimate(self, at: int, name: str, estimate: Estimate, block: Block) -> None:
        shard, truth = self.shard, block.truth
        shape = () if isinstance(estimate.value, float) else np.shape(estimate.value)
        for part, kind in KINDS.items():
            if (value := getattr(estimate, part)) is not None:
                shard.column(f"{kind}[{name}]", *shape)[at] = value
        if name == truth.vector:
            return
        error = estimate.value - truth.others[name]
        squared = float(error @ error) if shape else float(error) * float(error)
        if not math.isfinite(squared):
            raise FitError(NOT_FINITE)
        kind, value = ("squared_error", squared) if shape else ("truth", truth.others[name])
        shard.column(f"{kind}[{name}]")[at] = value

    def _add_name(self, name: str) -> None:
        if name in TAKEN or "[" in name or name in dict(self._fitter.work.measures.metrics):
            raise UsageError(f"It returned a number named {name!r}, which is taken: rename it.")
        self.shard.traits.numbers.add(name)

    def _risk_on_test_rows(self, block: Block, predict: Any) -> float:
        dgp, data = self._fitter.work.dgp, block.data
        rows = data.shared("test rows", lambda: dgp.test_rows(block.truth, data.seed, data.first))
        if rows is None:
            raise UsageError("It only predicts, and this DGP has no test rows to score that on.")
        risk = float(np.mean((predict(rows[0]) - rows[1]) ** 2))
        if not math.isfinite(risk):
            raise FitError("The predictions hold NaN or infinity, or are too large to square.")
        return risk

    def _score(self, shard: Shard, scorer: Scorer) -> None:
        whitened = scorer.whitened(None)
        if "wmse" not in shard.columns:  # stored outputs have their scores already
            scores = scorer.usual_scores(whitened)
            if not math.isfinite(scores["wmse"].sum() + scores["mse"].sum()):
                rows = np.arange(len(shard.rows)) if self._is_block else np.array(self._estimated)
                for at in rows[~np.isfinite(scores["wmse"] + scores["mse"])[rows]].tolist():
                    shard.failures.setdefault(shard.start + at, NOT_FINITE)
            shard.columns = _overlaid(scores, shard.columns)
        shard.sums = self._sums(shard, whitened, shard.columns["wmse"])

    def _sums(self, shard: Shard, whitened: Matrix, losses: Vector) -> GroupSums:
        if shard.failures or math.isnan(losses.sum()):
            whitened = np.where((_succeeded(shard) & (losses == losses))[:, None], whitened, 0)
        return (GroupSums.of_block if self._is_block else GroupSums.of_rows)(shard.start, whitened)


def _overlaid(under: dict[str, Vector], over: dict[str, Vector]) -> dict[str, Vector]:
    """Linear fits and those that only predict get their prediction risk in different places."""
    columns, name = under | over, "prediction_risk"
    if name in under and name in over:
        columns[name] = np.where(np.isnan(over[name]), under[name], over[name])
    return columns


def _succeeded(shard: Shard) -> Vector:
    succeeded = np.ones(len(shard.rows), bool)
    succeeded[[row - shard.start for row in shard.failures]] = False
    return succeeded


def _blank_failures(shard: Shard, outputs: Shard) -> None:
    if outputs.failures:
        succeeded = _succeeded(outputs)
        shard.columns = {k: np.where(succeeded, v.T, np.nan).T for k, v in shard.columns.items()}
        for messages in shard.warnings, shard.metric_failures:
            for row in outputs.failures.keys() & messages.keys():
                del messages[row]
