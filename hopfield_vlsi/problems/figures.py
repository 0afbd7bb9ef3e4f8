"""Pictures of answers: cuts, assignments, conversions and recalled patterns, and the spread of trials."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy import sparse

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.problem import Trials
from hopfield_vlsi.pages.style import VERDICT_COLOURS, draw_bars, label, new_figure
from hopfield_vlsi.problems.chance import Chance

_DRAWN_NODES, _NUMBERED, _DRAWN_PATTERNS = 40, 12, 8


def beside_trials(
    trials: Trials, draw: Callable[[Axes, Trials], str], sense: int, name: str, chance: Chance | None
) -> Figure:
    """Let `draw` show the best trial, beside the values of all if there is a `chance` to tell."""
    figure = new_figure(10, 4.5) if chance else new_figure(6, 4)
    best = figure.add_subplot(1, 2 if chance else 1, 1)
    title = draw(best, trials)
    best.set_title(title if trials.answer.valid else "not valid")
    if chance:
        spread, (low, high) = figure.add_subplot(1, 2, 2), chance.interval
        draw_spread(spread, trials, name, chance.target, chance.known, sense)
        spread.set_title(f"chance per run {chance.chance:.2f} ({low:.2f} to {high:.2f})")
    return figure


def draw_spread(
    axes: Axes, trials: Trials, name: str, target: float | None, known: bool = True, sense: int = 1
) -> None:
    """Draw a histogram of the valid trials' values, with a line at the optimum or the best found."""
    values = [sense * answer.cost for answer in trials.answers if answer.valid]
    if values:
        # Equal answers can differ in their last digit, which is too narrow a range to divide.
        room = 0.05 * (abs(values[0]) if np.allclose(values, values[0], 1e-12, 0) else np.ptp(values))
        axes.hist(values, bins=31, range=(min(values) - room, max(values) + room))
    if target is not None:
        axes.axvline(target, color="C3", ls="--", label="optimum" if known else "best found")
        axes.legend()
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.set_xlabel(name)
    label(axes.yaxis, f"valid trials, {len(values):,} of {len(trials.answers):,}")


def draw_cut(axes: Axes, adjacency: sparse.csr_array, sides: Array) -> None:
    """Draw a small graph on a circle, and a large one as its matrix."""
    edges = sparse.coo_array(sparse.triu(adjacency))
    crossing = sides[edges.row] != sides[edges.col]
    if len(sides) <= _DRAWN_NODES:
        angles = 2 * np.pi * np.arange(len(sides)) / len(sides)
        places = np.column_stack([np.sin(angles), np.cos(angles)])
        lines = list(np.stack([places[edges.row], places[edges.col]], axis=1))
        axes.add_collection(LineCollection(lines, colors=np.where(crossing, "C3", "0.8").tolist(), lw=1))
        axes.scatter(
            places[:, 0],
            places[:, 1],
            s=220,
            c=np.where(sides, "#9ecae1", "white"),
            edgecolors="0.3",
            zorder=2,
        )
        for node, (x, y) in enumerate(places):
            axes.text(x, y, str(node), ha="center", va="center_baseline", size=8)
        axes.set_axis_off()
    else:
        rank = np.argsort(np.argsort(sides, kind="stable"))
        for rows, columns in (edges.row, edges.col), (edges.col, edges.row):
            for shown, colour in (crossing, "C3"), (~crossing, "0.6"):
                size = max(150 / len(sides), 0.6)
                axes.plot(
                    rank[columns[shown]], rank[rows[shown]], "s", c=colour, ms=size, mew=0, rasterized=True
                )
        axes.set(xlabel="nodes, sorted by side", ylim=(len(sides), -1))
    axes.set_aspect("equal")


def draw_assignment(axes: Axes, costs: Array, chosen: Array) -> None:
    """Draw the costs, with the chosen ones ringed."""
    axes.figure.colorbar(axes.imshow(costs, cmap="Blues", alpha=0.7), label="cost")
    rows, columns = np.nonzero(chosen.reshape(costs.shape))
    axes.plot(columns, rows, "o", mfc="none", mec="C3", mew=1.5, ms=150 / max(len(costs), 5))
    if len(costs) <= _NUMBERED:
        for (row, column), cost in np.ndenumerate(costs):
            axes.text(column, row, f"{cost:.3g}", ha="center", va="center", size=8)
    label(axes.xaxis, "column")
    label(axes.yaxis, "row")


def conversion_figure(trials: Trials) -> Figure:
    figure, answer = new_figure(5, 3), trials.answer
    axes = figure.subplots()
    draw_bars(axes, trials.outputs[trials.shown], "bit", "output", trials.ideal)
    axes.invert_xaxis()
    axes.set_title(f"input {answer.input:g}, code {answer.code}" if answer.valid else "not valid")
    return figure


def recall_figure(
    patterns: Array, cues: Array, shape: tuple[int, ...], answers: Sequence[Any], right: Sequence[bool]
) -> Figure:
    """Draw the first stored patterns, the first cues, and where each of those led."""
    columns = min(max(len(patterns), len(answers), 2), _DRAWN_PATTERNS)
    figure = new_figure(1.7 * columns, 5.5)
    stored, starts, ends = grid = figure.subplots(3, columns)
    for axes in grid.flat:
        axes.set_axis_off()
    for k, pattern in enumerate(patterns[:columns]):
        _draw_pixels(stored[k], pattern, shape).set_title(f"pattern {k}", size=10)
    for k, answer in enumerate(answers[:columns]):
        _draw_pixels(starts[k], cues[k], shape).set_title(f"cue {k}", size=10)
        end = f"gave pattern {answer.pattern}" if answer.valid else "not recalled"
        colour = VERDICT_COLOURS["pass" if right[k] else "fail"]
        _draw_pixels(ends[k], 2 * answer.state - 1, shape).set_title(end, size=10, color=colour)
    return figure


def _draw_pixels(axes: Axes, pixels: Array, shape: tuple[int, ...]) -> Axes:
    """A pattern that came as one row is folded into a square."""
    width = shape[-1] if len(shape) > 1 else int(np.ceil(np.sqrt(pixels.size)))
    padded = np.append(pixels, [np.nan] * (-pixels.size % width))
    axes.imshow(padded.reshape(-1, width), cmap="Greys", vmin=-1.3, vmax=1.2)
    return axes
