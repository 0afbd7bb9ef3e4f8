"""The exchange rates between a design's units and the circuit's."""

from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.core.transient import Transient


@dataclass(frozen=True, eq=False)
class Scales:
    """Node `volts` per unit of u and `amperes` per unit of bias, shape (N,); `output_volts` per unit of v.

    A real neuron has u = 0 at the volts `origin`, and v = 0 at the volts `output_origin`.
    """

    volts: Array
    amperes: Array
    output_volts: float
    origin: float = 0.0
    output_origin: float = 0.0

    @classmethod
    def unity(cls, size: int) -> Scales:
        return cls(np.ones(size), np.ones(size), 1.0)

    def node_volts(self, u: Array) -> Array:
        return self.origin + u * self.volts

    def outputs(self, volts: Array) -> Array:
        """Return output voltages in the design's units."""
        return (volts - self.output_origin) / self.output_volts

    def to_circuit(self, run: Transient) -> Transient:
        return replace(
            run,
            initial=self.node_volts(run.initial.reshape(-1)),
            bias=run.bias and run.bias.scaled(self.amperes),
            noise=run.noise and run.noise.scaled(self.amperes),
        )

    def to_design(self, waves: Trajectory) -> Trajectory:
        return replace(waves, u=(waves.u - self.origin) / self.volts, v=self.outputs(waves.v))

    def summary(self) -> dict[str, list[float]]:
        """Return the values that each scale takes: one for all neurons, or one for each population."""
        scales = {
            "node_volts_per_unit": self.volts.tolist(),
            "output_volts_per_unit": [self.output_volts],
            "siemens_per_unit_weight": (self.amperes / self.output_volts).tolist(),
            "amperes_per_unit_bias": self.amperes.tolist(),
        }
        if self.origin or self.output_origin:
            scales |= {"node_volts_at_zero": [self.origin], "output_volts_at_zero": [self.output_origin]}
        return {name: [value for value, _ in groupby(values)] for name, values in scales.items()}

    def describe(self) -> list[str]:
        return [
            f"{name.replace('_', ' ')}: {', '.join(f'{value:.6g}' for value in values[:8])}"
            for name, values in self.summary().items()
        ]
