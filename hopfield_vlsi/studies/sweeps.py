"""Yield and the nominal chip's behaviour over a grid of design values and corners."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from textwrap import shorten
from typing import Any

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.design import Design, Designed
from hopfield_vlsi.core.reading import Reading, read
from hopfield_vlsi.core.trajectory import Outcomes, Trajectory
from hopfield_vlsi.core.units import percent, si
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.text import located
from hopfield_vlsi.pages.page import Page, Picture, Section, Table
from hopfield_vlsi.pages.result import Result
from hopfield_vlsi.studies.axes import MAX_POINTS, Axis, Key, Value, changed, find_key
from hopfield_vlsi.studies.chips import nominal, synapses_of
from hopfield_vlsi.studies.estimate import Estimate, estimates
from hopfield_vlsi.studies.libraries import check_library
from hopfield_vlsi.studies.page import method_facts, study_page
from hopfield_vlsi.studies.reference import cautions, standard_of
from hopfield_vlsi.studies.runner import (
    DEFAULT_OPTIONS,
    Lot,
    Runner,
    StudyOptions,
    chip_count,
    no_progress,
    running,
)
from hopfield_vlsi.studies.standard import GRADES, cases
from hopfield_vlsi.studies.yields import DEFAULT_CHIPS, check_target
lazy from hopfield_vlsi.chips.build import build
lazy from hopfield_vlsi.studies.figures import sweep_figure

MAX_AXES = 3
_WIDEST = 72
MAX_SYNAPSES = 100_000_000
_INTENT = ("network", "circuit", "transient")
"""Sections that say what the design should do. The others say how well it is built."""


@dataclass(frozen=True, eq=False)
class Point:
    """The yield at one step of each axis, and the `nominal` chip's grade and `reading`.

    Of a problem's cases, the reading is that of the worst that is lost, or else of the first.
    """

    steps: tuple[int, ...]
    estimate: Estimate
    nominal: str
    settling_time: float | None
    reading: Reading


@dataclass(frozen=True, eq=False)
class Sweep(Result):
    """The yield over a grid of values, from `sweep`.

    The `points` of the grid, with the last of the `axes` changing fastest.

    Examples
    --------
    >>> grid = hv.sweep(hv.load("circuits/yield.toml"), {"resistor_sigma": "1%,30%"}, chips=50)
    >>> grid.points[0].estimate.share > grid.points[1].estimate.share
    True
    """

    design: Design
    options: StudyOptions
    axes: tuple[Axis, ...]
    points: tuple[Point, ...]
    good_when: str
    target: float | None
    notes: tuple[str, ...]

    @property
    def yields(self) -> Array:
        """The share of good chips, with one dimension per axis."""
        return np.reshape([point.estimate.share for point in self.points], [len(a.values) for a in self.axes])

    @property
    def verdict(self) -> str | None:
        """The worst verdict of any point, if there is a target."""
        if self.target is None:
            return None
        verdicts = {point.estimate.verdict(self.target) for point in self.points}
        return min(verdicts, key=["fail", "inconclusive", "pass"].index)

    def values(self, point: Point) -> dict[str, Value]:
        return {axis.name: axis.values[step] for axis, step in zip(self.axes, point.steps, strict=True)}

    def summary(self) -> dict[str, Any]:
        def row(point: Point) -> dict[str, Any]:
            chip = point.reading.summary() | {"grade": point.nominal, "settling_time": point.settling_time}
            return {"values": self.values(point), **point.estimate.summary(), "nominal": chip}

        return {
            "axes": [
                {"name": axis.name, "unit": axis.unit, "values": list(axis.values)} for axis in self.axes
            ],
            "points": list(map(row, self.points)),
            "confidence": self.options.confidence,
            "engine": self.options.engine,
            "good_when": self.good_when,
            "target": self.target,
            "verdict": self.verdict,
            "notes": list(self.notes),
        }

    def page(self) -> Page:
        def labels(point: Point) -> dict[str, str]:
            return {axis.name: axis.labels[step] for axis, step in zip(self.axes, point.steps, strict=True)}

        def row(point: Point) -> list[object]:
            _, *lost = point.estimate.counts.values()
            settles = "" if point.settling_time is None else si(point.settling_time, "s")
            gives = shorten(point.reading.describe(), _WIDEST, placeholder=" ...")
            return [*labels(point).values(), point.estimate, *lost, point.nominal, settles, gives]

        worst, found = min(self.points, key=lambda p: p.estimate.share), [p.estimate for p in self.points]
        header = [*labels(worst), "yield", *GRADES[1:], "nominal chip", "settles in", "gives"]
        section = Section(
            tiles={
                "points": f"{len(found):,}",
                "lowest yield": percent(self.yields.min()),
                "highest yield": percent(self.yields.max()),
            },
            picture=Picture(
                "The yield at every point.",
                lambda: sweep_figure(self.axes, found, [p.settling_time for p in self.points], self.target),
            ),
            facts={
                "chips": f"{found[0].tally.chips:,} at each point",
                **method_facts(self.options, self.target, self.good_when),
            },
            tables=[Table(header, list(map(row, self.points)), "Points")],
            notes=self.notes,
        )
        place = ", ".join(f"{name} = {label}" for name, label in labels(worst).items())
        headline = f"the lowest yield is {worst.estimate}, at {place}"
        return study_page("Sweep", headline, self.verdict, section, self.design, self.options)


def sweep(
    design: Designed,
    values: Mapping[str, Any] | None = None,
    chips: int = DEFAULT_CHIPS,
    *,
    corners: Mapping[str, Mapping[str, Any]] | None = None,
    target: float | None = None,
    options: StudyOptions = DEFAULT_OPTIONS,
) -> Sweep:
    """Map the yield: run the same `chips` at every combination of `values` and `corners`.

    Parameters
    ----------
    values : mapping
        From a design's key to its values: ``{"gain": [2, 5], "offset_sigma": "1mV:10mV:4:log"}``.
    corners : mapping
        From a name to the values that it sets together: ``{"hot": {"temperature": 125}, "typical": {}}``.

    Returns
    -------
    Sweep
        One of its `points` for each combination.

    Examples
    --------
    >>> grid = hv.sweep(hv.load("circuits/yield.toml"), {"resistor_sigma": "1%,30%"}, chips=50)
    >>> len(grid.points)
    2
    """
    design, chips = Design.of(design), chip_count(chips)
    if target is not None:
        check_target(target)
    axes = _axes(design, values or {}, corners or {})
    grid = list(product(*(range(len(axis.values)) for axis in axes)))
    intents: dict[tuple[Any, ...], Design] = {}
    versions = [_version(design, axes, steps, intents) for steps in grid]
    swept = {key.name for axis in axes for step in axis.settings for key in step if key.section == "hardware"}
    request = "sweep", chips, [axis.labels for axis in axes], sorted(swept)
    with running(design, options, request, swept) as runner:
        # Where nothing varies, the nominal chips are all the work.
        progress = no_progress if any(built.varies for built, _ in versions) else options.progress
        runner.ends(((case, 0) for built, _ in versions for case in cases(nominal(built))), progress=progress)
        standards = {meant: standard_of(meant, runner) for meant in intents.values()}
        lots = [Lot(built, standards[meant], range(chips)) for built, meant in versions]
        measured = estimates(lots, runner, options.progress)
        points = tuple(_point(*each, runner) for each in zip(grid, lots, measured, strict=True))
        standard = max(standards.values(), key=lambda each: each.exists)
        notes = cautions(design, standard, runner) if design in standards and standard.exists else []
    if any(not lot.standard.exists for lot in lots):
        notes.append(
            "no bits: the ideal design runs away, or rests on its thresholds or an unstable point, "
            "so no chip can be good"
        )
    tests = {each.describe() for each in standards.values() if each.exists}
    good_when = "it does what the ideal design does" if len(tests) > 1 else standard.describe()
    good_when += " at that point" * (len(standards) > 1)
    return Sweep(design, runner.options, axes, points, good_when, target, (*notes, *runner.notes))


def _axes(
    design: Design, values: Mapping[str, Any], corners: Mapping[str, Mapping[str, Any]]
) -> tuple[Axis, ...]:
    axes = []
    for name, given in values.items():
        key = find_key(design, name)
        steps = tuple(key.values(given))
        axes.append(
            Axis(str(key), key.unit, steps, tuple(map(key.show, steps)), tuple({key: v} for v in steps))
        )
    if corners:
        settings = tuple(_corner(design, name, given) for name, given in corners.items())
        axes.append(Axis("corner", "", tuple(corners), tuple(corners), settings))
    if not 1 <= len(axes) <= MAX_AXES:
        raise InputError(
            f"a sweep has from 1 to {MAX_AXES} axes, not {len(axes)}; write each like gain=1,2,5"
        )
    keys = [key for axis in axes for key in {key for step in axis.settings for key in step}]
    for key in keys:
        if keys.count(key) > 1:
            raise InputError(f"{key} is on two axes; keep it on one")
    if (count := math.prod(len(axis.values) for axis in axes)) > MAX_POINTS:
        raise InputError(f"the sweep has {count:,} points and the limit is {MAX_POINTS:,}; use fewer values")
    networks = math.prod(len(axis.values) for axis in axes if axis.name.startswith(("network.", "circuit.")))
    if (synapses := networks * synapses_of(design)) > MAX_SYNAPSES:
        raise InputError(
            f"the sweep's networks hold {synapses:,} synapses and the limit is {MAX_SYNAPSES:,}; split it"
        )
    return tuple(axes)


def _corner(design: Design, name: str, given: Mapping[str, Any]) -> dict[Key, Value]:
    with located(f"corner {name}"):
        return {(key := find_key(design, label)): key.read(value) for label, value in given.items()}


def _version(
    design: Design, axes: tuple[Axis, ...], steps: tuple[int, ...], intents: dict[tuple[Any, ...], Design]
) -> tuple[Design, Design]:
    """Return the design at a point, and the design that it is meant to be: the same, built as written.

    Points share the latter through `intents`, since each one holds a copy of the weights.
    """
    place = list(zip(axes, steps, strict=True))
    settings = {key: value for axis, step in place for key, value in axis.settings[step].items()}
    with located("at " + ", ".join(f"{axis.name} = {axis.labels[step]}" for axis, step in place)):
        intent = tuple(setting for setting in settings.items() if setting[0].section in _INTENT)
        if intent not in intents:
            intents[intent] = changed(design, dict(intent))
        meant = intents[intent]
        built = changed(meant, {key: value for key, value in settings.items() if key.section not in _INTENT})
        check_library(built)
        if built.effects():
            build(built)  # to refuse a point that cannot be built before any other is run
    return built, meant


def _point(steps: tuple[int, ...], lot: Lot, estimate: Estimate, runner: Runner) -> Point:
    chip = nominal(lot.design)
    ends = runner.ends((case, 0) for case in cases(chip))
    badness, _, case = runner.first_chip(chip, lot.standard).worst[0]
    settled = all(end.settled[0] for end in ends)
    grade = GRADES[int(badness)] if lot.standard.exists else "no bits"
    time = max(float(end.time[0]) for end in ends) if settled else None
    shown = 0 if grade == "good" else case
    return Point(steps, estimate, grade, time, _reading(cases(chip)[shown], ends[shown]))


def _reading(design: Design, end: Outcomes) -> Reading:
    """Read the end of a run as a waveform of one point, whose states play no part."""
    rest = float(end.time[0]) if end.settled[0] else None
    return read(design, Trajectory(end.time, end.outputs, end.outputs, rest))
