"""simstudy replay"""

import argparse
import faulthandler
import sys
import traceback

from simstudy.cli.arguments import add_study


def configure(parser: argparse.ArgumentParser) -> None:
    add_study(parser)
    parser.add_argument("--replication", type=int, required=True, metavar="R", help="from 0")
    parser.add_argument("--scenario", type=int, metavar="S", help="from 0 (default: each in turn)")
    parser.add_argument("--estimator", metavar="LABEL", help="(default: each in turn)")
    parser.epilog = """examples:
  simstudy replay dgp=sparse dgp.p=50 --replication 17
  simstudy replay sparse_vs_dense --scenario 3 --estimator lasso_cv --replication 0

A run prints the command that replays each kind of failure."""


def execute(arguments: argparse.Namespace) -> int:
    from simstudy.config import named_study
    from simstudy.engine.plan import make_plan, where
    from simstudy.engine.replay import replay

    study = make_plan(named_study(arguments.words)).study
    if sys.__stderr__:
        faulthandler.enable(sys.__stderr__)  # a crash gets a traceback too
    chosen = range(len(study.scenarios)) if arguments.scenario is None else [arguments.scenario]
    for number in chosen:
        fits = replay(study, number, arguments.replication, arguments.estimator)
        settings = where(study.scenarios[number].settings)
        print(f"Replication {arguments.replication} of scenario {number}{settings}", flush=True)
        try:
            for label, fit in fits:
                scores = ", ".join(f"{name} {value:.6g}" for name, value in fit.scores.items())
                print(f"  {label}: {scores}", flush=True)
                if fit.warning:
                    print(f"    It warned: {fit.warning}", flush=True)
        except (Exception, SystemExit):
            traceback.print_exc()
            return 1
    return 0
