"""What the technology does to resistor values on every chip."""

from dataclasses import replace

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.hardware import NOMINAL_TEMPERATURE, Hardware
from hopfield_vlsi.errors import InputError

_E24 = np.array(
    [10, 11, 12, 13, 15, 16, 18, 20, 22, 24, 27, 30, 33, 36, 39, 43, 47, 51, 56, 62, 68, 75, 82, 91]
)


def preferred_values(series: str) -> Array:
    """Return one decade of an IEC 60063 series, from 100 up."""
    count = int(series[1:])
    if count <= 24:
        return 10.0 * _E24[:: 24 // count]
    values = np.round(100 * 10 ** (np.arange(count) / count))
    return np.where(values == 919, 920, values)  # the standard's one departure from its formula


def nearest_preferred(ohms: Array, series: str) -> Array:
    """Round to the series by ratio. An absent (infinite) resistor stays absent."""
    values = np.append(preferred_values(series), 1000)
    present = np.isfinite(ohms)
    decade = 10.0 ** (np.floor(np.log10(ohms[present])) - 2)
    rounded = ohms.copy()
    rounded[present] = (
        decade * values[np.searchsorted(np.sqrt(values[1:] * values[:-1]), ohms[present] / decade)]
    )
    return rounded


def rounded(circuit: Circuit, hardware: Hardware) -> Circuit:
    """Give each resistor a value that can be made: by bit depth, resistor range, then preferred values."""
    siemens = np.abs(circuit.conductance.data)
    leak = circuit.leak_resistance
    if hardware.conductance_bits and siemens.size:
        step = siemens.max() / (2**hardware.conductance_bits - 1)
        siemens = np.round(siemens / step) * step
    if hardware.min_resistance:
        siemens = np.minimum(siemens, 1 / hardware.min_resistance)
    if hardware.max_resistance:
        weakest = 1 / hardware.max_resistance
        siemens = np.where(siemens < weakest / 2, 0.0, np.maximum(siemens, weakest))
    if hardware.resistor_series:
        with np.errstate(divide="ignore"):
            siemens = 1 / nearest_preferred(1 / siemens, hardware.resistor_series)
        leak = nearest_preferred(leak, hardware.resistor_series)
    conductance = circuit.conductance.copy()
    conductance.data = np.sign(conductance.data) * siemens
    return replace(circuit, conductance=conductance, leak_resistance=leak)


def drifted(circuit: Circuit, hardware: Hardware) -> Circuit:
    """Move the resistors by the process's shift, by temperature and by age."""
    growth = (1 + hardware.resistor_shift) * _warming(hardware)
    conductance = circuit.conductance.copy()
    conductance.data = conductance.data * _drift(hardware) / growth
    return replace(circuit, conductance=conductance, leak_resistance=circuit.leak_resistance * growth)


def _warming(hardware: Hardware) -> float:
    factor = 1 + hardware.temperature_coefficient * (hardware.temperature - NOMINAL_TEMPERATURE)
    if factor <= 0:
        raise InputError(
            f"temperature_coefficient {hardware.temperature_coefficient:g} makes resistors negative at "
            f"{hardware.temperature:g} C; it is a share per kelvin, such as 1e-4"
        )
    return factor


def _drift(hardware: Hardware) -> float:
    """The power law of resistive memory: G(age) = G(1 s) (age / 1 s) ** -exponent."""
    if hardware.drift_exponent and not hardware.age:
        raise InputError("drift_exponent needs age, the seconds since the synapses were programmed")
    return float(max(hardware.age, 1.0) ** -hardware.drift_exponent)
