"""Users' own methods: a plain function, or a scikit-learn model."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from inspect import Parameter, signature
from typing import Any

from simstudy.core.describe import name_of
from simstudy.core.draws import Data, Means, Sample
from simstudy.core.errors import UsageError, suggest
from simstudy.core.outputs import Outputs
from simstudy.core.streams import Stream
from simstudy.core.truth import MeansTruth, RegressionTruth, Truth
from simstudy.core.user_code import Role, call_seeded, copied, parameters
from simstudy.estimators.base import Method
from simstudy.estimators.returned import as_outputs

# What a parameter with one of these names receives, besides the data's own names.
SUPPLIED = "data", "rng", "folds", "validation", "level", "null_value", "truth"
BY_POSITION = {Sample: ("X", "y"), Means: ("estimate", "V")}


@dataclass(frozen=True, eq=False)
class Custom(Method):
    """Calls a user's function or model with its own copy of the data, and reads what it returns."""

    method: Any
    _settings: dict[str, float] = field(default_factory=dict, repr=False)  # level and null_value
    _truth: Any = field(default=None, compare=False, repr=False)  # it names the estimands

    @cached_property
    def _is_model(self) -> bool:
        return hasattr(self.method, "fit")

    @cached_property
    def _parameters(self) -> list[Parameter]:
        return [] if self._is_model else parameters(self.method)

    @cached_property
    def _required(self) -> list[str]:
        return [one.name for one in self._parameters if one.default is one.empty]

    @cached_property
    def _layouts(self) -> dict[type, tuple[tuple[str, ...], list[str]]]:
        """For a kind of data, the names that are passed by position and those passed by keyword."""
        return {}

    @property
    def is_oracle(self) -> bool:
        return "truth" in self._required

    def skip_reason(self, truth: Truth) -> str | None:
        if self._is_model and not isinstance(truth, RegressionTruth):
            return "it needs regression data"
        if isinstance(truth, MeansTruth) and self._required[:1] == ["X"]:
            return "it needs regression data"
        return truth.no_validation if "validation" in self._required else None

    def with_truth(self, truth: Truth) -> "Custom":
        return replace(self, _truth=truth)

    def with_settings(self, **settings: float) -> "Custom":
        taken = {name: value for name, value in settings.items() if name in self._required}
        return replace(self, _settings=taken) if taken else self

    def fit_block(self, data: Data) -> Outputs:
        def fit() -> Outputs:
            return as_outputs(self._call(data), data, self._truth)

        return call_seeded(fit, data.seed, data.first, Role.METHOD)

    def _call(self, data: Data) -> Any:
        named = data.by_name()
        if (kind := type(data)) not in self._layouts:
            self._layouts[kind] = self._layout(data)
        by_position, by_keyword = self._layouts[kind]
        arguments = [
            copied(named[name]) if name in named else self._supply(name, data)
            for name in (*by_position, *by_keyword)
        ]
        if self._is_model:
            model = deepcopy(self.method)  # a warm start must not carry one draw into the next
            model.fit(*arguments)
            return model
        method: Callable[..., Any] = self.method
        if not by_keyword:
            return method(*arguments)
        count = len(by_position)
        return method(*arguments[:count], **dict(zip(by_keyword, arguments[count:], strict=True)))

    def _layout(self, data: Data) -> tuple[tuple[str, ...], list[str]]:
        own = list(map(str, data.by_name()))
        known, usual = [*own, *SUPPLIED], BY_POSITION.get(type(data), ())
        leading = [one for one in self._parameters if one.kind is not one.KEYWORD_ONLY][:2]
        names = tuple(one.name for one in leading)
        by_position: tuple[str, ...] = ()
        by_keyword = self._required
        if usual and self._takes_by_position(leading, usual, own):
            by_position, by_keyword = usual, [name for name in by_keyword if name not in names]
        elif not self._parameters and self._is_open_ended:
            raise UsageError(
                f"{name_of(self.method)} names no parameters, so it is not clear which data it"
                " takes. Name them or, in a decorator, use functools.wraps."
            )
        for name in by_keyword:
            if name not in known:
                raise UsageError(
                    f"{name_of(self.method)} takes {name}, which the data do not hold and the study"
                    f" does not set. Rename it, or give it a value. {suggest(name, known)}"
                )
        only = [one.name for one in self._parameters if one.kind is one.POSITIONAL_ONLY]
        by_position += tuple(name for name in by_keyword if name in only)
        return by_position, [name for name in by_keyword if name not in only]

    def _takes_by_position(
        self, leading: list[Parameter], usual: tuple[str, ...], own: list[str]
    ) -> bool:
        """Whether the first two parameters stand for X and y, perhaps under other names."""
        if any(
            one.name in own and one.name != name for one, name in zip(leading, usual, strict=False)
        ):
            return False  # a name in the data never receives other data
        if len(leading) < 2:
            is_first = all(one.name not in SUPPLIED for one in leading)
            return not self._parameters or (is_first and self._is_open_ended)
        first, second = leading
        if second.name in SUPPLIED or first.name in SUPPLIED:
            return second.name not in (*SUPPLIED, *own) and second.default is second.empty
        # In `shrink(estimate, by=0.5)` the second is an option.
        is_option = second.default is not second.empty and second.default is not None
        return not (first.name in own and second.name not in own and is_option)

    @cached_property
    def _is_open_ended(self) -> bool:
        """Whether it takes *args, as the wrapper of a decorator does."""
        with suppress(TypeError, ValueError):
            found = signature(self.method).parameters.values()
            return any(one.kind is one.VAR_POSITIONAL for one in found)
        return False

    def _supply(self, name: str, data: Data) -> Any:
        if name == "data":
            return copied(data.by_name())
        if name in self._settings:
            return self._settings[name]
        if name == "rng":
            return Stream.METHOD.generator(data.seed, data.first)
        if name == "validation":
            return copied(data.validation.by_name())
        if name == "truth" and self._truth is not None:
            return copied(self._truth.estimands)
        if name == "folds" and isinstance(data, Sample):
            from simstudy.estimators.folds import fold_labels

            return fold_labels(data).astype(int)
        raise UsageError(f"{name_of(self.method)} takes {name}, but there is none for these data.")
