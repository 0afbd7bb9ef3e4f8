"""Working out the wiring from a netlist's flattened parts alone."""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Sequence
from itertools import chain

from scipy.cluster.hierarchy import DisjointSet

from hopfield_vlsi.auditing.intake import with_inputs_closed
from hopfield_vlsi.auditing.nodes import Neuron
from hopfield_vlsi.auditing.wires import find_wires, ohms
from hopfield_vlsi.auditing.wiring import TRANSISTORS, Wiring, device_outputs, pins
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.errors import InputError, UnsupportedError
from hopfield_vlsi.spice.branches import Graph, reduced
from hopfield_vlsi.spice.listing import CURRENT, GROUND, Element

_VOLTAGE_SOURCES = "veh"
_SUPPLY_WIRE_OHMS = 20.0
_STRAY_FARADS = 5e-14


def trace(
    elements: Sequence[Element], neurons: Sequence[Neuron], design: Circuit | None, modelled: bool = False
) -> Wiring:
    """Trace a flattened netlist. A `design` says what output resistance and wires to expect.

    Where its neuron is `modelled`, so is all that the neuron draws at its input.
    """
    inputs = [neuron.input for neuron in neurons]
    elements, alias = _without_probes(elements, inputs)
    supplies = supplies_of(elements)
    drivers = _drivers(elements, supplies)
    named = {alias.get(node, node): j for j, neuron in enumerate(neurons) for node in neuron.outputs}
    behind = _output_pins(elements, drivers, design.amplifier.output_resistance if design else 0.0)
    partners = _integrator_ends(inputs, _capacitors(elements, inputs), supplies, _strays(design))
    partners = [] if _on_supply_wires(partners, elements, supplies) else partners
    ports = {*supplies, *inputs, *partners, *named, *behind}
    longest = 2 * design.size * design.wires.resistance if design else 0.0
    starts = ports | device_outputs(elements)
    wires = find_wires(_plain(elements, "r"), inputs + partners, starts, _devices(elements), longest)
    drawn = {part.name: part.nodes for part in elements if not wires.pin.keys().isdisjoint(part.nodes)}
    elements = _renamed(elements, wires.pin, {part.name for part in wires.segments})
    devices = _devices(elements)
    fixed = {*ports, *devices, *(node for part in elements if part.kind == "i" for node in part.nodes)}
    siemens, farads = reduced(_plain(elements, "r"), fixed), _capacitors(elements, fixed)
    if partners and all(_is_lead(node, devices, siemens, supplies) for node in partners):
        raise UnsupportedError(
            f"the capacitor of {inputs[0]} has a resistor or inductor in series, which cannot be extracted"
        )
    summing, state = inputs, partners or inputs
    if partners and _inflows(partners, siemens, drivers) > _inflows(inputs, siemens, drivers):
        summing, state = partners, inputs
    wiring = Wiring(
        elements, supplies, summing, state, siemens, farads, devices, drivers, named, wires, drawn
    )
    wiring = with_inputs_closed(wiring, modelled)
    _check(wiring)
    return wiring


def _plain(elements: Sequence[Element], kind: str) -> list[Element]:
    return [element for element in elements if element.kind == kind and element.value]


def _capacitors(elements: Sequence[Element], kept: Iterable[str]) -> Graph:
    others = (node for element in elements if element.kind != "c" for node in element.nodes)
    return reduced(_plain(elements, "c"), {*kept, *others})


def _devices(elements: Sequence[Element]) -> dict[str, list[Element]]:
    devices = defaultdict(list)
    for element in elements:
        if element.value is None or element.kind == "v":
            for node in dict.fromkeys(element.nodes):
                devices[node].append(element)
    return dict(devices)


def _drivers(elements: Sequence[Element], supplies: Container[str]) -> dict[str, Element]:
    found: dict[str, Element] = {}
    for element in elements:
        if element.kind in _VOLTAGE_SOURCES or (element.kind == "b" and element.settings[:1] == "v"):
            for node, other in element.nodes[:2], element.nodes[1::-1]:
                if other in supplies and node != GROUND:
                    found.setdefault(node, element)
    return found


def _renamed(elements: Sequence[Element], alias: dict[str, str], dropped: Container[str]) -> list[Element]:
    return [
        e if alias.keys().isdisjoint(e.nodes) else e._replace(nodes=tuple(alias.get(n, n) for n in e.nodes))
        for e in elements
        if e.name not in dropped
    ]


def _without_probes(elements: Sequence[Element], inputs: list[str]) -> tuple[list[Element], dict[str, str]]:
    """Join the ends of each zero-volt source. One to ground stays, in case its current is sensed."""
    probes = {e.name: e.nodes for e in elements if e.kind == "v" and e.value == 0 and GROUND not in e.nodes}
    alias, chosen = dict[str, str](), set(inputs)
    for group in _nets(probes.values()).subsets():
        if len(shorted := sorted(group & chosen)) > 1:
            raise InputError(f"a zero-volt source shorts the inputs {shorted[0]} and {shorted[1]} together")
        alias |= dict.fromkeys(group, shorted[0] if shorted else min(group, key=lambda n: (len(n), n)))
    # A device that senses a source's current is linked to the node that the current flows in.
    for source in (e for e in elements if e.kind == "v"):
        node = source.nodes[source.nodes[0] == GROUND]
        alias[source.name + CURRENT] = alias.get(node, node)
    return _renamed(elements, alias, probes), alias


