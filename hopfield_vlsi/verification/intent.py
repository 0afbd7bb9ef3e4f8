"""The dynamics that a design asks for, from its weights alone. A mistake in synthesis shows only here."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.finding import LISTED, Finding
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.engines.run import Run
from hopfield_vlsi.hardware.synthesis import equivalent_network
from hopfield_vlsi.ode.integrate import Integration, integrate
from hopfield_vlsi.ode.weights import WeightsSystem
from hopfield_vlsi.verification.kcl import RESIDUAL_LIMIT


@dataclass(frozen=True, eq=False)
class Intent:
    """The equations of the weights of a `run`. Waveforms come and go in the chip's volts."""

    run: Run

    def volts_at(self, t: Array) -> Array:
        """Return the states, shape (T, N)."""
        return self._solution.state_at(t) * self.run.chip.scales.volts - self.run.chip.ideal.offset

    def energy(self, waves: Trajectory) -> Array | None:
        """Return the Lyapunov energy along `waves`. Only symmetric weights on linear synapses have one."""
        network = self._system.model
        if not (network.symmetric and self.run.chip.circuit.synapse.linear):
            return None
        return network.energy(self._states(waves.u), self.run.transient.control(waves.t))

    def synthesis_faults(self, waves: Trajectory) -> list[Finding]:
        """Compare the ideal parts' rates with the weights' own along `waves`."""
        chip, sample = self.run.chip, np.linspace(0, len(waves.t) - 1, 64).astype(int)
        t, u, ideal = waves.t[sample], waves.u[sample], chip.ideal
        equations = chip.system if chip.circuit is ideal else chip.amplifier.equations(ideal)
        parts = equations(chip.scales.to_circuit(self.run.transient))
        gap = np.abs(parts.rate(t, u) - chip.scales.volts * self._system.rate(t, self._states(u))).max(axis=0)
        errors = gap * ideal.time_constants / max(np.abs(u).max(), 1e-3 / ideal.gain.max())
        return [
            Finding(
                f"u{i}", f"the parts chosen for neuron {i} miss its weights' dynamics by {errors[i]:.2g}", i
            )
            for i in np.flatnonzero(errors > 10 * RESIDUAL_LIMIT)[:LISTED].tolist()
        ]

    @cached_property
    def _system(self) -> WeightsSystem:
        model, transient = self.run.design.model, self.run.transient
        if isinstance(model, Circuit):
            transient = replace(transient, initial=transient.initial + model.offset)
            model = equivalent_network(model)
        return WeightsSystem(model, transient)

    @cached_property
    def _solution(self) -> Integration:
        return integrate(self._system)

    def _states(self, volts: Array) -> Array:
        return (volts + self.run.chip.ideal.offset) / self.run.chip.scales.volts
