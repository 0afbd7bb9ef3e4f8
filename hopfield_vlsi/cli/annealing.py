"""The options of annealed runs, and the report on them."""

from typing import Annotated, cast

from cyclopts import Parameter

from hopfield_vlsi.cli.shared import Output
from hopfield_vlsi.engines.solve import Solution
from hopfield_vlsi.problems.spins import SpinProblem

Optimum = Annotated[float | None, Parameter(help="The best value known, to count successes against.")]
Anneal = Annotated[float | None, Parameter(help="Length of the gain ramp in time constants; by default 250.")]
Noise = Annotated[
    float | None, Parameter(help="Noise early in the ramp, such as 0.2. It makes runs differ more.")
]


def report(solution: Solution, output: Output) -> int:
    """Print the best answer and the chance of the optimum. The exit status is 1 if no trial is valid."""
    problem = cast(SpinProblem, solution.problem)
    found = {"chance_of_optimum": problem.chance(solution.trials).summary(), "names": problem.names}
    return output.emit(solution, solution.seed, found | solution.summary())