def _nets(shorts: Collection[tuple[str, ...]], *others: str) -> DisjointSet:
    nets = DisjointSet(chain(others, *shorts))
    for a, b in shorts:
        nets.merge(a, b)
    return nets


def supplies_of(elements: Sequence[Element]) -> dict[str, float]:
    """The volts of ground, and of each node that steady sources hold against it."""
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


def _strays(design: Circuit | None) -> float:
    """The farads to ground that a design puts on each end of an integrator."""
    if not design or design.topology == "passive":
        return 0.0
    return design.amplifier.input_capacitance + 2 * design.size * design.wires.capacitance


def _integrator_ends(
    inputs: list[str], farads: Graph, supplies: dict[str, float], strays: float
) -> list[str]:
    """Return the far end of each neuron's largest capacitor beyond the `strays`, if most of them float."""
    sizes = ({end: b.admittance - strays * (end in supplies) for end, b in farads[n].items()} for n in inputs)
    ends = [max(each, key=each.__getitem__, default=GROUND) for each in sizes]
    taken = {*supplies, *inputs, *(end for end, count in Counter(ends).items() if count > 1)}
    grounded = [node for node, end in zip(inputs, ends, strict=True) if end in taken]
    if 2 * len(grounded) >= len(inputs):
        return []
    if grounded:
        raise InputError(f"the neurons are integrators, but {grounded[0]} has no feedback capacitor; add it")
    return ends


def _is_lead(
    node: str, devices: dict[str, list[Element]], siemens: Graph, supplies: dict[str, float]
) -> bool:
    """Whether a capacitor's far end only leads on, and so is no end of an integrator."""
    passive = all(device.kind == "l" for device in devices.get(node, []))
    return passive and len(siemens[node].keys() - supplies.keys()) <= 1


def _on_supply_wires(ends: list[str], elements: Sequence[Element], supplies: Iterable[str]) -> bool:
    """Whether most capacitors only seem to float, because the ground net has some resistance."""
    stubs = [part for part in _plain(elements, "r") if ohms(part) < _SUPPLY_WIRE_OHMS] if ends else []
    nets = _nets([part.nodes for part in stubs], *ends, *supplies)
    held = {nets[node] for node in supplies}
    return 2 * sum(nets[end] in held for end in ends) > len(ends)


def _inflows(nodes: list[str], siemens: Graph, drivers: Container[str]) -> int:
    """More resistors meet at summing nodes than at op-amp outputs, and no source drives them."""
    count = 0
    for node in nodes:
        within = [other for other in siemens[node] if other.count(".") > node.count(".")]
        driven = any(each in drivers for each in (node, *within))
        count += len(siemens[node]) - driven * (2 + len(within))
    return count


def _output_pins(elements: Sequence[Element], drivers: Container[str], expected: float) -> set[str]:
    """Nodes behind an output resistance, which must not be lumped with a lone synapse after it."""
    found, devices = set(), _devices(elements)
    for resistor in _plain(elements, "r"):
        for inner, outer in resistor.nodes, resistor.nodes[::-1]:
            if inner in drivers and outer not in devices:
                inside = resistor.instance + "."
                built_in = inner.startswith(inside) and not outer.startswith(inside)
                if built_in or resistor.value == expected:
                    found.add(outer)
    return found


def _is_bare(wiring: Wiring, node: str) -> bool:
    """Whether a node has no capacitor, or only an extractor's."""
    return sum(branch.admittance for branch in wiring.capacitors[node].values()) < _STRAY_FARADS


def _check(wiring: Wiring) -> None:
    if not any(GROUND in pins(part) for part in wiring.elements):
        raise InputError("no part is on ground; name the ground net 0 or gnd")
    if 2 * len(wiring.held) > wiring.size:
        node = wiring.summing[min(wiring.held)]
        raise InputError(f"a source holds {node}, so it is no neuron's input; name the summing nodes")
    if len(wiring.supplies) == 1 and (
        device := next((e for e in wiring.elements if e.kind in TRANSISTORS), None)
    ):
        raise InputError(
            f"no source powers {device.name}; audit a test bench that calls the cell and has its supplies"
        )
    for i, node in enumerate(wiring.summing):
        for element in wiring.loads(node) if i not in wiring.held else ():
            if element.kind == "m" and element.nodes[0] == element.nodes[2] and _is_bare(wiring, node):
                raise UnsupportedError(
                    f"{element.name}, the capacitor of {node}, is a transistor, which is not measured; "
                    "put a capacitor of its value in its place"
                )
            others = set(element.nodes) - {node, *wiring.supplies, wiring.state[i]}
            if element.kind in "rbgf" and others and element not in wiring.inner:
                raise UnsupportedError(
                    f"{element.name} feeds {node} from {min(others)}, and does not measure as a resistor; "
                    "only resistive synapses can be extracted"
                )
    for node, rows in wiring.feeds.items():
        junction = node not in wiring.devices and len(rows) == 1 and len(wiring.resistors[node]) > 2
        if junction and wiring.source_of(node)[1] is None and GROUND not in wiring.resistors[node]:
            raise UnsupportedError(
                f"the resistors into {wiring.summing[rows[0]]} branch at {node}, on more than wires; "
                "only synapses of series and parallel parts can be extracted"
            )
