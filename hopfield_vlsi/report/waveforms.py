"""SPICE over ODE, with the error and the energy."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter

from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.report.style import VERDICT_COLOURS, literal, new_figure
from hopfield_vlsi.verification.result import Verification

_SHOWN = 16


def verification_figure(result: Verification) -> Figure:
    heights = [3, 1.5] if result.energy is None else [3, 1.5, 1.5]
    figure = new_figure(8, 1.2 * sum(heights))
    axes = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    _draw_nodes(axes[0], result)
    _draw_error(axes[1], result)
    if result.energy is not None:
        axes[2].plot(result.spice.t, result.energy, color="black", linewidth=1.2)
        axes[2].set_ylabel("Lyapunov energy")
    axes[-1].set_xlabel("time")
    axes[-1].xaxis.set_major_formatter(EngFormatter("s"))
    axes[-1].set_xlim(0, result.spice.t[-1])
    title = f"{literal(result.design.name[:60])}: {result.verdict}"
    figure.suptitle(title, color=VERDICT_COLOURS[result.verdict], fontweight="bold")
    figure.align_ylabels()
    return figure


def _telling_neurons(result: Verification) -> Array:
    """Those with findings and the worst one, then an even spread by final voltage."""
    ranked = np.argsort(result.spice.u[-1])
    spread = ranked[np.linspace(0, len(ranked) - 1, _SHOWN).astype(int)]
    blamed = [finding.neuron for finding in result.findings if finding.neuron is not None]
    return np.array(list(dict.fromkeys([*blamed[:4], result.worst.neuron, *spread]))[:_SHOWN])


def _draw_nodes(axes: Axes, result: Verification) -> None:
    shown, size = _telling_neurons(result), result.spice.u.shape[1]
    axes.plot(result.spice.t, result.spice.u[:, shown], linewidth=2.6, alpha=0.55)
    axes.plot(result.ode.t, result.ode.u[:, shown], color="black", linewidth=0.7, linestyle="--")
    keys = [
        Line2D([], [], linewidth=2.6, alpha=0.55),
        Line2D([], [], color="black", linewidth=0.7, linestyle="--"),
    ]
    axes.legend(keys, ["ngspice", "ODE"], ncols=2, loc="lower right", bbox_to_anchor=(1, 1), frameon=False)
    axes.set_ylabel("node voltage" + (f", {len(shown)} of {size} neurons" if len(shown) < size else ""))
    axes.yaxis.set_major_formatter(EngFormatter("V"))


def _draw_error(axes: Axes, result: Verification) -> None:
    error = np.abs(result.spice.u - result.ode.u).max(axis=1) / max(np.abs(result.spice.u).max(), 1e-12)
    floor = max(result.numerical_floor, 1e-12)
    axes.semilogy(result.spice.t[1:], np.maximum(error[1:], floor / 1e3), color="tab:red", linewidth=1)
    axes.axhline(floor, color="grey", linestyle=":", label="numerical floor")
    axes.set_ylim(top=10 * max(floor, error[1:].max()))
    axes.set_ylabel("worst error / peak")
    axes.legend(loc="best", frameon=False)
