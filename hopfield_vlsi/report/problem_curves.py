"""Pictures of what a memory recalls and of a converter's transfer curve."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from hopfield_vlsi.engines.solve import Solution
from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.problems.memory import Memory
from hopfield_vlsi.report.style import VERDICT_COLOURS, new_figure
from hopfield_vlsi.studies.recall import RecallRates, Recalls
from hopfield_vlsi.studies.transfer import UNSETTLED, TransferCurve

_DRAWN = 8


def recalls_figure(recalls: Recalls) -> Figure:
    """Draw the first stored patterns, the first cues, and where each of those led."""
    memory = recalls.memory
    columns = min(max(len(memory.patterns), len(recalls.answers), 2), _DRAWN)
    figure = new_figure(1.7 * columns, 5.5)
    stored, cues, ends = grid = figure.subplots(3, columns)
    for axes in grid.flat:
        axes.set_axis_off()
    for k, (axes, pattern) in enumerate(zip(stored, memory.patterns, strict=False)):
        _draw_pixels(axes, pattern, memory.shape).set_title(f"pattern {k}", size=10)
    for k, (answer, right) in enumerate(zip(recalls.answers[:columns], recalls.right, strict=False)):
        _draw_pixels(cues[k], memory.cues[k], memory.shape).set_title(f"cue {k}", size=10)
        end = f"gave pattern {answer.pattern}" if answer.valid else "not recalled"
        colour = VERDICT_COLOURS["pass" if right else "fail"]
        _draw_pixels(ends[k], 2 * answer.state - 1, memory.shape).set_title(end, size=10, color=colour)
    return figure


def memory_figure(solution: Solution) -> Figure:
    assert isinstance(solution.problem, Memory)
    answers: list[Any] = solution.answers[:1]
    return recalls_figure(Recalls(solution.design, solution.problem, solution.engine, solution.seed, answers))


def _draw_pixels(axes: Axes, pixels: Array, shape: tuple[int, ...]) -> Axes:
    """A pattern that came as one row is folded into a square."""
    width = shape[-1] if len(shape) > 1 else int(np.ceil(np.sqrt(pixels.size)))
    padded = np.append(pixels, [np.nan] * (-pixels.size % width))
    axes.imshow(padded.reshape(-1, width), cmap="Greys", vmin=-1.3, vmax=1.2)
    return axes


def recall_rates_figure(rates: RecallRates) -> Figure:
    """Draw the recall rate against noise, with its 95% interval, for each load."""
    figure = new_figure(7, 4.5)
    axes = figure.subplots()
    for count, rate, interval in zip(rates.stored, rates.rates, rates.intervals, strict=True):
        (line,) = axes.plot(rates.noise, rate, "o-", label=f"{count} (load {count / rates.neurons:.3f})")
        axes.fill_between(rates.noise, *interval.T, color=line.get_color(), alpha=0.1, lw=0)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel="pixels flipped in the cue", ylabel="share recalled exactly", ylim=(-0.03, 1.03))
    axes.legend(title=f"patterns in {rates.neurons} neurons")
    return figure


def transfer_figure(curve: TransferCurve) -> Figure:
    """Draw the codes with a reset and, beside them, those of a sweep up and down without one."""
    panels = 1 if curve.swept is None else 2
    figure = new_figure(5 * panels, 4.6)
    grid = figure.subplots(1, panels, sharey=True, squeeze=False)[0]
    codes = np.where(curve.codes == UNSETTLED, np.nan, curve.codes)
    grid[0].step(curve.inputs, codes, where="mid")
    wrong = np.isin(curve.inputs, curve.wrong)
    grid[0].plot(curve.inputs[wrong], curve.codes[wrong], "x", color=VERDICT_COLOURS["fail"])
    grid[0].set(ylabel="code", title=f"with a reset: {np.sum(~wrong)} of {wrong.size} right")
    if curve.swept is not None:
        grid[1].step(curve.swept, curve.rising, where="mid", label="input rising")
        grid[1].step(curve.swept, curve.falling, where="mid", label="input falling", ls="--")
        grid[1].set_title(f"with no reset: up to {curve.hysteresis} LSB of hysteresis")
        grid[1].legend()
    for axes in grid:
        axes.axline((0, 0), slope=1, color="0.8", lw=1, zorder=0)
        axes.locator_params(integer=True)
        axes.set_xlabel("input (LSB)")
    return figure
