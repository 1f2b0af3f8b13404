"""What a study would do, for --dry-run."""

import yaml

from simstudy.engine.plan import Plan, where

MOST_LISTED = 200


def outline(plan: Plan) -> str:
    lines = [yaml.safe_dump(plan.study.config, sort_keys=False, allow_unicode=True)]
    for number, planned in enumerate(plan.scenarios[:MOST_LISTED]):
        settings, labels = where(planned.scenario.settings), ", ".join(planned.series)
        lines.append(f"Scenario {number}{settings}: {labels or 'nothing to fit'}")
        lines += [f"  {label} is skipped: {reason}" for label, reason in planned.skipped.items()]
    count = len(plan.scenarios)
    if count > MOST_LISTED:
        lines.append(f"… and {count - MOST_LISTED:,} more")
    staged = any(planned.scenario.precision for planned in plan.scenarios)
    total = f"{count:,} scenario{'s' * (count > 1)}, {plan.fits:,} fits"
    return "\n".join([*lines, "", total + (" in the first stage." if staged else ".")])
