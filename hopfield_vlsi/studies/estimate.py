"""A yield, with what is known of its uncertainty."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hopfield_vlsi.core.statistics import binomial_interval
from hopfield_vlsi.core.units import percent
from hopfield_vlsi.studies.runner import Lot, Progress, Runner, no_progress
from hopfield_vlsi.studies.standard import GRADES
from hopfield_vlsi.studies.tally import Tally


@dataclass(frozen=True)
class Estimate:
    """The `share` of good chips and its Clopper-Pearson `interval`, which has no width if all are alike."""

    tally: Tally
    interval: tuple[float, float]

    @property
    def share(self) -> float:
        return self.tally.good / self.tally.chips

    @property
    def counts(self) -> dict[str, int]:
        return {grade: getattr(self.tally, grade) for grade in GRADES}

    def verdict(self, target: float) -> str:
        low, high = self.interval
        return "pass" if low >= target else "fail" if high < target else "inconclusive"

    def __str__(self) -> str:
        low, high = self.interval
        return percent(self.share) + (f" ({percent(low)} to {percent(high)})" if low < high else "")

    def columns(self) -> dict[str, float]:
        """Return the figures as plain numbers, for a spreadsheet."""
        low, high = self.interval
        return {"yield": self.share, "low": low, "high": high, "chips": self.tally.chips, **self.counts}

    def summary(self) -> dict[str, Any]:
        return {
            "yield": self.share,
            "interval": list(self.interval),
            "chips": self.tally.chips,
            **self.counts,
        }


def estimates(lots: Sequence[Lot], runner: Runner, progress: Progress = no_progress) -> list[Estimate]:
    def estimate(lot: Lot, tally: Tally) -> Estimate:
        if lot.design.varies:
            return Estimate(tally, binomial_interval(tally.good, tally.chips, runner.options.confidence))
        return Estimate(tally, (tally.good / tally.chips,) * 2)

    return list(map(estimate, lots, runner.tallies(lots, progress), strict=True))
