import numpy as np
import pytest

from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.trajectory import Outcomes
from hopfield_vlsi.engines.solve import Solution
from hopfield_vlsi.problems.maxcut import MaxCut
from hopfield_vlsi.studies.chance import chance_of_optimum


def chance(optimum):
    """Nine settled runs of 1 ms that cut all 29 edges of a path, and one that did not settle."""
    problem = MaxCut(np.eye(30, k=1), optimum=optimum)
    outcomes = Outcomes(np.tile([1, -1], (10, 15)), np.array([0] * 9 + [1]), np.full(10, 1e-3))
    return chance_of_optimum(Solution(Design(problem), problem, "ode", 0, outcomes))


@pytest.mark.parametrize(("optimum", "known"), [(29, True), (None, False)])
def test_nine_in_ten_takes_two_runs(optimum, known):
    result = chance(optimum)
    assert (result.target, result.known, result.chance) == (29, known, 0.9)
    assert result.interval == pytest.approx((0.555, 0.9975), abs=1e-3)
    assert result.simulated_time_to_99 == pytest.approx(2e-3)


def test_an_optimum_never_reached():
    assert (chance(30).chance, chance(30).simulated_time_to_99) == (0, np.inf)
