"""What differs from chip to chip: mismatch, offsets and faults.

Resistances, capacitances and bias currents are log-normal, with the nominal value as their mean and the
relative sigma asked for, so none changes sign and none is clipped. Offsets are normal. Each effect has its
own stream, in which a part's draw is addressed by its place in the circuit.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from hopfield_vlsi.core.arrays import Array, whole
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.compiling import compiled
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.hardware.amplifiers import opamp_offset_current
from hopfield_vlsi.hardware.draws import bits, log_normal, normal, uniform

MAX_SIGMA = 1000.0
NEURON_PARTS = 5
LEAK, CAPACITOR, BIAS, OFFSET, OPAMP_OFFSET, _SYNAPSE, _DIE, _FAULT = range(8)
_VARIATION_STREAM = 2

_kernel = compiled(fastmath={"contract"}, error_model="numpy")


class Sigmas(NamedTuple):
    """The random keys of a Hardware, for compiled code. The first four are sigmas of a logarithm."""

    resistor: float32
    die: float32
    capacitor: float32
    bias: float32
    offset: float32
    stuck_open: float
    stuck_short: float
    short_siemens: float
    key: uint64


def sigmas_of(hardware: Hardware, strongest: float, seed: int) -> Sigmas:
    """`strongest` is the siemens of the strongest nominal synapse."""
    widths = []
    for name in "resistor_sigma", "die_sigma", "capacitor_sigma", "bias_sigma":
        if (sigma := getattr(hardware, name)) > MAX_SIGMA:
            raise InputError(f"{name} is {sigma:g}; give a share, such as 0.01, of at most {MAX_SIGMA:g}")
        widths.append(float32(np.sqrt(np.log1p(sigma**2))))
    resistor, die, capacitor, bias = widths
    short = 1 / hardware.short_resistance if hardware.short_resistance else float(strongest)
    key = np.random.SeedSequence([whole("seed", seed), _VARIATION_STREAM]).generate_state(1, uint64)[0]
    faults = hardware.stuck_open, hardware.stuck_short, short
    return Sigmas(resistor, die, capacitor, bias, float32(hardware.offset_sigma), *faults, key)


def places(rows: Array, columns: Array, size: int) -> Array:
    """Return the addresses of the synapses from `columns` into `rows`."""
    return (rows.astype(np.int64) * size + columns).astype(np.uint32)


def varied(nominal: Circuit, hardware: Hardware, seed: int = 0, chip: int = 0) -> Circuit:
    """Return chip number `chip`. It depends on (seed, chip) alone."""
    if whole("chip", chip) >= 2**63:
        raise InputError(f"chip is {chip}; give a number below 2**63")
    spread = sigmas_of(hardware, np.abs(nominal.conductance.data).max(initial=0), seed)
    synapses = nominal.conductance.tocoo(copy=True)
    where = places(synapses.row, synapses.col, nominal.size)
    draw_synapses(spread, chip, where, nominal.conductance.data, synapses.data)
    neurons = np.array(
        [1 / nominal.leak_resistance, nominal.capacitance, nominal.bias_current, nominal.offset]
    )
    draw_neurons(spread, chip, neurons, own := np.empty((NEURON_PARTS, nominal.size)))
    with np.errstate(divide="ignore"):
        leak = 1 / own[LEAK]
    made = replace(
        nominal, conductance=synapses, leak_resistance=leak, capacitance=own[CAPACITOR], offset=own[OFFSET]
    )
    return replace(made, bias_current=own[BIAS] + opamp_offset_current(made, own[OPAMP_OFFSET]))


@_kernel
def draw_synapses(spread: Sigmas, chip: int, where: Array, nominal: Array, siemens: Array) -> None:
    """Fill `siemens` with a chip's signed conductances, given the `nominal` ones and their `places`."""
    key = bits(spread.key, chip)
    die, mismatch, faults = _die(spread, key), bits(key, _SYNAPSE), bits(key, _FAULT)
    for k in range(len(siemens)):
        siemens[k] = nominal[k] / (die * log_normal(mismatch, where[k], spread.resistor))
    if spread.stuck_open or spread.stuck_short:
        for k in range(len(siemens)):
            # The two faults take opposite ends, so that more of one leaves the other where it was.
            luck = uniform(faults, where[k])
            working = (
                np.sign(nominal[k]) * spread.short_siemens if 1 - luck < spread.stuck_short else siemens[k]
            )
            siemens[k] = 0.0 if luck < spread.stuck_open else working


@_kernel
def draw_neurons(spread: Sigmas, chip: int, nominal: Array, own: Array) -> None:
    """Fill `own`, shape (5, N), with a chip's LEAK siemens, CAPACITOR, BIAS, OFFSET and OPAMP_OFFSET.

    The first four rows of `nominal` are the same, as designed.
    """
    key = bits(spread.key, chip)
    die = _die(spread, key)
    for effect, width in (LEAK, spread.resistor), (CAPACITOR, spread.capacitor), (BIAS, spread.bias):
        stream, shared = bits(key, effect), die if effect == LEAK else float32(1)
        for i in range(own.shape[1]):
            factor = shared * log_normal(stream, i, width) if width else shared
            own[effect, i] = nominal[effect, i] / factor if effect == LEAK else nominal[effect, i] * factor
    for effect in OFFSET, OPAMP_OFFSET:
        stream = bits(key, effect)
        for i in range(own.shape[1]):
            own[effect, i] = spread.offset * normal(stream, i) if spread.offset else 0.0
    for i in range(own.shape[1]):
        own[OFFSET, i] += nominal[OFFSET, i]


@_kernel
def _die(spread: Sigmas, key: uint64) -> float32:
    return log_normal(bits(key, _DIE), 0, spread.die)
