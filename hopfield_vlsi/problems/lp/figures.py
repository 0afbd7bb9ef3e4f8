"""The picture of a linear program's answer."""

import numpy as np
from matplotlib.axes import Axes

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.problems.lp.program import Program


def draw_plane(axes: Axes, program: Program, x: Array, reach: Array) -> None:
    """Draw the point `x` of two variables in the feasible region, as far as `reach` on each axis."""
    grid = np.stack(np.meshgrid(*np.linspace(-reach, reach, 400).T), axis=-1)
    xs, ys = grid[..., 0], grid[..., 1]
    slack = np.dstack([grid @ program.rows.T - program.limits, grid * program.signs])
    inside = (slack[..., np.append(~program.equal, [True, True])] >= 0).all(axis=-1)
    axes.contourf(xs, ys, inside, levels=[0.5, 1.5], colors="C0", alpha=0.2)
    for side in slack.transpose(2, 0, 1):
        if side.min() < 0 < side.max():
            axes.contour(xs, ys, side, levels=[0], colors="C0", linewidths=1)
    axes.contour(xs, ys, grid @ program.cost, colors="0.6", linestyles="dotted", linewidths=0.8)
    axes.plot(*x, "o", color="C3", label=f"outputs: ({x[0]:.5g}, {x[1]:.5g})")
    axes.set(xlabel="x[0]", ylabel="x[1]")
    axes.legend(loc="lower left")
