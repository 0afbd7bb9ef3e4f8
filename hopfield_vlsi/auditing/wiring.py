"""What is connected to each neuron's summing node."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from hopfield_vlsi.auditing.wires import Wires
from hopfield_vlsi.core.circuit import Topology
from hopfield_vlsi.spice.branches import Branch, Graph
from hopfield_vlsi.spice.listing import GROUND, Element

TRANSISTORS = "qmjz"


@dataclass(frozen=True, eq=False)
class Wiring:
    """A netlist with its probes and wires closed, and its resistors and capacitors reduced to branches.

    `supplies` are the volts, from `reference`, of ground and of the nodes that sources hold. `summing` and
    `state` name two nodes a neuron, the same ones on the passive topology. `devices` are, for each node, the
    parts on it that are no plain resistor, capacitor or current source, and `drivers` the voltage source that
    holds it against a supply. `named` maps the outputs that the user named. `drawn` has the nodes of
    each part on a wire, by name, as they were before the wires were closed. The `inner` parts are of an
    amplifier's own input stage.
    """

    elements: list[Element]
    supplies: dict[str, float]
    summing: list[str]
    state: list[str]
    resistors: Graph
    capacitors: Graph
    devices: dict[str, list[Element]]
    drivers: dict[str, Element]
    named: dict[str, int]
    wires: Wires
    drawn: dict[str, tuple[str, ...]]
    reference: float = 0.0
    inner: frozenset[Element] = frozenset()

    @property
    def size(self) -> int:
        return len(self.state)

    @cached_property
    def passive(self) -> bool:
        return self.summing == self.state

    @property
    def topology(self) -> Topology:
        return "passive" if self.passive else "virtual-ground"

    @property
    def sign(self) -> int:
        """What a current into a summing node does to the state: an integrator inverts."""
        return 1 if self.passive else -1

    def amperes(self, i: int) -> float:
        """What the current sources drive into a summing node."""
        return sum(source.admittance for source in self.currents[self.summing[i]])

    @property
    def has_semiconductors(self) -> bool:
        return any(element.kind in "d" + TRANSISTORS for element in self.elements)

    @cached_property
    def rails(self) -> list[float]:
        """The volts of the supplies. A control voltage, which is only sensed, powers no transistor."""
        if not self.has_semiconductors:
            return list(self.supplies.values())
        loaded = {GROUND, *(node for part in self.elements if part.kind != "v" for node in pins(part))}
        return [volts for node, volts in self.supplies.items() if node in loaded]

    @cached_property
    def neuron_at(self) -> dict[str, int]:
        return {node: i for nodes in (self.summing, self.state) for i, node in enumerate(nodes)}

    @cached_property
    def feeds(self) -> dict[str, list[int]]:
        """The rows that each node feeds through a resistor, if it is no supply and no neuron's own node."""
        rows = defaultdict(list)
        for i, summing in enumerate(self.summing):
            for node in self.resistors[summing]:
                if node not in self.supplies and node not in self.neuron_at:
                    rows[node].append(i)
        return dict(rows)

    @cached_property
    def currents(self) -> dict[str, list[Branch]]:
        """The current sources on each node, as amperes into it."""
        sources: dict[str, list[Branch]] = defaultdict(list)
        for element in self.elements:
            if (
                element.kind == "i"
                and element not in self.inner
                and (amperes := Branch.of(element).admittance)
            ):
                for node, sign in zip(element.nodes, (-1, 1), strict=True):
                    sources[node].append(Branch(sign * amperes, element))
        return sources

    @cached_property
    def loose_ends(self) -> list[tuple[str, str, Branch]]:
        """Each node that ends a resistor and touches no device, with that resistor's other end."""
        taken = {*self.devices, *self.supplies, *self.neuron_at}
        ends = ((end, links) for end, links in self.resistors.items() if len(links) == 1 and end not in taken)
        return [(end, *link) for end, links in ends for link in links.items()]

    @cached_property
    def held(self) -> dict[int, Element]:
        """The voltage source on each summing node that has one, as when an amplifier's pins are swapped."""
        return {i: self.drivers[node] for i, node in enumerate(self.summing) if node in self.drivers}

    def synapses_on(self, output: str) -> dict[int, float]:
        """The siemens from an output into each row that it feeds."""
        return {i: self.resistors[output][self.summing[i]].admittance for i in self.feeds.get(output, [])}

    def source_of(self, pin: str) -> tuple[str, Branch | None]:
        """Return the node that drives an output pin, with the output resistance between the two."""
        behind = [
            (node, branch)
            for node, branch in self.resistors[pin].items()
            if node in self.drivers and node not in self.supplies
            if node not in self.neuron_at and node not in self.feeds
        ]
        return behind[0] if len(behind) == 1 and not self.loads(pin) else (pin, None)

    def loads(self, node: str) -> list[Element]:
        """The devices that pass current at `node`, and do not only sense it."""
        return [element for element in self.devices.get(node, []) if node in pins(element)]


def device_outputs(elements: Iterable[Element]) -> set[str]:
    """The nodes that a device may drive: not a gate, a base or a clamp, which can be anywhere on a wire."""
    devices = (part for part in elements if part.value is None and part.kind != "d")
    return {n for part in devices for n in (part.nodes[:3:2] if part.kind in TRANSISTORS else pins(part))}


def pins(element: Element) -> tuple[str, ...]:
    """The nodes at which a device passes current."""
    return element.nodes[:2] if element.kind in "befgh" else element.nodes
