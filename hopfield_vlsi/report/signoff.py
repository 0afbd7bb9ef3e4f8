"""Power over time, and the poles."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from hopfield_vlsi.report.style import VERDICT_COLOURS, new_figure
from hopfield_vlsi.verification.signoff import SignOff

_LINEAR_REACH = 20
_MOST_MARKERS = 200


def signoff_figure(result: SignOff) -> Figure:
    figure = new_figure(9, 3.2)
    power, poles = figure.subplots(1, 2)
    if result.power.known:
        power.plot(result.power.t, result.power.watts, color="black", linewidth=1)
    else:
        power.text(0.5, 0.5, "no figure: the model is not physical", ha="center", transform=power.transAxes)
        power.set_axis_off()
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
            x, y = poles.real * tau, poles.imag * tau
            axes.plot(x, y, marker, fillstyle="none", label=label, rasterized=poles.size > _MOST_MARKERS)
    _scale_plane(axes)
    axes.legend(fontsize="small")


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
