"""Telling the wires of a netlist extracted from layout from the resistors that were meant."""

import re
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import log
from statistics import median

from scipy.cluster.hierarchy import DisjointSet

from hopfield_vlsi.spice.branches import Branch, Graph, reduced
from hopfield_vlsi.spice.listing import Element

_CONTRAST = 20
"""At a tap, the wire conducts at least this many times better than the synapse."""
_SURELY_WIRE = 0.005
"""Among wires, a resistor below this share of a typical synapse is one of them."""
_WORST_TRUNK = 0.25
"""A faulty segment within a line still counts as wire up to this share of a typical synapse."""
_SUBNODE = re.compile(r"([:#]\w+|\.[nt]\d+)$")
"""How extractors number the nodes along one net."""


@dataclass(frozen=True, eq=False)
class Wires:
    """The resistors that are only wire, and for each node along them the `pin` at which its line starts."""

    segments: list[Element] = field(default_factory=list)
    pin: dict[str, str] = field(default_factory=dict)


def find_wires(
    resistors: Sequence[Element],
    rows: Collection[str],
    pins: set[str],
    sensed: Container[str],
    longest: float,
) -> Wires:
    """Grow a line from each of the `pins`, which include the `rows`, and never join two of them.

    `longest` is the ohms of the design's longest wire. Without one, a netlist has wires if they fork at
    a node that is not `sensed`, as an op-amp's input is.
    """
    graph = reduced(resistors, pins)
    between = _reached(graph, rows, pins)
    taps = dict(_taps(graph, (node for node in between if node not in sensed), pins.difference(rows)))
    if not taps and not longest:
        return Wires()
    wire, synapse = map(median, zip(*taps.values(), strict=True)) if taps else (longest, longest)
    limit = max(_CONTRAST / 2 * wire * bool(taps), _SURELY_WIRE * synapse, 1.01 * longest)

    def order(part: Element) -> tuple[bool, int, float, str]:
        """Where a line is shorted to another, as by 1M for 1Meg, the least wire-like part is left over."""
        return ohms(part) > limit, len(_nets(part)), abs(log(ohms(part) / wire)), part.name

    def is_wire(part: Element) -> bool:
        trunk = len(_nets(part)) == 1 or all(node in taps or node in pins for node in part.nodes)
        return ohms(part) <= limit or (trunk and ohms(part) < _WORST_TRUNK * synapse)

    parts = {
        part for node in (*between, *rows) for branch in graph[node].values() for part in branch.elements
    }
    return _grown(sorted(filter(is_wire, parts), key=order), pins)


def _nets(part: Element) -> set[str]:
    return {_SUBNODE.sub("", node) for node in part.nodes}


def ohms(resistor: Element) -> float:
    return abs(1 / Branch.of(resistor).admittance)


def _reached(graph: Graph, rows: Collection[str], pins: Collection[str]) -> set[str]:
    """The nodes between the rows and whatever feeds them."""
    found, pending = set[str](), list(rows)
    while pending:
        fresh = [node for node in graph[pending.pop()] if node not in found and node not in pins]
        found.update(fresh)
        pending += fresh
    return found


def _taps(graph: Graph, nodes: Iterable[str], sources: set[str]) -> Iterator[tuple[str, tuple[float, float]]]:
    """Yield the ohms of the wire and of the synapse at each fork, unless an output resistance makes it."""
    for node in nodes:
        around = {other: abs(1 / branch.admittance) for other, branch in graph[node].items()}
        wires = {other: each for other, each in around.items() if _CONTRAST * each < max(around.values())}
        if wires and len(around) > 2 and sources.isdisjoint(wires):
            yield node, (min(wires.values()), max(around.values()))


def _grown(candidates: list[Element], pins: Collection[str]) -> Wires:
    """Kruskal's algorithm. What no pin reaches is no line."""
    lines = DisjointSet(node for part in candidates for node in part.nodes)
    starts, segments = {node: node for node in lines if node in pins}, []
    for part in candidates:
        a, b = (lines[node] for node in part.nodes)
        if a == b or a not in starts or b not in starts:
            segments.append(part)
            lines.merge(a, b)
            if start := starts.get(a) or starts.get(b):
                starts[lines[a]] = start
    pin = {node: starts[lines[node]] for node in lines if node not in pins and lines[node] in starts}
    return Wires([part for part in segments if lines[part.nodes[0]] in starts], pin)
