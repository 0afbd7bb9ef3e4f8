from io import BytesIO
from pathlib import Path

import numpy as np
import pytest

from hopfield_vlsi import figure, load
from hopfield_vlsi.studies.budgets import budget
from hopfield_vlsi.studies.sweeps import sweep
from hopfield_vlsi.studies.yields import estimate_yield

DESIGN = load(Path(__file__).parents[2] / "circuits/yield.toml")


def drawn(result):
    picture = figure(result)
    picture.savefig(BytesIO(), format="svg")
    return picture.axes


def test_the_bars_of_a_yield_are_its_counts():
    result = estimate_yield(DESIGN, 200, replay=0)
    grades, misses = drawn(result)
    assert grades.patches[0].get_height() == result.estimate.tally.good
    assert tuple(bar.get_height() for bar in misses.patches) == result.estimate.tally.misses


def test_a_curve_runs_in_order_of_its_values():
    result = sweep(DESIGN, {"gain": "30,1,2"}, 200)
    curve = drawn(result)[0].lines[0]
    assert list(curve.get_xdata()) == [1, 2, 30]
    assert list(curve.get_ydata()) == list(result.yields[[1, 2, 0]])


def test_corners_are_named_as_plain_text():
    axes = drawn(sweep(DESIGN, chips=50, corners={"$a_$": {}, "b": {"gain": 1}}))
    assert [label.get_text() for label in axes[1].get_xticklabels()] == [r"\$a_\$", "b"]


@pytest.mark.parametrize("corners", [None, {"a": {}, "b": {"gain": 1}}])
def test_a_shmoo_has_the_first_axis_across(corners):
    result = sweep(DESIGN, {"offset_sigma": "10mV:90mV:3", "bits": "1,4"}, 100, corners=corners, target=0.9)
    image = drawn(result)[0].images[0].get_array()
    assert np.array_equal(image.T, np.atleast_3d(result.yields)[:, :, 0])


def test_a_budget_marks_its_limits():
    result = budget(DESIGN, 0.9, 100, keys=["offset_sigma", "bits"])
    scan, _, ranking = drawn(result)
    assert scan.lines[-1].get_xdata()[0] == result.together["offset_sigma"]
    assert ranking.get_yticklabels()[0].get_text() == "offset_sigma"
    assert len(drawn(budget(DESIGN, 0.999, 4000, keys=["bits"]))) == 1
