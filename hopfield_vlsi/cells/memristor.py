"""A resistive-memory cell, whose current grows faster than its voltage."""

from dataclasses import dataclass

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.synapse import Synapse
from hopfield_vlsi.errors import UnsupportedError

_STEEPEST = 20  # V / V0 with opposite rails on the two pins: 1e8 times the conductance at 0 V


@dataclass(frozen=True)
class Memristor(Synapse):
    """``I = G V0 sinh(V / V0)``, with V0 in volts. G is the conductance at 0 V, and is not reprogrammed."""

    memristor_v0: float

    kind = "memristor"
    linear = False

    def current(self, volts: Array) -> Array:
        return self.memristor_v0 * np.sinh(self._bounded(volts))

    def slope(self, volts: Array) -> Array:
        return np.cosh(self._bounded(volts))

    def check(self, swing: float) -> None:
        if 2 * swing > _STEEPEST * self.memristor_v0:
            raise UnsupportedError(
                f"memristor_v0 is {self.memristor_v0:g} V, so a swing of {swing:g} V would short the cells; "
                f"lower swing to {_STEEPEST * self.memristor_v0 / 2:g} V or less"
            )

    @property
    def subcircuit(self) -> str:
        v0 = repr(self.memristor_v0)
        return f".subckt memristor a b r=1\nBcell a b i={v0}*sinh(v(a,b)/{v0})/{{r}}\n.ends memristor"

    def _bounded(self, volts: Array) -> Array:
        """Return V / V0, held where a solver's trial step would overflow."""
        return np.minimum(np.maximum(volts / self.memristor_v0, -3 * _STEEPEST), 3 * _STEEPEST)
