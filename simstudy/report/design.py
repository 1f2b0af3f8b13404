"""A study's design in words, from what its manifest records."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import simstudy
from simstudy.report.grid import Axis, spell, spell_settings
from simstudy.report.measures import BUILT_IN, OF_A_COEFFICIENT, Metrics, estimator_labels
from simstudy.store.manifest import EstimatorRecord
from simstudy.store.results import StoredResults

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


def processes(results: StoredResults) -> list[Entry]:
    """Each distinct DGP, under the settings of the first scenario that has it."""
    first_seen: dict[str, str] = {}
    for scenario in results.scenarios:
        first_seen.setdefault(scenario.dgp, spell_settings(scenario.settings))
    return [Entry(settings, sentence) for sentence, settings in first_seen.items()]


def estimators(results: StoredResults) -> list[Entry]:
    entries = []
    for label in estimator_labels(results):
        records = [one.estimators[label] for one in results.scenarios if label in one.estimators]
        calls = _distinct(record.description for record in records)
        entries.append(Entry(label, _summary(records[0]), calls))
    return entries


def measures(results: StoredResults) -> list[Entry]:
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


def provenance(results: StoredResults) -> list[Entry]:
    versions = results.manifest["versions"]
    return [
        Entry("Run on", results.manifest["created"]),
        Entry("Seed", _distinct(scenario.seed for scenario in results.scenarios)),
        Entry("Software", ", ".join(f"{name} {version}" for name, version in versions.items())),
    ]


def _summary(record: EstimatorRecord) -> str:
    """The first paragraph of its class's docstring, if the class is one of simstudy's."""
    kind = record.description.partition("(")[0]
    if "method" in record.options or kind not in simstudy.__all__:
        return "The study's own method."
    return str(getattr(simstudy, kind).__doc__).partition("\n\n")[0]


def _distinct(values: Iterable[object]) -> str:
    texts = list(dict.fromkeys(map(spell, values)))
    return ", ".join(texts[:MOST_LISTED]) + (", …" if texts[MOST_LISTED:] else "")
