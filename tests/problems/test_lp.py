import numpy as np
import pytest
from scipy.optimize import linprog

from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.problems.lp import LinearProgram

ENGINES = ["ode", pytest.param("ngspice", marks=pytest.mark.ngspice)]
EXAMPLE = {
    "c": [1, 1],
    "a_ub": [[5 / 12, -1], [5 / 2, 1]],
    "b_ub": [35 / 12, 35 / 2],
    "bounds": [(-5, None), (None, 5)],
    "maximize": True,
}


@pytest.mark.parametrize("engine", ENGINES)
def test_tank_and_hopfields_example(engine):
    np.testing.assert_allclose(solve(LinearProgram(**EXAMPLE), engine).best.x, [5, 5], rtol=1e-4)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("seed", range(6))
def test_random_bounded_problems_in_mixed_units(engine, seed):
    rng = np.random.default_rng(seed)
    units, inside = 10 ** rng.uniform(-3, 3, 5), rng.uniform(-1, 1, 5)
    a_ub, a_eq = rng.normal(size=(6, 5)), rng.normal(size=(seed % 3, 5))
    given = rng.normal(size=5) / units, a_ub / units, a_ub @ inside + 0.5, a_eq / units, a_eq @ inside
    bounds = np.outer(units, [-4, 4])
    problem = LinearProgram(*given, bounds)
    answer = solve(problem, engine).best
    assert answer.objective == pytest.approx(linprog(*given, bounds).fun, rel=1e-2)
    assert problem.is_right(answer)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("status", "arguments"),
    [
        ("infeasible", ([1, 1], [[1, 1], [-1, -1]], [1, -2])),
        ("infeasible", ([1, 1], [[1, 1], [-1, -1]], [1, -1.01])),
        ("infeasible", ([1, 1], None, None, [[1, 1]], [-1])),
        ("infeasible", ([0, -1], [[1, 0]], [-1])),
        ("unbounded", ([-1, -1], [[1, -1]], [1])),
        ("unbounded", ([-1, 0.99], [[1, -1]], [1])),
        ("unbounded", ([1], None, None, None, None, (None, None))),
        ("optimal", ([-1, 1], [[1, -1]], [1])),
        ("optimal", ([0, 0], [[-1, -1]], [-1])),
        ("optimal", ([1, 2],)),
    ],
)
def test_the_outputs_tell_the_status(engine, status, arguments):
    problem = LinearProgram(*arguments)
    answer = solve(problem, engine).answers[0]
    assert (answer.status, answer.valid, problem.is_right(answer)) == (status, status == "optimal", True)


@pytest.mark.parametrize("duration", [0.1, 0.5, 2])
def test_a_run_cut_short_claims_nothing(duration):
    problem = LinearProgram(**EXAMPLE, duration=duration)
    answer = solve(problem, "ode").answers[0]
    assert (answer.status, problem.is_right(answer)) == ("undecided", False)


def test_a_chip_must_be_feasible_and_near_the_optimum():
    problem = LinearProgram(**EXAMPLE)
    points = np.array([[5, 5], [4.95, 5], [4.5, 5], [6, 4]]) / problem.units
    outputs = np.pad(points, [(0, 0), (0, 4)])
    reference = solve(problem, "ode").best
    assert problem.accepts(outputs, reference, 0.0).tolist() == [True, True, False, False]
    assert problem.accepts(outputs, reference, 0.06).tolist() == [True, True, True, False]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 1], [[1, 1]]), "a_ub and b_ub go together"),
        (([1, 1], [[1, 1]], [1, 2]), "a_ub is 1 x 2"),
        (([1, 1], None, None, None, None, [0, 1, 2]), "bounds must be"),
        ((np.ones(1500),), "at most 2,000"),
        (([],), "at least one variable"),
    ],
)
def test_bad_programs_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        LinearProgram(*arguments)
