"""From study files, overrides and Python values to a `Study`. Only this package knows Hydra.

Everything that a user writes becomes a `Setting` or an `Axis` (`request`), which `assembly` turns
into a plain dict for each scenario, and `objects` into DGPs, estimators and metrics.
"""

from simstudy.config.catalogue import Catalogue, catalogue
from simstudy.config.grammar import as_override
from simstudy.config.load import compose_settings, load_study

__all__ = ["Catalogue", "as_override", "catalogue", "compose_settings", "load_study"]
