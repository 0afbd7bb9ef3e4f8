"""The ``lp`` command."""

from pathlib import Path
from typing import Annotated, cast

from cyclopts import Parameter

from hopfield_vlsi.cli.problems import design_in
from hopfield_vlsi.cli.shared import DEFAULT_OUTPUT, CircuitEngine, Output, Seed
from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.files.programs import read_lp
from hopfield_vlsi.problems.lp import LinearProgram, Optimum


def lp(
    file: Path,
    *,
    maximize: Annotated[bool | None, Parameter(negative="--minimize")] = None,
    duration: float | None = None,
    engine: CircuitEngine = "ode",
    seed: Seed = 0,
    output: Output = DEFAULT_OUTPUT,
) -> int:
    """Solve a linear program, or find it infeasible or unbounded. If undecided, the exit status is 3.

    Parameters
    ----------
    file
        An MPS or LP file, a design (.toml), or a table for x >= 0: the objective and a 0, then each
        constraint and its upper limit.
    maximize
        By default the direction that the file states, or else minimise.
    duration
        Length of the run in time constants; by default as long as ideal parts need, from 20000 up.
    """
    options = {"maximize": maximize, "duration": duration}
    design = design_in(file, LinearProgram, lambda **given: read_lp(file, **given), options)
    solution = solve(design, engine, 1, seed)
    answer = solution.answers[0]
    assert isinstance(answer, Optimum)
    # Where there is no optimum, the outputs are not a solution and must not pass for one.
    names = cast(LinearProgram, solution.problem).names
    summary = {"engine": engine, "names": names, **answer.summary()} | (
        {} if answer.valid else {"x": None, "objective": None}
    )
    return output.emit(solution, seed, summary)
