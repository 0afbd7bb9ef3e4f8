"""The ``qubo`` command."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from hopfield_vlsi.cli.annealing import Anneal, Noise, Optimum, report
from hopfield_vlsi.cli.problems import design_in
from hopfield_vlsi.cli.shared import DEFAULT_OUTPUT, Engine, Output, Seed, Trials
from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.edges import couplings_and_field, read_named_graph, read_qubo
from hopfield_vlsi.problems.ising import Ising
from hopfield_vlsi.problems.qubo import Qubo
from hopfield_vlsi.problems.spins import SpinProblem


def qubo(
    file: Path,
    *,
    index: int | None = None,
    maximize: Annotated[bool | None, Parameter(negative="--minimize")] = None,
    ising: bool = False,
    engine: Engine = "fast",
    trials: Trials = 32,
    optimum: Optimum = None,
    anneal: Anneal = None,
    noise: Noise = None,
    seed: Seed = 0,
    output: Output = DEFAULT_OUTPUT,
) -> int:
    """Solve a QUBO or Ising problem.

    Parameters
    ----------
    file
        A matrix, a list of entries, an OR-Library file, or a design (.toml), which may have constraints.
    index
        Which problem of an OR-Library file, from 1.
    maximize
        By default OR-Library problems are maximised and all others minimised.
    ising
        Read couplings between -1/+1 spins, with each spin's field on the diagonal, and minimise the energy.
    """

    def build(index: int | None = None, maximize: bool | None = None, **annealing: Any) -> SpinProblem:
        if not ising:
            matrix, maximised = read_qubo(file, index)
            return Qubo(matrix, maximised if maximize is None else maximize, **annealing)
        if index or maximize:
            raise InputError(
                "an Ising file is one problem, to be minimised; leave out --index and --maximize"
            )
        graph, names = read_named_graph(file)
        return Ising(*couplings_and_field(graph), names=names, **annealing)

    options = {"index": index, "maximize": maximize, "optimum": optimum, "anneal": anneal, "noise": noise}
    design = design_in(file, Ising if ising else SpinProblem, build, options, engine)
    return report(solve(design, engine, trials, seed), output)
