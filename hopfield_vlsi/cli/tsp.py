"""The ``tsp`` command."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, cast

from cyclopts import Parameter

from hopfield_vlsi.cli.annealing import Optimum
from hopfield_vlsi.cli.problems import design_in
from hopfield_vlsi.cli.shared import DEFAULT_OUTPUT, Engine, Output, Seed, check_suffix
from hopfield_vlsi.engines.calls import simulate
from hopfield_vlsi.engines.registry import DIGITAL_ENGINES, ENGINES, named
from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.cities import read_tsp
from hopfield_vlsi.pages.page import Section
from hopfield_vlsi.problems.tsp import TSP, Tour
lazy from hopfield_vlsi.report.animation import save_tour_animation


def tsp(
    file: Path,
    *,
    engine: Engine = "fast",
    trials: int | None = None,
    formulation: Literal["annealed", "hopfield-tank", "talavan-yanez"] | None = None,
    anneal: float | None = None,
    optimum: Optimum = None,
    two_opt: Annotated[bool, Parameter(name=["--two-opt", "--2-opt"])] = False,
    animation: Path | None = None,
    seed: Seed = 0,
    output: Output = DEFAULT_OUTPUT,
) -> int:
    """Solve a travelling-salesman problem. The exit status is 1 if no trial gives a tour.

    Parameters
    ----------
    file
        A TSPLIB file, a table of coordinates, a matrix of distances, or a design (.toml).
    trials
        Runs, each from its own random start: by default 16, or 4 above 60 cities; 1 on ngspice and ode.
    formulation
        The network: by default the annealed one, whose parameters come from the instance.
    anneal
        Length of the gain ramp in time constants; by default 200.
    two_opt
        Also report each tour after digital 2-opt, apart from the circuit's own.
    animation
        Write a .gif of the first trial as its tour forms.
    """
    check_suffix(animation, ".gif")
    if animation and engine in DIGITAL_ENGINES:
        raise InputError(f"{engine} has no waveforms to animate; choose fast, ode or ngspice")
    options = {"formulation": formulation, "anneal": anneal, "optimum": optimum}
    design = design_in(file, TSP, lambda **given: replace(read_tsp(file), **given), options, engine)
    problem = cast(TSP, design.problem)
    if trials is None:
        trials = 1 if not named(engine, ENGINES).batched else 16 if problem.cities <= 60 else 4
    solution = solve(design, engine, trials, seed)
    tours = cast(list[Tour], solution.answers)
    instance = {"formulation": problem.formulation, "names": problem.names, "optimum": problem.least_cost}
    summary, also = instance | problem.score(tours) | solution.summary(), []
    if two_opt:
        improved = [problem.two_opt(tour) for tour in tours]
        summary["after_two_opt"] = problem.score(improved) | {"trials": [t.summary() for t in improved]}
        facts = problem.facts(solution.trials._replace(answers=improved)) if solution.best else {}
        also = [Section("After digital 2-opt (not the circuit's result)", facts=facts)]
    if animation:
        save_tour_animation(problem, simulate(design, engine, seed), animation)
    return output.emit(solution, seed, summary, *also)
