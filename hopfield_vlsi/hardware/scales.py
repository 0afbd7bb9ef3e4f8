"""The exchange rates between a design's units and the circuit's."""

from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.trajectory import Trajectory
from hopfield_vlsi.model.transient import Transient


@dataclass(frozen=True, eq=False)
class Scales:
    """Node `volts` per unit of u and `amperes` per unit of bias, shape (N,); `output_volts` per unit of v."""

    volts: Array
    amperes: Array
    output_volts: float

    @classmethod
    def unity(cls, size: int) -> "Scales":
        return cls(np.ones(size), np.ones(size), 1.0)

    def to_circuit(self, run: Transient) -> Transient:
        return replace(
            run,
            initial=run.initial.reshape(-1) * self.volts,
            bias=run.bias and run.bias.scaled(self.amperes),
            noise=run.noise and run.noise.scaled(self.amperes),
        )

    def to_design(self, waves: Trajectory) -> Trajectory:
        return replace(waves, u=waves.u / self.volts, v=waves.v / self.output_volts)

    def summary(self) -> dict[str, list[float]]:
        """Return the values that each scale takes: one for all neurons, or one for each population."""
        scales = {
            "node_volts_per_unit": self.volts.tolist(),
            "output_volts_per_unit": [self.output_volts],
            "siemens_per_unit_weight": (self.amperes / self.output_volts).tolist(),
            "amperes_per_unit_bias": self.amperes.tolist(),
        }
        return {name: [value for value, _ in groupby(values)] for name, values in scales.items()}

    def describe(self) -> list[str]:
        return [
            f"{name.replace('_', ' ')}: {', '.join(f'{value:.6g}' for value in values[:8])}"
            for name, values in self.summary().items()
        ]
