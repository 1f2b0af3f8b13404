import io

import matplotlib
import pytest
from matplotlib.figure import Figure

from simstudy.report.style import house_style, markers, palette, plain


def test_the_style_neither_uses_nor_changes_the_users_settings():
    with matplotlib.rc_context({"text.usetex": True, "font.size": 31}):
        before = matplotlib.rcParams.copy()
        with house_style():
            assert not matplotlib.rcParams["text.usetex"]
            assert matplotlib.rcParams["font.size"] != 31
        assert matplotlib.rcParams.copy() == before


@pytest.mark.parametrize("look", [palette, markers])
def test_an_estimator_keeps_its_look_in_any_company(look):
    assert look(["mine", "ols", "lasso_cv"])["lasso_cv"] == look(["lasso_cv"])["lasso_cv"]


@pytest.mark.parametrize("count", [1, 10, 11, 60])
def test_every_label_gets_its_own_colour(count):
    labels = ["ols", "ridge_loo", "lasso_cv", *(f"mine {i}" for i in range(count))]
    assert len(set(palette(labels + labels).values())) == len(labels)


def test_unknown_labels_take_unused_markers():
    assert len(set(markers(["a", "ols", "b", "ridge_loo", "c"]).values())) == 5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("text", ["<b>50% & $x_1$", r"$\nonsense{$", r"\$a\$", "_first", "=1+1"])
def test_users_text_reaches_the_picture_as_typed(text):
    with house_style(), matplotlib.rc_context({"svg.fonttype": "none"}):
        figure, picture = Figure(), io.StringIO()
        axes = figure.subplots()
        axes.plot([0, 1], label=plain(text))
        axes.legend()
        figure.savefig(picture, format="svg")
    assert text.replace("&", "&amp;").replace("<b>", "&lt;b&gt;") in picture.getvalue()
