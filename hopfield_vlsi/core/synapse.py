"""What every kind of synapse cell offers. The plain one is a resistor."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hopfield_vlsi.core.arrays import Array


@dataclass(frozen=True)
class Synapse:
    """A resistor, and the base of the other kinds. Each synapse of G siemens passes ``G * current(V)``.

    A kind's fields are the keys of `Hardware` that it reads. A `linear` kind keeps the matrices and compiled
    kernels; any other is solved node by node. `subcircuit` is written from the fields alone and never from
    `current`, so that ngspice can disagree with it.
    """

    kind: ClassVar[str] = "resistor"
    linear: ClassVar[bool] = True

    def current(self, volts: Array) -> Array:
        """Return the amperes per siemens at `volts` across the cell. The slope at 0 V is 1."""
        return volts

    def slope(self, volts: Array) -> Array:
        """Return the derivative of `current`."""
        return np.ones_like(volts)

    def check(self, swing: float) -> None:
        """Refuse amplifiers whose `swing`, in volts, the cell cannot take."""

    @property
    def subcircuit(self) -> str:
        """The SPICE definition of `kind`, with two pins and the ohms ``r``. A resistor needs none."""
        return ""

    def name(self, row: int | str, column: int | str) -> str:
        """Return the netlist's name for the synapse from neuron `column` into neuron `row`."""
        return f"{'XR' if self.subcircuit else 'R'}{row}_{column}"
