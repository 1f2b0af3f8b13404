"""A study's design in words, from what its manifest records."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from simstudy.engine.results import Results
from simstudy.report.grid import Axis, spell, spell_settings
from simstudy.report.measures import BUILT_IN, OF_A_COEFFICIENT, Metrics, estimator_labels

MOST_LISTED = 12  # values of one key
WEIGHTS = {
    "null": "W is V⁻¹ for normal means. For regression it is the covariance of X, and e holds the "
    "slopes alone, so that wmse is their share of the excess prediction risk.",
    "identity": "W is the identity.",
}


class Entry(NamedTuple):
    name: str
    text: str
    detail: str = ""


def swept_keys(axes: Sequence[Axis]) -> list[Entry]:
    return [Entry(axis.name, axis.listing(MOST_LISTED)) for axis in axes]


def processes(results: Results) -> list[Entry]:
    """Each distinct DGP, under the settings of the first scenario that has it."""
    first_seen: dict[str, str] = {}
    for scenario in results.scenarios:
        first_seen.setdefault(scenario.dgp, spell_settings(scenario.settings))
    return [Entry(settings, sentence) for sentence, settings in first_seen.items()]


def estimators(results: Results) -> list[Entry]:
    entries = []
    for label in estimator_labels(results):
        records = [one.estimators[label] for one in results.scenarios if label in one.estimators]
        descriptions = list(dict.fromkeys(record.description for record in records))
        text = " ".join(descriptions[:MOST_LISTED]) + (" …" if descriptions[MOST_LISTED:] else "")
        entries.append(Entry(label, text, _options([record.options for record in records])))
    return entries


def measures(results: Results) -> list[Entry]:
    metrics = Metrics.of(results)
    weights = {spell(scenario.measures["weight"]) for scenario in results.scenarios}
    weight = " ".join(
        WEIGHTS.get(one, "W is given in the configuration.") for one in sorted(weights)
    )
    levels = _distinct(scenario.measures["level"] for scenario in results.scenarios)
    baselines = _distinct(scenario.baseline for scenario in results.scenarios)
    details = {
        "wmse": weight,
        "wmse_ratio": f"The baseline is {baselines}.",
        "coverage": f"Their level is {levels}.",
    }
    entries = [
        Entry(name, BUILT_IN[name].meaning, details.get(name, "")) for name in metrics.built_in
    ]
    if metrics.coefficients:
        entries += [
            Entry(f"{name}[j]", meaning, details.get(name, ""))
            for name, meaning in OF_A_COEFFICIENT.items()
        ]
    return entries + [Entry(name, "The mean of a custom metric.") for name in metrics.custom]


def provenance(results: Results) -> list[Entry]:
    versions = results.manifest["versions"]
    return [
        Entry("Run on", results.manifest["created"]),
        Entry("Seed", _distinct(scenario.seed for scenario in results.scenarios)),
        Entry("Software", ", ".join(f"{name} {version}" for name, version in versions.items())),
    ]


def _options(of_each_scenario: Sequence[Mapping[str, Any]]) -> str:
    keys = dict.fromkeys(key for options in of_each_scenario for key in options)
    values = {key: _distinct(options.get(key) for options in of_each_scenario) for key in keys}
    return "; ".join(f"{key} = {value}" for key, value in values.items() if value != "null")


def _distinct(values: Iterable[object]) -> str:
    texts = list(
        dict.fromkeys(reprlib.repr(v) if isinstance(v, list) else spell(v) for v in values)
    )
    return ", ".join(texts[:MOST_LISTED]) + (", …" if texts[MOST_LISTED:] else "")
