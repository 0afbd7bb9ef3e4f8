"""What is connected to each neuron's summing node, from the flattened parts alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from scipy.cluster.hierarchy import DisjointSet

from hopfield_vlsi.auditing.branches import Branch, Graph, reduced
from hopfield_vlsi.auditing.nodes import Neuron
from hopfield_vlsi.errors import InputError, UnsupportedError
from hopfield_vlsi.model.circuit import Topology
from hopfield_vlsi.spice.listing import GROUND, Element

_VOLTAGE_SOURCES = "veh"


@dataclass(frozen=True, eq=False)
class Wiring:
    """A netlist with its zero-volt probes closed, and its resistors and capacitors reduced to branches.

    `supplies` are the volts of ground and of the nodes that sources hold. `summing` and `state` name two
    nodes a neuron, the same ones on the passive topology. `devices` are, for each node, the parts on it
    that are no plain resistor, capacitor or current source. `named` maps the outputs that the user named.
    """

    elements: list[Element]
    supplies: dict[str, float]
    summing: list[str]
    state: list[str]
    resistors: Graph
    capacitors: Graph
    devices: dict[str, list[Element]]
    named: dict[str, int]

    @property
    def size(self) -> int:
        return len(self.state)

    @property
    def topology(self) -> Topology:
        return "passive" if self.summing == self.state else "virtual-ground"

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
            if element.kind == "i" and (amperes := Branch.of(element).admittance):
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
        sources = (driver(self.devices.get(node, []), node) for node in self.summing)
        return {i: source for i, source in enumerate(sources) if source}

    def source_of(self, pin: str) -> tuple[str, Branch | None]:
        """Return the node that drives an output pin, with the output resistance between the two."""
        behind = [
            (node, branch)
            for node, branch in self.resistors[pin].items()
            if node in self.devices and node not in self.supplies and node not in self.neuron_at
            if driver(self.devices[node], node) and node not in self.feeds
        ]
        return behind[0] if len(behind) == 1 and not self.loads(pin) else (pin, None)

    def loads(self, node: str) -> list[Element]:
        """The devices that pass current at `node`, and do not only sense it."""
        return [element for element in self.devices.get(node, []) if node in pins(element)]

    def is_driven(self, node: str) -> bool:
        return driver(self.devices.get(node, []), node) is not None


def pins(element: Element) -> tuple[str, ...]:
    """The nodes at which a device passes current."""
    return element.nodes[:2] if element.kind in "befgh" else element.nodes


def driver(devices: Sequence[Element], node: str) -> Element | None:
    """Return the voltage source that holds `node` against ground."""
    for element in devices:
        sets_volts = element.kind in _VOLTAGE_SOURCES or (element.kind == "b" and element.settings[:1] == "v")
        if sets_volts and set(element.nodes[:2]) == {node, GROUND}:
            return element
    return None


def trace(elements: Sequence[Element], neurons: Sequence[Neuron], output_resistance: float = 0.0) -> Wiring:
    """Trace a flattened netlist. A resistor of `output_resistance` ohms on a source is no synapse."""
    elements, alias = _without_probes(elements, [neuron.input for neuron in neurons])
    inputs = [neuron.input for neuron in neurons]
    named = {alias.get(node, node): j for j, neuron in enumerate(neurons) for node in neuron.outputs}
    supplies = _supplies(elements)
    devices = defaultdict(list)
    for element in elements:
        if element.value is None or element.kind == "v":
            for node in dict.fromkeys(element.nodes):
                devices[node].append(element)
    resistors, capacitors, sources = ([e for e in elements if e.kind == k and e.value] for k in "rci")
    fixed = {*devices, *supplies, *inputs, *named, *(node for source in sources for node in source.nodes)}
    farads = reduced(capacitors, fixed | {node for resistor in resistors for node in resistor.nodes})
    partners = _integrator_ends(inputs, farads, supplies)
    fixed |= {*partners, *_output_pins(resistors, devices, output_resistance)}
    siemens = reduced(resistors, fixed)
    if partners and not any(node in devices or siemens[node].keys() - supplies.keys() for node in partners):
        raise UnsupportedError(
            f"the capacitor of {inputs[0]} has a resistor in series, which cannot be extracted"
        )
    summing, state = inputs, partners or inputs
    if partners and _inflows(partners, siemens, devices) > _inflows(inputs, siemens, devices):
        summing, state = partners, inputs
    wiring = Wiring(elements, supplies, summing, state, siemens, farads, dict(devices), named)
    _check(wiring)
    return wiring


def _without_probes(elements: Sequence[Element], inputs: list[str]) -> tuple[list[Element], dict[str, str]]:
    """Join the ends of each zero-volt source. One to ground stays, in case its current is sensed."""
    probes = {e.name: e.nodes for e in elements if e.kind == "v" and e.value == 0 and GROUND not in e.nodes}
    joined = DisjointSet()
    for a, b in probes.values():
        joined.add(a)
        joined.add(b)
        joined.merge(a, b)
    alias, chosen = dict[str, str](), set(inputs)
    for group in joined.subsets():
        if len(shorted := sorted(group & chosen)) > 1:
            raise InputError(f"a zero-volt source shorts the inputs {shorted[0]} and {shorted[1]} together")
        alias |= dict.fromkeys(group, shorted[0] if shorted else min(group, key=lambda n: (len(n), n)))
    # A device that senses a source's current is linked to the node that the current flows in.
    for source in (e for e in elements if e.kind == "v"):
        node = source.nodes[source.nodes[0] == GROUND]
        alias[source.name] = alias.get(node, node)
    kept = [
        e if alias.keys().isdisjoint(e.nodes) else e._replace(nodes=tuple(alias.get(n, n) for n in e.nodes))
        for e in elements
        if e.name not in probes
    ]
    return kept, alias


def _supplies(elements: Sequence[Element]) -> dict[str, float]:
    steps = defaultdict(list)
    for source in elements:
        if source.kind == "v" and source.value is not None:
            plus, minus = source.nodes
            steps[minus].append((plus, source.value))
            steps[plus].append((minus, -source.value))
    volts, pending = {GROUND: 0.0}, [GROUND]
    while pending:
        node = pending.pop()
        for other, step in steps[node]:
            if other not in volts:
                volts[other] = volts[node] + step
                pending.append(other)
    return volts


def _integrator_ends(inputs: list[str], farads: Graph, supplies: dict[str, float]) -> list[str]:
    """Return the far end of each neuron's largest capacitor, if most of them float."""
    ends = [
        max(farads[node], key=lambda end: farads[node][end].admittance, default=GROUND) for node in inputs
    ]
    taken = {*supplies, *inputs}
    grounded = [node for node, end in zip(inputs, ends, strict=True) if end in taken]
    if 2 * len(grounded) >= len(inputs):
        return []
    if grounded:
        raise InputError(f"the neurons are integrators, but {grounded[0]} has no feedback capacitor; add it")
    return ends


