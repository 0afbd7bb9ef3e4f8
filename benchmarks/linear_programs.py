"""Synthetic linear programs whose coefficients span six decades, on each engine, against `linprog`.

Usage: linear_programs.py [PROGRAMS [SEED [ENGINE ...]]]. The kinds take turns, so each has an equal share.
"""

import sys
from collections import Counter

import numpy as np
from scipy.optimize import linprog

from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.errors import SimulatorError
from hopfield_vlsi.problems.lp import LinearProgram

GRADES = "right", "undecided", "stopped", "false"


def decades(rng, *shape):
    return 10 ** rng.uniform(-3, 3, shape)


def signed_decades(rng, *shape, positive=0.5):
    return np.where(rng.random(shape) < positive, 1, -1) * decades(rng, *shape)


def in_mixed_units(rng, c, a_ub, b_ub, a_eq=None, b_eq=None, bounds=(0, np.inf)):
    """State a program with each row and each variable in a unit of its own."""
    columns, rows = decades(rng, len(c)), decades(rng, len(b_ub))
    program = {"c": c * columns, "a_ub": rows[:, None] * a_ub * columns, "b_ub": rows * b_ub}
    if a_eq is not None:
        rows = decades(rng, len(b_eq))
        program |= {"a_eq": rows[:, None] * a_eq * columns, "b_eq": rows * b_eq}
    return program | {"bounds": np.array(bounds) / columns[:, None]}


def mixed_units(rng, m, n):
    return in_mixed_units(rng, rng.normal(size=n), rng.normal(size=(m, n)), rng.normal(0.7, 1, m))


def independent_matrix(rng, m, n):
    a = signed_decades(rng, m, n, positive=0.7)
    return {"c": rng.uniform(-9, 5, n), "a_ub": a, "b_ub": rng.uniform(1, 20, m)}


def all_independent(rng, m, n):
    a, b = signed_decades(rng, m, n), signed_decades(rng, m, positive=0.75)
    return {"c": signed_decades(rng, n), "a_ub": a, "b_ub": b}


def sparse_packing(rng, m, n):
    a = decades(rng, m, n) * (rng.random((m, n)) < 0.6)
    return {"c": -decades(rng, n), "a_ub": a, "b_ub": decades(rng, m)}


def loose_rows(rng, m, n):
    a, b = rng.uniform(-2, 9, (m + n, n)), rng.uniform(1, 20, m + n)
    b[m:] = 10 ** rng.uniform(3, 6, n)
    return {"c": rng.uniform(-9, 5, n), "a_ub": a, "b_ub": b, "bounds": (0, rng.choice([1e6, np.inf]))}


def wide_costs_and_limits(rng, m, n):
    c, b = signed_decades(rng, n) * decades(rng), signed_decades(rng, m, positive=0.85) * decades(rng)
    return {"c": c, "a_ub": rng.uniform(-4, 9, (m, n)), "b_ub": b}


def equalities_and_bounds(rng, m, n):
    inside, a, a_eq = rng.uniform(0, 2, n), rng.normal(size=(m, n)), rng.normal(size=(rng.integers(1, n), n))
    bounds = rng.choice([(0, np.inf), (-np.inf, np.inf), (-3, 3), (0, 2), (-np.inf, 4)], n)
    b = a @ inside + rng.uniform(0, 1, m)
    return in_mixed_units(rng, rng.normal(size=n), a, b, a_eq, a_eq @ inside, bounds)


def independent_with_equalities(rng, m, n):
    inside, a, a_eq = rng.uniform(0, 2, n), signed_decades(rng, m, n), signed_decades(rng, 1, n)
    bounds = rng.choice([(0, np.inf), (-np.inf, np.inf), (-10, 10), (0, 100)], n)
    rows = {"a_ub": a, "b_ub": a @ inside + decades(rng, m), "a_eq": a_eq, "b_eq": a_eq @ inside}
    return {"c": signed_decades(rng, n), "bounds": bounds} | rows


def degenerate(rng, m, n):
    """Most rows pass through one optimum, and most of those have no price."""
    a, corner = rng.integers(-3, 4, (m + 2, n)), rng.integers(0, 3, n)
    slack = rng.random(m + 2) < 0.3
    prices = rng.integers(0, 2, m + 2) * ~slack
    return in_mixed_units(rng, rng.integers(0, 2, n) * (corner == 0) - prices @ a, a, a @ corner + slack)


def barely_without_optimum(rng, m, n):
    """Infeasible or unbounded, by a margin of 0.1% to 100%."""
    a, b, c = rng.normal(size=(m, n)), rng.uniform(0.1, 2, m), rng.normal(size=n)
    margin = 10 ** rng.uniform(-3, 0)
    if rng.random() < 0.5:
        mix = rng.random(m)
        return in_mixed_units(rng, c, np.vstack([a, -mix @ a]), np.append(b, -mix @ b * (1 + margin)))
    mix = rng.random(n)
    return in_mixed_units(rng, np.append(c, -c @ mix - margin), np.column_stack([a, -a @ mix - 1e-6]), b)


KINDS = (
    mixed_units,
    independent_matrix,
    all_independent,
    sparse_packing,
    loose_rows,
    wide_costs_and_limits,
    equalities_and_bounds,
    independent_with_equalities,
    degenerate,
    barely_without_optimum,
)


def drawn(number, seed=0):
    """Return a program's kind and its arguments."""
    rng, kind = np.random.default_rng([seed, number]), KINDS[number % len(KINDS)]
    return kind.__name__, kind(rng, *rng.integers(2, 9, 2))


def witness(c, a_ub, b_ub, a_eq=None, b_eq=None, bounds=(0, None)):
    """Return linprog's status and optimum. HiGHS can call an unbounded program infeasible, so ask again."""
    result = linprog(c, a_ub, b_ub, a_eq, b_eq, bounds)
    if result.success:
        return "optimal", result.fun
    return "unbounded" if linprog(0 * c, a_ub, b_ub, a_eq, b_eq, bounds).success else "infeasible", None


def grade(program, answer):
    """An optimum must be within 1% of linprog's; one of zero, within 1e-4 of its terms."""
    status, optimum = witness(**program)
    if answer.status != status:
        return "undecided" if answer.status == "undecided" else "false"
    if optimum is None:
        return "right"
    allowed = 1e-2 * abs(optimum) if abs(optimum) > 1e-9 else 1e-4 * (1 + abs(program["c"]) @ abs(answer.x))
    return "right" if abs(answer.objective - optimum) <= allowed else "false"


def main(count=500, seed=0, *engines):
    print("| Engine | Programs |", " | ".join(GRADES), "|\n|---|---|---|---|---|---|")
    programs = [drawn(number, int(seed)) for number in range(int(count))]
    problems = [LinearProgram(**program) for _, program in programs]
    for engine in engines or ("ode", "fast", "ngspice"):
        tally = Counter()
        for (kind, program), problem in zip(programs, problems, strict=True):
            try:
                mark = grade(program, solve(problem, engine).answers[0])
            except SimulatorError:
                mark = "stopped"
            tally.update([(kind, mark), ("all", mark)])
        for kind in *(each.__name__ for each in KINDS), "all":
            counts = " | ".join(str(tally[kind, mark]) for mark in GRADES)
            print(f"| {engine} | {kind.replace('_', ' ')} | {counts} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
