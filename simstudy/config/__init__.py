"""From study files, overrides and Python values to a `Study`. Only this package knows Hydra.

`library` has Hydra order the files and compose the presets. `entries` and `shorthand` turn what a
user writes into nested dicts, `grid` expands the sweeps, `presets` and `interpolation` complete the
config of each scenario, and `objects` builds it. `load` takes these steps in turn.
"""

from simstudy.config.load import load_study, named_study
from simstudy.config.locations import catalogue
from simstudy.config.overrides import as_override

__all__ = ["as_override", "catalogue", "load_study", "named_study"]
