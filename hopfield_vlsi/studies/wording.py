"""The studies' results as labelled sentences and tables, for the terminal and the report alike."""

from collections.abc import Sequence
from textwrap import shorten
from typing import NamedTuple

import numpy as np

from hopfield_vlsi.model.table import Table
from hopfield_vlsi.model.units import si
from hopfield_vlsi.studies.axes import Key
from hopfield_vlsi.studies.budget_search import Limit
from hopfield_vlsi.studies.budgets import Budget
from hopfield_vlsi.studies.estimate import Estimate
from hopfield_vlsi.studies.standard import GRADES
from hopfield_vlsi.studies.sweeps import Sweep
from hopfield_vlsi.studies.yields import Yield

Facts = dict[str, str | None]
_SHOWN = 5
_WIDEST = 72


class Wording(NamedTuple):
    """Facts that are None are left out."""

    title: str
    facts: Facts
    tables: Sequence[Table]
    notes: Sequence[str]


def percent(share: float) -> str:
    """Two decimals, or as many more as keep a share apart from 0 and 100%."""
    gap = min(share, 1 - share)
    return f"{share:.{max(2, int(-np.log10(gap)) - 1)}%}" if gap else f"{share:.0%}"


def with_interval(estimate: Estimate) -> str:
    low, high = estimate.interval
    return percent(estimate.share) + (f" ({percent(low)} to {percent(high)})" if low < high else "")


def tolerance(key: Key, value: float | None) -> str:
    if not value:
        return "ideal"
    return f"{100 * value:.3g}%" if key.kind is float and not key.unit else key.show(value)


def yield_wording(result: Yield) -> Wording:
    tally, problem = result.estimate.tally, result.design.problem
    lost = [k for k in np.argsort(np.negative(tally.misses), kind="stable")[:_SHOWN] if tally.misses[k]]
    culprits = ", ".join(f"{k} ({tally.misses[k]:,} chips)" for k in lost) if len(tally.misses) > 1 else None
    agreeing = sum(each.agrees for each in result.replays)
    facts = {
        "yield": with_interval(result.estimate),
        "chips": f"{tally.chips:,}: " + ", ".join(f"{getattr(tally, grade):,} {grade}" for grade in GRADES),
        **_method(result, result.standard.describe()),
        "cases most often lost" if problem else "neurons most often wrong": culprits or None,
        "slowest good chip": si(tally.slowest, "s") if tally.good else None,
        "worst chips": ", ".join(str(each["chip"]) for each in result.worst[:_SHOWN]),
        "ngspice agrees on": f"{agreeing} of {len(result.replays)} chips" if result.replays else None,
    }
    header = ["chip", "case", "chosen as", result.options.engine, "ngspice", "largest difference", "agrees"]
    rows = [
        (
            r.chip,
            r.case,
            r.chosen_as,
            r.study,
            r.ngspice,
            _optional(r.difference),
            "yes" if r.agrees else "NO",
        )
        for r in result.replays
    ]
    return Wording(_title(result), facts, [Table(header, rows, "Replayed")] if rows else [], result.notes)


def sweep_wording(result: Sweep) -> Wording:
    facts = {
        "chips": f"{result.points[0].estimate.tally.chips:,} at each point",
        **_method(result, result.good_when),
    }
    header = [
        *(axis.name for axis in result.axes),
        "yield",
        *GRADES[1:],
        "nominal chip",
        "settles in",
        "gives",
    ]
    rows = [
        [
            *(axis.labels[step] for axis, step in zip(result.axes, point.steps, strict=True)),
            with_interval(point.estimate),
            *(getattr(point.estimate.tally, grade) for grade in GRADES[1:]),
            point.nominal,
            "" if point.settling_time is None else si(point.settling_time, "s"),
            shorten(point.reading.describe(), _WIDEST, placeholder=" ..."),
        ]
        for point in result.points
    ]
    return Wording(_title(result), facts, [Table(header, rows, "Points")], result.notes)


def budget_wording(result: Budget) -> Wording:
    confirmed = f"{with_interval(result.confirmed)} on {result.confirmed.tally.chips:,}"
    facts = {
        **_method(result, result.standard.describe()),
        "yield as written": with_interval(result.as_written),
        "yield together": f"{confirmed} fresh chips" if result.hardware else None,
        "yield at best": None if result.hardware else f"{confirmed} chips",
    }
    limits = [_limit_row(result, limit) for limit in result.limits]
    causes = [
        (cause.name, with_interval(cause.without), with_interval(cause.alone)) for cause in result.causes
    ]
    tables = [
        Table(
            ["key", "as written", "together", "singly", "yield singly", "misses at"], limits, "Loosest values"
        ),
        Table(["key", "yield without it", "yield with it alone"], causes, f"What limits {result.ranked_in}"),
    ]
    return Wording(_title(result), facts, [table for table in tables if table.rows], result.notes)


def yield_data(result: Yield) -> Table:
    """The figures as plain numbers, for a spreadsheet."""
    return Table(_COLUMNS, [_numbers(result.estimate)])


def sweep_data(result: Sweep) -> Table:
    header = [*(axis.name for axis in result.axes), *_COLUMNS, "nominal", "settling_time"]
    rows = [
        [*result.values(p).values(), *_numbers(p.estimate), p.nominal, p.settling_time] for p in result.points
    ]
    return Table(header, rows)


def budget_data(result: Budget) -> Table:
    rows = [
        (each.key.name, each.key.unit, result.together[each.key.name], each.value, each.fails_at)
        for each in result.limits
    ]
    return Table(["key", "unit", "together", "singly", "fails_at"], rows)


_COLUMNS = ("yield", "low", "high", "chips", *GRADES)


def _numbers(estimate: Estimate) -> list[float]:
    tally = estimate.tally
    return [estimate.share, *estimate.interval, tally.chips, *(getattr(tally, grade) for grade in GRADES)]


def _title(result: Yield | Sweep | Budget) -> str:
    return result.design.name + (f": {result.verdict.upper()}" if result.verdict else "")


def _method(result: Yield | Sweep | Budget, good_when: str) -> Facts:
    return {
        "target": None if result.target is None else f"{100 * result.target:.10g}%",
        "a chip is good when": good_when,
        "method": f"{result.options.engine} engine, {100 * result.options.confidence:g}% confidence",
    }


def _limit_row(result: Budget, limit: Limit) -> list[str]:
    key = limit.key
    values = getattr(result.design.hardware, key.name), result.together[key.name], limit.value
    return [
        key.name,
        *(tolerance(key, value) for value in values),
        with_interval(limit.confirmed) if limit.confirmed else "",
        "no value tried" if limit.fails_at is None else tolerance(key, limit.fails_at),
    ]


def _optional(difference: float | None) -> str:
    return "" if difference is None else f"{difference:.1e}"
