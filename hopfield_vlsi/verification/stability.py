"""Poles of the linearised circuit, and the amplifier bandwidth that keeps it from oscillating."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.optimize import root

from hopfield_vlsi.cells.behavioural import Behavioural
from hopfield_vlsi.chips.build import build
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.schedule import Schedule
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.ode.integrate import Integration
from hopfield_vlsi.ode.poles import MAX_STATES, grows, poles_at
from hopfield_vlsi.ode.system import dense_jacobian

BANDWIDTH_MARGIN = 2.0
_LISTED = 16


@dataclass(frozen=True, eq=False)
class Stability:
    """Poles in 1/s, rightmost first. `equilibrium` is None if the run neither reached nor circled one.

    A real pole on the right is how a Hopfield network leaves its start; only complex ones oscillate.
    """

    start: Array
    equilibrium: Array | None
    time_constant: float
    """The slowest node's, in seconds."""

    @property
    def predicted_oscillation(self) -> float | None:
        """Hertz of the fastest-growing oscillation, at the equilibrium or else at the start."""
        for poles in self.equilibrium, self.start:
            if poles is not None and (growing := _oscillating(poles)).size:
                return float(abs(growing[0].imag) / (2 * np.pi))
        return None

    @property
    def stable(self) -> bool | None:
        """Whether the equilibrium is."""
        return None if self.equilibrium is None else not grows(self.equilibrium, self.time_constant)

    def summary(self) -> dict[str, Any]:
        def listed(poles: Array | None) -> Any:
            return None if poles is None else np.column_stack([poles.real, poles.imag])[:_LISTED].tolist()

        return {
            "poles_at_start": listed(self.start),
            "poles_at_equilibrium": listed(self.equilibrium),
            "equilibrium_is_stable": self.stable,
            "predicted_oscillation": self.predicted_oscillation,
        }


def stability_of(ode: Integration) -> Stability | None:
    """Linearise a finished run; None if it has more than MAX_STATES states."""
    system, waves = ode.system, ode.trajectory
    if len(system.start) > MAX_STATES:
        return None
    stop, rest, tau = waves.t[-1], ode.final_state, system.model.time_constants.max()
    if not waves.settled:
        centre = ode.state_at(np.linspace(stop / 2, stop, 256)).mean(axis=0)
        found = root(lambda y: system.rate(stop, y), centre, jac=lambda y: dense_jacobian(system, stop, y))
        if not found.success:
            return Stability(poles_at(system, 0.0, system.start), None, tau)
        rest = found.x
    return Stability(poles_at(system, 0.0, system.start), poles_at(system, stop, rest), tau)


def bandwidth_needed(design: Design, ideal: Trajectory) -> float | None:
    """Return twice the bandwidth below which amplifier lag adds an oscillation; 0 if it never does.

    The nominal chip is linearised where the `ideal` run (in the design's units) starts, is most sensitive,
    and ends. None if the circuit is too large, or oscillates from an inverter_delay at any bandwidth.
    """
    model = design.model
    if model.size * (3 if design.hardware.topology == "passive" else 4) > MAX_STATES:
        return None
    control = design.transient.control(ideal.t)
    gain = model.gain * model.activation.gain_factor(control)
    steepest = int((gain * model.activation.slope(gain * ideal.u)).sum(axis=1).argmax())
    hardware = design.hardware.nominal().without("slew_rate", "rail")

    def growing(bandwidth: float, delay: float | None = hardware.inverter_delay) -> Iterator[int]:
        amplifiers = replace(hardware, amplifier_bandwidth=bandwidth, inverter_delay=delay)
        parts = build(replace(design, hardware=amplifiers))
        equations = Behavioural().equations(parts.nominal, lumped=True)
        for k in dict.fromkeys([steepest, 0, len(ideal.t) - 1]):
            held = Transient(ideal.u[k] * parts.scales.volts, gain=Schedule.constant(control[k]))
            system = equations(held)
            yield len(_oscillating(poles_at(system, 0.0, system.start)))

    unit = 1 / model.time_constants.min()
    inherent = list(growing(1e6 * unit, None))

    def too_slow(bandwidth: float) -> bool:
        return any(count > allowed for count, allowed in zip(growing(bandwidth), inherent, strict=True))

    # Effects are not monotonic, so come down from a bandwidth that is enough rather than bisect the range.
    enough, step = next((hertz for hertz in (100 * unit, 1e6 * unit) if not too_slow(hertz)), None), 10.0
    if enough is None:
        return None
    while step > 1.2:
        if enough < 1e-3 / model.time_constants.max():
            return 0.0
        if too_slow(enough / step):
            step **= 0.5
        else:
            enough /= step
    return float(f"{BANDWIDTH_MARGIN * enough:.2g}")


def _oscillating(poles: Array) -> Array:
    """The growing poles that turn faster than they grow."""
    return poles[(poles.real > 1e-6 * np.abs(poles)) & (np.abs(poles.imag) > poles.real)]
