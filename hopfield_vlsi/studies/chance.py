"""How often a run finds the optimum, and how long the circuit needs to be nearly sure of it."""

from dataclasses import dataclass
from typing import Any

from hopfield_vlsi.engines.solve import Solution
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.problems.spins import SpinProblem
from hopfield_vlsi.studies.statistics import binomial_interval, runs_to_success


@dataclass(frozen=True)
class Chance:
    """The `chance` per run of reaching `target`, with its `interval`.

    `target` is the optimum if that is `known`. Otherwise it is the best of these runs, and the chance of the
    true optimum may be far lower. `simulated_time_to_99` is the seconds of circuit time after which one run
    has succeeded with 99% certainty: infinite if none did, and None for a digital model.
    """

    target: float | None
    known: bool
    successes: int
    trials: int
    chance: float
    interval: tuple[float, float]
    simulated_time_to_99: float | None

    def summary(self) -> dict[str, Any]:
        return dict(vars(self))


def chance_of_optimum(solution: Solution, confidence: float = 0.95) -> Chance:
    """Count the trials of a Max-Cut, QUBO, Ising or penalty problem that reach its optimum."""
    problem = solution.problem
    if not isinstance(problem, SpinProblem):
        raise InputError(f"give a Max-Cut, QUBO, Ising or penalty problem, not {type(problem).__name__}")
    costs = [answer.cost for answer in solution.answers if answer.cost is not None]
    least = min(costs, default=None) if problem.least_cost is None else problem.least_cost
    successes = 0 if least is None else int(problem.reaches(costs, least).sum())
    trials, seconds = len(solution.answers), solution.circuit_time
    return Chance(
        target=None if least is None else problem.sense * least + 0.0,
        known=problem.least_cost is not None,
        successes=successes,
        trials=trials,
        chance=successes / trials,
        interval=binomial_interval(successes, trials, confidence),
        simulated_time_to_99=seconds and seconds * runs_to_success(successes / trials),
    )
