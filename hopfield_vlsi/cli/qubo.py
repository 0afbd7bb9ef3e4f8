"""The ``qubo`` command."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from hopfield_vlsi.cli.annealing import Anneal, Noise, Optimum, report
from hopfield_vlsi.cli.problems import design_in
from hopfield_vlsi.cli.shared import DEFAULT_OUTPUT, Engine, Output, Seed, Trials
from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.edges import couplings_and_field, holds_spins, read_named_graph, read_qubo
from hopfield_vlsi.problems.ising import Ising
from hopfield_vlsi.problems.qubo import Qubo
from hopfield_vlsi.problems.spins import SpinProblem


def qubo(
    file: Path,
    *,
    index: int | None = None,
    maximize: Annotated[bool | None, Parameter(negative="--minimize")] = None,
    ising: Annotated[bool | None, Parameter(negative="--binary")] = None,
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
        A matrix, a list of entries, a dimod, qbsolv, Biq Mac, MQLib or OR-Library file, or a design
        (.toml), which may have constraints.
    index
        Which problem of an OR-Library file, from 1.
    maximize
        By default OR-Library problems are maximised and others minimised. Asked for where it cannot be told.
    ising
        Read couplings between -1/+1 spins, with each spin's field on the diagonal, and minimise the energy.
        By default variables are 0/1, unless the file says that they are spins.
    """

    def build(index: int | None = None, maximize: bool | None = None, **annealing: Any) -> SpinProblem:
        if not (holds_spins(file) if ising is None else ising):
            return Qubo(*read_qubo(file, index, maximize), **annealing)
        if index or maximize:
            raise InputError(
                "an Ising file is one problem, to be minimised; leave out --index and --maximize"
            )
        graph, names = read_named_graph(file)
        return Ising(*couplings_and_field(graph), names=names, **annealing)

    options = {"index": index, "maximize": maximize, "optimum": optimum, "anneal": anneal, "noise": noise}
    design = design_in(file, Ising if ising else SpinProblem, build, options, engine)
    return report(solve(design, engine, trials, seed), output)
