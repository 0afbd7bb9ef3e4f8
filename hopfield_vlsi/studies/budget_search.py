"""Searching for the loosest tolerances, singly and together, and ranking what limits the yield."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.errors import UnsupportedError
from hopfield_vlsi.studies.axes import Key
from hopfield_vlsi.studies.candidates import is_coarse, ladder
from hopfield_vlsi.studies.estimate import Estimate, estimates
from hopfield_vlsi.studies.runner import Lot, Runner
from hopfield_vlsi.studies.standard import Standard

FRESH_FACTOR = 4
"""A confirmation takes this many times the chips of the search."""
_VALUES_PER_KEY = 20  # a guess, for the progress bar

Steps = dict[str, int]
"""How many rungs each key is backed off from its own limit."""


@dataclass(frozen=True)
class Limit:
    """The loosest `value` of one key with the others ideal, `confirmed` on fresh chips.

    It is None if no value that was `tried` meets the target. Every tighter one that was tried meets it too.
    `fails_at` is the first looser value that did not, or None if the scan ran out of values.
    """

    key: Key
    value: float | None
    fails_at: float | None
    confirmed: Estimate | None
    tried: tuple[tuple[float, Estimate], ...]

    def summary(self) -> dict[str, Any]:
        return {
            "value": self.value,
            "unit": self.key.unit,
            "fails_at": self.fails_at,
            "confirmed": self.confirmed and self.confirmed.summary(),
            "tried": [{"value": value, **estimate.summary()} for value, estimate in self.tried],
        }


@dataclass(frozen=True)
class Cause:
    """The yield `without` one imperfection, and with that one `alone`."""

    name: str
    without: Estimate
    alone: Estimate


@dataclass
class Search:
    """`base` is the design's hardware with every budgeted key ideal."""

    design: Design
    base: Hardware
    standard: Standard
    runner: Runner
    target: float
    chips: int
    keys: int
    confirmations: int = 0
    chips_run: int = 0

    def built(self, values: Mapping[str, Any]) -> Design:
        return replace(self.design, hardware=replace(self.base, **values))

    def meets(self, estimate: Estimate) -> bool:
        return estimate.verdict(self.target) == "pass"

    def measure(self, versions: Sequence[Hardware], chips: range | None = None) -> list[Estimate]:
        chips = chips or range(self.chips)
        lots = [Lot(replace(self.design, hardware=each), self.standard, chips) for each in versions]
        before, self.chips_run = self.chips_run, self.chips_run + len(lots) * len(chips)
        expected = max(_VALUES_PER_KEY * self.keys * self.chips, self.chips_run + self.chips)
        return estimates(
            lots, self.runner, lambda done, _: self.runner.options.progress(before + done, expected)
        )

    def passes(self, *versions: Hardware) -> bool:
        return all(self.meets(self.measure([each])[0]) for each in versions)

    def confirm(self, hardware: Hardware) -> Estimate:
        """Measure on chips that have had no part in any choice so far."""
        first = self.chips * (1 + FRESH_FACTOR * self.confirmations)
        self.confirmations += 1
        return self.measure([hardware], range(first, first + FRESH_FACTOR * self.chips))[0]

    def singly(self, key: Key) -> Limit:
        """Loosen step by step to the first miss. Bisection could land beyond it, on a lucky value."""
        rungs, tried = ladder(self.built({}), key.name), {}

        def passes(rung: int) -> bool:
            try:
                (tried[rung],) = self.measure([self.built({key.name: rungs[rung]}).hardware])
            except UnsupportedError:  # past the range of a neuron's model, nothing can be shown to work
                if not tried:
                    raise
                return False
            return self.meets(tried[rung])

        coarse = [k for k, value in enumerate(rungs) if is_coarse(value)]
        miss = next((k for k in coarse if not passes(k)), len(rungs))
        skipped = range(max((k + 1 for k in coarse if k < miss), default=0), miss)
        miss = next((k for k in skipped if not passes(k)), miss)
        confirmed = None
        while miss and not self.meets(
            confirmed := self.confirm(self.built({key.name: rungs[miss - 1]}).hardware)
        ):
            miss -= 1
        return Limit(
            key,
            rungs[miss - 1] if miss else None,
            rungs[miss] if miss < len(rungs) else None,
            confirmed if miss else None,
            tuple((rungs[k], tried[k]) for k in sorted(tried)),
        )

    def together(self, limits: Sequence[Limit]) -> tuple[Hardware, Estimate]:
        """Back every key off from its own limit until the target is met, then loosen each in turn."""
        rungs = {}
        for limit in limits:
            if limit.value is not None:
                values = ladder(self.built({}), limit.key.name)
                rungs[limit.key.name] = values[values.index(limit.value) :: -1]

        def hardware(back: Steps) -> Hardware:
            """A key that is backed off past the end of its ladder is ideal."""
            return self.built(
                {name: rungs[name][k] for name, k in back.items() if k < len(rungs[name])}
            ).hardware

        # Two imperfections can cancel, and a budget must still hold where a part is better than it asks.
        fixed = [name for name in hardware(dict.fromkeys(rungs, 0)).effects("fixed") if name in rungs]

        def passes(back: Steps) -> bool:
            return self.passes(hardware(back).without(*fixed), hardware(back))

        def robust(back: Steps) -> bool:
            return passes(back) and self.passes(*_improvements(hardware(back), fixed))

        back = _loosest(dict.fromkeys(rungs, 0), passes)
        if not robust(back):
            back = _loosest(back, robust)
        while not self.meets(confirmed := self.confirm(hardware(back))) and hardware(back) != self.base:
            back = _backed_off(_tightened(back), robust)
        return hardware(back), confirmed

    def causes(self, hardware: Hardware) -> tuple[Cause, ...]:
        """Rank by the yield that returns when an imperfection goes, then by the yield that it costs alone."""
        names = hardware.effects()
        without = self.measure([hardware.without(name) for name in names])
        alone = self.measure([hardware.without(*set(names) - {name}) for name in names])
        causes = map(Cause, names, without, alone, strict=True)
        return tuple(sorted(causes, key=lambda cause: (-cause.without.share, cause.alone.share)))


def _tightened(back: Steps) -> Steps:
    return {name: k + 1 + k // 4 for name, k in back.items()}


def _backed_off(back: Steps, passes: Callable[[Steps], bool]) -> Steps:
    """This ends, because every key is ideal in the end, and that is known to pass."""
    while not passes(back):
        back = _tightened(back)
    return back


def _loosest(start: Steps, passes: Callable[[Steps], bool]) -> Steps:
    back, movable = _backed_off(start, passes), list(start)
    while movable:
        name = movable.pop(0)
        if back[name] and passes(looser := back | {name: back[name] - 1}):
            back = looser
            movable.append(name)
    return back


def _improvements(hardware: Hardware, names: Sequence[str]) -> list[Hardware]:
    """Return the hardware with each of the named keys ideal in turn, and with a few more bits."""
    bits = hardware.conductance_bits if "conductance_bits" in names else None
    finer = [replace(hardware, conductance_bits=bits + more) for more in (1, 2, 3)] if bits else []
    return finer + [hardware.without(name) for name in names]
