"""An edited deck's resistors and capacitors against the design's, whatever current they carry."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.finding import LISTED, Finding
from hopfield_vlsi.core.units import si
from hopfield_vlsi.spice.branches import Branch, Graph, reduced
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.listing import GROUND, Element, flatten
from hopfield_vlsi.spice.netlist import Netlist
from hopfield_vlsi.verification.diagnosis import resistor_change
from hopfield_vlsi.verification.kcl import RESIDUAL_LIMIT

_SHORT = 100  # times the lightest node's own conductance or capacitance
_SAME_VALUE = 1e-4  # closer than this, only the currents can tell
_INPUT = re.compile(r"(?:u|s|row)(\d+)(?:_\d+)?")
_OUTPUT = re.compile(r"vn?(\d+)")
_SYNAPSE = re.compile(r"r(\d+)_(\d+)")


class _Difference(NamedTuple):
    ends: tuple[str, str]
    designed: Branch
    found: Branch

    @property
    def excess(self) -> float:
        return self.found.admittance - self.designed.admittance


def compare_wiring(netlist: Netlist, edited: Deck, behavioural: bool) -> list[Finding]:
    """Compare what joins each pair of the design's nodes. Parts in series or in parallel count as one.

    A node is left out if it has other parts, such as controlled sources, that may stand for resistors.
    """
    circuit = netlist.circuit
    ours, theirs = flatten(netlist.deck).elements, flatten(edited).elements
    nodes = {GROUND, *(node for part in ours for node in part.nodes if "." not in node)}
    least = {"r": (circuit.capacitance / circuit.time_constants).min(), "c": circuit.capacitance.min()}
    findings = list[Finding]()
    for kind in "rc":
        (designed, usual), (found, attached) = (_graph(parts, kind, nodes) for parts in (ours, theirs))
        unknown = {node for node in nodes if attached.get(node, 0) > usual.get(node, 0)} - {GROUND}
        unknown |= nodes - attached.keys()
        differences = [
            difference
            for difference in _differences(designed, found, nodes - unknown, RESIDUAL_LIMIT * least[kind])
            if not (behavioural and _is_harmless_load(difference, circuit, _SHORT * least[kind]))
        ]
        findings += _resistor_findings(differences) if kind == "r" else map(_capacitor_finding, differences)
    return findings[:LISTED]


def _graph(parts: list[Element], kind: str, nodes: set[str]) -> tuple[Graph, dict[str, int]]:
    """Return the branches of one kind, and how many things on each of `nodes` are no branch between two."""
    others = dict[str, int]()
    for part in parts:
        for node in part.nodes:
            others[node] = others.get(node, 0) + (part.kind not in "rc" or part.value is None)
    kept = nodes | {node for node, count in others.items() if count}
    graph = reduced((part for part in parts if part.kind == kind and part.value is not None), kept)
    for node in nodes & others.keys():
        # A resistor that leads nowhere is an open circuit.
        others[node] += sum(end not in nodes and (end in kept or len(graph[end]) > 1) for end in graph[node])
    return graph, others


def _differences(designed: Graph, found: Graph, nodes: set[str], least: float) -> Iterator[_Difference]:
    absent = Branch(0.0)
    for a in sorted(nodes, key=lambda node: (len(node), node)):
        for b in designed[a] | found[a]:
            if a < b and b in nodes:
                difference = _Difference((a, b), designed[a].get(b, absent), found[a].get(b, absent))
                if abs(difference.excess) > least + _SAME_VALUE * difference.designed.admittance:
                    yield difference


def _is_harmless_load(difference: _Difference, circuit: Circuit, most: float) -> bool:
    """An output with no resistance takes any load in ngspice, but a short would still end a real chip."""
    a, b = difference.ends
    on_output = a == GROUND and bool(_OUTPUT.fullmatch(b))
    return on_output and not circuit.amplifier.output_resistance and difference.excess < most


def _resistor_findings(differences: list[_Difference]) -> Iterator[Finding]:
    """A resistor that is missing from one place and extra in the next has one end on the wrong node."""
    surplus = [each for each in differences if each.excess > 0][: LISTED**2]
    for lack in [each for each in differences if each.excess < 0][:LISTED]:
        moved = next((each for each in surplus if _is_moved(lack, each)), None)
        if moved is None:
            yield _finding(lack, resistor_change(lack.designed.admittance, lack.found.admittance))
            continue
        surplus.remove(moved)
        (right,), (wrong,) = set(lack.ends) - set(moved.ends), set(moved.ends) - set(lack.ends)
        change = f"hangs on {wrong} where the design has it on {right}"
        flipped = wrong.replace("vn", "v") == right.replace("vn", "v")
        yield _finding(lack, "is on the wrong polarity" if flipped else change)
    for each in surplus:
        yield _finding(each, resistor_change(each.designed.admittance, each.found.admittance))


def _is_moved(lack: _Difference, surplus: _Difference) -> bool:
    balanced = abs(lack.excess + surplus.excess) < _SAME_VALUE * surplus.excess
    return balanced and not lack.found.admittance and len({*lack.ends, *surplus.ends}) == 3


def _capacitor_finding(difference: _Difference) -> Finding:
    found, designed = (si(branch.admittance, "F") for branch in (difference.found, difference.designed))
    return _finding(difference, f"is {found} where the design has {designed}")


def _finding(difference: _Difference, change: str) -> Finding:
    """Name the part as the design's deck does or, if that has none there, as the edited one does."""
    a, b = difference.ends
    part = min(difference.designed.elements or difference.found.elements, key=lambda each: len(each.name))
    rows = [int(found[1]) for found in map(_INPUT.fullmatch, (a, b)) if found]
    columns = [int(found[1]) for found in map(_OUTPUT.fullmatch, (a, b)) if found]
    if difference.designed.admittance and (synapse := _SYNAPSE.fullmatch(part.name)):
        rows, columns = [int(synapse[1])], [int(synapse[2])]
    if part.kind == "r" and rows and columns:
        name = f"R{rows[0]}_{columns[0]}"
        return Finding(name, f"{name}, {columns[0]} into {rows[0]}, {change}", rows[0], columns[0])
    name = part.name.capitalize()
    place = f"from {b} to ground" if a == GROUND else f"between {a} and {b}"
    return Finding(name, f"{name}, {place}, {change}", next(iter(rows + columns), None))


def merged(currents: list[Finding], wiring: list[Finding]) -> list[Finding]:
    """Join both checks' findings. The wiring speaks for a node whose currents could name no part."""
    named = {finding.element for finding in currents}
    ends = {node for finding in wiring for node in re.findall(r"\w+", finding.message)}
    rows = {finding.neuron for finding in wiring}
    kept = [f for f in currents if not (f.ambiguous and (f.neuron in rows or f.element in ends))]
    return [finding for finding in wiring if finding.element not in named] + kept
