"""The power that a circuit draws along a run."""

from dataclasses import dataclass

import numpy as np

from hopfield_vlsi.core.arrays import Array

UNPOWERED = (
    "nothing, so there is no figure: in this run the neuron's model pushes current back into a supply, or "
    "gives its load more power than it draws; take the supply current from the data sheet"
)


@dataclass(frozen=True, eq=False)
class Power:
    """`watts` in all and the largest `amperes` out of any one amplifier, at the times `t`; shape (T,).

    `counted` says what the figure includes. `watts` is NaN where a neuron's model is not physical.
    """

    t: Array
    watts: Array
    amperes: Array
    counted: str

    @property
    def known(self) -> bool:
        return not np.isnan(self.watts).any()

    @property
    def includes(self) -> str:
        return self.counted if self.known else UNPOWERED

    @property
    def peak(self) -> float | None:
        return float(self.watts.max()) if self.known else None

    @property
    def final(self) -> float | None:
        return float(self.watts[-1]) if self.known else None

    def energy_until(self, end: float) -> float | None:
        t = np.append(self.t[self.t < end], end)
        return float(np.trapezoid(np.interp(t, self.t, self.watts), t)) if self.known else None
