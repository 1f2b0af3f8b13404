"""From plain configs to DGPs, estimators and metrics. Equal configs share one object."""

import inspect
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import simstudy
from simstudy.config.keys import FIT_KEYS, MEASURE_KEYS, SCENARIO_KEYS, group_of, split
from simstudy.config.library import Library
from simstudy.config.tree import Tree
from simstudy.config.user_modules import Importer
from simstudy.core.describe import SCALARS, TARGET, name_of
from simstudy.core.errors import InputError, OptionError, suggest, within
from simstudy.core.options import Options
from simstudy.core.user_code import parameters
from simstudy.dgp.base import DGP
from simstudy.dgp.custom import CustomDGP
from simstudy.engine.study import Backend, Scenario
from simstudy.estimators.base import Method
from simstudy.estimators.custom import Custom
from simstudy.measures.settings import CustomMetric, Measures, Metric

# What each place holds, and the wrapper for a user's function there.
ROLES: dict[str, tuple[str, type, Callable[[Any], Any]]] = {
    "dgp": ("a DGP", DGP, CustomDGP),
    "estimator": ("an estimator", Method, Custom),
    "metrics": ("a metric", Metric, CustomMetric),
}
# Plain Hydra needs the last two to leave a function uncalled and to pass plain lists, as we do.
HYDRA_KEYS = (TARGET, "_partial_", "_convert_")


class Builder:
    def __init__(self, importer: Importer, library: Library) -> None:
        self.importer, self.library = importer, library
        self._made: dict[Hashable, tuple[Any, Any]] = {}

    def scenario(self, config: Tree, labels: dict[str, Any]) -> Scenario:
        if "dgp" not in config:
            raise OptionError("dgp", "is missing: choose one, as in dgp=sparse.")
        measured = {key: config[key] for key in MEASURE_KEYS if key in config}
        return Scenario(
            dgp=self._once(self._member, config["dgp"], "dgp"),
            estimators=self._once(self._members, config.get("estimator", {}), "estimator"),
            measures=self._once(self._measures, measured, ""),
            settings=labels,
            **{key: config[key] for key in SCENARIO_KEYS + FIT_KEYS if key in config},
        )

    def backend(self, config: Tree) -> Any:
        return self._object({TARGET: Backend} | config.get("backend", {}), "backend")

    def _once(self, make: Callable[[Any, str], Any], node: Any, key: str) -> Any:
        if (known_as := (make.__name__, key, identity(node))) not in self._made:
            self._made[known_as] = make(node, key), node  # the node keeps its identity valid
        return self._made[known_as][0]

    def _measures(self, node: Tree, _: str) -> Measures:
        metrics = self._once(self._members, node.get("metrics") or {}, "metrics")
        options: Tree = node | {"metrics": tuple(metrics.items())}
        if isinstance(node.get("coefficients"), int):
            options["coefficients"] = [node["coefficients"]]
        if isinstance(node.get("measures"), str):
            options["measures"] = [name.strip() for name in node["measures"].split(",")]
        return Measures(**options)

    def _members(self, nodes: Tree, key: str) -> dict[str, Any]:
        return {name: self._once(self._member, nodes[name], f"{key}.{name}") for name in nodes}

    def _member(self, node: Tree, key: str) -> Any:
        noun, kind, wrap = ROLES[key.partition(".")[0]]
        if isinstance(made := self._object(node, key), kind):
            return made
        if not (callable(made) or (kind is Method and hasattr(made, "fit"))):
            raise OptionError(key, f"is {name_of(made)}, but should be {noun} or a function.")
        if kind is DGP and (signature := _signature(made)):
            try:
                signature.bind("rng")
            except TypeError as error:
                problem = f"should take rng first, and have its other parameters set: {error}."
                raise OptionError(key, f"is {name_of(made)}, which {problem}") from None
        return wrap(made)

    def _object(self, node: Tree, key: str) -> Any:
        if TARGET not in node:
            raise OptionError(key, f"needs a {TARGET}, to say what takes {', '.join(node)}.")
        if isinstance(target := node[TARGET], str):
            target = self.importer.find(target, f"{key}.{TARGET}")
        options = {name: value for name, value in node.items() if name not in HYDRA_KEYS}
        if not (callable(target) or isinstance(target, Options) or hasattr(target, "fit")):
            raise OptionError(f"{key}.{TARGET}", "should name a function or a class.")
        self._check_options(target, options, key)
        options = {name: self._option(value, f"{key}.{name}") for name, value in options.items()}
        if not inspect.isclass(target) or node.get("_partial_"):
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
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return [self._option(entry, key) for entry in value]
        is_object = isinstance(value, dict) and TARGET in value
        return self._once(self._object, value, key) if is_object else value

    def _check_options(self, target: Any, options: Tree, key: str) -> None:
        is_class = inspect.isclass(target)
        signature = _signature(target)
        if signature is None and callable(target):
            return
        every = [*signature.parameters.values()] if signature else []
        every = every[1:] if key == "dgp" and not is_class else every  # the first takes rng
        named = {p.name: p for p in every if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
        for name in () if any(p.kind is p.VAR_KEYWORD for p in every) else options:
            if name not in named:
                hint = (suggest(name, named) if named else "It has none.") + self._owners(key, name)
                raise OptionError(f"{key}.{name}", f"is not an option of {name_of(target)}. {hint}")
        for name, parameter in named.items() if is_class else ():
            if parameter.default is parameter.empty and name not in options:
                raise OptionError(f"{key}.{name}", f"is missing, and {name_of(target)} needs it.")

    def _owners(self, key: str, option: str) -> str:
        """Return a sentence that names the other DGPs, or parts of one, with this option."""
        group = group_of(split(key)) if key.startswith("dgp") else None
        owners = [
            f"{key}={name}"
            for name, file in (self.library.files(group) if group else {}).items()
            if (target := getattr(simstudy, name_of(self.library.read(file).get(TARGET)), None))
            if any(parameter.name == option for parameter in parameters(target))
        ]
        return f" It belongs to {' or '.join(owners)}." if owners else ""


def identity(value: Any) -> Hashable:
    """Return what is equal only for equal values, quickly. It is valid while the value lives."""
    if isinstance(value, dict):
        return tuple([(name, identity(entry)) for name, entry in value.items()])
    return (type(value).__name__, value) if isinstance(value, SCALARS) else id(value)


def _signature(target: Any) -> inspect.Signature | None:
    try:
        return inspect.signature(target)
    except (TypeError, ValueError):
        return None
