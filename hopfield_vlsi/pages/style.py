"""The look that all figures share, and the plots that several have."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator
from numpy.typing import ArrayLike, NDArray

from hopfield_vlsi.pages.page import printable

VERDICT_COLOURS = {"pass": "#1a7f37", "fail": "#c62828", "inconclusive": "#a35f00", "error": "#c62828"}
_SHOWN = 16


def new_figure(width: float = 8.0, height: float = 5.0) -> Figure:
    """Return a figure that needs no display and no global state; sizes in inches."""
    return Figure(figsize=(width, height), layout="constrained", dpi=110)


def literal(text: str) -> str:
    """Keep matplotlib from reading a user's text as mathematics."""
    return printable(text).replace("$", r"\$")


def label(axis: Axis, name: str, unit: str | None = None) -> None:
    """Name an axis. Its ticks are in the SI `unit` or, without one, whole numbers."""
    axis.set_label_text(name)
    if unit:
        axis.set_major_formatter(EngFormatter(unit))
    else:
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def say(axes: Axes, text: str) -> None:
    """Write why a plot is empty."""
    axes.text(0.5, 0.5, text, ha="center", color="grey", transform=axes.transAxes)


def draw_bars(axes: Axes, values: NDArray, across: str, up: str, ideal: ArrayLike | None = None) -> None:
    """Draw one bar for each of the `values`, shape (N,), under a dot for each of the `ideal` design's."""
    size = len(values)
    axes.vlines(range(size), 0, values, linewidth=np.clip(200 / size, 0.6, 24), alpha=0.55)
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.set(ylabel=up, xlim=(-0.5, size - 0.5))
    label(axes.xaxis, across)
    if ideal is not None:
        axes.plot(ideal, ".", color="black", markersize=np.clip(200 / size, 1.5, 7), label="ideal design")
        axes.figure.legend(loc="outside lower right", frameon=False)


def outputs_figure(outputs: NDArray, ideal: ArrayLike | None) -> Figure:
    figure = new_figure(9, 2.4)
    draw_bars(figure.subplots(), outputs, "neuron", "output", ideal)
    return figure


def draw_waves(axes: Axes, t: NDArray, waves: NDArray, shown: NDArray, **style: Any) -> None:
    """Plot the columns `shown` of `waves`, shape (T, N), against the seconds `t`."""
    axes.plot(t, waves[:, shown], **style)
    axes.set_xlim(0, t[-1])
    if len(shown) < waves.shape[1]:
        axes.set_title(f"{len(shown)} of {waves.shape[1]:,} neurons", loc="left", fontsize="medium")


def some_neurons(final: NDArray, first: ArrayLike = ()) -> NDArray:
    """Return the neurons `first`, then others that are spread evenly by their `final` state."""
    spread = np.argsort(final)[np.linspace(0, len(final) - 1, _SHOWN).astype(int)]
    # The highest and lowest are kept; the first push out those between.
    return np.array(list(dict.fromkeys([*np.ravel(first), *np.roll(spread, 1)]))[:_SHOWN])


def waveforms_figure(t: NDArray, u: NDArray, v: NDArray) -> Figure:
    figure = new_figure(9, 4.4)
    states, outputs = figure.subplots(2, sharex=True)
    for axes, waves, name in (states, u, "state u"), (outputs, v, "output v"):
        draw_waves(axes, t, waves, some_neurons(u[-1]), linewidth=1)
        axes.set_ylabel(name)
    label(outputs.xaxis, "time", "s")
    figure.align_ylabels()
    return figure
