"""What keys, values, estimators and measures are called in figures and tables."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from simstudy.core.errors import OptionError
from simstudy.report import default_labels
from simstudy.report.grid import StudyGrid
from simstudy.report.latex_text import as_text
from simstudy.report.words import one_line, spell
from simstudy.store.manifest import MetricRecord


@dataclass(frozen=True)
class Label:
    """Pieces of text and of LaTeX. Each format keeps the text as text, in its own way."""

    pieces: tuple[tuple[str, bool], ...] = ()  # each with whether it is LaTeX

    @classmethod
    def of(cls, content: "str | Label | Mapping[Any, str]") -> "Label":
        """Make one of text, or of `{"tex": source}`."""
        if isinstance(content, Label):
            return content
        if isinstance(content, Mapping):
            return cls(((one_line(content.get("tex", "")), True),))
        return cls((("".join(c if c.isprintable() else " " for c in content), False),))

    def __add__(self, other: "str | Label") -> "Label":
        return Label(self.pieces + Label.of(other).pieces)

    def __str__(self) -> str:
        return self.render(str, as_text)

    @property
    def has_tex(self) -> bool:
        return any(is_tex for _, is_tex in self.pieces)

    def render(self, text: Callable[[str], str], tex: Callable[[str], str]) -> str:
        return "".join((tex if is_tex else text)(piece) for piece, is_tex in self.pieces)


def joined(labels: Iterable[Label | str], between: str = ", ") -> Label:
    whole = Label()
    for label in labels:
        whole = whole + between + label if whole.pieces else Label.of(label)
    return whole


def read_labels(entries: object) -> dict[str, Label]:
    """Check a study's `labels`, and return them by name."""
    if not isinstance(entries, Mapping | None):
        raise OptionError("labels", "must pair names with labels, as in `labels: {ols: LS}`.")
    labels = {}
    for name, label in (entries or {}).items():
        if isinstance(label, Mapping) and list(label) == ["tex"] and isinstance(label["tex"], str):
            labels[spell(name)] = Label.of(label)
        elif isinstance(label, str | int | float):
            labels[spell(name)] = Label.of(spell(label))
        else:
            raise OptionError(f"labels.{name}", r"must be text, or LaTeX as in {tex: '$\rho$'}.")
    return labels


@dataclass(frozen=True, eq=False)
class Labeller:
    """Gives the study's own label for a name, or else a readable default, or else the name."""

    own: Mapping[str, Label]
    grid: StudyGrid
    metrics: Mapping[str, MetricRecord]
    oracles: Collection[str]
    readable: bool = True  # the terminal keeps the names that users type

    def key(self, name: str, short: bool = False) -> Label:
        return self._label(name, self._key_defaults(name)[short])

    def value(self, key: str, value: Any) -> Label:
        """Return the label of one level of a key, or of an estimator, a metric and so on."""
        text = spell(value)
        if key == "estimator":
            return self.estimator(value)
        if key == "metric":
            return self.metric(value)
        if key == "measure":
            words = (default_labels.ABBREVIATIONS.get(word, word) for word in text.split("_"))
            title = " ".join(words)
            return self._label(text, title[:1].upper() + title[1:])
        if key == "estimand":
            return self.estimand(value)
        return self.own.get(f"{key}={text}") or self._label(text, text)

    def estimator(self, name: str) -> Label:
        default = default_labels.ESTIMATORS.get(name, name)
        unmarked = name in self.oracles and "oracle" not in default.lower()
        return self._label(name, default + " (oracle)" * unmarked)

    def estimand(self, name: str, inline: bool = False) -> Label:
        kind = "coefficient " if inline else "Coefficient "
        return self._label(name, kind * name.isdigit() + name)

    def metric(self, name: str) -> Label:
        """Return the label of a metric of the summary, or of a column of the replications."""
        if name in self.own:
            return self.own[name]
        estimands = list(dict.fromkeys(m.estimand for m in self.metrics.values() if m.estimand))
        if record := self.metrics.get(name):
            if not {record.measure, record.estimand} & self.own.keys():
                return self._label(name, record.title)
            measure = self.value("measure", record.measure or name)
            is_clear = record.measure in self.own and not estimands[1:]
            if record.estimand is None or (is_clear and record.estimand not in self.own):
                return measure
            return self._of_estimand(measure, record.estimand)
        if parts := default_labels.per_replication(estimands).get(name):
            quantity = self._label(parts[0], default_labels.QUANTITIES[parts[0]])
            return self._of_estimand(quantity, parts[1])
        return self._label(name, name)

    def _of_estimand(self, label: Label, estimand: str) -> Label:
        return label + " (" + self.estimand(estimand, inline=True) + ")"

    def _label(self, name: str, default: str) -> Label:
        return self.own.get(name) or Label.of(one_line(default if self.readable else name))

    def _key_defaults(self, name: str) -> tuple[str, str]:
        if name in default_labels.STUDY_KEYS:
            return default_labels.STUDY_KEYS[name]
        # A user's own DGP may mean something else by p or rho.
        built_in = str(self.grid.configured.get("dgp._target_")).startswith("simstudy.")
        if built_in and name in default_labels.DGP_KEYS:
            return default_labels.DGP_KEYS[name]
        last = name.rpartition(".")[2]
        namesakes = [key for key in self.grid.swept if key.rpartition(".")[2] == last]
        return (name, name) if namesakes[1:] else (last, last)
