"""What a run of chips came to, in a form that adds up exactly and does not grow with their number."""

from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

WORST_KEPT = 20


@dataclass(frozen=True)
class Tally:
    """Every chip is counted once, as `good`, `wrong`, `unsettled` or `failed` (to simulate).

    `worst` holds (badness, chip, case), worst first; a badness of 1 or more is a chip that is not good.
    `misses` counts the chips lost to each case of a problem, or else the wrong bits of each neuron.
    `slowest` is the longest circuit time of a good chip, in seconds.
    Of the failed chips, `out_of_range` left the range of a measured neuron's model.
    """

    good: int = 0
    wrong: int = 0
    unsettled: int = 0
    failed: int = 0
    slowest: float = 0.0
    misses: tuple[int, ...] = ()
    worst: tuple[tuple[float, int, int], ...] = ()
    out_of_range: int = 0

    @classmethod
    def restored(cls, saved: dict[str, Any]) -> Tally:
        """Undo `dataclasses.asdict` and a trip through JSON."""
        return replace(cls(**saved), misses=tuple(saved["misses"]), worst=tuple(map(tuple, saved["worst"])))

    @property
    def chips(self) -> int:
        return self.good + self.wrong + self.unsettled + self.failed

    def __add__(self, other: Tally) -> Tally:
        worst = sorted(self.worst + other.worst, key=lambda chip: (-chip[0], chip[1]))
        return Tally(
            self.good + other.good,
            self.wrong + other.wrong,
            self.unsettled + other.unsettled,
            self.failed + other.failed,
            max(self.slowest, other.slowest),
            tuple(map(sum, zip_longest(self.misses, other.misses, fillvalue=0))),
            tuple(worst[:WORST_KEPT]),
            self.out_of_range + other.out_of_range,
        )

    def __mul__(self, copies: int) -> Tally:
        """Count each chip as that many identical ones."""
        good, wrong, unsettled, failed, *misses = (
            copies * count for count in (self.good, self.wrong, self.unsettled, self.failed, *self.misses)
        )
        return Tally(
            good,
            wrong,
            unsettled,
            failed,
            self.slowest,
            tuple(misses),
            self.worst,
            copies * self.out_of_range,
        )