def _inflows(nodes: list[str], siemens: Graph, devices: dict[str, list[Element]]) -> int:
    """More resistors meet at summing nodes than at op-amp outputs, and no source drives them."""
    count = 0
    for node in nodes:
        within = [other for other in siemens[node] if other.count(".") > node.count(".")]
        driven = any(driver(devices.get(each, []), each) for each in (node, *within) if each in devices)
        count += len(siemens[node]) - driven * (2 + len(within))
    return count


def _output_pins(resistors: Sequence[Element], devices: dict[str, list[Element]], ohms: float) -> set[str]:
    """Nodes behind an output resistance, which must not be lumped with a lone synapse after it."""
    found = set()
    for resistor in resistors:
        for inner, outer in resistor.nodes, resistor.nodes[::-1]:
            if inner in devices and inner != GROUND and outer not in devices:
                inside = resistor.instance + "."
                built_in = inner.startswith(inside) and not outer.startswith(inside)
                if (built_in or resistor.value == ohms) and driver(devices[inner], inner):
                    found.add(outer)
    return found


def _check(wiring: Wiring) -> None:
    if 2 * len(wiring.held) > wiring.size:
        node = wiring.summing[min(wiring.held)]
        raise InputError(f"a source holds {node}, so it is no neuron's input; name the summing nodes")
    for i, node in enumerate(wiring.summing):
        for element in wiring.loads(node) if i not in wiring.held else ():
            others = set(element.nodes) - {node, *wiring.supplies, wiring.state[i]}
            if element.kind in "rbgf" and others:
                raise UnsupportedError(
                    f"{element.name} feeds {node} from {min(others)}, and is no fixed resistor; "
                    "only resistive synapses can be extracted"
                )
    for node, rows in wiring.feeds.items():
        junction = node not in wiring.devices and len(rows) == 1 and len(wiring.resistors[node]) > 2
        if junction and wiring.source_of(node)[1] is None and GROUND not in wiring.resistors[node]:
            raise UnsupportedError(
                f"the resistors into {wiring.summing[rows[0]]} branch at {node}, as with wire_resistance; "
                "only series and parallel parts can be extracted, so audit the netlist without its wiring"
            )
