"""A tour beside the neuron grid that spells it, still or as it forms."""

from pathlib import Path

import numpy as np
from matplotlib.animation import PillowWriter
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from hopfield_vlsi.engines.solve import Solution
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.output import replacing
from hopfield_vlsi.model.arrays import Array, whole
from hopfield_vlsi.model.trajectory import Trajectory
from hopfield_vlsi.model.units import si
from hopfield_vlsi.problems.tsp import TSP, Tour
from hopfield_vlsi.report.style import literal, new_figure

_MOST_LABELS = 30
_LONGEST_NAME = 16


def tour_figure(solution: Solution) -> Figure:
    """Draw the best trial, or the first if none is valid."""
    problem = solution.problem
    if not isinstance(problem, TSP):
        raise InputError(f"give the solution of a TSP, not of a {type(problem).__name__}")
    trial = solution.best_trial or 0
    outputs, settled = solution.outcomes.outputs[trial], bool(solution.outcomes.settled[trial])
    answer, places = problem.decode(outputs, settled), _places(problem)
    figure, route, image = _panels(problem, places)
    image.set_data(problem.grid(outputs))
    if answer.tour:
        route.set_data(*places[[*answer.tour, 0]].T)
    figure.suptitle(f"{literal(solution.design.name)} on {solution.engine}, trial {trial}: {_result(answer)}")
    return figure


def save_tour_animation(problem: TSP, waves: Trajectory, path: str | Path, frames: int = 40) -> None:
    """Write a GIF of one run. Each step is drawn at the mean of the cities, weighted by their outputs."""
    places = _places(problem)
    figure, route, image = _panels(problem, places)
    writer = PillowWriter(fps=8)
    moments = np.searchsorted(waves.t, np.linspace(0, waves.t[-1], whole("frames", frames, least=2)))
    ending = _result(problem.decode(waves.final_outputs, waves.settled))
    with replacing(path) as scratch, writer.saving(figure, str(scratch), dpi=80):
        for k in moments:
            shares = problem.grid(waves.v[k]) + 1e-9
            stops = (shares / shares.sum(axis=0)).T @ places
            route.set_data(*np.vstack([stops, stops[0]]).T)
            image.set_data(shares)
            figure.suptitle(si(waves.t[k], "s") + f": {ending}" * int(k == moments[-1]))
            writer.grab_frame()
            figure.set_layout_engine("none")  # The first frame's layout serves for all.


def _result(answer: Tour) -> str:
    return f"length {answer.length:.8g}" if answer.valid else f"no tour, as {answer.reason}"


def _places(problem: TSP) -> Array:
    """Return where to draw the cities, shape (n, 2); without coordinates, by classical scaling."""
    if problem.coordinates is not None:
        return np.pad(problem.coordinates, ((0, 0), (0, 1)))[:, :2]
    centring = np.eye(problem.cities) - 1 / problem.cities
    squares = ((problem.distances + problem.distances.T) / 2) ** 2
    values, vectors = np.linalg.eigh(-centring @ squares @ centring / 2)
    return vectors[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0))


def _panels(problem: TSP, places: Array) -> tuple[Figure, Line2D, AxesImage]:
    """Return the figure with the cities drawn, and its route and grid, both still empty."""
    figure = new_figure(10, 4.8)
    chart, grid = figure.subplots(1, 2)
    (route,) = chart.plot([], [], color="C0")
    chart.scatter(*places.T, s=16, color="black", zorder=3)
    chart.set_aspect("equal", adjustable="datalim")
    chart.margins(0.08)
    chart.set_title("cities, placed to fit their distances" if problem.coordinates is None else "cities")
    image = grid.imshow(np.zeros_like(problem.distances), cmap="Blues", vmin=0, vmax=1)
    grid.set(title="neurons", xlabel="step", ylabel="city")
    for axis in grid.xaxis, grid.yaxis:
        axis.set_major_locator(MaxNLocator(integer=True))
    figure.colorbar(image, label="output", shrink=0.8)
    if problem.cities <= _MOST_LABELS:
        _name_cities(problem, places, chart, grid)
    return figure, route, image


def _name_cities(problem: TSP, places: Array, chart: Axes, grid: Axes) -> None:
    labels = [literal(str(name)[:_LONGEST_NAME]) for name in problem.names or range(problem.cities)]
    grid.set_yticks(range(problem.cities), labels, fontsize=8)
    for label, place in zip(labels, places, strict=True):
        chart.annotate(label, place, xytext=(4, 4), textcoords="offset points", fontsize=8)
