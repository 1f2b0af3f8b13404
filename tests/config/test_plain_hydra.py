"""The shipped files are valid Hydra, and Hydra's users are at home here."""

import ast
import re
from pathlib import Path

import pytest
from hydra import compose, initialize_config_dir
from hydra.utils import instantiate

import simstudy as ss
from simstudy.cli.main import main
from simstudy.config import catalogue, load_study, named_study
from simstudy.config.locations import CONF, EXPERIMENTS, yaml_files
from simstudy.core.describe import as_data
from simstudy.dgp.base import DGP
from simstudy.estimators.base import Method
from simstudy.estimators.custom import Custom


def plain_hydra(folder, name, overrides=()):
    with initialize_config_dir(str(folder), version_base="1.3"):
        return compose(name, [f"hydra.searchpath=['file://{CONF.as_posix()}']", *overrides])


def bare(function):
    return function if function.keywords else function.func


def assert_same_objects(config, scenario):
    """A function needs `_partial_: true` beside its `_target_`, or plain Hydra would call it."""
    dgp, estimators = instantiate(config.dgp), instantiate(config.estimator, _convert_="all")
    assert as_data(dgp if isinstance(dgp, DGP) else ss.CustomDGP(bare(dgp))) == as_data(
        scenario.dgp
    )
    assert [
        (label, as_data(method if isinstance(method, Method) else Custom(bare(method))))
        for label, method in estimators.items()
    ] == [(label, as_data(method)) for label, method in scenario.estimators.items()]
    assert (config.seed, config.replications) == (scenario.seed, scenario.replications)


@pytest.mark.parametrize("name", yaml_files(EXPERIMENTS))
def test_plain_hydra_makes_the_objects_of_every_experiment(name, monkeypatch):
    monkeypatch.syspath_prepend(EXPERIMENTS)
    scenario = load_study(name).scenarios[-1]
    swept = [
        f"{'' if '/' in key else '++'}{key}={'null' if value is None else value}"
        for key, value in scenario.settings.items()
    ]
    assert_same_objects(plain_hydra(EXPERIMENTS, name, swept), scenario)


@pytest.mark.parametrize(
    "override",
    [
        *(f"dgp={name}" for name in yaml_files(CONF / "dgp")),
        f"estimator=[{','.join(yaml_files(CONF / 'estimator'))}]",
    ],
    ids=lambda override: override[:20],
)
def test_plain_hydra_makes_the_objects_of_every_preset(override):
    (scenario,) = load_study("base_study", [override]).scenarios
    assert_same_objects(plain_hydra(CONF, "base_study", [override]), scenario)
    assert all(catalogue().groups["estimator"].values())


@pytest.mark.parametrize(
    ("defaults", "p"),
    [
        ("[_self_, {dgp: high_dim}]", 200),
        ("[{dgp: high_dim}, _self_]", 33),
        ("[base_study, _self_, {override dgp: high_dim}]", 33),
    ],
)
def test_the_defaults_list_has_hydras_order(write, tmp_path, defaults, p):
    defaults = defaults if "base_study" in defaults else f"[{{estimator: null}}, {defaults[1:]}"
    write("s.yaml", f"defaults: {defaults}\ndgp: {{p: 33, beta: {{value: 2}}}}")
    dgp = load_study("s.yaml").scenarios[0].dgp
    assert dgp == instantiate(plain_hydra(tmp_path, "s").dgp)
    assert (dgp.p, dgp.beta.value) == (p, 2)


def test_a_preset_under_a_label_and_a_group_of_ones_own(write):
    write("design/small.yaml", "# @package _global_\ndgp: {n: 30}")
    text = "defaults: [design: small, estimator@estimator.mine: ridge, _self_]\nseed: 2"
    (scenario,) = load_study(write("s.yaml", text)).scenarios
    assert (scenario.dgp.n, scenario.estimators["mine"]) == (30, ss.Ridge(10))


def test_an_experiment_can_be_chosen_as_a_group_is():
    assert named_study(["+experiment=tuning_rules", "seed=2"]).name == "tuning_rules"


@pytest.mark.parametrize(
    ("words", "ours"),
    [
        ("--cfg job", "--dry-run"),
        ("--config-name=default", "simstudy run my_study.yaml"),
        ("--config-dir conf", "the path of the study's file"),
        ("hydra.run.dir=out", "--out DIR"),
        ("-m hydra/launcher=joblib", "--jobs N, or backend=dask"),
        ("launched.yaml", "--jobs N, or backend=dask"),
    ],
)
def test_hydras_own_arguments_are_told_our_equivalent(write, capsys, words, ours):
    write("launched.yaml", "defaults: [override hydra/launcher: joblib]")
    with pytest.raises(SystemExit, match="2"):
        raise SystemExit(main(["run", *words.split()]))
    assert ours in capsys.readouterr().err


def test_nothing_uses_a_private_name_of_hydra_or_omegaconf():
    imported = []
    for file in Path(ss.__file__).parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
        names = [
            f"{getattr(node, 'module', '')}.{alias.name}".strip(".")
            for node in nodes
            if isinstance(node, ast.Import | ast.ImportFrom)
            for alias in node.names
        ]
        if theirs := [name for name in names if name.startswith(("hydra", "omegaconf"))]:
            imported += theirs
            used = (ast.unparse(node) for node in nodes if isinstance(node, ast.Attribute))
            assert [name for name in used if re.search(r"(?<!self)\._[a-z]", name)] == []
    assert imported
    assert [name for name in imported if "._" in name] == []
