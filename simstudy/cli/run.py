"""simstudy run"""

import argparse

from simstudy.cli.arguments import add_jobs, add_out, add_study
from simstudy.core.garbage import starting_up
from simstudy.core.shell import command_line


def configure(parser: argparse.ArgumentParser) -> None:
    add_study(parser)
    add_jobs(parser)
    add_out(parser, "<study>")
    parser.add_argument(
        "--dry-run", action="store_true", help="show the config and the scenarios, and stop"
    )
    parser.add_argument("--fresh", action="store_true", help="compute everything again")
    parser.epilog = f"""examples:
  simstudy run
  simstudy run sparse_vs_dense replications=200
  {command_line("run", "dgp=sparse", "dgp.p=20,500", "estimator=[ols,ridge_loo,lasso_cv]")}
  simstudy run my_study.yaml precision=0.01 --jobs 4

The same command resumes a run that was stopped. `simstudy list` shows the choices."""


def execute(arguments: argparse.Namespace) -> int:
    with starting_up():
        from simstudy.config import named_study

        study = named_study(arguments.words)
    if arguments.dry_run:
        from simstudy.engine.plan import make_plan
        from simstudy.report.dry_run import outline

        print(outline(make_plan(study)))
        return 0

    with starting_up():
        from rich.console import Console

        from simstudy.api import run_and_plot
        from simstudy.report.terminal import show
        from simstudy.store.folder import is_unchanged

    results = run_and_plot(study, arguments.out, arguments.jobs, arguments.fresh)
    show(results, Console())
    wanted = ["summary.csv", *["risk.png"] * study.plot]
    files = " and ".join(name for name in wanted if is_unchanged(results.folder, name))
    print(f"\nComputed {results.computed:,} fits and reused {results.reused:,}.")
    print(f"Wrote {files or 'the results'} in {results.folder}. For a full report:")
    print(f"  {command_line('report', results.folder)}")
    always_failed = (
        record.failures == scenario.replications
        for scenario in results.scenarios
        for record in scenario.estimators.values()
    )
    return int(any(always_failed))
