"""A neuron and its reset switch as subcircuits with fixed pins, whatever they are made of."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from hopfield_vlsi.core.neuron import OPAMP_GAIN, PROCESSES, Neuron, pin_bias, role_named
from hopfield_vlsi.devices.library import least_length, used_part, without_idle_bins, without_slashes
from hopfield_vlsi.devices.multipliers import with_multipliers
from hopfield_vlsi.devices.pspice import from_pspice
from hopfield_vlsi.errors import InputError, unknown
from hopfield_vlsi.spice.deck import Deck, Remark, check
from hopfield_vlsi.spice.dialects import needs_pspice
from hopfield_vlsi.spice.foreign import read_library
from hopfield_vlsi.spice.parts import Part

AMPLIFIER, SWITCH = "hopfield_amplifier", "hopfield_switch"
RAILS = ("ref", "vdd", "vss")
GATE_DRIVE = 1.5
"""The reset line starts this many supplies above the lower rail."""
_FOLDER = Path(__file__).with_name("cells")
_SIZE = re.compile(r"\b([np]fet) (w=\S+) l=(\S+)")
_NODES = {
    "input": "inp",
    "output": "out",
    "inverse": "nout",
    "reference": "ref",
    "supply": "vdd",
    "ground": "vss",
}


@dataclass(frozen=True, eq=False)
class Cell:
    """`definitions` holds AMPLIFIER, with the pins ``inp out nout ref vdd vss``, and SWITCH, with the pins
    ``a b gate vss``. `library` holds all that they use, and is `translated` if that was PSpice."""

    neuron: Neuron
    name: str
    definitions: Deck
    library: Deck
    translated: bool
    miswired: str | None
    """A pin whose own name belies its role, if there is one."""

    @property
    def rails(self) -> tuple[float, float]:
        """The lower and upper supply, in volts from the reference."""
        return self.neuron.negative_supply - self.neuron.middle, self.neuron.supply - self.neuron.middle

    def supplies(self) -> list[Part]:
        volts = self.neuron.middle, self.neuron.supply, self.neuron.negative_supply
        return [
            Part(name, (rail, "0"), each)
            for name, rail, each in zip(("Vref", "Vdd", "Vss"), RAILS, volts, strict=True)
        ]

    def reset(self, edge: float) -> Part:
        """The line that holds the switches closed for the operating point, and opens them in `edge` s."""
        low, high = self.rails
        return Part("Vreset", ("reset", "vss"), f"PWL(0 {GATE_DRIVE * (high - low):.6g} {edge:.3g} 0)")


@lru_cache(maxsize=8)  # by identity, so the files are read again for each design that is loaded
def cell_of(neuron: Neuron) -> Cell:
    models, translated, miswired = _models(neuron), False, None
    if neuron.file is None:
        name, library = str(neuron.subckt).replace("-", "_"), _shipped(neuron, models)
        switch = "X1 a b gate vss mos_switch"
    else:
        name, own = _own_subcircuit(neuron, neuron.file, models)
        library = without_slashes(Deck([models, own]))
        miswired = _miswired(neuron, library.subcircuits[name.lower()].pins)
        # ngspice's own dialect would read LIMIT(x, low, high) as a constant, and say nothing.
        if translated := neuron.dialect == "pspice" or needs_pspice(used_part(name, without_slashes(own))):
            library = from_pspice(library, name, len(neuron.pins))
        # Under an ohm when closed. ngspice's own switch snaps, with steps too short for many macromodels.
        switch = f"B1 a b i=v(a,b)*v(gate,vss)/{neuron.supply - neuron.negative_supply:.6g}"
    stages = (_opamp_stages if neuron.is_opamp else _neuron_stages)(neuron, name)
    amplifier = f".subckt {AMPLIFIER} inp out nout {' '.join(RAILS)}", *stages, ".ends"
    definitions = Deck([*amplifier, Remark(""), f".subckt {SWITCH} a b gate vss", switch, ".ends"])
    users = Deck([definitions, f"X1 a b c {' '.join(RAILS)} {AMPLIFIER}", f"X2 a b c vss {SWITCH}"])
    library = without_idle_bins(with_multipliers(used_part(definitions.text, library)), users)
    for _, statement in Deck([definitions, library]).walk():
        check(statement)  # as rewritten since it was read
    return Cell(neuron, name, definitions, library, translated, miswired)


def _models(neuron: Neuron) -> Deck:
    if neuron.library not in PROCESSES:
        return read_library(neuron.library, neuron.corner) if neuron.library else Deck()
    if neuron.library == "generic":
        return read_library(_FOLDER / "generic.lib", neuron.corner)
    if not (path := os.environ.get("SKY130_LIB")):
        raise InputError(
            "library is sky130, but SKY130_LIB is not set; set it to the PDK's "
            'libs.tech/ngspice/sky130.lib.spice, or use library = "generic"'
        )
    return Deck([read_library(path, neuron.corner), read_library(_FOLDER / "sky130.cir")])


def _shipped(neuron: Neuron, models: Deck) -> Deck:
    if not {"nfet", "pfet"} <= models.subcircuits.keys():
        raise InputError(
            f"{neuron.library} lacks the subcircuits nfet and pfet that the shipped neurons are made of; add "
            '`.subckt nfet d g s b w=1 l=1` and the same for pfet, in micrometres, or use library = "sky130"'
        )
    least = {device: round(1e6 * least_length(device, models), 6) for device in ("nfet", "pfet")}

    def lengthened(size: re.Match[str]) -> str:
        return f"{size[1]} {size[2]} l={max(float(size[3]), least[size[1]]):g}"

    return Deck([models, read_library(_FOLDER / "neurons.cir").rewritten(partial(_SIZE.sub, lengthened))])


def _own_subcircuit(neuron: Neuron, file: Path, models: Deck) -> tuple[str, Deck]:
    """Return the subcircuit's name, and all that its file defines."""
    own = read_library(file)
    if not (found := own.subcircuits):
        raise InputError(f"{file} holds no .subckt; name the file that defines the neuron")
    if neuron.subckt is None and len(found) > 1:
        names = ", ".join(each.name for each in found.values())
        raise InputError(f"{file} holds the subcircuits {names}; choose one with subckt")
    if twice := found.keys() & models.subcircuits.keys():
        raise InputError(f"{file} and the library both define {min(twice)}; rename yours, or remove library")
    if not (chosen := found.get((neuron.subckt or next(iter(found))).lower())):
        raise InputError(f"{file}: {unknown('subcircuit', neuron.subckt, found)}")
    if len(chosen.pins) != len(neuron.pins):
        raise InputError(
            f"{chosen.name} has the {len(chosen.pins)} pins {' '.join(chosen.pins)}, but pins lists "
            f"{len(neuron.pins)} roles; give one role for each pin, in that order"
        )
    return chosen.name.replace("/", "_"), own


