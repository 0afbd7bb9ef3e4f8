"""Pictures of a yield, a sweep, a budget, recall rates and a converter's transfer curve."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter, PercentFormatter

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.pages.style import VERDICT_COLOURS, label, literal, new_figure, say
from hopfield_vlsi.studies.axes import Axis
from hopfield_vlsi.studies.budget_search import Cause, Limit
from hopfield_vlsi.studies.estimate import Estimate

_GOOD, _BAD = VERDICT_COLOURS["pass"], VERDICT_COLOURS["fail"]
_MOST_LABELS = 12


def yield_figure(estimate: Estimate, by_case: bool) -> Figure:
    """How the chips came out, and at which case, or else which neuron, the lost ones went wrong."""
    figure, tally, counts = new_figure(9, 3.4), estimate.tally, estimate.counts
    grades, misses = figure.subplots(1, 2, width_ratios=[2, 3])
    colours = _GOOD, _BAD, VERDICT_COLOURS["inconclusive"], "grey"
    grades.bar_label(grades.bar(list(counts), list(counts.values()), color=colours), fmt="{:,.0f}")
    grades.set(ylabel="chips", ylim=(0, 1.1 * tally.chips))
    misses.bar(range(len(tally.misses)), tally.misses, color=_BAD)
    if not any(tally.misses):
        say(misses, "none")
    misses.set_ylim(0, 1.1 * max(1, *tally.misses))
    label(misses.xaxis, "case" if by_case else "neuron")
    label(misses.yaxis, "chips lost" if by_case else "chips with this bit wrong")
    return figure


def sweep_figure(
    swept: Sequence[Axis], found: Sequence[Estimate], settling: Sequence[float | None], target: float | None
) -> Figure:
    """A curve for one axis, a shmoo plot for two, and one shmoo plot for each step of a third."""
    first, *others = swept
    if not others:
        return _curves_figure(first, found, settling, target)
    yields = np.reshape([each.share for each in found], (len(first.values), len(others[0].values), -1))
    columns = min(yields.shape[2], 3)
    rows = -(-yields.shape[2] // columns)
    figure = new_figure(3 + 4 * columns, 0.8 + 3.6 * rows)
    for k, layer in enumerate(np.moveaxis(yields, 2, 0)):
        axes = figure.add_subplot(rows, columns, k + 1)
        _draw_shmoo(axes, layer, first, others[0], target)
        axes.set_title(literal(f"{others[1].name} = {others[1].labels[k]}") if others[1:] else "")
    ticks = np.interp(np.arange(5), [0, 2, 4], [0, target or 0.5, 1])
    figure.colorbar(axes.images[0], ax=figure.axes, label="yield", ticks=ticks).set_ticklabels(
        [f"{100 * tick:.6g}%" for tick in ticks]
    )
    return figure


def budget_figure(
    limits: Sequence[Limit],
    together: Mapping[str, float | None],
    target: float,
    causes: Sequence[Cause],
    ranked_in: str,
) -> Figure:
    """Each tolerance's scan with its limits, and the ranking of what costs yield."""
    panels = len(limits) + 1
    columns = 2 if panels == 4 else min(panels, 3)
    rows = -(-panels // columns)
    figure = new_figure(2 + 3.2 * columns, 0.6 + 3 * rows)
    for k, limit in enumerate(limits):
        _draw_scan(figure.add_subplot(rows, columns, k + 1), limit, together[limit.key.name], target)
    ranking, places = figure.add_subplot(rows, columns, panels), np.arange(len(causes))
    ranking.barh(places - 0.2, [1 - c.alone.share for c in causes], 0.4, color=_BAD, label="with it alone")
    ranking.barh(places + 0.2, [1 - c.without.share for c in causes], 0.4, color="silver", label="without it")
    ranking.set_yticks(places, [cause.name for cause in causes], fontsize="small")
    ranking.set(xlabel=f"loss in {ranked_in}", xlim=(0, None), ylim=(len(places) + 0.5, -0.6))
    ranking.xaxis.set_major_formatter(PercentFormatter(1))
    ranking.locator_params(axis="x", nbins=4)
    if all(cause.alone.share == cause.without.share == 1 for cause in causes):
        say(ranking, "none")
    else:
        ranking.legend(fontsize="small", ncols=2, loc="lower center", frameon=False, columnspacing=0.8)
    return figure


def recall_rates_figure(neurons: int, stored: Array, noise: Array, rates: Array, intervals: Array) -> Figure:
    """The recall rate against noise, with its interval, for each load."""
    figure = new_figure(7, 4.5)
    axes = figure.subplots()
    for count, rate, interval in zip(stored, rates, intervals, strict=True):
        (line,) = axes.plot(noise, rate, "o-", label=f"{count} (load {count / neurons:.3f})")
        axes.fill_between(noise, *interval.T, color=line.get_color(), alpha=0.1, lw=0)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel="pixels flipped in the cue", ylabel="share recalled exactly", ylim=(-0.03, 1.03))
    axes.legend(title=f"patterns in {neurons} neurons")
    return figure


