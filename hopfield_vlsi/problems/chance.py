"""How often a run finds the optimum, and how long the circuit needs to be nearly sure of it."""

from dataclasses import dataclass
from math import isfinite
from typing import Any

from hopfield_vlsi.core.units import si
from hopfield_vlsi.pages.page import Facts


@dataclass(frozen=True)
class Chance:
    """The `chance` per run of reaching `target`, with its `interval`.

    `target` is the optimum if that is `known`. Otherwise it is the best of these runs, and the chance of the
    true optimum may be far lower. `simulated_time_to_99` is the seconds of circuit time after which one run
    has succeeded with 99% certainty: infinite if none did, and None for a digital model.
    """

    target: float | None
    known: bool
    successes: int
    trials: int
    chance: float
    interval: tuple[float, float]
    simulated_time_to_99: float | None

    def summary(self) -> dict[str, Any]:
        return dict(vars(self))

    def facts(self) -> Facts:
        (low, high), seconds = self.interval, self.simulated_time_to_99
        goal = f"reaching the optimum, {self.target:.12g}" if self.known else "matching the best found"
        return {
            f"chance of {goal}": f"{self.chance:.2f} (95% interval {low:.2f} to {high:.2f})",
            "simulated time to 99%": seconds and (si(seconds, "s") if isfinite(seconds) else "not reached"),
        }
