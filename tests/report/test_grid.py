from simstudy.report.grid import find_axes, loop_order, one_line


def axes_of(settings):
    return find_axes(settings, list(dict.fromkeys(key for one in settings for key in one)))


def test_the_numeric_key_with_most_levels_leads_and_a_constant_key_is_no_axis():
    settings = [
        {"kind": kind, "snr": snr, "p": p, "n": 9}
        for kind in "abcd"
        for snr in (1, 2)
        for p in (100, 5, 20)
    ]
    axes = axes_of(settings)
    assert [axis.name for axis in axes] == ["p", "snr", "kind"]
    assert axes[0].numbers.tolist() == [5, 20, 100]
    visited = [(settings[at]["snr"], settings[at]["p"]) for at in loop_order(axes)[:4]]
    assert visited == [(1, 5), (1, 20), (1, 100), (2, 5)]


def test_null_booleans_seeds_and_missing_keys_are_categories():
    for values, labels in [([None, 2.0], ["null", "2"]), ([True, False], ["true", "false"])]:
        (axis,) = axes_of([{"key": value} for value in values])
        assert (axis.labels, axis.numbers) == (labels, None)
    assert axes_of([{"seed": 1}, {"seed": 2}])[0].numbers is None
    assert axes_of([{"K": 3}, {}])[0].labels == ["3", "–"]


def test_zipped_keys_make_one_axis():
    (axis,) = axes_of([{"n": 2 * p, "p": p} for p in (10, 20, 40)])
    assert axis.numbers.tolist() == [20, 40, 80]
    assert axis.title(1) == "n = 40, p = 20"


def test_zipped_keys_make_one_axis_when_neither_determines_the_other():
    sizes = [(100, 10), (500, 100), (50, 1000), (100, 1000)]
    snr, size = axes_of([{"n": n, "p": p, "snr": snr} for n, p in sizes for snr in (1, 2)])
    assert snr.name == "snr"
    assert size.labels == [f"{n}, {p}" for n, p in sizes]
    assert size.numbers is None


def test_control_codes_leave_text():
    assert one_line("a\nb\x1b[2J\tc") == "a b [2J c"
