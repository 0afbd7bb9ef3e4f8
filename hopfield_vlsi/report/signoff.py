"""Power over time, the poles, and the conductances."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter

from hopfield_vlsi.model.circuit import Circuit
from hopfield_vlsi.report.audit import draw_conductances
from hopfield_vlsi.report.style import new_figure
from hopfield_vlsi.verification.finding import Finding
from hopfield_vlsi.verification.signoff import SignOff


def signoff_figure(result: SignOff) -> Figure:
    figure = new_figure(9, 3.6)
    power, poles = figure.subplots(1, 2)
    power.plot(result.power.t, result.power.watts, color="black", linewidth=1)
    power.set(xlabel="time", title="Power")
    power.xaxis.set_major_formatter(EngFormatter("s"))
    power.yaxis.set_major_formatter(EngFormatter("W"))
    power.locator_params(nbins=5)
    _draw_poles(poles, result)
    return figure


def conductance_figure(circuit: Circuit, findings: Sequence[Finding]) -> Figure:
    """The map of the synapses, beside the spread of their resistances."""
    figure = new_figure(9, 4)
    grid, spread = figure.subplots(1, 2, width_ratios=[3, 2])
    draw_conductances(grid, circuit.conductance, findings)
    ohms = 1 / np.abs(circuit.conductance.data)
    if ohms.size:
        spread.stairs(*np.histogram(ohms, np.geomspace(ohms.min() / 2, 2 * ohms.max(), 41)), fill=True)
        spread.set_xscale("log")
    spread.set(xlabel="resistance", ylabel="synapses")
    spread.xaxis.set_major_formatter(EngFormatter("Ω"))
    spread.xaxis.set_minor_formatter(NullFormatter())
    spread.locator_params(axis="y", integer=True)
    return figure


def _draw_poles(axes: Axes, result: SignOff) -> None:
    axes.set(title="Poles", xlabel="growth per time constant", ylabel="radians per time constant")
    if result.stability is None:
        axes.text(0.5, 0.5, "too many states to analyse", ha="center", transform=axes.transAxes)
        return
    tau = result.bench.circuit.time_constants.min()
    kinds = (
        (result.stability.start, "o", "at the start"),
        (result.stability.equilibrium, "x", "at equilibrium"),
    )
    for poles, marker, label in kinds:
        if poles is not None:
            axes.plot(poles.real * tau, poles.imag * tau, marker, fillstyle="none", label=label)
    axes.axvline(0, color="grey", linewidth=0.8)
    axes.set_xscale("symlog")
    axes.set_yscale("symlog")
    axes.margins(0.1)
    axes.legend()
