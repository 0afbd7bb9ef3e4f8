"""What the commands for problems share: a design in place of a data file, and the report on annealed runs."""

from collections.abc import Callable
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Any, cast

from cyclopts import Parameter

from hopfield_vlsi.cli.shared import Output, show_facts
from hopfield_vlsi.engines.names import DIGITAL_ENGINES
from hopfield_vlsi.engines.solve import Solution
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.design import load
from hopfield_vlsi.files.text import located
from hopfield_vlsi.model.design import Design
from hopfield_vlsi.model.problem import Problem
from hopfield_vlsi.problems.spins import SpinProblem
from hopfield_vlsi.report.answer_wording import best_facts, chance_facts, run_facts
from hopfield_vlsi.studies.chance import chance_of_optimum

_CIRCUIT_OPTIONS = ("anneal", "noise", "formulation")
Optimum = Annotated[float | None, Parameter(help="The best value known, to count successes against.")]
Anneal = Annotated[float | None, Parameter(help="Length of the gain ramp in time constants; by default 250.")]
Noise = Annotated[
    float | None, Parameter(help="Noise early in the ramp, such as 0.2. It makes runs differ more.")
]


def design_in(
    file: Path,
    kind: type[Problem],
    build: Callable[..., Problem],
    options: dict[str, Any],
    engine: str = "fast",
) -> Design:
    """Load a design that holds a problem of that `kind`, or `build` one from the `options` given.

    Options that shape the circuit's run are refused for a digital `engine`, which would ignore them.
    """
    given = {name: value for name, value in options.items() if value is not None}
    if engine in DIGITAL_ENGINES and (ignored := [name for name in _CIRCUIT_OPTIONS if name in given]):
        raise InputError(
            f"--{ignored[0]} shapes the circuit, and {engine} is a digital model with a schedule of its own; "
            "leave it out, or choose fast, ode or ngspice"
        )
    with located(file):
        if file.suffix.lower() != ".toml":
            return Design(build(**given), name=file.name)
        if given:
            raise InputError(
                f"a design states its own problem; set {next(iter(given))} in its [problem] section"
            )
        design = load(file)
        if not isinstance(design.problem, kind):
            raise InputError("its [problem] is not of this command's kind; run it with simulate")
        return design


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
