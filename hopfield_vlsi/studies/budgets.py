"""The loosest tolerances that meet a target yield, and what limits the yield."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hopfield_vlsi.core.design import Design, Designed
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.errors import InputError, UnsupportedError
from hopfield_vlsi.pages.page import Page, Picture, Section, Table
from hopfield_vlsi.pages.result import Result
from hopfield_vlsi.studies.axes import Key, find_key
from hopfield_vlsi.studies.budget_search import Cause, Limit, Search
from hopfield_vlsi.studies.candidates import DEFAULT_KEYS, OTHER_KEYS
from hopfield_vlsi.studies.estimate import Estimate
from hopfield_vlsi.studies.libraries import check_library
from hopfield_vlsi.studies.page import method_facts, study_page
from hopfield_vlsi.studies.reference import cautions, required_standard
from hopfield_vlsi.studies.runner import DEFAULT_OPTIONS, StudyOptions, chip_count, running
from hopfield_vlsi.studies.standard import Standard
from hopfield_vlsi.studies.yields import DEFAULT_CHIPS, check_target
lazy from hopfield_vlsi.studies.figures import budget_figure

LOSSES_SEEN = 20
"""By default there are enough chips for this many to be lost at the target."""
_LIMIT_COLUMNS = "key", "as written", "together", "singly", "yield singly", "misses at"
_CAUSE_COLUMNS = "key", "yield without it", "yield with it alone"


@dataclass(frozen=True, eq=False)
class Budget(Result):
    """The tolerances that `budget` found, each in its key's SI unit.

    Each key's `limits` alone, and `hardware` that holds them all together, `confirmed` on fresh chips.

    Where even ideal values of the keys miss the target, there are no limits and `hardware` is None.
    `causes` rank the imperfections of the design as written or, if that loses no chip, of `hardware`.

    Examples
    --------
    >>> latch = hv.Design(hv.Network([[0, 1], [1, 0]], gain=4), hv.Transient(initial=0.1))
    >>> hv.budget(latch, target=0.9, chips=100, keys=["offset_sigma"]).confirmed.share > 0.9
    True
    """

    design: Design
    options: StudyOptions
    standard: Standard
    target: float
    as_written: Estimate
    limits: tuple[Limit, ...]
    hardware: Hardware | None
    confirmed: Estimate
    causes: tuple[Cause, ...]
    notes: tuple[str, ...]

    @property
    def together(self) -> dict[str, float | None]:
        """Each key's value in `hardware`; None where it has to be ideal."""
        return {limit.key.name: getattr(self.hardware, limit.key.name) or None for limit in self.limits}

    @property
    def verdict(self) -> str:
        return self.confirmed.verdict(self.target)

    @property
    def ranked_in(self) -> str:
        return (
            "the design as written" if self.as_written.share < 1 or not self.hardware else "the joint budget"
        )

    def summary(self) -> dict[str, Any]:
        return {
            "target": self.target,
            "verdict": self.verdict,
            "confidence": self.options.confidence,
            "engine": self.options.engine,
            "good_when": self.standard.describe(),
            "as_written": self.as_written.summary(),
            "singly": {limit.key.name: limit.summary() for limit in self.limits},
            "together": self.hardware and self.together,
            "confirmed": self.confirmed.summary(),
            "ranked_in": self.ranked_in,
            "ranking": [
                {"key": cause.name, "yield_without": cause.without.share, "yield_alone": cause.alone.share}
                for cause in self.causes
            ],
            "notes": list(self.notes),
        }

    def page(self) -> Page:
        def row(limit: Limit) -> list[object]:
            key, shown = limit.key.name, limit.key.show_tolerance
            values = map(shown, (getattr(self.design.hardware, key), self.together[key], limit.value))
            misses = "no value tried" if limit.fails_at is None else shown(limit.fails_at)
            return [key, *values, limit.confirmed or "", misses]

        tiles = {each.key.name: each.key.show_tolerance(self.together[each.key.name]) for each in self.limits}
        confirmed = f"{self.confirmed} on {self.confirmed.tally.chips:,}"
        facts = {
            **method_facts(self.options, self.target, self.standard.describe()),
            "yield as written": str(self.as_written),
            "yield together": f"{confirmed} fresh chips" if self.hardware else None,
            "yield at best": None if self.hardware else f"{confirmed} chips",
        }
        limits = Table(_LIMIT_COLUMNS, list(map(row, self.limits)), "Loosest values")
        rows = [(cause.name, cause.without, cause.alone) for cause in self.causes]
        causes = Table(_CAUSE_COLUMNS, rows, f"What limits {self.ranked_in}")
        picture = Picture(
            "Each tolerance's scan with its limits, and what costs yield. The red line is the target.",
            lambda: budget_figure(self.limits, self.together, self.target, self.causes, self.ranked_in),
            f"{self.design.name}: tolerances for a yield of {facts['target']}",
        )
        section = Section(
            tiles=tiles, picture=picture, facts=facts, tables=[limits, causes], notes=self.notes
        )
        values = ", ".join(f"{name} {value}" for name, value in tiles.items())
        given = f"with {values} together" if self.hardware else "even with ideal values"
        headline = f"yield {self.confirmed} {given}"
        return study_page("Tolerance budget", headline, self.verdict, section, self.design, self.options)


