"""Pictures of a yield, a sweep and a budget."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, NullFormatter, PercentFormatter

from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.report.style import VERDICT_COLOURS, literal, new_figure
from hopfield_vlsi.studies.budget_search import Limit
from hopfield_vlsi.studies.budgets import Budget
from hopfield_vlsi.studies.estimate import Estimate
from hopfield_vlsi.studies.standard import GRADES
from hopfield_vlsi.studies.sweeps import Axis, Sweep
from hopfield_vlsi.studies.wording import tolerance, with_interval
from hopfield_vlsi.studies.yields import Yield

_GOOD, _BAD = VERDICT_COLOURS["pass"], VERDICT_COLOURS["fail"]
_MOST_LABELS = 12


def yield_figure(result: Yield) -> Figure:
    """How the chips came out, and where the lost ones went wrong."""
    figure, tally = new_figure(9, 3.4), result.estimate.tally
    figure.suptitle(f"{literal(result.design.name)}: yield {with_interval(result.estimate)}")
    grades, misses = figure.subplots(1, 2, width_ratios=[2, 3])
    colours = _GOOD, _BAD, VERDICT_COLOURS["inconclusive"], "grey"
    grades.bar_label(
        grades.bar(GRADES, [getattr(tally, grade) for grade in GRADES], color=colours), fmt="{:,.0f}"
    )
    grades.set(ylabel="chips", ylim=(0, 1.1 * tally.chips))
    misses.bar(range(len(tally.misses)), tally.misses, color=_BAD)
    if not any(tally.misses):
        _say(misses, "none")
    place, count = (
        ("case", "chips lost") if result.design.problem else ("neuron", "chips with this bit wrong")
    )
    misses.set(xlabel=place, ylabel=count, ylim=(0, 1.1 * max(1, *tally.misses)))
    for axis in misses.xaxis, misses.yaxis:
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return figure


def sweep_figure(result: Sweep) -> Figure:
    """A curve for one axis, a shmoo plot for two, and one shmoo plot for each step of a third."""
    first, *others = result.axes
    if not others:
        figure = new_figure(7, 5)
        _draw_curves(figure.subplots(2, 1, sharex=True, height_ratios=[2, 1]), result)
    else:
        layers = np.moveaxis(np.atleast_3d(result.yields), 2, 0)
        columns = min(len(layers), 3)
        rows = -(-len(layers) // columns)
        figure = new_figure(3 + 4 * columns, 0.8 + 3.6 * rows)
        for k, layer in enumerate(layers):
            axes = figure.add_subplot(rows, columns, k + 1)
            _draw_shmoo(axes, layer, first, others[0], result.target)
            axes.set_title(literal(f"{others[1].name} = {others[1].labels[k]}") if others[1:] else "")
        ticks = np.interp(np.arange(5), [0, 2, 4], [0, result.target or 0.5, 1])
        figure.colorbar(axes.images[0], ax=figure.axes, label="yield", ticks=ticks).set_ticklabels(
            [f"{100 * tick:.6g}%" for tick in ticks]
        )
    figure.suptitle(literal(result.design.name))
    return figure


def budget_figure(result: Budget) -> Figure:
    """Each tolerance's scan with its limits, and the ranking of what costs yield."""
    panels = len(result.limits) + 1
    columns = 2 if panels == 4 else min(panels, 3)
    rows = -(-panels // columns)
    figure = new_figure(2 + 3.2 * columns, 0.6 + 3 * rows)
    figure.suptitle(f"{literal(result.design.name)}: tolerances for a yield of {100 * result.target:.10g}%")
    for k, limit in enumerate(result.limits):
        _draw_scan(figure.add_subplot(rows, columns, k + 1), result, limit)
    ranking = figure.add_subplot(rows, columns, panels)
    places = np.arange(len(result.causes))
    ranking.barh(
        places - 0.2, [1 - c.alone.share for c in result.causes], 0.4, color=_BAD, label="with it alone"
    )
    ranking.barh(
        places + 0.2, [1 - c.without.share for c in result.causes], 0.4, color="silver", label="without it"
    )
    ranking.set_yticks(places, [cause.name for cause in result.causes], fontsize="small")
    ranking.set(xlabel=f"loss in {result.ranked_in}", xlim=(0, None), ylim=(len(places) + 0.5, -0.6))
    ranking.xaxis.set_major_formatter(PercentFormatter(1))
    ranking.locator_params(axis="x", nbins=4)
    if all(cause.alone.share == cause.without.share == 1 for cause in result.causes):
        _say(ranking, "none")
    else:
        ranking.legend(fontsize="small", ncols=2, loc="lower center", frameon=False, columnspacing=0.8)
    return figure


def _draw_yields(axes: Axes, x: Sequence[float], found: Sequence[Estimate], target: float | None) -> None:
    shares = np.array([each.share for each in found])
    errors = np.abs(np.transpose([each.interval for each in found]) - shares)
    axes.errorbar(x, shares, errors, fmt="o-", color="black", markersize=3, linewidth=1, capsize=2)
    if target:
        axes.axhline(target, color=_BAD, linewidth=0.8)
    axes.set_ylabel("yield")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    if np.ptp(shares) == 0 and not errors.any():
        axes.set_ylim(-0.05, 1.05)


def _draw_curves(panels: Sequence[Axes], result: Sweep) -> None:
    (axis,), (above, below) = result.axes, panels
    numbers = [
        value for value in axis.values if isinstance(value, int | float) and not isinstance(value, bool)
    ]
    numeric = len(numbers) == len(axis.values) and np.isfinite(numbers).all()
    x, points = zip(
        *sorted(zip(numbers if numeric else range(len(axis.values)), result.points, strict=True)), strict=True
    )
    _draw_yields(above, x, [point.estimate for point in points], result.target)
    below.plot(x, [point.settling_time or np.nan for point in points], "o-", markersize=3, linewidth=1)
    below.set(xlabel=literal(axis.name), ylabel="nominal chip\nsettles in")
    below.set_ylim(0, 1.1 * below.get_ylim()[1])
    below.yaxis.set_major_formatter(EngFormatter("s"))
    if not numeric:
        below.set_xticks(*_ticks(axis))
        above.lines[0].set_linestyle("")
        below.lines[0].set_linestyle("")
        return
    if x[0] > 0 and x[-1] > 20 * x[0]:
        below.set_xscale("log")
    _format_values(below, axis.unit, isinstance(x[0], int))


def _draw_shmoo(axes: Axes, yields: Array, across: Axis, up: Axis, target: float | None) -> None:
    """Red turns to blue at the target."""
    shade = TwoSlopeNorm(target or 0.5, 0, 1)
    axes.imshow(yields.T, origin="lower", aspect="auto", cmap="RdYlBu", norm=shade)
    axes.set_xticks(*_ticks(across), rotation=30, ha="right")
    axes.set_yticks(*_ticks(up))
    axes.set(xlabel=literal(across.name), ylabel=literal(up.name))
    if max(yields.shape) <= _MOST_LABELS:
        for (i, j), share in np.ndenumerate(yields):
            # Rounded down, so that only a perfect yield reads 100.
            text = f"{np.floor(1000 * share + 1e-9) / 10:g}"
            colour = "black" if 0.2 < shade(share) < 0.8 else "white"
            axes.text(i, j, text, color=colour, ha="center", va="center", fontsize="small")


def _draw_scan(axes: Axes, result: Budget, limit: Limit) -> None:
    values, found = zip(*limit.tried, strict=True)
    _draw_yields(axes, values, found, result.target)
    for label, value, style in (
        ("singly", limit.value, "--"),
        ("together", result.together[limit.key.name], "-"),
    ):
        if value:
            axes.axvline(value, color=_GOOD, linestyle=style, label=f"{label}: {tolerance(limit.key, value)}")
    if limit.value:
        axes.legend(fontsize="small", loc="lower right" if values[0] > values[-1] else "lower left")
    axes.set(xlabel=limit.key.name, xscale="linear" if limit.key.kind is int else "log")
    _format_values(axes, limit.key.unit, limit.key.kind is int)


def _format_values(axes: Axes, unit: str, whole: bool) -> None:
    prefixed = unit not in ("", "C", "/V", "/K")
    axes.xaxis.set_major_formatter(EngFormatter(unit) if prefixed else f"{{x:g}} {unit}".strip())
    axes.xaxis.set_minor_formatter(NullFormatter())
    if axes.get_xscale() == "log":
        axes.locator_params(axis="x", numticks=4)
    else:
        axes.locator_params(axis="x", integer=whole, nbins=6)


def _say(axes: Axes, text: str) -> None:
    axes.text(0.5, 0.5, text, ha="center", color="grey", transform=axes.transAxes)


def _ticks(axis: Axis) -> tuple[range, list[str]]:
    places = range(0, len(axis.labels), -(-len(axis.labels) // _MOST_LABELS))
    return places, [literal(axis.labels[k]) for k in places]