def _miswired(neuron: Neuron, pins: list[str]) -> str | None:
    for pin, role in zip(pins, neuron.pins, strict=True):
        # A neuron's one output may well be its inverse, so only the supplies are sure.
        if (named := role_named(pin)) in ("supply", "ground") and named != role:
            return f"pins gives its pin {pin} the role {role!r}"
    return None


def _neuron_stages(neuron: Neuron, name: str) -> Iterator[str]:
    """An output that the subcircuit lacks comes from an ideal inverter."""
    yield from _instance("neuron", neuron, name, _NODES)
    for role, made, given in ("inverse", "nout", "out"), ("output", "out", "nout"):
        if role not in neuron.pins:
            yield f"Einvert {made} ref ref {given} 1"


def _opamp_stages(neuron: Neuron, name: str) -> Iterator[str]:
    """A non-inverting stage that saturates, and a unity inverter."""
    ohms = neuron.load
    yield from _instance("gain", neuron, name, _NODES | {"plus": "inp", "minus": "back"})
    yield f"Rback out back {ohms:.6g}"
    yield f"Rground back ref {ohms / ((neuron.gain or OPAMP_GAIN) - 1):.6g}"
    yield from _instance("invert", neuron, name, _NODES | {"plus": "level", "minus": "sum", "output": "nout"})
    yield f"Rin out sum {ohms:.6g}"
    yield f"Rout sum nout {ohms:.6g}"
    yield f"Rlevel level ref {ohms / 2:.6g}"  # cancels the bias current, and lets some macromodels converge


def _instance(label: str, neuron: Neuron, name: str, nodes: dict[str, str]) -> Iterator[str]:
    wired = [nodes.get(role, f"{label}{k}") for k, role in enumerate(neuron.pins)]
    yield f"X{label} {' '.join(wired)} {name}"
    for role, node in zip(neuron.pins, wired, strict=True):
        if role == "open":
            yield f"R{node} {node} ref 1e12"
        elif (bias := pin_bias(role)) is not None:
            source = (
                f"V{node} {node} 0" if bias.units == "V" else f"I{node} {'vdd' if bias > 0 else 'vss'} {node}"
            )
            yield f"{source} {float(bias)!r}"
