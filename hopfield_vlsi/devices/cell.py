"""A neuron and its reset switch as SPICE text with fixed pins, whatever they are made of."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from hopfield_vlsi.devices.library import (
    from_pspice,
    needed_by,
    subcircuit_pins,
    without_idle_bins,
    without_slashes,
)
from hopfield_vlsi.errors import InputError, unknown
from hopfield_vlsi.model.neuron import OPAMP_GAIN, PROCESSES, Neuron, pin_bias
from hopfield_vlsi.spice import allowed
from hopfield_vlsi.spice.foreign import read_library
from hopfield_vlsi.spice.parts import Part

AMPLIFIER, SWITCH = "hopfield_amplifier", "hopfield_switch"
RAILS = ("ref", "vdd", "vss")
GATE_DRIVE = 1.5
"""The reset line starts this many supplies above the lower rail."""
_FOLDER = Path(__file__).with_name("cells")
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
    ``a b gate vss``. `library` holds all that they use."""

    neuron: Neuron
    name: str
    definitions: str
    library: str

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
    models = _models(neuron)
    if neuron.file is None:
        name = str(neuron.subckt).replace("-", "_")
        lines = models + read_library(_FOLDER / "neurons.cir").lines
        _check_process(neuron, models)
        switch = ["X1 a b gate vss mos_switch"]
    else:
        name, lines = _own_subcircuit(neuron, neuron.file, models)
        # Under an ohm when closed. ngspice's own switch snaps, with steps too short for many macromodels.
        switch = [f"B1 a b i=v(a,b)*v(gate,vss)/{neuron.supply - neuron.negative_supply:.6g}"]
    definitions = [
        f".subckt {AMPLIFIER} inp out nout {' '.join(RAILS)}",
        *(_opamp_stages if neuron.is_opamp else _neuron_stages)(neuron, name),
        *(".ends", "", f".subckt {SWITCH} a b gate vss", *switch, ".ends"),
    ]
    instances = [f"X1 a b c {' '.join(RAILS)} {AMPLIFIER}", f"X2 a b c vss {SWITCH}"]
    library = without_idle_bins(needed_by(definitions, lines), definitions + instances)
    allowed.check(definitions + library)  # as rewritten since they were read
    return Cell(neuron, name, "\n".join(definitions), "\n".join(library))


def _models(neuron: Neuron) -> list[str]:
    if neuron.library not in PROCESSES:
        return read_library(neuron.library, neuron.corner).lines if neuron.library else []
    if neuron.library == "generic":
        return read_library(_FOLDER / "generic.lib", neuron.corner).lines
    if not (path := os.environ.get("SKY130_LIB")):
        raise InputError(
            "library is sky130, but SKY130_LIB is not set; set it to the PDK's "
            'libs.tech/ngspice/sky130.lib.spice, or use library = "generic"'
        )
    return read_library(path, neuron.corner).lines + read_library(_FOLDER / "sky130.cir").lines


def _check_process(neuron: Neuron, models: list[str]) -> None:
    if not {"nfet", "pfet"} <= set(map(str.lower, subcircuit_pins(models))):
        raise InputError(
            f"{neuron.library} lacks the subcircuits nfet and pfet that the shipped neurons are made of; add "
            '`.subckt nfet d g s b w=1 l=1` and the same for pfet, in micrometres, or use library = "sky130"'
        )


def _own_subcircuit(neuron: Neuron, file: Path, models: list[str]) -> tuple[str, list[str]]:
    """Return the subcircuit's name, and the lines that define it and its models."""
    own = read_library(file).lines
    found = subcircuit_pins(own)
    if not found:
        raise InputError(f"{file} holds no .subckt; name the file that defines the neuron")
    if neuron.subckt is None and len(found) > 1:
        raise InputError(f"{file} holds the subcircuits {', '.join(found)}; choose one with subckt")
    names = {name.lower(): name for name in found}
    for twice in sorted(names.keys() & map(str.lower, subcircuit_pins(models)))[:1]:
        raise InputError(f"{file} and the library both define {twice}; rename yours, or remove library")
    name = names.get((neuron.subckt or next(iter(found))).lower())
    if name is None:
        raise InputError(f"{file}: {unknown('subcircuit', neuron.subckt, names)}")
    if len(found[name]) != len(neuron.pins):
        raise InputError(
            f"{name} has the {len(found[name])} pins {' '.join(found[name])}, but pins lists "
            f"{len(neuron.pins)} roles; give one role for each pin, in that order"
        )
    name, lines = name.replace("/", "_"), without_slashes(models + own)
    if neuron.dialect == "pspice":
        lines = needed_by([name], lines)
        settings = [line for line in lines if line.startswith(".options")]
        return name, settings + from_pspice(lines, name, len(neuron.pins))
    return name, lines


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
