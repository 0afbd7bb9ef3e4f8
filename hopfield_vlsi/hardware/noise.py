"""Thermal and injected noise, as currents sampled into each summing node."""

from dataclasses import replace

import numpy as np

from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.hardware import ZERO_CELSIUS, Hardware
from hopfield_vlsi.core.schedule import Schedule
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.errors import UnsupportedError

BOLTZMANN = 1.380649e-23
SAMPLES_PER_TIME_CONSTANT = 4


def with_hardware_noise(run: Transient, circuit: Circuit, hardware: Hardware) -> Transient:
    """Add white current noise of one-sided density ``4 k T G + noise_density**2`` to a run in SI units."""
    if not hardware.thermal_noise and not hardware.noise_density:
        return run
    fastest = circuit.time_constants.min()
    interval = run.noise_interval or fastest / SAMPLES_PER_TIME_CONSTANT
    if interval > 1.001 * fastest:
        raise UnsupportedError(
            f"thermal_noise and noise_density need a noise_interval of at most {fastest:.3g} s, "
            f"the fastest time constant; it is {interval:.3g} s"
        )
    thermal = 4 * BOLTZMANN * (hardware.temperature + ZERO_CELSIUS) * circuit.node_conductance
    density = hardware.thermal_noise * thermal + hardware.noise_density**2
    # Straight lines between samples lack the top of the spectrum; this share of the node's variance is left.
    x = interval / circuit.time_constants
    kept = 1 - 7 * x / 15 + x**2 / 6 - 31 * x**3 / 630
    given = run.noise or Schedule.constant(0.0)
    variance = given.values.reshape(len(given.times), -1) ** 2 + density / (2 * interval * kept)
    return replace(run, noise=Schedule(given.times, np.sqrt(variance)), noise_interval=interval)
