import pytest

import simstudy as ss
from simstudy.config import load_study

PAPER = r"""
    labels:
      dgp.snr: Cost in ${dollars}
      dgp.x.rho: {tex: '$\rho$'}
    figures:
      risk: {metric: wmse, x: dgp.snr, where: {dgp.p: 20}}
    published: [{estimator: ols, value: 1}]
    """


def test_contents_are_plain_data_that_merge_across_files_and_overrides(write):
    write("paper.yaml", PAPER)
    write("more.yaml", "defaults: [paper, _self_]\nfigures: {risk: {where: {dgp.n: 50}}}")
    words = ["figures.risk.width=3.3", "figures.risk.where.dgp.p=40", "labels.dgp.n=Rows, in all"]
    assert load_study("more.yaml", [*words, "~figures.risk.x"]).presentation == {
        "labels": {
            "dgp.snr": "Cost in ${dollars}",
            "dgp.x.rho": {"tex": r"$\rho$"},
            "dgp.n": "Rows, in all",
        },
        "figures": {"risk": {"metric": "wmse", "where": {"dgp.p": 40, "dgp.n": 50}, "width": 3.3}},
        "published": [{"estimator": "ols", "value": 1}],
    }


@pytest.mark.parametrize("word", ["figures.risk.width=3,4", "keep_estimates=true,false"])
def test_what_changes_no_number_cannot_be_swept(word):
    with pytest.raises(ss.InputError, match="cannot be swept"):
        load_study(None, [word])


def test_each_key_reaches_its_object():
    words = "timeout=2 warnings=fail null_value=1 keep_estimates=true coefficients=1"
    sweeps = "dgp=sparse dgp.n,dgp.p=[50,10],[80,16] seed=1,2"
    study = load_study(None, f"{words} {sweeps} measures=median_wmse,median_bias".split())
    first = study.scenarios[0]
    assert (first.timeout, first.warnings, first.measures.null_value) == (2, "fail", 1)
    assert first.measures.measures == ("median_wmse", "median_bias")
    assert (study.keep_estimates, study.axes) == (True, (("dgp.n", "dgp.p"), ("seed",)))
    (scenario,) = load_study("base_study", ["measures=median_wmse"]).scenarios
    assert scenario.measures.measures == ("median_wmse",)
