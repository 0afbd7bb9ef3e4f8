import numpy as np
import pytest
from scipy.stats import binomtest

from hopfield_vlsi.core.statistics import binomial_interval, runs_to_success


@pytest.mark.parametrize(("successes", "trials"), [(0, 10), (3, 10), (10, 10), (999_000, 1_000_000)])
def test_the_interval_is_the_exact_one(successes, trials):
    expected = binomtest(successes, trials).proportion_ci(0.9)
    assert binomial_interval(successes, trials, 0.9) == pytest.approx(tuple(expected), abs=1e-9)


def test_runs_to_success():
    assert list(map(runs_to_success, [0, 0.9, 1])) == pytest.approx([np.inf, 2, 1])