def budget(
    design: Designed,
    target: float = 0.99,
    chips: int | None = None,
    *,
    keys: Sequence[str] = DEFAULT_KEYS,
    options: StudyOptions = DEFAULT_OPTIONS,
) -> Budget:
    """Find the loosest values of `keys` at which the whole interval of the yield meets `target`.

    The rest of the design's hardware stays as it is written. Each value is tried on the same `chips`.

    Returns
    -------
    Budget
        Each key's limit alone, in the key's SI unit, and `hardware` that holds them all together.

    Examples
    --------
    >>> latch = hv.Design(hv.Network([[0, 1], [1, 0]], gain=4), hv.Transient(initial=0.1))
    >>> hv.budget(latch, target=0.9, chips=100, keys=["offset_sigma"]).hardware.offset_sigma > 0.001
    True
    """
    design = Design.of(design)
    chips, chosen = _enough_chips(chips, target, options.confidence), _keys(design, keys)
    names = [key.name for key in chosen]
    check_library(design)
    with running(design, options, ("budget", target, chips, names), names) as runner:
        standard = required_standard(design, runner)
        search = Search(design, design.hardware.without(*names), standard, runner, target, chips, len(chosen))
        notes = cautions(search.built({}), standard, runner)
        as_written, confirmed = search.measure([design.hardware, search.base])
        limits, hardware = [], None
        if search.meets(confirmed):
            for key in chosen:
                try:
                    limits.append(search.singly(key))
                except UnsupportedError as error:
                    notes.append(f"{key.name} is left out: {error}")
            hardware, confirmed = search.together(limits)
        if not search.meets(confirmed):
            limits, hardware = [], None
            notes.append(f"the target is not met even with {', '.join(names)} ideal")
        elif as_written.verdict(target) == "fail":
            notes.append("the design as written misses the target; the verdict is on the values together")
        causes = search.causes(design.hardware if as_written.share < 1 else hardware or design.hardware)
    return Budget(
        design,
        runner.options,
        standard,
        target,
        as_written,
        tuple(limits),
        hardware,
        confirmed,
        causes,
        (*notes, *runner.notes),
    )


def _enough_chips(chips: int | None, target: float, confidence: float) -> int:
    check_target(target)
    chips = chip_count(max(DEFAULT_CHIPS, round(LOSSES_SEEN / (1 - target))) if chips is None else chips)
    if chips < (least := math.ceil(math.log((1 - confidence) / 2) / math.log(target))):
        raise InputError(
            f"{chips:,} chips cannot show a yield of {target:g}, even if all work; give {least:,} or more"
        )
    return chips


def _keys(design: Design, names: Sequence[str]) -> list[Key]:
    keys = list(dict.fromkeys(find_key(design, name) for name in names))
    known = DEFAULT_KEYS + OTHER_KEYS
    if not keys or any(key.name not in known for key in keys):
        raise InputError(
            f"cannot budget {', '.join(names) or 'nothing'}; choose from {', '.join(known)}, or use sweep"
        )
    return keys
