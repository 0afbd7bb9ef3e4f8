"""The ``lp`` command."""

from pathlib import Path

from hopfield_vlsi.cli.problems import design_in
from hopfield_vlsi.cli.shared import DEFAULT_OUTPUT, CircuitEngine, Output, Seed
from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.files.problems import read_tableau
from hopfield_vlsi.problems.lp import LinearProgram, Optimum


def lp(
    file: Path,
    *,
    maximize: bool | None = None,
    duration: float | None = None,
    engine: CircuitEngine = "ode",
    seed: Seed = 0,
    output: Output = DEFAULT_OUTPUT,
) -> int:
    """Solve a linear program, or find it infeasible or unbounded. If undecided, the exit status is 3.

    Parameters
    ----------
    file
        A design (.toml), or a table for x >= 0: the objective and a 0, then each constraint and its
        upper limit.
    maximize
        Maximise a table's objective.
    duration
        Length of the run in time constants; by default as long as ideal parts need, from 20000 up.
    """
    options = {"maximize": maximize, "duration": duration}
    design = design_in(
        file, LinearProgram, lambda **given: LinearProgram(*read_tableau(file), **given), options
    )
    solution = solve(design, engine, 1, seed)
    answer = solution.answers[0]
    assert isinstance(answer, Optimum)
    # Where there is no optimum, the outputs are not a solution and must not pass for one.
    summary = {"engine": engine, **answer.summary()} | (
        {} if answer.valid else {"x": None, "objective": None}
    )
    return output.emit(solution, seed, summary)
