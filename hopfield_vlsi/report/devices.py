"""The picture of a measured neuron."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from hopfield_vlsi.devices.model import WORST_ERROR, NeuronModel
from hopfield_vlsi.report.style import literal, new_figure

_INPUT = "input, from the reference"
_SHOWN = 4  # widths of the linear range, on each side of the threshold


def neuron_figure(model: NeuronModel) -> Figure:
    """The transfer curve, output currents, input capacitance, supply current and measured error."""
    figure = new_figure(11, 6.5)
    figure.suptitle(literal(f"{model.name} ({model.conditions})"))
    axes = figure.subplot_mosaic([["transfer", "current", "error"], ["transfer", "farads", "supply"]])
    near = np.abs(model.inputs - model.threshold) <= _SHOWN * model.swing / model.gain
    axes["transfer"].plot(model.inputs[near], model.transfer[near], label=["output", "inverse"])
    axes["transfer"].legend(title=f"gain {model.gain:.3g}")
    _label(axes["transfer"], (_INPUT, "V"), ("outputs, from the reference", "V"))
    _draw_currents(axes["current"], model)
    axes["farads"].plot(model.inputs, model.input_capacitance)
    _label(axes["farads"], (_INPUT, "V"), ("input capacitance", "F"))
    axes["supply"].plot(model.inputs, model.idle_current)
    _label(axes["supply"], (_INPUT, "V"), ("supply current", "A"))
    axes["error"].loglog(*model.errors, "o-")
    axes["error"].axhline(WORST_ERROR, color="grey", linestyle="--", label="not used above this")
    axes["error"].set(xlabel="time constant, s", ylabel="model error, of the swing")
    axes["error"].yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axes["error"].legend()
    return figure


def _draw_currents(axes: Axes, model: NeuronModel) -> None:
    ties = np.linspace(model.ties[0], model.ties[-1], 60)
    for x in model.threshold + np.linspace(-1, 1, 5) * model.swing / model.gain:
        volts = model.target(np.column_stack(np.broadcast_arrays(x, ties, 0.0)))[:, 0]
        axes.plot(volts, (volts - ties) / model.load, label=EngFormatter("V", places=0)(x))
    axes.legend(title="input", fontsize="x-small")
    _label(axes, ("output voltage", "V"), ("output current", "A"))


def _label(axes: Axes, x: tuple[str, str], y: tuple[str, str]) -> None:
    for axis, (name, unit) in (axes.xaxis, x), (axes.yaxis, y):
        axis.set_label_text(name)
        axis.set_major_formatter(EngFormatter(unit))
    axes.locator_params(axis="x", nbins=4)
    axes.grid(alpha=0.3)
