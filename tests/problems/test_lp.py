import runpy
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linprog

from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.engines.calls import simulate
from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.hardware.presets import PRESETS
from hopfield_vlsi.problems.lp import LinearProgram, Optimum
from hopfield_vlsi.studies.yields import estimate_yield

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "linear_programs.py"))
ENGINES = ["ode", "fast", pytest.param("ngspice", marks=pytest.mark.ngspice)]
EXAMPLE = {
    "c": [1, 1],
    "a_ub": [[5 / 12, -1], [5 / 2, 1]],
    "b_ub": [35 / 12, 35 / 2],
    "bounds": [(-5, None), (None, 5)],
    "maximize": True,
}
LOOSE_ROWS = [-3, -2], [[1, 1], [1, 0], [0, 1]], [4, 1e6, 1e6]
HUGE_COST = [40000, -2], [[9, -5], [4, 8], [5, 2]], [11, 19, 15]
WIDE_ROWS = [4, -9], [[-0.04, 0], [60, 0.06], [-40, -30]], [3, 15, 17]


def claim(problem, x, status="optimal"):
    return Optimum(valid=status == "optimal", status=status, x=np.array(x, float), objective=problem.c @ x)


@pytest.mark.parametrize("engine", ENGINES)
def test_tank_and_hopfields_example(engine):
    np.testing.assert_allclose(solve(LinearProgram(**EXAMPLE), engine).best.x, [5, 5], rtol=2e-4)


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
        ("unbounded", ([-7, -300, 0, -90000], [[0, 1, 2, 9]], [1])),
        ("infeasible", ([-1, -1], [[1, -1], [-1, 1]], [1, -2])),
        ("unbounded", ([-1], None, None, None, None, (0, 1e300))),
        ("infeasible", ([1], [[0]], [-1e-9])),
        ("infeasible", ([1], None, None, None, None, (2, 1))),
        ("infeasible", ([1], None, None, None, None, (1, 0))),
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


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("arguments", "objective", "x"),
    [
        (LOOSE_ROWS, -12, [4, 0]),
        (HUGE_COST, -4.75, [0, 2.375]),
        (WIDE_ROWS, -2250, [0, 250]),
        (
            (
                [2, -2, 2, -9],
                [[0.2, -0.5, 50, 300], [-0.04, -300, -0.01, 50], [200, 0.09, -0.2, 0.05]],
                [16, 5, 10],
            ),
            -225.8,
            [0, 1258 / 11, 161 / 110, 0],
        ),
        (([-3e-12, -2e-12], [[1e9, 1e9]], [4e-3]), -12e-24, [4e-12, 0]),
        (([1e30, -2], [[1, 1]], [3], None, None, (0, 1e30)), -6, [0, 3]),
        (([-1, 1], [[0, -1]], [2], None, None, [(0, 1e6), (None, 0)]), -1e6 - 2, [1e6, -2]),
        (([1, -1], None, None, None, None, [(2, 2), (0, 0)]), 2, [2, 0]),
    ],
)
def test_coefficients_of_very_different_sizes(engine, arguments, objective, x):
    problem = LinearProgram(*arguments)
    answer = solve(problem, engine).best
    assert answer.objective == pytest.approx(objective, rel=1e-3, abs=0)
    np.testing.assert_allclose(answer.x, x, rtol=1e-3)
    assert problem.is_right(answer)


@pytest.fixture(scope="module")
def two_of_each_kind():
    programs = [BENCHMARK["drawn"](number, seed=2)[1] for number in range(20)]
    return [(program, LinearProgram(**program)) for program in programs]


@pytest.mark.parametrize("engine", ENGINES)
def test_random_programs_over_six_decades(engine, two_of_each_kind):
    grades = Counter()
    for program, problem in two_of_each_kind:
        answer = solve(problem, engine).answers[0]
        grade = BENCHMARK["grade"](program, answer)
        assert problem.is_right(answer) == (grade == "right")
        grades[grade] += 1
    assert grades["false"] == 0
    assert grades["undecided"] <= 1


