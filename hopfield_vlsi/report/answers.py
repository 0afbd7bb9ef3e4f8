"""Pictures of solved problems: cuts, selections, assignments, conversions and linear programs."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy import sparse

from hopfield_vlsi.engines.solve import Solution
from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.problems.lp import LinearProgram
from hopfield_vlsi.problems.lp.scaling import LIMIT
from hopfield_vlsi.report.style import new_figure
from hopfield_vlsi.studies.chance import chance_of_optimum

_DRAWN_NODES, _NUMBERED = 40, 12
_BINS = 30


def maxcut_figure(solution: Solution) -> Figure:
    """Draw the best cut beside the cuts of all trials."""
    figure, axes, problem, answer = _beside_trials(solution, "cut")
    edges = sparse.coo_array(sparse.triu(problem.adjacency))
    crossing = answer.sides[edges.row] != answer.sides[edges.col]
    if problem.size <= _DRAWN_NODES:
        angles = 2 * np.pi * np.arange(problem.size) / problem.size
        places = np.column_stack([np.sin(angles), np.cos(angles)])
        lines = list(np.stack([places[edges.row], places[edges.col]], axis=1))
        axes.add_collection(LineCollection(lines, colors=np.where(crossing, "C3", "0.8").tolist(), lw=1))
        axes.scatter(
            places[:, 0],
            places[:, 1],
            s=220,
            c=np.where(answer.sides, "#9ecae1", "white"),
            edgecolors="0.3",
            zorder=2,
        )
        for node, (x, y) in enumerate(places):
            axes.text(x, y, str(node), ha="center", va="center_baseline", size=8)
        axes.set_axis_off()
    else:
        rank = np.argsort(np.argsort(answer.sides, kind="stable"))
        for rows, columns in (edges.row, edges.col), (edges.col, edges.row):
            for shown, colour in (crossing, "C3"), (~crossing, "0.6"):
                size = max(150 / problem.size, 0.6)
                axes.plot(
                    rank[columns[shown]], rank[rows[shown]], "s", c=colour, ms=size, mew=0, rasterized=True
                )
        axes.set(xlabel="nodes, sorted by side", ylim=(problem.size, -1))
    axes.set(aspect="equal", title=_title(answer, f"cut {answer.cut:.8g}, with its edges in red"))
    return figure


def spins_figure(solution: Solution) -> Figure:
    """Draw the best state of a QUBO, Ising or penalty problem beside the values of all trials."""
    figure, axes, _, _ = _beside_trials(solution, "value")
    trial = solution.best_trial or 0
    outputs = solution.outcomes.outputs[trial]
    axes.stairs(outputs, np.arange(len(outputs) + 1) - 0.5, fill=True)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    title = _title(solution.answers[trial], "outputs of the best trial")
    axes.set(xlabel="neuron", ylabel="output", title=title)
    return figure


def assignment_figure(solution: Solution) -> Figure:
    """Draw the costs, with the chosen ones ringed, beside the totals of all trials."""
    figure, axes, problem, answer = _beside_trials(solution, "total")
    figure.colorbar(axes.imshow(problem.costs, cmap="Blues", alpha=0.7), label="cost")
    rows, columns = np.nonzero(answer.x.reshape(problem.costs.shape))
    axes.plot(columns, rows, "o", mfc="none", mec="C3", mew=1.5, ms=150 / max(len(problem.costs), 5))
    if len(problem.costs) <= _NUMBERED:
        for (row, column), cost in np.ndenumerate(problem.costs):
            axes.text(column, row, f"{cost:.3g}", ha="center", va="center", size=8)
    axes.locator_params(integer=True)
    axes.set(xlabel="column", ylabel="row", title=_title(answer, f"total {answer.objective:.8g}"))
    return figure


def conversion_figure(solution: Solution) -> Figure:
    """Draw the outputs of one A/D conversion."""
    figure, answer = new_figure(5, 3), _shown(solution)
    axes = figure.subplots()
    axes.bar(np.arange(len(answer.bits)).astype(str), solution.outcomes.outputs[solution.best_trial or 0])
    axes.invert_xaxis()
    axes.set(
        xlabel="bit", ylabel="output", title=_title(answer, f"input {answer.input:g}, code {answer.code}")
    )
    return figure


def lp_figure(solution: Solution) -> Figure:
    """Draw the answer: in the feasible region for two variables, and otherwise as bars."""
    figure, problem, answer = new_figure(6, 5), solution.problem, _shown(solution)
    assert isinstance(problem, LinearProgram)
    axes = figure.subplots()
    if len(answer.x) == 2:
        _draw_plane(axes, problem, answer.x)
    else:
        axes.bar(np.arange(len(answer.x)), answer.x)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set(xlabel="variable", ylabel="value at the end of the run")
    axes.set_title(f"{answer.status}: {answer.reason or f'objective {answer.objective:.6g}'}", wrap=True)
    return figure


def _draw_plane(axes: Axes, problem: LinearProgram, x: Array) -> None:
    reach = 1.6 * np.maximum(np.abs(x), LIMIT * np.abs(problem.units))
    grid = np.stack(np.meshgrid(*np.linspace(-reach, reach, 400).T), axis=-1)
    xs, ys = grid[..., 0], grid[..., 1]
    slack = np.dstack(
        [problem.b_ub - grid @ problem.a_ub.T, grid - problem.bounds[:, 0], problem.bounds[:, 1] - grid]
    )
    axes.contourf(xs, ys, (slack >= 0).all(axis=-1), levels=[0.5, 1.5], colors="C0", alpha=0.2)
    for side in np.dstack([slack, problem.b_eq - grid @ problem.a_eq.T]).transpose(2, 0, 1):
        if side.min() < 0 < side.max():
            axes.contour(xs, ys, side, levels=[0], colors="C0", linewidths=1)
    axes.contour(xs, ys, grid @ problem.c, colors="0.6", linestyles="dotted", linewidths=0.8)
    axes.plot(*x, "o", color="C3", label=f"outputs: ({x[0]:.5g}, {x[1]:.5g})")
    axes.set(xlabel="x[0]", ylabel="x[1]")
    axes.legend(loc="lower left")


def _beside_trials(solution: Solution, label: str) -> tuple[Figure, Axes, Any, Any]:
    """Return a figure with a histogram of any trials, its free axes, the problem and the answer to show."""
    if len(solution.answers) == 1:
        figure = new_figure(6, 4)
        return figure, figure.subplots(), solution.problem, _shown(solution)
    figure, chance = new_figure(10, 4.5), chance_of_optimum(solution)
    free, axes = figure.subplots(1, 2)
    problem: Any = solution.problem
    values = [problem.sense * answer.cost for answer in solution.answers if answer.cost is not None]
    axes.hist(values, bins=_BINS + 1)
    if chance.target is not None:
        axes.axvline(chance.target, color="C3", ls="--", label="optimum" if chance.known else "best found")
        axes.legend()
    low, high = chance.interval
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.set(
        xlabel=label,
        ylabel=f"valid trials, {len(values)} of {chance.trials}",
        title=f"chance per run {chance.chance:.2f} ({low:.2f} to {high:.2f})",
    )
    return figure, free, problem, _shown(solution)


def _shown(solution: Solution) -> Any:
    return solution.best or solution.answers[0]


def _title(answer: Any, text: str) -> str:
    return text if answer.valid else "not valid"
