"""Cutting a large netlist into blocks of rows, because ngspice's own set-up grows faster than its input."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from hopfield_vlsi.auditing.wiring import Wiring
from hopfield_vlsi.spice.references import positional

PARTS_PER_BLOCK = 5000


@dataclass(frozen=True, eq=False)
class Block:
    """A deck with every amplifier and neuron, in which the `shed` outputs feed only these `rows`."""

    lines: Sequence[str]
    rows: range
    shed: frozenset[str] = frozenset()


def cut(deck: Sequence[str], listing: Sequence[str], wiring: Wiring) -> tuple[Block, list[Block]]:
    """Return a deck for measuring the amplifiers, and decks that between them hold every synapse.

    A small netlist is run whole. In a large one the synapses are taken out, and put back a few rows at a
    time from ngspice's flattened `listing`; but only those on voltage sources, which no load can bend.
    """
    whole = Block(deck, range(wiring.size))
    if len(listing) <= 2 * PARTS_PER_BLOCK:
        return whole, [whole]
    common = (node for node, rows in wiring.feeds.items() if len(rows) > 1)
    shed = frozenset(node for node in common if wiring.is_driven(wiring.source_of(node)[0]))
    row_of = dict(_synapse_parts(wiring, shed))
    by_row: list[list[str]] = [[] for _ in range(wiring.size)]
    others = []
    for line in listing:
        name = line.partition(" ")[0]
        if name in row_of and ":" not in line:  # a subcircuit's own model cannot be used outside it
            by_row[row_of[name]].append(line)
        elif name[0] != ".":
            others.append(name)
    if (shared := _without(deck, row_of, others)) is None:
        return whole, [whole]
    count = min(wiring.size, 1 + len(row_of) // max(PARTS_PER_BLOCK, 2 * len(others)))
    spans = (range(wiring.size * k // count, wiring.size * (k + 1) // count) for k in range(count))
    blocks = [Block([*shared, *(line for i in rows for line in by_row[i])], rows, shed) for rows in spans]
    return Block(shared, range(0), shed), blocks


def _without(deck: Sequence[str], unwanted: Iterable[str], wanted: Iterable[str]) -> list[str] | None:
    """Drop the statements that make the `unwanted` parts; None if one of those makes a `wanted` part too."""
    scopes, statements, called = [""], [], {}
    for line in deck:
        word = line.split(maxsplit=1)[0].lower()
        statements.append((scopes[-1], word))
        if word == ".subckt":
            scopes.append(positional(line)[1])
        elif word == ".ends":
            scopes.pop()
        elif word[0] == "x":
            called[scopes[-1], word] = positional(line)[-1]

    def makers(name: str) -> Iterator[tuple[str, str]]:
        """Yield the statement at each level of a flattened name, such as ``r.x1.r7``."""
        scope = ""
        for word in name.split(".")[1:] or [name]:
            yield scope, word
            scope = called.get((scope, word), "?")

    needed = {statement for name in wanted for statement in makers(name)}
    dropped = {next((each for each in makers(name) if each not in needed), None) for name in unwanted}
    if not dropped <= set(statements):
        return None
    return [line for line, statement in zip(deck, statements, strict=True) if statement not in dropped]


def _synapse_parts(wiring: Wiring, outputs: frozenset[str]) -> Iterator[tuple[str, int]]:
    """Yield the name and row of each resistor on those outputs, and of capacitors inside strings of them."""
    for i, summing in enumerate(wiring.summing):
        for output, branch in wiring.resistors[summing].items():
            for part in branch.elements if output in outputs else ():
                yield part.name, i
                for node in part.nodes:
                    if node != summing and node != output and node in wiring.capacitors:
                        yield from ((c.name, i) for b in wiring.capacitors[node].values() for c in b.elements)
