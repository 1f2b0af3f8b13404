"""A study's design in words, from what its manifest records."""

from collections.abc import Iterable
from typing import NamedTuple

import simstudy
from simstudy.report.contents import shown_metrics
from simstudy.report.labels import joined
from simstudy.report.view import StudyView
from simstudy.report.words import abridged, spell, spell_settings
from simstudy.store.manifest import EstimatorRecord

MOST_LISTED = 12  # values of one key
WEIGHTS = {
    "null": "W is V⁻¹ for normal means. For regression it is the covariance of X, and e holds the "
    "slopes alone, so that wmse is their share of the excess prediction risk.",
    "identity": "W is the identity.",
}


class Definition(NamedTuple):
    name: str
    text: str
    detail: str = ""


def swept_keys(view: StudyView) -> list[Definition]:
    entries = []
    for axis in view.grid.axes:
        levels = zip(*(map(spell, view.grid.values[key]) for key in axis), strict=True)
        texts = [f"({', '.join(one)})" if one[1:] else one[0] for one in dict.fromkeys(levels)]
        listing = ", ".join(abridged(texts, MOST_LISTED))
        entries.append(
            Definition(", ".join(axis), listing, str(joined(map(view.labels.key, axis))))
        )
    return entries


def processes(view: StudyView) -> list[Definition]:
    """Return each distinct DGP, under the settings of the first scenario that has it."""
    first_seen: dict[str, str] = {}
    for scenario in view.results.scenarios:
        first_seen.setdefault(scenario.dgp, spell_settings(scenario.settings))
    return [Definition(settings, sentence) for sentence, settings in first_seen.items()]


def estimators(view: StudyView) -> list[Definition]:
    entries = []
    for label in view.estimators:
        records = [s.estimators[label] for s in view.results.scenarios if label in s.estimators]
        text = f"{view.labels.estimator(label)}. {_summary(records[0])}"
        text += " It is an oracle: it makes use of the truth." * (label in view.oracles)
        entries.append(Definition(label, text, _distinct(one.description for one in records)))
    return entries


def measures(view: StudyView) -> list[Definition]:
    """Return each measure once, however many estimands it is taken of."""
    scenarios = view.results.scenarios
    weights = sorted({spell(scenario.measures["weight"]) for scenario in scenarios})
    details = {
        "wmse": " ".join(WEIGHTS.get(one, "W is given in the configuration.") for one in weights),
        "wmse_ratio": f"The baseline is {_distinct(one.baseline for one in scenarios)}.",
        "coverage": f"The level is {_distinct(one.measures['level'] for one in scenarios)}.",
    }
    alike: dict[tuple[str, bool], list[str]] = {}
    for name in shown_metrics(view):
        record = view.metrics[name]
        alike.setdefault((record.measure or name, bool(record.estimand)), []).append(name)
    return [
        Definition(_distinct(names), view.metrics[names[0]].description, details.get(measure, ""))
        for (measure, _), names in alike.items()
    ]


def provenance(view: StudyView) -> list[Definition]:
    manifest = view.results.manifest
    software = (f"{name} {version}" for name, version in manifest["versions"].items())
    return [
        Definition("Run on", manifest["created"]),
        Definition("Seed", _distinct(scenario.seed for scenario in view.results.scenarios)),
        Definition("Software", ", ".join(software)),
    ]


def _summary(record: EstimatorRecord) -> str:
    """Return the first paragraph of its class's docstring, if the class is one of simstudy's."""
    kind = record.description.partition("(")[0]
    if "method" in record.options or kind not in dir(simstudy):
        return "The study's own method."
    return str(getattr(simstudy, kind).__doc__).partition("\n\n")[0]


def _distinct(values: Iterable[object]) -> str:
    return ", ".join(abridged(list(dict.fromkeys(map(spell, values))), MOST_LISTED))
