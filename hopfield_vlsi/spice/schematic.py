"""A small circuit, or one neuron of a large one, drawn as its rows of the crossbar.

Names, nodes and values are those of the netlist's own parts.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from schemdraw import Drawing
from schemdraw import elements as symbols
from scipy import sparse

from hopfield_vlsi.core.circuit import Circuit, Wires
from hopfield_vlsi.core.units import si
from hopfield_vlsi.pages.page import Picture, Section, Suspect
from hopfield_vlsi.pages.style import VERDICT_COLOURS
from hopfield_vlsi.spice import parts
from hopfield_vlsi.spice.parts import Part

Point = tuple[float, float]
MOST_SYNAPSES = 6
_WHOLE_CIRCUIT = 3
_SYMBOLS = {"R": (symbols.Resistor, "Ω"), "C": (symbols.Capacitor, "F"), "I": (symbols.SourceI, "A")}
_COLUMN, _SHUNT = 2.5, 2.7
_ROW = {"passive": 3.9, "virtual-ground": 5.8}
_RISE = 2.3  # from a row up to where its synapses tap their columns
_JOG = 0.45
_FONT, _LEADING = 10, 0.52
_FAINT = "#8a929b"


def schematic_section(
    circuit: Circuit,
    origin: str,
    suspects: Sequence[Suspect] = (),
    named: Sequence[str] = (),
    measured: bool = False,
) -> Section:
    """A small circuit whole; else the first suspect neuron, or the busiest. `named` parts are suspect."""
    blamed = [i for _, i, _ in suspects if i is not None]
    neuron = blamed[0] if blamed else int(np.diff(circuit.conductance.indptr).argmax())
    whole = circuit.size <= _WHOLE_CIRCUIT
    rows = range(circuit.size) if whole else [neuron]
    red = [*named, *(circuit.synapse.name(i, j) for _, i, j in suspects if i is not None and j is not None)]
    sentences = [
        f"The whole circuit, {origin}." if whole else f"Neuron {neuron} of {circuit.size:,}, {origin}.",
        "Each column is the output of the same name; vn is the inverse of v.",
        "Suspect parts are red." * bool(red),
        "Ground stands for the reference." * measured,
        "The crossbar's wire segments are left out." * (circuit.wires != Wires()),
    ]
    picture = Picture(" ".join(filter(None, sentences)), lambda: schematic(circuit, rows, red, measured))
    return Section("Schematic", picture=picture)


def schematic(
    circuit: Circuit, rows: Sequence[int], suspects: Sequence[str] = (), measured: bool = False
) -> Drawing:
    """Draw the neurons `rows`, each with its suspect and strongest synapses. Suspect parts are red.

    With `measured`, the amplifier is a block that stands for a transistor-level neuron.
    """
    shown = replace(circuit, conductance=_chosen_synapses(circuit, rows, suspects), wires=Wires())
    synapses = list(parts.synapses(shown))
    nets = sorted({part.nodes[0] for part in synapses}, key=lambda net: (int(net.lstrip("vn")), net))
    named = {part.name: part for part in parts.neurons(circuit, controlled=False)}
    sheet, pitch = _Sheet(suspects, measured), _ROW[circuit.topology]
    for k, net in enumerate(nets):
        column = symbols.Line().endpoints(
            (k * _COLUMN, _RISE + 0.7), (k * _COLUMN, _RISE - (len(rows) - 1) * pitch)
        )
        sheet.drawing.add(column.color(_FAINT))
        sheet.terminal((k * _COLUMN, _RISE + 0.7), net, "top")
    for place, i in enumerate(rows):
        y, x = -place * pitch, len(nets) * _COLUMN
        taps = [(nets.index(p.nodes[0]) * _COLUMN, p) for p in synapses if f"R{i}_" in p.name]
        sheet.row(taps, x, y)
        if (count := circuit.conductance[[i]].nnz) > len(taps):
            sheet.text((_JOG, y - 0.6), f"{len(taps)} of its {count:,} synapses")
        node = sheet.passive_node if circuit.topology == "passive" else sheet.integrator
        x = node([named.get(f"{kind}{i}") for kind in ("Ibias", "Rleak", "C")], i, x, y)
        sheet.amplifier(named[f"Xn{i}"], x, y)
    return sheet.drawing


def _chosen_synapses(circuit: Circuit, rows: Sequence[int], suspects: Sequence[str]) -> sparse.csr_array:
    chosen = sparse.lil_array(circuit.conductance.shape)
    for i in rows:
        row = circuit.conductance[[i]]
        blamed = [circuit.synapse.name(i, j) in suspects for j in row.indices]
        first = np.lexsort((-np.abs(row.data), np.logical_not(blamed)))[:MOST_SYNAPSES]
        chosen[i, row.indices[first]] = row.data[first]
    return chosen.tocsr()


class _Sheet:
    """Each stage of a neuron starts at (x, y) on its row, and returns the x at which it ends."""

    def __init__(self, suspects: Sequence[str], measured: bool) -> None:
        self.drawing = Drawing(
            canvas="svg", show=False, fontsize=_FONT, lw=1.2, inches_per_unit=0.36, margin=0.5
        )
        self.suspects, self.measured = suspects, measured

    def row(self, taps: Sequence[tuple[float, Part]], end: float, y: float) -> None:
        for x, part in taps:
            self.dot((x, y + _RISE))
            self.wire((x, y + _RISE), (x + _JOG, y + _RISE))
            self.part(part, (x + _JOG, y + _RISE), (x + _JOG, y), (x + _JOG + 0.35, y + _RISE / 2))
        feet = sorted(x + _JOG for x, _ in taps)
        for x in feet[1:]:
            self.dot((x, y))
        self.wire((min(feet, default=end), y), (end, y))

    def passive_node(self, shunts: Sequence[Part | None], i: int, x: float, y: float) -> float:
        for k, part in enumerate(shunts):
            if part:
                self.shunt(part, x + k * _SHUNT, y)
        end = x + len(shunts) * _SHUNT
        self.wire((x, y), (end, y))
        self.text((x + _SHUNT, y + 0.4), f"u{i}")
        return end

    def integrator(self, shunts: Sequence[Part | None], i: int, x: float, y: float) -> float:
        source, *feedback = shunts
        left = x + _SHUNT
        if source:
            self.shunt(source, x, y)
        self.wire((x, y), (left + 0.5, y))
        opamp = self.drawing.add(symbols.Opamp().right().anchor("in1").at((left + 0.5, y)))
        self.wire(opamp.in2, (left, opamp.in2.y), (left, y - 1.7))
        self.ground((left, y - 1.7))
        right, low = left + 3.6, y
        self.wire(opamp.out, (right, opamp.out.y), (right, y), (right + 1, y))
        for part in filter(None, feedback):
            high = low + 1.25
            self.dot((left, low))
            self.dot((right, low))
            self.wire((left, low), (left, high))
            self.wire((right, low), (right, high))
            self.part(part, (left, high), (right, high), (left + 0.1, high + 0.58), " ")
            low = high
        self.text((left - 0.8, y + 0.35), f"s{i}")
        self.text((right + 0.15, y + 0.35), f"u{i}")
        return right + 1

    def amplifier(self, part: Part, x: float, y: float) -> None:
        """One subcircuit gives both outputs: the triangle, or a block where it is made of transistors."""
        _, output, inverse = part.nodes
        if self.measured:
            corners, edge = [(0, 0.9), (2.4, 0.9), (2.4, -0.9), (0, -0.9)], 2.4
            self.text((x + 0.25, y), "measured\nneuron")
        else:
            corners, edge = [(0, 1), (2, 0), (0, -1)], 1.0
            law = str(part.value).partition("_amplifier")[0].replace("_", "-")
            self.text((x, y - 1.4), f"{law}, {si(dict(part.parameters)['gain'])}/V")
        self.wire(*((x + dx, y + dy) for dx, dy in [*corners, corners[0]]), colour=self.colour(part))
        self.text((x, y + 1.35), part.name, self.colour(part))
        for net, level in (output, y + 0.5), (inverse, y - 0.5):
            self.wire((x + edge, level), (x + 3.2, level))
            self.terminal((x + 3.2, level), net, "right")
        self.drawing.add(symbols.Dot(open=True, radius=0.13).at((x + edge + 0.17, y - 0.5)))

    def shunt(self, part: Part, x: float, y: float) -> None:
        """A part from the row to ground. A source's arrow follows its netlist line."""
        ends = (x, y), (x, y - 2)
        start, end = ends[::-1] if part.nodes[0] == "0" else ends
        self.part(part, start, end, (x + 0.58, y - 1))
        self.dot(ends[0])
        self.ground(ends[1])

    def part(self, part: Part, start: Point, end: Point, label: Point, gap: str = "\n") -> None:
        symbol, unit = (symbols.Memristor, "Ω") if part.cell_ohms else _SYMBOLS[part.name[0]]
        self.drawing.add(symbol().endpoints(start, end).color(self.colour(part)))
        self.text(
            label, f"{part.name}{gap}{si(part.cell_ohms or float(part.value), unit)}", self.colour(part)
        )

    def colour(self, part: Part) -> str:
        return VERDICT_COLOURS["fail"] if part.name in self.suspects else "black"

    def wire(self, *points: Point, colour: str = "black") -> None:
        for start, end in pairwise(points):
            if tuple(start) != tuple(end):
                self.drawing.add(symbols.Line().endpoints(start, end).color(colour))

    def text(self, at: Point, text: str, colour: str = "black") -> None:
        """Line by line, since schemdraw sets lines so close that an underscore meets the next one."""
        lines = text.split("\n")
        for k, line in enumerate(lines):
            place = at[0], at[1] + _LEADING * ((len(lines) - 1) / 2 - k)
            self.drawing.add(
                symbols.Label().right().at(place).label(line, halign="left", ofst=0, color=colour)
            )

    def dot(self, at: Point) -> None:
        self.drawing.add(symbols.Dot().at(at))

    def ground(self, at: Point) -> None:
        self.drawing.add(symbols.Ground(lead=False).right().at(at))

    def terminal(self, at: Point, net: str, side: str) -> None:
        self.drawing.add(symbols.Dot(open=True).right().at(at).label(net, loc=side))