def transfer_figure(
    inputs: Array, codes: Array, swept: Array | None, rising: Array | None, falling: Array | None
) -> Figure:
    """The codes with a reset, which are negative if unsettled, beside those of a sweep without one."""
    panels = 1 if swept is None else 2
    figure, wrong = new_figure(5 * panels, 4.6), codes != np.round(inputs)
    grid = figure.subplots(1, panels, sharey=True, squeeze=False)[0]
    grid[0].step(inputs, np.where(codes < 0, np.nan, codes), where="mid")
    grid[0].plot(inputs[wrong], codes[wrong], "x", color=_BAD)
    grid[0].set_title(f"with a reset: {np.sum(~wrong)} of {wrong.size} right")
    label(grid[0].yaxis, "code")
    if rising is not None:
        grid[1].step(swept, rising, where="mid", label="input rising")
        grid[1].step(swept, falling, where="mid", label="input falling", ls="--")
        grid[1].set_title(f"with no reset: up to {np.abs(falling - rising).max()} LSB of hysteresis")
        grid[1].legend()
    for axes in grid:
        axes.axline((0, 0), slope=1, color="0.8", lw=1, zorder=0)
        label(axes.xaxis, "input (LSB)")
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


def _curves_figure(
    axis: Axis, found: Sequence[Estimate], settling: Sequence[float | None], target: float | None
) -> Figure:
    figure = new_figure(7, 5)
    above, below = figure.subplots(2, 1, sharex=True, height_ratios=[2, 1])
    numbers = [each for each in axis.values if isinstance(each, int | float) and not isinstance(each, bool)]
    numeric = len(numbers) == len(axis.values) and np.isfinite(numbers).all()
    order = np.argsort(numbers) if numeric else range(len(found))
    x = [numbers[k] if numeric else k for k in order]
    _draw_yields(above, x, [found[k] for k in order], target)
    below.plot(x, [settling[k] or np.nan for k in order], "o-", markersize=3, linewidth=1)
    below.set(xlabel=literal(axis.name), ylim=(0, 1.1 * below.get_ylim()[1]))
    label(below.yaxis, "nominal chip\nsettles in", "s")
    if numeric:
        below.set_xscale("log" if x[0] > 0 and x[-1] > 20 * x[0] else "linear")
        _format_values(below, axis.unit, isinstance(x[0], int))
    else:
        below.set_xticks(*_ticks(axis))
        above.lines[0].set_linestyle("")
        below.lines[0].set_linestyle("")
    return figure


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


def _draw_scan(axes: Axes, limit: Limit, together: float | None, target: float) -> None:
    values, found = zip(*limit.tried, strict=True)
    _draw_yields(axes, values, found, target)
    for name, value, style in ("singly", limit.value, "--"), ("together", together, "-"):
        if value:
            axes.axvline(value, color=_GOOD, ls=style, label=f"{name}: {limit.key.show_tolerance(value)}")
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


def _ticks(axis: Axis) -> tuple[range, list[str]]:
    places = range(0, len(axis.labels), -(-len(axis.labels) // _MOST_LABELS))
    return places, [literal(axis.labels[k]) for k in places]
