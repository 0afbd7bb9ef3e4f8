"""From a design to the parts of one chip."""

from dataclasses import dataclass, replace

import numpy as np

from hopfield_vlsi.errors import UnsupportedError
from hopfield_vlsi.hardware.amplifiers import with_amplifiers
from hopfield_vlsi.hardware.noise import with_hardware_noise
from hopfield_vlsi.hardware.resistors import as_made
from hopfield_vlsi.hardware.scales import Scales
from hopfield_vlsi.hardware.synthesis import synthesize
from hopfield_vlsi.model.circuit import Amplifier, Circuit, Wires
from hopfield_vlsi.model.design import Design, Subject
from hopfield_vlsi.model.hardware import Hardware
from hopfield_vlsi.model.transient import Transient
lazy from hopfield_vlsi.hardware.variation import sample

MAX_NEURONS = 20_000
MAX_WIRED_SYNAPSES = 300_000


@dataclass(frozen=True, eq=False)
class Build:
    """A design in parts.

    `ideal` realises it exactly. `nominal` adds the effects that every chip has, and `notes` says what they
    changed. `transient` is the design's run in volts and amperes, with the hardware's noise.
    """

    design: Design
    ideal: Circuit
    nominal: Circuit
    scales: Scales
    transient: Transient
    notes: tuple[str, ...]

    def chip(self, seed: int = 0, number: int = 0) -> Circuit:
        """Return a chip with its own mismatch and faults. It depends on (seed, number) alone."""
        if not self.design.hardware.effects("random"):
            return self.nominal
        return sample(self.nominal, self.design.hardware, seed, number)


def build(design: Design | Subject) -> Build:
    """Build a design on behavioural amplifiers."""
    design = Design.of(design)
    if design.neuron:
        raise UnsupportedError("this job needs behavioural amplifiers; remove [neuron] from the design")
    model, hardware = design.model, design.hardware
    if model.size > MAX_NEURONS:
        raise UnsupportedError(
            f"a circuit may have {MAX_NEURONS:,} neurons, and this one has {model.size:,}; "
            "run it as a [network] on ideal hardware, with the ode or fast engine"
        )
    notes: list[str] = []
    if isinstance(model, Circuit):
        check_given_parts(model, design)
        ideal, scales = model, Scales.unity(model.size)
    else:
        ideal, scales = synthesize(model, hardware)
    nominal = ideal
    if hardware.effects("fixed"):
        wires = Wires(hardware.wire_resistance, hardware.wire_capacitance)
        nominal = replace(with_amplifiers(as_made(ideal, hardware), hardware), wires=wires)
        notes += changes_made(ideal, nominal, design)
    if nominal.wires.resistance and nominal.conductance.nnz > MAX_WIRED_SYNAPSES:
        raise UnsupportedError(
            f"wire_resistance is modelled up to {MAX_WIRED_SYNAPSES:,} synapses, "
            f"and this design has {nominal.conductance.nnz:,}"
        )
    transient = with_hardware_noise(scales.to_circuit(design.transient), nominal, hardware)
    return Build(design, ideal, nominal, scales, transient, tuple(notes))


def check_given_parts(circuit: Circuit, design: Design) -> None:
    if (circuit.amplifier, circuit.wires) != (Amplifier(), Wires()):
        raise UnsupportedError("a design's circuit has ideal amplifiers and wires; put the rest in Hardware")
    hardware = design.hardware
    if circuit.topology != hardware.topology:
        raise UnsupportedError('these parts are for virtual ground; set topology = "virtual-ground"')
    if hardware.unit_resistance:
        raise UnsupportedError("[circuit] parts are used as given; remove unit_resistance from [hardware]")
    if hardware.swing not in (Hardware.swing, circuit.swing):
        raise UnsupportedError(
            f"[circuit] parts are used as given, with a swing of {circuit.swing:g} V, but [hardware] or its "
            f"preset has {hardware.swing:g} V; give both the same swing"
        )


def changes_made(ideal: Circuit, nominal: Circuit, design: Design) -> list[str]:
    notes = []
    error = np.abs((nominal.conductance - ideal.conductance).data).max(initial=0)
    if (share := error and error / np.abs(ideal.conductance.data).max()) > 1e-12:
        notes.append(f"the hardware moves synapses by up to {100 * share:.3g}% of the strongest")
    if dropped := ideal.conductance.nnz - nominal.conductance.nnz:
        notes.append(f"{dropped} of {ideal.conductance.nnz} synapses are too weak to build and are left out")
    if nominal.amplifier.bandwidth and not design.hardware.amplifier_bandwidth:
        notes.append(f"no amplifier_bandwidth was given, so {nominal.amplifier.bandwidth:.3g} Hz stands in")
    return notes
