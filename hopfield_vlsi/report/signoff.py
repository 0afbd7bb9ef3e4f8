"""Power over time, and the poles."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from hopfield_vlsi.report.style import new_figure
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
