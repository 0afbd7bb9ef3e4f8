"""The chance that a run finds the optimum."""

from hopfield_vlsi.engines.solve import Solution
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.problems.chance import Chance
from hopfield_vlsi.problems.spins import SpinProblem


def chance_of_optimum(solution: Solution, confidence: float = 0.95) -> Chance:
    """Count the trials of a Max-Cut, QUBO, Ising or penalty problem that reach its optimum.

    Returns
    -------
    Chance
        The `chance` per run, its `interval`, and `simulated_time_to_99` in seconds.

    Examples
    --------
    >>> chance = hv.chance_of_optimum(hv.solve(hv.MaxCut([[0, 1], [1, 0]]), "ode", trials=2))
    >>> chance.target, chance.chance
    (1.0, 1.0)
    """
    problem = solution.problem
    if not isinstance(problem, SpinProblem):
        raise InputError(f"give a Max-Cut, QUBO, Ising or penalty problem, not {type(problem).__name__}")
    return problem.chance(solution.trials, confidence)
