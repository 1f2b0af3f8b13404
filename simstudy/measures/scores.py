"""From estimated vectors to the numbers that are averaged. Each row is scored by itself."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from simstudy.core.arrays import Indices, Matrix, squared_norms
from simstudy.core.truth import RegressionTruth, Truth
from simstudy.core.weights import Weight
from simstudy.measures.columns import INTERCEPT, KINDS, Columns, column, kept_se


class Scorer:
    """Scores a run of replications, given one truth for them all or one for each."""

    def __init__(self, outputs: Columns, truths: Sequence[Truth], whole_block: bool) -> None:
        """A whole block is always scored together, so it may use one product for all its rows."""
        self.outputs, self.truths, self.truth = outputs, truths, truths[0]
        self.coef = outputs[column("estimate", self.truth.vector)]
        self.true = np.array([truth.coef for truth in truths])
        self._whole_block = whole_block

    @cached_property
    def errors(self) -> Matrix:
        errors: Matrix = self.coef - (self.true if self.truths[1:] else self.truth.coef)
        return errors

    def whitened(self, weight: Weight | None) -> Matrix:
        """Return the errors times F, where W = FF'. None is the DGP's own W."""
        if weight is None and any(truth.weight is not self.truth.weight for truth in self.truths):
            whitened = np.zeros(self.errors.shape)
            for row, errors, truth in zip(whitened, self.errors, self.truths, strict=True):
                root = truth.weight.root(errors[None])[0]
                row[: len(root)] = root
            return whitened
        weight = weight or self.truth.weight
        return (weight.root if self._whole_block else weight.root_by_row)(self.errors)

    def usual_scores(self, whitened: Matrix) -> Columns:
        """Return the scores that no setting changes, with wmse at the DGP's own W."""
        wmse = squared_norms(whitened)
        scores = {"wmse": wmse}
        scores["mse"] = wmse if whitened is self.errors else squared_norms(self.errors)
        if isinstance(self.truth, RegressionTruth):
            selected, support, unknown = self.coef != 0, self.true != 0, 0 * scores["mse"]
            size = unknown + np.count_nonzero(selected, axis=1)
            found = unknown + np.count_nonzero(selected & support, axis=1)
            scores.update(model_size=size, true_positives=found, false_positives=size - found)
            scores["exact_support"] = unknown + ((size == found) & (found == support.sum(axis=1)))
            if self.truth.mean_x is not None:
                shift = np.einsum("ij,j->i", self.errors, self.truth.mean_x)
                scores["prediction_risk"] = wmse + (self.outputs[INTERCEPT] + shift) ** 2
        return scores

    def by_coefficient(self, followed: Indices) -> Columns:
        """Return each followed coefficient's columns, as if it were a scalar estimand."""
        vectors = {
            kind: self.outputs.get(column(kind, self.truth.vector)) for kind in KINDS.values()
        }
        vectors["truth"] = np.broadcast_to(self.true, self.coef.shape)
        columns = {
            column(kind, j + 1): np.ascontiguousarray(values[:, j])
            for kind, values in vectors.items()
            if values is not None
            for j in followed
        }
        for j in followed + 1:
            if kept_se(j) in self.outputs:
                columns[column("se", j)] = self.outputs[kept_se(j)]
        return columns
