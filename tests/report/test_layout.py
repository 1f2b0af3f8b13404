"""No words overlap, and none is cut off."""

from itertools import combinations

import pytest
from matplotlib.text import Text

from simstudy import OracleShrinkage, Unshrunk

EIGHT = [
    *("ols", "post_lasso_plugin", "ridge_loo", "ridge_mallows"),
    *("lasso_plugin", "ridgeless", "stepwise", "oracle_ols"),
]
ONE = {"dgp.p": 10, "dgp.snr": 2}
KINDS = {
    "line": {},
    "point": {"where": {"dgp.snr": 2}},
    "heatmap": {},
    "nested_loop": {},
    "bias_variance": {"x": "estimator", "where": {"dgp.p": 10}},
    "histogram": {"metric": "estimate[1]", "where": ONE},
    "qq": {"metric": "t[1]", "where": ONE},
    "box": {"where": {"dgp.p": 10}},
    "scatter": {"where": ONE},
    "zip": {"where": ONE},
}


@pytest.fixture(scope="module")
def regression(run_study_of):
    grid = {"dgp.p": [5, 10, 20], "dgp.snr": [0.5, 2]}
    return run_study_of("dgp=sparse", estimator=EIGHT, grid=grid, coefficients=[1], replications=20)


def check_words(figure):
    shown = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", lambda text, renderer: shown.append(text))
        patch.setattr("matplotlib.text.Annotation.draw", Text.draw)
        figure.draw_without_rendering()
    shown = [text for text in dict.fromkeys(shown) if text.get_visible() and text.get_text()]
    boxes = [(text.get_text(), text.get_window_extent().padded(-0.5)) for text in shown]
    assert len(boxes) > 3
    assert min(text.get_fontsize() for text in shown) >= 7
    for words, box in boxes:
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), words
    for (words, box), (others, other) in combinations(boxes, 2):
        assert not box.overlaps(other), (words, others)


@pytest.mark.parametrize(("width", "count"), [(3.3, 8), (6.5, 2)])
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_fits_a_column_and_a_page(regression, kind, width, count):
    check_words(regression.plot(kind=kind, width=width, estimators=EIGHT[:count], **KINDS[kind]))


@pytest.mark.parametrize(
    "settings",
    [
        [{"lam": 0}],
        [{"lam": lam} for lam in (0, 1e-4, 1, 100)],
        [{"flag": flag, "snr": snr} for flag in (True, False) for snr in (None, 2)],
        [{"name": f"$\\unknown{{{number} with a long name " * 3} for number in range(4)],
    ],
)
def test_users_long_words_stay_inside_the_picture_as_text(run_means, labels, settings):
    results = run_means(settings, {labels[0]: OracleShrinkage(), "_" + "long " * 40: Unshrunk()})
    figure = results.plot(width=3.3, title="A title that is too long for one line of a column " * 2)
    check_words(figure)
    texts = [" ".join(text.get_text().split()) for text in figure.findobj(Text)]
    assert any(text.startswith(r"<b>50% & \$x_1\$") for text in texts)
    low, high = figure.axes[0].get_ylim() if settings[1:] else figure.axes[0].get_xlim()
    assert figure.numbers["value"].between(low, high).all()
