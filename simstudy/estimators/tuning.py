"""What the methods that a rule can tune have in common: their options, and how they run."""

from abc import abstractmethod
from collections.abc import Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field

from simstudy.core.arrays import Vector
from simstudy.core.draws import Sample
from simstudy.core.errors import OptionError, suggest
from simstudy.core.fits import CoefficientPath, Curve, Fits
from simstudy.core.options import ListOf, NonNegative, NonNegatives, Share
from simstudy.core.truth import Tail, Truth
from simstudy.estimators.base import Estimator, Method
from simstudy.estimators.candidates import Candidates, LinearCandidates
from simstudy.estimators.folds import Folds, check_folds
from simstudy.estimators.grids import falling
from simstudy.estimators.least_squares import Ridgeless
from simstudy.estimators.paths import LassoCandidates
from simstudy.estimators.rules import RULES, PenaltyGrid, Rule
from simstudy.estimators.scaling import Scaled, scaled

IN_ORDER = Field(union_mode="left_to_right")  # so that "20" is a number, and no rule's name
PenaltyOption = Annotated[NonNegative | str, IN_ORDER]
Proportions = Annotated[ListOf[Share], Field(min_length=1)]


@dataclass(frozen=True, kw_only=True)
class Tunable(Method):
    """A method that a rule can tune. A subclass also writes `rule_name` and `offers`."""

    rule_option: ClassVar[str] = "penalty"  # the option that names the rule
    formulas: ClassVar[tuple[str, ...]] = ()  # other names that this option takes

    folds: Folds = 10

    @property
    @abstractmethod
    def rule_name(self) -> str | None:
        """The name of the rule that tunes it, or None if nothing is left to choose."""

    @property
    @abstractmethod
    def offers(self) -> type[Candidates]:
        """The kind of candidates that it offers to a rule."""

    @property
    def accepted_rules(self) -> list[str]:
        """The names of the rules that can tune it."""
        return [name for name, rule in RULES.items() if rule.applies_to(self.offers)]

    @cached_property
    def tuner(self) -> Rule | None:
        """The rule that tunes it, if there is one."""
        name = self.rule_name
        if name is None or name in self.formulas:
            return None
        choices = [*self.accepted_rules, *self.formulas]
        if name not in RULES:
            problem = f"is {name!r}, which is no rule. {suggest(name, choices)}"
            raise OptionError(self.rule_option, problem)
        if name not in choices:
            problem = f"is {name!r}, which does not apply to this method."
            raise OptionError(self.rule_option, f"{problem} The choices are {', '.join(choices)}.")
        return RULES[name](self.folds)

    @property
    def is_oracle(self) -> bool:
        return self.tuner is not None and self.tuner.uses_truth

    @property
    def uses_validation(self) -> bool:
        """Whether it is tuned on validation rows."""
        return self.tuner is not None and self.tuner.uses_validation

    def check(self) -> None:
        if not (self.tuner and self.tuner.uses_folds):
            self.refuse_unused("without K-fold cross-validation", "folds")

    def obstacle(self, n: int, p: int) -> str | None:
        """Return the reason why this cannot be fitted to n rows and p columns, if there is one."""
        check_folds(self.folds, n)
        if n < 2:
            return "it needs two rows or more"
        return None

    def with_truth(self, truth: Truth) -> Self:
        if self.tuner is None or not self.tuner.uses_truth:
            return self
        return self._with(tuner=type(self.tuner)(self.folds, truth))

    def _with(self, **attributes: Any) -> Self:
        """Return a copy with these attributes. Unlike `replace`, it checks nothing again."""
        changed = copy(self)
        vars(changed).update(attributes)
        return changed


@dataclass(frozen=True)
class Penalised(Tunable, Estimator):
    """The options that every penalised regression has."""

    penalty: Any = "cv"
    _: KW_ONLY
    grid: NonNegatives | None = None
    intercept: bool = True
    standardize: bool = True

    @property
    def rule_name(self) -> str | None:
        return self.penalty if isinstance(self.penalty, str) else None

    @property
    def offers(self) -> type[Candidates]:
        return LassoCandidates

    @property
    def penalties(self) -> PenaltyGrid:
        """The penalties that a rule chooses from, largest first, or None for the default grid."""
        if isinstance(self.penalty, float):  # the rule then chooses another setting
            return (self.penalty,)
        return None if self.grid is None else tuple(sorted(set(self.grid), reverse=True))

    @property
    def unpenalised(self) -> Ridgeless:
        """The estimator that it becomes at a penalty of zero."""
        return Ridgeless(intercept=self.intercept, standardize=self.standardize)

    def check(self) -> None:
        super().check()
        if self.tuner is None or isinstance(self.penalty, float):
            self.refuse_unused("unless the penalty is searched for", "grid")

    def obstacle(self, n: int, p: int) -> str | None:
        if (reason := super().obstacle(n, p)) or self.tuner is None:
            return reason
        return self.tuner.obstacle(n, p, self.intercept, self.offers)

    def tail(self, truth: Truth) -> Tail:
        return self.unpenalised.tail(truth) if self.penalty == 0 else super().tail(truth)

    def scaled(self, sample: Sample) -> Scaled:
        """Return the sample as it is fitted."""
        return scaled(sample, self.intercept, self.standardize)

    def choose(
        self, families: Sequence[Candidates], data: Sample
    ) -> tuple[int, float, Curve | None]:
        """Return which of the families and which penalty the rule picks on data, and its curve."""
        if self.tuner is None:
            return 0, self.penalty, None
        return self.tuner.choose(families, data, self.penalties)

    def fit_along(self, candidates: LinearCandidates, data: Sample) -> Fits:
        """Return the one of the candidates that has the given penalty, or that data choose."""
        _, penalty, curve = self.choose([candidates], data)
        coef = candidates.coefficients(np.array([penalty]))
        return candidates.sample.fits(coef, penalty=penalty, curve=curve)

    def path(self, X: Any, y: Any, penalties: Any = None) -> CoefficientPath:
        """Fit one data set at many penalties.

        Args:
            X: The regressors, n rows by p columns.
            y: The response.
            penalties: The penalties at which to fit. By default they are `grid`, if it is set.
                Otherwise every form of the Lasso gives its knots, where the selection changes,
                and ridge and the elastic net give the penalties that a rule starts from.

        Returns:
            The path, whose `penalties` fall and whose `coef` has a row for each. Its `tau` is
            what the penalty multiplies, such as ‖β‖₁ on the columns as fitted.

        Example:
            >>> import simstudy
            >>> path = simstudy.Lasso().path([-1, -1, 1, 1], [-2, -2, 2, 2])
            >>> print(path.penalties.round(2), path.coef[:, 0].round(2))
            [16.  0.] [0. 2.]
        """
        given = self.grid if penalties is None else penalties
        return self._path(self.sample(X, y), None if given is None else falling(given))

    @abstractmethod
    def _path(self, data: Sample, penalties: Vector | None) -> CoefficientPath: ...


@dataclass(frozen=True, kw_only=True)
class Constrained(Penalised):
    """A penalised regression that also has a constrained form, with the bound `tau`."""

    default_rule: ClassVar[str] = "cv"

    tau: NonNegative | None = None

    @property
    def rule_name(self) -> str | None:
        if self.tau is None:
            return self.default_rule if self.penalty is None else super().rule_name
        if self.penalty is not None:
            raise OptionError("tau", "replaces the penalty: set penalty to null (None) to use it.")
        return None
