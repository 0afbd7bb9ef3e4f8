"""Cutting a large netlist into blocks of rows, because ngspice's own set-up grows faster than its input."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import chain

from scipy.cluster.hierarchy import DisjointSet

from hopfield_vlsi.auditing.passives import Passives
from hopfield_vlsi.auditing.wiring import Wiring, pins
from hopfield_vlsi.spice.blocks import even_blocks
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.listing import GROUND

PARTS_PER_BLOCK = 5000
_WORD = re.compile(r"[^\s(),]+")


@dataclass(frozen=True, eq=False)
class Block:
    """A deck with every amplifier and neuron, in which the `unloaded` outputs feed only these `rows`."""

    deck: Deck
    rows: range
    unloaded: frozenset[str] = frozenset()


def cut(netlist: Passives, wiring: Wiring) -> tuple[Block, list[Block]]:
    """Return a deck for measuring the amplifiers, and decks that between them hold every synapse.

    A small netlist is run whole. In a large one the synapses are taken out, and put back a few rows at a
    time from ngspice's flattened listing; but only those on voltage sources, which no load can bend.
    Wires are shorted out in every deck, so that no amplifier is blamed for their drop.
    """
    wires, (deck, listing, stand_ins) = wiring.wires, netlist.simulated()
    anchors = _anchors(wiring)
    whole = Block(
        Deck([deck, *stand_ins.values(), *anchors, *_shorts(wiring, wires.pin)]), range(wiring.size)
    )
    if len(listing) + len(stand_ins) <= 2 * PARTS_PER_BLOCK and not wires.segments:
        return whole, [whole]
    common = (node for node, rows in wiring.feeds.items() if len(rows) > 1)
    unloaded = frozenset(node for node in common if wiring.source_of(node)[0] in wiring.drivers)
    row_of = dict(_synapse_parts(wiring, unloaded))
    strays = (part.name for part in wiring.elements if part.kind == "c" and part.name in wiring.drawn)
    moved = {*row_of, *(part.name for part in wires.segments), *strays}
    by_row: list[list[str]] = [[] for _ in range(wiring.size)]
    others = {}
    for name, line in (listing | stand_ins).items():
        label, *words = line.split(maxsplit=3)
        if name not in moved or ":" in words[-1]:  # a subcircuit's own model cannot be used outside it
            others[name] = line
        elif name in row_of:
            by_row[row_of[name]].append(
                " ".join([label, *(wires.pin.get(n, n) for n in words[:2]), words[2]])
            )
    if (shared := deck.without(listing.keys() - others.keys(), listing.keys() & others.keys())) is None:
        return whole, [whole]
    touched = {word for line in others.values() for word in _WORD.findall(line)}
    shared = Deck(
        [shared, *(s for n, s in stand_ins.items() if n in others), *anchors, *_shorts(wiring, touched)]
    )
    count = min(wiring.size, 1 + len(row_of) // max(PARTS_PER_BLOCK, 2 * len(others)))
    spans = even_blocks(wiring.size, count)
    blocks = [Block(Deck([shared, *chain(*(by_row[i] for i in rows))]), rows, unloaded) for rows in spans]
    return Block(shared, range(0), unloaded), blocks


def _shorts(wiring: Wiring, nodes: Container[str]) -> list[str]:
    """A zero-volt source from each of the `nodes` that is on a wire to the start of that wire."""
    taps = enumerate(wiring.wires.pin.items())
    return [f"Vaudit_wire{k} {tap} {pin} 0" for k, (tap, pin) in taps if tap in nodes]


def _anchors(wiring: Wiring) -> list[str]:
    """A teraohm to ground from each island that only capacitors reach, as extracted layouts have many."""
    nets = DisjointSet([GROUND, *(node for part in wiring.elements for node in pins(part))])
    links = (pins(part) for part in wiring.elements if part.kind != "c")
    for nodes in chain(links, [(GROUND, *wiring.neuron_at)]):
        for node in nodes[1:]:
            nets.merge(nodes[0], node)
    islands = sorted(min(net) for net in nets.subsets() if GROUND not in net)
    return [f"Raudit_island{k} {node} 0 1e12" for k, node in enumerate(islands)]


def _synapse_parts(wiring: Wiring, outputs: frozenset[str]) -> Iterator[tuple[str, int]]:
    """Yield the name and row of each resistor on those outputs, and of capacitors on strings and wires."""
    for i, summing in enumerate(wiring.summing):
        strays = (part for branch in wiring.capacitors[summing].values() for part in branch.elements)
        yield from ((part.name, i) for part in strays if part.name in wiring.drawn)
        for output, branch in wiring.resistors[summing].items():
            for part in branch.elements if output in outputs else ():
                yield part.name, i
                for node in part.nodes:
                    if node != summing and node != output and node in wiring.capacitors:
                        yield from ((c.name, i) for b in wiring.capacitors[node].values() for c in b.elements)
