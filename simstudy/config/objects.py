"""From plain configs to DGPs, estimators and metrics. Equal configs share one object."""

import inspect
from collections.abc import Callable, Hashable
from functools import cache, partial
from typing import Any

from simstudy.config.keys import MEASURE_KEYS, SCENARIO_KEYS, TARGET
from simstudy.config.settings import name_of
from simstudy.config.tree import Tree, identity
from simstudy.config.user_modules import Importer
from simstudy.core.errors import InputError, OptionError, suggest, within
from simstudy.core.options import Options
from simstudy.dgp.base import DGP
from simstudy.dgp.custom import CustomDGP
from simstudy.engine.study import Backend, Scenario
from simstudy.estimators.base import Method
from simstudy.estimators.custom import Custom
from simstudy.measures.measures import CustomMetric, Measures, Metric

# What each place holds, and the wrapper for a user's function there.
ROLES: dict[str, tuple[str, type, Callable[[Any], Any]]] = {
    "dgp": ("a DGP", DGP, CustomDGP),
    "estimator": ("an estimator", Method, Custom),
    "metrics": ("a metric", Metric, CustomMetric),
}


class Builder:
    def __init__(self, importer: Importer) -> None:
        self.importer = importer
        self._made: dict[Hashable, tuple[Any, Any]] = {}

    def scenario(self, config: Tree, labels: dict[str, Any]) -> Scenario:
        measured = {key: config[key] for key in (*MEASURE_KEYS, "metrics") if key in config}
        if "dgp" not in config:
            raise OptionError("dgp", "is missing: choose one, as in dgp=sparse.")
        return Scenario(
            dgp=self._once(self._member, config["dgp"], "dgp"),
            estimators=self._once(self._members, config["estimator"], "estimator"),
            measures=self._once(self._measures, measured, ""),
            settings=labels,
            **{key: config[key] for key in SCENARIO_KEYS if key in config},
        )

    def backend(self, config: Tree) -> Backend:
        node = config.get("backend", {})
        backend = self._object(
            {TARGET: Backend, **node} if isinstance(node, dict) else node, "backend"
        )
        if not isinstance(backend, Backend):
            raise OptionError("backend", "should be local or dask.")
        return backend

    def _once(self, make: Callable[[Any, str], Any], node: Any, key: str) -> Any:
        known_as = make.__name__, key, identity(node)
        if known_as not in self._made:
            self._made[known_as] = make(node, key), node  # the node keeps its identity valid
        return self._made[known_as][0]

    def _measures(self, node: Tree, _: str) -> Measures:
        metrics = self._once(self._members, node.get("metrics") or {}, "metrics")
        options = {key: node[key] for key in MEASURE_KEYS if key in node}
        if isinstance(options.get("coefficients"), int):
            options["coefficients"] = [options["coefficients"]]
        if isinstance(options.get("measures"), str):
            options["measures"] = [name.strip() for name in options["measures"].split(",")]
        return Measures(**options, metrics=tuple(metrics.items()))

    def _members(self, nodes: Tree, key: str) -> dict[str, Any]:
        return {name: self._once(self._member, nodes[name], f"{key}.{name}") for name in nodes}

    def _member(self, node: Any, key: str) -> Any:
        noun, kind, wrap = ROLES[key.partition(".")[0]]
        if inspect.isclass(node):
            node = {TARGET: node}
        made = self._object(node, key, int(kind is DGP))
        if isinstance(made, kind):
            return made
        if not (callable(made) or (kind is Method and hasattr(made, "fit"))):
            raise OptionError(key, f"is {name_of(made)}, but should be {noun} or a function.")
        try:
            if kind is DGP and (signature := _signature(made)):
                signature.bind("rng")
        except TypeError as error:
            problem = f"should be a function of (rng), but {name_of(made)} is not: {error}."
            raise OptionError(key, problem) from None
        return wrap(made)

    def _object(self, node: Any, key: str, arguments: int = 0) -> Any:
        if not isinstance(node, dict):
            return node
        if TARGET not in node:
            raise OptionError(key, f"needs a {TARGET}, to say what takes {', '.join(node)}.")
        target = node[TARGET]
        if isinstance(target, str):
            target = self.importer.find(target, f"{key}.{TARGET}")
        options = {name: value for name, value in node.items() if name != TARGET}
        if not callable(target):
            if options or not (isinstance(target, Options) or hasattr(target, "fit")):
                raise OptionError(f"{key}.{TARGET}", "should name a function or a class.")
            return target
        is_class = inspect.isclass(target)
        _check_options(target, options, key, 0 if is_class else arguments)
        options = {name: self._option(value, f"{key}.{name}") for name, value in options.items()}
        if not is_class:
            return partial(target, **options) if options else target
        try:
            with within(key):
                return target(**options)
        except OptionError:
            raise
        except InputError as error:
            raise OptionError(key, f"cannot be made. {error}") from None
        except Exception as error:
            raise OptionError(key, f"cannot be made: {self.importer.blame(error)}") from None

    def _option(self, value: Any, key: str) -> Any:
        if isinstance(value, dict) and (
            TARGET in value or key in ("dgp.x", "dgp.beta", "dgp.noise")
        ):
            return self._once(self._object, value, key)
        return value


def _check_options(target: Any, options: Tree, key: str, arguments: int) -> None:
    if (signature := (_class_signature if inspect.isclass(target) else _signature)(target)) is None:
        return
    parameters = list(signature.parameters.values())
    named = [
        p for p in parameters[arguments:] if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)
    ]
    names = [p.name for p in named]
    if not any(p.kind is p.VAR_KEYWORD for p in parameters):
        for name in options:
            if name not in names:
                hint = suggest(name, names) if names else "It has none."
                raise OptionError(f"{key}.{name}", f"is not an option of {name_of(target)}. {hint}")
    for p in named if arguments or inspect.isclass(target) else ():
        if p.default is p.empty and p.name not in options:
            raise OptionError(f"{key}.{p.name}", f"is missing, and {name_of(target)} needs it.")


def takes(target: Any, option: str) -> bool:
    signature = _signature(target)
    return signature is not None and option in signature.parameters


def _signature(target: Any) -> inspect.Signature | None:
    try:
        return inspect.signature(target)
    except (TypeError, ValueError):
        return None


_class_signature = cache(_signature)
