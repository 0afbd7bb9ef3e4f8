"""Fitting a circuit with the technology's amplifiers."""

from dataclasses import replace

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import IDEAL_OPAMP_GAIN, AmplifierSpec, Circuit
from hopfield_vlsi.core.hardware import Hardware

STAND_IN_SPEED = 1e4
"""A limit that acts on a pole, given without a bandwidth, gets a pole this much faster than any neuron."""


def with_amplifiers(circuit: Circuit, hardware: Hardware) -> Circuit:
    """Finite open-loop gain A turns a stage's small-signal gain g into g / (1 + g / A).

    That is the gain at a control of 1. Under a schedule it changes the equations, so each engine applies it.
    """
    shortfall = 1 / hardware.open_loop_gain if hardware.open_loop_gain else 0.0
    bandwidth = hardware.amplifier_bandwidth or _stand_in_bandwidth(circuit, hardware)
    delay = hardware.inverter_delay
    if delay is None:
        delay = 1 / (2 * np.pi * bandwidth) if bandwidth else 0.0
    amplifier = AmplifierSpec(
        bandwidth=bandwidth,
        slew_rate=hardware.slew_rate,
        rail=hardware.rail,
        output_resistance=hardware.output_resistance,
        input_capacitance=hardware.input_capacitance,
        # A unity inverter has a noise gain of 2.
        inverter_gain=(1 + hardware.inverter_gain_error) / (1 + 2 * shortfall),
        inverter_delay=delay,
        opamp_gain=hardware.open_loop_gain or IDEAL_OPAMP_GAIN,
        open_loop_gain=hardware.open_loop_gain,
    )
    return replace(
        circuit,
        amplifier=amplifier,
        gain=circuit.gain / (1 + circuit.stage_gain * shortfall),
        offset=circuit.offset + hardware.offset,
        bias_current=circuit.bias_current + opamp_offset_current(circuit, hardware.offset),
    )


def opamp_offset_current(circuit: Circuit, offset: float | Array) -> Array:
    """An integrator's input offset lifts its virtual ground, which acts as this much extra bias current."""
    return offset * circuit.node_conductance * (circuit.topology == "virtual-ground")


def _stand_in_bandwidth(circuit: Circuit, hardware: Hardware) -> float | None:
    limited_opamp = circuit.topology == "virtual-ground" and (hardware.rail or hardware.output_resistance)
    if hardware.slew_rate or limited_opamp:
        return float(STAND_IN_SPEED / (2 * np.pi * circuit.time_constants.min()))
    return None
