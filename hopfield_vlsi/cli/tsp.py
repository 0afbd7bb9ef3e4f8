"""The ``tsp`` command."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Annotated, Any, Literal, cast

from cyclopts import Parameter

from hopfield_vlsi.cli.annealing import Optimum
from hopfield_vlsi.cli.printing import show_facts
from hopfield_vlsi.cli.problems import design_in
from hopfield_vlsi.cli.shared import DEFAULT_OUTPUT, Engine, Output, Seed, check_suffix
from hopfield_vlsi.engines.names import DIGITAL_ENGINES
from hopfield_vlsi.engines.run import simulate
from hopfield_vlsi.engines.solve import Solution, solve
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.cities import read_tsp
from hopfield_vlsi.problems.tsp import TSP, Tour
from hopfield_vlsi.report.answer_wording import run_facts, tour_facts
lazy from hopfield_vlsi.report.tsp import save_tour_animation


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
        trials = 1 if engine in ("ngspice", "ode") else 16 if problem.cities <= 60 else 4
    solution = solve(design, engine, trials, seed)
    tours = cast(list[Tour], solution.answers)
    instance = {"formulation": problem.formulation, "names": problem.names, "optimum": problem.least_cost}
    summary = instance | _score(problem, tours) | solution.summary()
    improved = [problem.two_opt(tour) for tour in tours] if two_opt else []
    if improved:
        summary["after_two_opt"] = _score(problem, improved) | {"trials": [t.summary() for t in improved]}
    if animation:
        save_tour_animation(problem, simulate(design, engine, seed), animation)
    output.emit(solution, seed, lambda: _show(problem, solution, improved), summary)
    return int(solution.best is None)


def _score(problem: TSP, tours: Sequence[Tour]) -> dict[str, Any]:
    valid = [tour for tour in tours if tour.valid]
    lengths = [tour.length or 0.0 for tour in valid]
    optimal = sum(bool(problem.is_right(tour)) for tour in tours)
    return {
        "best": valid[lengths.index(min(lengths))].summary() if lengths else None,
        "median_length": median(lengths) if lengths else None,
        "optimal_rate": None if problem.least_cost is None else optimal / len(tours),
    }


def _show(problem: TSP, solution: Solution, improved: Sequence[Tour]) -> None:
    facts = tour_facts(problem, cast(list[Tour], solution.answers)) | run_facts(solution)
    show_facts(facts, f"{solution.design.name} on {solution.engine}")
    if improved and solution.best:
        show_facts(tour_facts(problem, improved), "After digital 2-opt (not the circuit's result)")
