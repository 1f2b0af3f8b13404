"""The sections that time one feature, from the command line and from Python, at two sizes."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import simstudy
from benchmarks import commands, rule_fits
from benchmarks.commands import in_python, sized
from benchmarks.settings import OWN, Settings
from benchmarks.tables import AGREE, Row, Table, duration, figure
from benchmarks.timing import clocked
from simstudy import Results

ONE_MEAN = ["dgp=normal_means", "estimator=james_stein_plus"]
LASSO_RULES = "cv,1se,validation,oracle,aic,bic,ebic,gcv,plugin"
METHOD = (
    "There are two workers. The command's time includes starting Python and importing. The two"
    " ways agree if no fit fails and their summaries are identical"
)


class Step(NamedTuple):
    """What is timed. Both ways take the study's words and its folder."""

    command: Callable[[Sequence[str], Path], list[str]]
    python: Callable[[Sequence[str], Path], Results]


def _report(_: Sequence[str], out: Path) -> Results:
    results = simstudy.load(out)
    results.report()
    return results


RUN = Step(
    lambda words, out: ["run", *words, "--jobs", "2", "--out", str(out)], partial(in_python, jobs=2)
)
REPORT = Step(lambda _, out: ["report", str(out)], _report)


@dataclass(frozen=True)
class Job:
    name: str
    study: Callable[[int], list[str]]  # its words, at a size
    usual: int  # the size
    check: Callable[[Results], bool] = lambda _: True
    then: Sequence[str] | None = None  # if given, the study is stored first, and gains these words
    step: Step = RUN


def rules(settings: Settings) -> Iterator[Table]:
    yield rule_fits.table(settings)
    sweep = ["dgp=sparse", "estimator=lasso", f"estimator.lasso.penalty={LASSO_RULES}"]
    job = Job("The Lasso under its nine rules", _replicated(sweep), 100)
    yield _table("Every rule in a study", "", [job], settings)


def tuned(settings: Settings) -> Iterator[Table]:
    study = _replicated([str(OWN / "tuned.yaml")])
    job = Job("A user's function, five values and ten folds", study, 100)
    yield _table("`Tuned`", "", [job], settings)


def frame(settings: Settings) -> Iterator[Table]:
    def check(results: Results) -> bool:
        bias = results.summary.set_index("metric").loc["bias[gap]"]
        return bool(abs(bias.value) <= 4.5 * 0.2 / bias.replications**0.5)

    study = _replicated([str(OWN / "frame.yaml")])
    job = Job("A difference in means, on 100 rows", study, 1000, check=check)
    yield _table("A DGP that returns a DataFrame", ", with no bias", [job], settings)


def median(settings: Settings) -> Iterator[Table]:
    def check(results: Results) -> bool:
        value = results.summary.set_index("metric").value["median_wmse"]
        by_hand = results.replications().wmse.median()
        return results.computed == 0 and bool(np.isclose(value, by_hand, rtol=1e-12))

    job = Job("The median loss", _replicated(ONE_MEAN), 10**6, check, ["measures=[median_wmse]"])
    checked = ", with no new fit and with the median that pandas finds"
    yield _table("A median of stored fits", checked, [job], settings)


def histogram(settings: Settings) -> Iterator[Table]:
    def check(results: Results) -> bool:
        return any(results.folder.rglob("losses.png"))

    study = _replicated([*ONE_MEAN, "figures={losses:{kind:histogram,metric:wmse}}"])
    job = Job("A report with a histogram of the loss", study, 10**5, check, [], REPORT)
    yield _table("A histogram of stored fits", ", and the figure is written", [job], settings)


def disk(settings: Settings) -> Iterator[Table]:
    lasso = ["dgp=sparse", "dgp.p=100", "estimator=lasso"]
    ridge = ["dgp=sparse", "dgp.p=100", "estimator=ridge"]
    jobs = [
        Job("The Lasso, 100 coefficients", _replicated(lasso), 500),
        Job("Ridge, 100 coefficients", _replicated(ridge), 500),
    ]
    yield _table("The disk for each fit", "", jobs, settings)


def dask(settings: Settings) -> Iterator[Table]:
    study, local = ["dgp=sparse", "estimator=lasso_cv"], dict[int, object]()

    def check(results: Results) -> bool:
        summary = results.summary
        return bool(summary.equals(local.setdefault(results.computed, summary)))

    studies = {name: _replicated([*study, f"backend={name}"]) for name in ("local", "dask")}
    jobs = [Job(f"`lasso_cv`, `backend={name}`", studies[name], 1000, check) for name in studies]
    yield _table("dask beside local workers", ", on both backends", jobs, settings)


def spot_check(settings: Settings) -> Iterator[Table]:
    def study(scenarios: int) -> list[str]:
        return sized([str(OWN / "small.yaml"), f"dgp.sigma=range(1,{scenarios + 1})"], 10, seed=1)

    name = "Running a finished study again, 10 fits a scenario"
    job = Job(name, study, 1000, lambda results: results.computed == 0, then=[])
    yield _table("The spot check of a user's code", ", with no new fit", [job], settings)


def _replicated(words: Sequence[str]) -> Callable[[int], list[str]]:
    return partial(sized, words, seed=1)


def _table(title: str, checked: str, jobs: Sequence[Job], settings: Settings) -> Table:
    def rows() -> Iterator[Row]:
        for job in jobs:
            usual = settings.size(job.usual, quick=max(2, job.usual // 500))
            with TemporaryDirectory() as out:  # imports and compiles, here and for the command
                in_python(job.study(2), out, jobs=1)
                job.step.python(job.study(2), Path(out))
            yield from (_row(job, size) for size in (usual, 10 * usual))

    return Table(title, f"{METHOD}{checked}.", rows())


def _row(job: Job, size: int) -> Row:
    with TemporaryDirectory() as folder:
        words, first, second = job.study(size), Path(folder, "command"), Path(folder, "python")
        storing = {}
        if job.then is not None:
            storing["Storing first"] = duration(clocked(partial(in_python, words, first, 2))[0])
            shutil.copytree(first, second)
            words += job.then
        command = commands.simstudy(*job.step.command(words, first))
        seconds, results = clocked(partial(job.step.python, words, second))
        fits = sum(one.replications * len(one.estimators) for one in results.scenarios)
        stored = sum(file.stat().st_size for file in second.glob("store/**/*") if file.is_file())
        return {
            "Job": job.name,
            "Fits": f"{fits:,}",
            **storing,
            "Command": duration(command.seconds),
            "Python": duration(seconds),
            "Python, a fit": duration(seconds / fits),
            "Disk, a fit": f"{figure(stored / fits)} bytes",
            AGREE: results.summary.equals(simstudy.load(first).summary)
            and not results.summary.failures.any()
            and job.check(results),
        }
