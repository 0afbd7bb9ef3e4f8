"""What an amplifier draws at its own input, which is no part of the network around it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from hopfield_vlsi.auditing.wiring import Wiring, device_outputs
from hopfield_vlsi.chips.chip import Chip
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.devices.amplifier import Measured
from hopfield_vlsi.spice.branches import Graph
from hopfield_vlsi.spice.listing import Element


@dataclass(frozen=True, eq=False)
class Intake:
    """A design's ``[neuron]`` draws the `currents` at these `inputs`, which are its state plus its `shifts`.

    Its input capacitance is at most `farads`, and all is counted from a `reference` of so many volts.
    """

    inputs: Array
    currents: Array
    shifts: Array
    farads: float
    reference: float

    @classmethod
    def of(cls, chip: Chip) -> Intake | None:
        if not isinstance(chip.amplifier, Measured):
            return None
        stage, model = chip.amplifier.stage, chip.amplifier.stage.neuron
        loads = stage.boost is None  # a gain schedule puts an ideal stage in between
        shifts, farads = stage.threshold + chip.circuit.offset, float(model.input_capacitance.max())
        return cls(
            model.inputs, loads * model.input_current, shifts, loads * farads, stage.cell.neuron.middle
        )

    def amperes(self, i: int, state: Array) -> Array:
        return np.interp(state + self.shifts[i], self.inputs, self.currents)


def with_inputs_closed(wiring: Wiring, modelled: bool) -> Wiring:
    """Count the resistors and sources of an amplifier's input stage among its devices.

    Those that end on a supply may as well be the leak or the bias, and stay, unless a neuron is `modelled`
    with all that it draws.
    """
    drivers = defaultdict[str, set[str]](set)
    for part in wiring.elements:
        for node in device_outputs([part]) if part.value is None else ():
            drivers[node].add(part.instance)
    inner = {i: list(_input_parts(wiring, i, drivers, modelled)) for i in range(wiring.size)}
    if not (closed := frozenset(part for parts in inner.values() for part in parts)):
        return wiring
    devices = dict(wiring.devices)
    for i, parts in inner.items():
        if parts:
            devices[wiring.summing[i]] = list(dict.fromkeys([*devices.get(wiring.summing[i], []), *parts]))
    resistors, capacitors = (_without(g, wiring, closed) for g in (wiring.resistors, wiring.capacitors))
    return replace(wiring, devices=devices, resistors=resistors, capacitors=capacitors, inner=closed)


def _input_parts(wiring: Wiring, i: int, drivers: dict[str, set[str]], modelled: bool) -> Iterator[Element]:
    node = wiring.summing[i]
    main = max(wiring.capacitors[node].values(), key=lambda branch: branch.admittance, default=None)

    def holds(cell: str, part: Element) -> bool:
        return f"{part.instance}.".startswith(f"{cell}.")

    def listens(cell: str, end: str, but: Element) -> bool:
        return any(holds(cell, device) and device is not but for device in wiring.devices.get(end, []))

    def is_own(part: Element, end: str) -> bool:
        """Whether a part's other end is in the same amplifier, and no output that could feed a synapse."""
        cell = part.instance
        if end in wiring.supplies:
            return modelled or part.value is None
        if end in wiring.neuron_at or len(wiring.feeds.get(end, [])) > 1:
            return False
        if end.startswith(f"{cell}."):
            return modelled or part.kind != "r" or end not in drivers
        outside = any(not f"{each}.".startswith(f"{cell}.") for each in drivers.get(end, ()))
        return listens(cell, end, part) and not outside and end not in wiring.drivers

    graphs = wiring.resistors[node], wiring.capacitors[node]
    links = [(b.elements, [end]) for g in graphs for end, whole in g.items() for b in whole.side_by_side]
    single = [*(part for source in wiring.currents[node] for part in source.elements), *wiring.loads(node)]
    links += (([part], [end for end in part.nodes if end != node]) for part in single)
    for (part, *rest), ends in links:
        cell = part.instance
        if not cell or (main and holds(cell, max(main.elements, key=lambda each: each.value or 0))):
            continue
        beyond = [end for end in ends if modelled and end not in wiring.supplies]
        amplifies = any(listens(cell, each, part) for each in (node, *beyond))
        if amplifies and all(is_own(part, end) for end in ends) and all(holds(cell, each) for each in rest):
            yield from (part, *rest)


def _without(graph: Graph, wiring: Wiring, closed: frozenset[Element]) -> Graph:
    kept: Graph = defaultdict(dict, {node: dict(links) for node, links in graph.items()})
    for node in wiring.summing:
        for end, whole in graph[node].items():
            if rest := [branch for branch in whole.side_by_side if closed.isdisjoint(branch.elements)]:
                kept[node][end] = kept[end][node] = whole.joined(rest)
            else:
                del kept[node][end], kept[end][node]
    return kept
