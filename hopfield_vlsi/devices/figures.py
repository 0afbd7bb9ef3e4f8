"""The picture of a measured neuron."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from hopfield_vlsi.pages.style import label, new_figure

_INPUT = "input, from the reference"
_SHOWN = 4  # widths of the linear range, on each side of the threshold


def neuron_figure(model: Any, worst_error: float) -> Figure:
    """A `NeuronModel`'s transfer curve, output currents, input capacitance, supply current and error."""
    figure, width = new_figure(11, 6.5), model.swing / model.gain
    axes = figure.subplot_mosaic([["transfer", "current", "error"], ["transfer", "farads", "supply"]])
    near = np.abs(model.inputs - model.threshold) <= _SHOWN * width
    axes["transfer"].plot(model.inputs[near], model.transfer[near], label=["output", "inverse"])
    axes["transfer"].legend(title=f"gain {model.gain:.3g}")
    ties = np.linspace(model.ties[0], model.ties[-1], 60)
    for x in model.threshold + np.linspace(-1, 1, 5) * width:
        volts = model.target(np.column_stack(np.broadcast_arrays(x, ties, 0.0)))[:, 0]
        axes["current"].plot(volts, (volts - ties) / model.load, label=EngFormatter("V", places=0)(x))
    axes["current"].legend(title="input", fontsize="x-small")
    axes["farads"].plot(model.inputs, model.input_capacitance)
    axes["supply"].plot(model.inputs, model.idle_current)
    for panel, across, up, unit in (
        ("transfer", _INPUT, "outputs, from the reference", "V"),
        ("current", "output voltage", "output current", "A"),
        ("farads", _INPUT, "input capacitance", "F"),
        ("supply", _INPUT, "supply current", "A"),
    ):
        label(axes[panel].xaxis, across, "V")
        label(axes[panel].yaxis, up, unit)
        axes[panel].locator_params(axis="x", nbins=4)
        axes[panel].grid(alpha=0.3)
    axes["error"].loglog(*model.errors, "o-")
    axes["error"].axhline(worst_error, color="grey", linestyle="--", label="not used above this")
    axes["error"].set(xlabel="time constant, s", ylabel="model error, of the swing")
    axes["error"].yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axes["error"].legend()
    return figure
