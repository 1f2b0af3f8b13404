"""The part of a study's grid that its published tables speak of."""

from collections.abc import Sequence

from simstudy.config.overrides import Sweep, as_override
from simstudy.engine.study import Study
from simstudy.report.published.declaration import PublishedTable
from simstudy.report.published.matching import Matcher


def narrowing(study: Study, tables: Sequence[PublishedTable], matcher: Matcher) -> list[str]:
    """Return the overrides that drop the swept values which every table's `where` rules out.

    They are overrides so that the results name a command which gives them again.
    """
    wanted: set[int] = set()
    for table in tables:
        kept = [key for key in table.where if not matcher.is_overridden(key)]
        chosen = (matcher.scenarios(key, table.where[key]) for key in kept)
        wanted |= set(range(len(study.scenarios))).intersection(*chosen)
    overrides = []
    for axis in study.axes:
        name = ",".join(axis)
        steps = [tuple(scenario.settings[key] for key in axis) for scenario in study.scenarios]
        written = dict(zip(dict.fromkeys(steps), study.config["grid"][name], strict=True))
        used = {steps[scenario] for scenario in wanted}
        if len(used) < len(written) and not any(map(matcher.is_overridden, axis)):
            overrides.append(as_override(name, Sweep([written[s] for s in written if s in used])))
    return overrides
