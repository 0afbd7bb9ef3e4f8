"""A tour as it forms."""

from pathlib import Path

import numpy as np
from matplotlib.animation import PillowWriter

from hopfield_vlsi.core.arrays import whole
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.core.units import si
from hopfield_vlsi.files.output import replacing
from hopfield_vlsi.problems.tsp import TSP
from hopfield_vlsi.problems.tsp.figures import TourPlot


def save_tour_animation(problem: TSP, waves: Trajectory, path: str | Path, frames: int = 40) -> None:
    """Write a GIF of one run. Each step is drawn at the mean of the cities, weighted by their outputs.

    Examples
    --------
    >>> square = hv.TSP([[0, 0], [0, 1], [1, 1], [1, 0]])
    >>> hv.save_tour_animation(square, hv.simulate(square, "ode"), "tour.gif", frames=3)
    """
    plot, writer = TourPlot(problem.distances, problem.coordinates, problem.names), PillowWriter(fps=8)
    moments = np.searchsorted(waves.t, np.linspace(0, waves.t[-1], whole("frames", frames, least=2)))
    ending = problem.decode(waves.final_outputs, waves.settled).describe()
    with replacing(path) as scratch, writer.saving(plot.figure, str(scratch), dpi=80):
        for k in moments:
            shares = problem.grid(waves.v[k]) + 1e-9
            title = si(waves.t[k], "s") + f": {ending}" * int(k == moments[-1])
            plot.show(shares, (shares / shares.sum(axis=0)).T @ plot.places, title)
            writer.grab_frame()
            plot.figure.set_layout_engine("none")  # The first frame's layout serves for all.
