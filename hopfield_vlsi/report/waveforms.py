"""SPICE over ODE, with the error and the energy."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.trajectory import Trajectory
from hopfield_vlsi.report.style import VERDICT_COLOURS, literal, new_figure
from hopfield_vlsi.verification.result import Verification

_SHOWN = 16
_ABOVE: dict[str, Any] = {"ncols": 2, "loc": "lower right", "bbox_to_anchor": (1, 1), "frameon": False}


def verification_figure(result: Verification) -> Figure:
    heights = [3, 1.5] if result.energy is None else [3, 1.5, 1.5]
    figure = new_figure(9, 0.95 * sum(heights))
    axes = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    _draw_nodes(axes[0], result)
    _draw_error(axes[1], result)
    if result.energy is not None:
        axes[2].plot(result.spice.t, result.energy, color="black", linewidth=1.2)
        axes[2].set_ylabel("Lyapunov\nenergy")
    _label_time(axes[-1], result.spice)
    title = f"{literal(result.design.name[:60])}: {result.verdict}"
    figure.suptitle(title, color=VERDICT_COLOURS[result.verdict], fontweight="bold")
    figure.align_ylabels()
    return figure


def trajectory_figure(waves: Trajectory) -> Figure:
    """States and outputs, in the trajectory's own units."""
    figure, shown = new_figure(9, 4.4), _spread(waves)
    states, outputs = figure.subplots(2, sharex=True)
    for axes, values, label in (states, waves.u, "state u"), (outputs, waves.v, "output v"):
        axes.plot(waves.t, values[:, shown], linewidth=1)
        axes.set_ylabel(label)
    states.set_title(_share_shown(shown, waves), loc="left", fontsize="medium")
    _label_time(outputs, waves)
    figure.align_ylabels()
    return figure


def outputs_figure(outputs: Array, label: str, ideal: Array) -> Figure:
    """The final `outputs` under the `ideal` design's, both of shape (N,)."""
    figure, size = new_figure(9, 2.1), len(outputs)
    axes = figure.subplots()
    axes.vlines(range(size), 0, outputs, linewidth=np.clip(350 / size, 0.6, 24), alpha=0.55, label=label)
    axes.plot(ideal, ".", color="black", markersize=np.clip(200 / size, 1.5, 7), label="ideal design")
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.set(xlabel="neuron", ylabel="output", xlim=(-0.5, size - 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend(**_ABOVE).get_lines()[0].set_linewidth(6)
    return figure


def _label_time(axes: Axes, waves: Trajectory) -> None:
    axes.set(xlabel="time", xlim=(0, waves.t[-1]))
    axes.xaxis.set_major_formatter(EngFormatter("s"))


def _spread(waves: Trajectory) -> Array:
    """Some neurons, spread evenly by their final state."""
    ranked = np.argsort(waves.u[-1])
    return ranked[np.unique(np.linspace(0, len(ranked) - 1, _SHOWN).astype(int))]


def _share_shown(shown: Array, waves: Trajectory) -> str:
    size = waves.u.shape[1]
    return f"{len(shown)} of {size:,} neurons" if len(shown) < size else ""


def _telling_neurons(result: Verification) -> Array:
    """Those with findings and the worst one, then an even spread by final voltage."""
    blamed = [finding.neuron for finding in result.findings if finding.neuron is not None]
    # The highest and lowest are kept; the suspects push out those between.
    spread = np.roll(_spread(result.spice), 1)
    return np.array(list(dict.fromkeys([*blamed[:4], result.worst.neuron, *spread]))[:_SHOWN])


def _draw_nodes(axes: Axes, result: Verification) -> None:
    shown = _telling_neurons(result)
    axes.plot(result.spice.t, result.spice.u[:, shown], linewidth=2.6, alpha=0.55)
    axes.plot(result.ode.t, result.ode.u[:, shown], color="black", linewidth=0.7, linestyle="--")
    keys = [
        Line2D([], [], linewidth=2.6, alpha=0.55),
        Line2D([], [], color="black", linewidth=0.7, linestyle="--"),
    ]
    axes.legend(keys, ["ngspice", "ODE"], **_ABOVE)
    axes.set_title(_share_shown(shown, result.spice), loc="left", fontsize="medium")
    axes.set_ylabel("node voltage")
    axes.yaxis.set_major_formatter(EngFormatter("V"))


def _draw_error(axes: Axes, result: Verification) -> None:
    error = np.abs(result.spice.u - result.ode.u).max(axis=1) / max(np.abs(result.spice.u).max(), 1e-12)
    floor = max(result.numerical_floor, 1e-12)
    axes.semilogy(result.spice.t[1:], np.maximum(error[1:], floor / 1e3), color="tab:red", linewidth=1)
    axes.axhline(floor, color="grey", linestyle=":", label="numerical floor")
    axes.set_ylim(top=10 * max(floor, error[1:].max()))
    axes.set_ylabel("error / peak")
    axes.legend(loc="best", frameon=False)
