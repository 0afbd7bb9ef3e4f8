"""The ``maxcut`` command."""

from pathlib import Path
from typing import Any

from hopfield_vlsi.cli.annealing import Anneal, Noise, Optimum, report
from hopfield_vlsi.cli.problems import design_in
from hopfield_vlsi.cli.shared import DEFAULT_OUTPUT, Engine, Output, Seed, Trials
from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.files.edges import read_named_graph
from hopfield_vlsi.problems.maxcut import MaxCut


def maxcut(
    file: Path,
    *,
    engine: Engine = "fast",
    trials: Trials = 32,
    optimum: Optimum = None,
    anneal: Anneal = None,
    noise: Noise = None,
    seed: Seed = 0,
    output: Output = DEFAULT_OUTPUT,
) -> int:
    """Solve a Max-Cut problem.

    Parameters
    ----------
    file
        An edge list, an adjacency matrix, or a design (.toml).
    """

    def build(**settings: Any) -> MaxCut:
        graph, names = read_named_graph(file)
        return MaxCut(graph, names=names, **settings)

    options = {"optimum": optimum, "anneal": anneal, "noise": noise}
    design = design_in(file, MaxCut, build, options, engine)
    return report(solve(design, engine, trials, seed), output)
