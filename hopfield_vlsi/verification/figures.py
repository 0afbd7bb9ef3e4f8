"""SPICE over ODE with the error and the energy; power over time and the poles."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.power import Power
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.pages.style import VERDICT_COLOURS, draw_waves, label, new_figure, say, some_neurons
from hopfield_vlsi.verification.stability import Stability

_LINEAR_REACH = 20
_MOST_MARKERS = 200


def overlay_figure(
    spice: Trajectory, ode: Trajectory, energy: Array | None, floor: float, neurons: Sequence[int]
) -> Figure:
    """The `neurons` are among those shown. The error is the worst of all, beside its numerical `floor`."""
    heights = [3, 1.5] if energy is None else [3, 1.5, 1.5]
    figure, shown = new_figure(9, 0.95 * sum(heights)), some_neurons(spice.u[-1], neurons)
    nodes, errors, *_ = panels = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    draw_waves(nodes, spice.t, spice.u, shown, linewidth=2.6, alpha=0.55)
    draw_waves(nodes, ode.t, ode.u, shown, color="black", linewidth=0.7, linestyle="--")
    keys = nodes.lines[0], nodes.lines[-1]
    nodes.legend(keys, ["ngspice", "ODE"], ncols=2, loc="lower right", bbox_to_anchor=(1, 1), frameon=False)
    label(nodes.yaxis, "node voltage", "V")
    error = np.abs(spice.u - ode.u)[1:].max(axis=1) / max(np.abs(spice.u).max(), 1e-12)
    floor = max(floor, 1e-12)
    errors.semilogy(spice.t[1:], np.maximum(error, floor / 1e3), color="tab:red", linewidth=1)
    errors.axhline(floor, color="grey", linestyle=":", label="numerical floor")
    errors.set(ylabel="error / peak", ylim=(None, 10 * max(floor, error.max())))
    errors.legend(loc="best", frameon=False)
    if energy is not None:
        panels[2].plot(spice.t, energy, color="black", linewidth=1.2)
        panels[2].set_ylabel("Lyapunov\nenergy")
    label(panels[-1].xaxis, "time", "s")
    figure.align_ylabels()
    return figure


def power_figure(power: Power, stability: Stability | None, tau: float) -> Figure:
    """The poles are drawn in units of the time constant `tau`, in seconds."""
    figure = new_figure(9, 3.2)
    watts, plane = figure.subplots(1, 2)
    if power.known:
        watts.plot(power.t, power.watts, color="black", linewidth=1)
    else:
        say(watts, "no figure: the model is not physical")
        watts.set_axis_off()
    watts.set_title("Power")
    label(watts.xaxis, "time", "s")
    label(watts.yaxis, "", "W")
    watts.locator_params(nbins=5)
    plane.set(title="Poles", xlabel="growth per time constant", ylabel="radians per time constant")
    if stability is None:
        say(plane, "too many states to analyse")
        return figure
    for poles, marker, when in (
        (stability.start, "o", "the start"),
        (stability.equilibrium, "x", "equilibrium"),
    ):
        if poles is not None:
            x, y = poles.real * tau, poles.imag * tau
            plane.plot(x, y, marker, fillstyle="none", label=f"at {when}", rasterized=x.size > _MOST_MARKERS)
    _scale_plane(plane)
    plane.legend(fontsize="small")
    return figure


def _scale_plane(axes: Axes) -> None:
    """Shade the half where poles grow. An amplifier's poles lie decades out, and call for a log scale."""
    left, below, right, above = axes.dataLim.extents
    for name, low, high in ("x", left, right), ("y", below, above):
        wide = max(-low, high) > _LINEAR_REACH
        room = 2 if wide else 1.2
        limits = room * min(low, -1), room * max(high, 1)
        axes.set(**{f"{name}scale": "symlog" if wide else "linear", f"{name}lim": limits})
    axes.axvspan(0, axes.get_xlim()[1], color=VERDICT_COLOURS["fail"], alpha=0.06, linewidth=0)
    axes.axvline(0, color="grey", linewidth=0.8)
