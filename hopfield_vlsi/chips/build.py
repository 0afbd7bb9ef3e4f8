"""Building a chip: synthesis, then one pass for each thing that the technology does to its parts."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from hopfield_vlsi.cells.amplifier import Amplifier
from hopfield_vlsi.cells.behavioural import Behavioural
from hopfield_vlsi.cells.synapses import synapse_of
from hopfield_vlsi.chips.chip import Chip
from hopfield_vlsi.core.circuit import Circuit, Wires
from hopfield_vlsi.core.design import Design, Designed
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.errors import UnsupportedError
from hopfield_vlsi.hardware.resistors import drifted, rounded
lazy from hopfield_vlsi.devices.amplifier import Measured

MAX_NEURONS = 20_000
MAX_WIRED_SYNAPSES = 300_000

type Pass = Callable[[Chip], Chip]


def build(design: Designed) -> Chip:
    """Choose a design's parts, and apply to them what its hardware does on every chip.

    Returns
    -------
    Chip
        The nominal chip, in SI units. Its `sample` gives chips with mismatch.

    Examples
    --------
    >>> network = hv.Network([[0, 1], [0.37, 0]])
    >>> chip = hv.build(hv.Design(network, hardware=hv.Hardware(resistor_series="E6")))
    >>> [round(1e-3 / siemens) for siemens in chip.nominal.conductance.data]  # kilohms
    [100, 330]
    """
    design = Design.of(design)
    # Only a real neuron's parts depend on the transient.
    chip = design.parts or _nominal(design.model, design.hardware, design if design.neuron else None)
    assert isinstance(chip, Chip)
    return replace(chip, design=design, seed=0, number=None)


@lru_cache(maxsize=2)  # a study asks again for each chunk and case, as built and on ideal hardware
def _nominal(model: Network | Circuit, hardware: Hardware, whole: Design | None) -> Chip:
    design = whole or Design(model, hardware=hardware)
    if design.model.size > MAX_NEURONS:
        raise UnsupportedError(
            f"a circuit may have {MAX_NEURONS:,} neurons, and this one has {design.model.size:,}; "
            "run it as a [network] on ideal hardware, with the ode or fast engine"
        )
    cell: type[Amplifier[Any, Any]] = Measured if design.neuron else Behavioural
    amplifier, ideal, scales, notes = cell.synthesize(design)
    chip = Chip(design, ideal, ideal, ideal, scales, amplifier, tuple(notes))
    for step in PASSES if design.neuron or design.hardware.effects("fixed") else ():
        chip = step(chip)
    return replace(chip, built=chip.nominal)


def on_parts(change: Callable[[Circuit, Hardware], Circuit]) -> Pass:
    """Make a pass of a function of the nominal circuit and the hardware."""
    return lambda chip: replace(chip, nominal=change(chip.nominal, chip.design.hardware))


def _with_synapses(circuit: Circuit, hardware: Hardware) -> Circuit:
    cell = synapse_of(hardware)
    cell.check(circuit.swing)
    return circuit if cell == circuit.synapse else replace(circuit, synapse=cell)


def _with_amplifiers(chip: Chip) -> Chip:
    return on_parts(chip.amplifier.fitted)(chip)


def _with_wires(circuit: Circuit, hardware: Hardware) -> Circuit:
    if hardware.wire_resistance and circuit.conductance.nnz > MAX_WIRED_SYNAPSES:
        raise UnsupportedError(
            f"wire_resistance is modelled up to {MAX_WIRED_SYNAPSES:,} synapses, "
            f"and this design has {circuit.conductance.nnz:,}"
        )
    wires = Wires(hardware.wire_resistance, hardware.wire_capacitance)
    return circuit if wires == circuit.wires else replace(circuit, wires=wires)


def _with_notes(chip: Chip) -> Chip:
    """Say what the passes before have changed."""
    ideal, nominal, notes = chip.ideal.conductance, chip.nominal.conductance, list(chip.notes)
    error = np.abs((nominal - ideal).data).max(initial=0)
    if (share := error and error / np.abs(ideal.data).max()) > 1e-12:
        notes.append(f"the hardware moves synapses by up to {100 * share:.3g}% of the strongest")
    if dropped := ideal.nnz - nominal.nnz:
        notes.append(f"{dropped} of {ideal.nnz} synapses are too weak to build and are left out")
    if (hertz := chip.nominal.amplifier.bandwidth) and not chip.design.hardware.amplifier_bandwidth:
        notes.append(f"no amplifier_bandwidth was given, so {hertz:.3g} Hz stands in")
    return replace(chip, notes=tuple(notes))


PASSES: tuple[Pass, ...] = (
    on_parts(rounded),
    on_parts(drifted),
    on_parts(_with_synapses),
    _with_amplifiers,
    on_parts(_with_wires),
    _with_notes,
)
