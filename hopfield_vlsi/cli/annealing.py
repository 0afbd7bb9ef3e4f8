"""The options of annealed runs, and the report on them."""

from textwrap import shorten
from typing import Annotated, cast

from cyclopts import Parameter

from hopfield_vlsi.cli.printing import show_facts
from hopfield_vlsi.cli.shared import Output
from hopfield_vlsi.engines.solve import Solution
from hopfield_vlsi.problems.spins import SpinProblem
from hopfield_vlsi.report.answer_wording import best_facts, chance_facts, run_facts
from hopfield_vlsi.studies.chance import chance_of_optimum

Optimum = Annotated[float | None, Parameter(help="The best value known, to count successes against.")]
Anneal = Annotated[float | None, Parameter(help="Length of the gain ramp in time constants; by default 250.")]
Noise = Annotated[
    float | None, Parameter(help="Noise early in the ramp, such as 0.2. It makes runs differ more.")
]


def report(solution: Solution, output: Output) -> int:
    """Print the best answer and the chance of the optimum. The exit status is 1 if no trial is valid."""
    chance = chance_of_optimum(solution)
    summary = {"chance_of_optimum": chance.summary(), "names": _names(solution)} | solution.summary()
    output.emit(solution, solution.seed, lambda: _show(solution), summary)
    return int(solution.best is None)


def _names(solution: Solution) -> tuple[str, ...] | None:
    return cast(SpinProblem, solution.problem).names


def _show(solution: Solution) -> None:
    names = _names(solution)
    order = {"nodes, in order": names and shorten(", ".join(names), 400, placeholder=" ...")}
    facts = best_facts(solution.best) | order | chance_facts(solution) | run_facts(solution)
    show_facts(facts, f"{solution.design.name} on {solution.engine}")
