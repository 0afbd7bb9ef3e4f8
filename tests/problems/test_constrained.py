from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.problems.assignment import Assignment
from hopfield_vlsi.problems.constrained import Constrained


@pytest.mark.parametrize("n", [1, 2, 5, 8])
@pytest.mark.parametrize("maximize", [False, True])
def test_assignments_match_scipy(n, maximize):
    costs = 1000 + np.random.default_rng(n).random((n, n))
    rows, columns = linear_sum_assignment(costs, maximize)
    problem = Assignment(costs, maximize)
    best = solve(problem, "fast", 4).best
    np.testing.assert_array_equal(best.columns, columns)
    assert best.objective == pytest.approx(costs[rows, columns].sum(), abs=1e-9)
    assert problem.cost(2 * best.x - 1) == pytest.approx(best.cost, abs=1e-9)
    assert problem.is_right(best)


def test_equal_costs_still_give_an_assignment():
    assert sorted(solve(Assignment(np.ones((4, 4))), "fast", 2).best.columns) == [0, 1, 2, 3]


def test_a_broken_constraint_is_reported_and_not_repaired():
    problem = Assignment([[1, 2], [2, 1]])
    outputs = np.array([[1, -1, 1, -1], [1, -1, -1, 1], [-1, 1, 1, -1]])
    broken, best, worse = map(problem.decode, outputs)
    assert (broken.valid, broken.columns, broken.x.tolist()) == (False, None, [1, 0, 1, 0])
    assert "2 of 4 equalities" in broken.reason
    assert [problem.is_right(answer) for answer in (broken, best, worse)] == [False, True, False]
    assert problem.accepts(outputs, best, 0.0).tolist() == [False, True, False]
    assert problem.accepts(outputs, best, 9.0).tolist() == [False, True, True]


@pytest.mark.parametrize("seed", range(3))
def test_graph_bisection_matches_brute_force(seed):
    edges = np.triu(np.random.default_rng(seed).random((10, 10)) < 0.4, 1)
    adjacency = 1.0 * (edges | edges.T)
    halves = [np.isin(range(10), half) for half in combinations(range(10), 5)]
    least = min(adjacency[half][:, ~half].sum() for half in halves)
    problem = Constrained(-adjacency, adjacency.sum(axis=1), np.ones(10), 5)
    assert solve(problem, "fast", 8).best.objective == least == problem.least_cost


def test_contradictory_equalities_give_no_answer():
    problem = Constrained(None, [1, 1], [[1, 1], [1, 1]], [1, 2])
    assert solve(problem, "fast", 2).best is None
    assert problem.least_cost is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((None, None, [[1]], [1]), "no objective"),
        ((np.eye(2), [1, 2, 3], [[1, 1]], [1]), "linear has 3 values"),
        ((np.eye(2), None, [[1, 1, 1]], [1]), "a_eq is 1 x 3"),
        ((None, np.ones(5000), np.ones(5000), [1]), "25,000,000 synapses"),
    ],
)
def test_bad_problems_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Constrained(*arguments)
