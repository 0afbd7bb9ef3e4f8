"""The chance that a run finds the optimum."""

from hopfield_vlsi.engines.solve import Solution
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.problems.chance import Chance
from hopfield_vlsi.problems.spins import SpinProblem


def chance_of_optimum(solution: Solution, confidence: float = 0.95) -> Chance:
    """Count the trials of a Max-Cut, QUBO, Ising or penalty problem that reach its optimum."""
    problem = solution.problem
    if not isinstance(problem, SpinProblem):
        raise InputError(f"give a Max-Cut, QUBO, Ising or penalty problem, not {type(problem).__name__}")
    return problem.chance(solution.trials, confidence)