@pytest.mark.parametrize("number", range(20))
def test_no_moment_of_a_run_on_poor_parts_gives_a_false_status(number):
    _, program = BENCHMARK["drawn"](number, seed=3)
    problem = LinearProgram(**program, duration=300)
    waves = simulate(problem).v
    outputs = waves[:: len(waves) // 15]
    spoiled = outputs * np.random.default_rng(number).normal(1, 0.01, outputs.shape)
    assert "false" not in {BENCHMARK["grade"](program, problem.decode(row)) for row in (*outputs, *spoiled)}


def test_rounding_in_the_prices_does_not_hide_an_optimum_of_zero():
    problem = LinearProgram([1, -1], [[-1, 1], [-1, 0], [1, 0]], [0, -1, 2])
    outputs = solve(problem, "ode").outcomes.outputs[0]
    outputs[[3, 6]] = -1e-15  # the second row's price and its memory
    assert problem.decode(outputs).status == "optimal"


def test_a_change_of_units_leaves_the_circuit_as_it_was():
    c, a, b = map(np.array, WIDE_ROWS)
    rows, columns = np.array([1e-5, 3.0, 1e7]), np.array([1e4, 1e-6])
    one = LinearProgram(c, a, b).network
    other = LinearProgram(1e9 * c * columns, rows[:, None] * a * columns, rows * b).network
    np.testing.assert_allclose(other.weights, one.weights, rtol=1e-3)
    np.testing.assert_allclose(other.bias, one.bias, rtol=1e-3)


def test_the_default_duration_grows_for_a_program_that_needs_it():
    # Nearly parallel rows: the optimum, at (1000, 999), is far along a narrow wedge.
    wedge = [-1, 0], [[1, -1], [-0.999, 1]], [1, 0]
    assert solve(LinearProgram(*wedge, duration=20_000), "ode").answers[0].status == "undecided"
    np.testing.assert_allclose(solve(LinearProgram(*wedge), "ode").best.x, [1000, 999], rtol=1e-2)
    assert LinearProgram(**EXAMPLE, tau=1).transient.stop == 20_000


@pytest.mark.parametrize(
    ("arguments", "right", "wrong"),
    [
        (LOOSE_ROWS, [3.98, 0], [[1, 1], [0, 6], [3.9, 0], [6, -3]]),
        (HUGE_COST, [0, 2.37], [[0, 1.367], [1e-5, 2.375], [-1e-4, 0.375]]),
        (([-1e-9, -1e-9], [[1, 0], [0, 1]], [1e-6, 1e-6]), [1e-6, 1e-6], [[0, 0], [2e-6, 0]]),
        (([1, 1e6], [[1, 1]], [1e6]), [0, 0], [[1, 0], [0, 1e-6]]),
    ],
)
def test_an_answer_is_judged_in_the_programs_own_units(arguments, right, wrong):
    problem = LinearProgram(*arguments)
    assert problem.is_right(claim(problem, right))
    assert [problem.is_right(claim(problem, x)) for x in wrong] == [False] * len(wrong)
    for status in "infeasible", "unbounded", "undecided":
        assert problem.is_right(claim(problem, right, status)) is False


def test_a_chip_must_be_feasible_and_near_the_true_optimum():
    problem = LinearProgram(**EXAMPLE)
    outputs = np.repeat(solve(problem, "ode").outcomes.outputs, 5, axis=0)
    outputs[:, :2] = np.array([[5, 5], [4.95, 5], [4.5, 5], [6, 4], [5, 5]]) / problem.units
    outputs[4, 2:] = 0  # the right x, but no prices to prove it
    reference = claim(problem, [4.5, 5])
    assert problem.accepts(outputs, reference, 0.0).tolist() == [True, True, False, False, False]
    assert problem.accepts(outputs, reference, 0.06).tolist() == [True, True, True, False, False]


@pytest.mark.parametrize("arguments", [LOOSE_ROWS, HUGE_COST, ([1, 1], [[1, 1], [-1, -1]], [1, -2])])
def test_yield_follows_the_parts(arguments):
    problem = LinearProgram(*arguments)
    fine = Hardware(topology="virtual-ground", resistor_sigma=1e-6, rail=2.0)
    assert estimate_yield(Design(problem, hardware=fine), chips=8, replay=0).estimate.tally.good == 8
    cut_short = Design(LinearProgram(*arguments, duration=0.5), hardware=fine)
    assert estimate_yield(cut_short, chips=8, replay=0).estimate.tally.good == 0


def test_a_loose_row_does_not_spoil_a_board():
    board = replace(PRESETS["breadboard"], topology="virtual-ground")
    answer = solve(Design(LinearProgram(*LOOSE_ROWS), hardware=board), "ode").answers[0]
    assert answer.objective == pytest.approx(-12, rel=0.05)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 1], [[1, 1]]), "a_ub and b_ub go together"),
        (([1, 1], [[1, 1]], [1, 2]), "a_ub is 1 x 2"),
        (([1, 1], None, None, None, None, [0, 1, 2]), "bounds must be"),
        ((np.ones(1500),), "at most 2,000"),
        (([],), "at least one variable"),
        (([1], [[1e-200]], [1]), "a_ub holds 1e-200; give 0, or a size from"),
    ],
)
def test_bad_programs_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        LinearProgram(*arguments)
