"""What on the neurons' rows may be a resistor or a capacitor, though it has no plain value."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from math import inf
from typing import NamedTuple

from hopfield_vlsi.auditing.tracing import supplies_of
from hopfield_vlsi.auditing.wiring import device_outputs
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.listing import CURRENT, GROUND, Element

_MOST_PORTS = 3  # two ends and a substrate


class Group(NamedTuple):
    name: str
    members: list[Element]
    ports: list[str]


def subcircuits(elements: Sequence[Element], inputs: Collection[str]) -> list[Group]:
    return _on_rows(groups, elements, inputs) if (groups := _cells(elements)) else []


def capacitors(elements: Sequence[Element]) -> list[Element]:
    """What looks like a capacitor before anything is measured, with each such subcircuit as one."""
    found = {part for part in elements if part.kind == "c" and "_int" not in part.nodes[0]}
    for name, members, ports in _cells(elements):
        if any(part.kind in "cl" for part in members):
            farads = sum(part.value or 0.0 for part in members if part in found)
            found.difference_update(members)
            found.add(Element(name, tuple(ports), farads or None, letter="c"))
    return sorted(found, key=lambda part: part.name)


def _cells(elements: Sequence[Element]) -> list[Group]:
    """The smallest instances around such a part, if they have few pins, no transistor and no source.

    A capacitor behind its leads, as makers model them, is one too.
    """
    within = defaultdict[str, list[Element]](list)
    unvalued = {part.instance for part in elements if _is_unvalued(part)}
    leaded = {
        p.instance for p in elements if p.kind == "c" and any(n.startswith(f"{p.instance}.") for n in p.nodes)
    }
    holders = (unvalued | leaded) - {""}
    if not holders:
        return []
    for part in elements:
        for instance in _enclosing(part.instance):
            within[instance].append(part)
    groups = dict[str, Group]()
    for holder in sorted(holders, key=lambda holder: (len(holder), holder)):
        # A wrapper that adds nothing gives the device its name.
        name = next(each for each in _enclosing(holder) if len(within[each]) == len(within[holder]))
        group = _group(name, within[name], f"{name}.")
        small = group and (holder in unvalued or len(group.ports) < _MOST_PORTS)
        if group and small and groups.keys().isdisjoint(_enclosing(holder)):
            groups[name] = group
    return list(groups.values())


def single_parts(elements: Sequence[Element], inputs: Collection[str], deck: Deck) -> list[Group]:
    """Each such part with its helpers, if it senses nothing but its own ends and the supplies."""
    if not any(map(_is_unvalued, elements)):
        return []
    written, supplies = defaultdict[str, list[Element]](list), supplies_of(elements)
    for part in elements:
        if part.kind in "rcbgel" and not part.letter:
            *_, (_, leaf) = deck.makers(part.name)
            written[f"{leaf[0]}.{part.instance}.{leaf}" if part.instance else leaf].append(part)
    groups = []
    for name, members in written.items():
        inner = f"{members[0].instance}.{name.rpartition('.')[2]}_int".lstrip(".")
        if any(map(_is_unvalued, members)) and (group := _group(name, members, inner)):
            ends = {node for part in members for node in part.nodes[:2] if _is_unvalued(part)}
            groups += [group] * all(port in ends or port in supplies for port in group.ports)
    return _on_rows(groups, elements, inputs)


def _is_unvalued(part: Element) -> bool:
    return part.value is None and (part.kind in "rcg" or (part.kind == "b" and part.settings[:1] == "i"))


def _enclosing(instance: str) -> Iterator[str]:
    """From the outermost instance to this one."""
    levels = instance.split(".") if instance else []
    return (".".join(levels[: k + 1]) for k in range(len(levels)))


def _group(name: str, members: list[Element], inner: str) -> Group | None:
    """Nodes that start with `inner` are its own. A voltage source on any other would fight the bench's."""
    own = {GROUND, *(part.name + CURRENT for part in members)}
    ports = list(
        dict.fromkeys(n for p in members for n in p.nodes if n not in own and not n.startswith(inner))
    )
    if any(port.endswith(CURRENT) for port in ports):
        return None
    for part in members:
        sets_volts = part.kind in "eh" or (part.kind == "b" and not _is_unvalued(part))
        allowed = part.kind in "rcldbgfeh" or (part.kind == "v" and part.value == 0)
        if not allowed or (sets_volts and not any(node.startswith(inner) for node in part.nodes[:2])):
            return None
    return Group(name, members, ports) if 0 < len(ports) <= _MOST_PORTS else None


def _on_rows(groups: list[Group], elements: Sequence[Element], inputs: Collection[str]) -> list[Group]:
    """Keep those that passive parts join to an input, short of any supply or amplifier."""
    grouped = {part for group in groups for part in group.members}
    others = [part for part in elements if part not in grouped]
    links = [group.ports for group in groups]
    links += (list(p.nodes) for p in others if p.kind in "rc" or (p.kind == "v" and p.value == 0))
    around = defaultdict[str, list[list[str]]](list)
    for link in links:
        for node in link:
            around[node].append(link)
    active = [part for part in others if part.kind not in "rc"]
    stops = supplies_of(elements).keys() | (device_outputs(active) - _capacitor_ends(others, inputs))
    reached, pending = set(inputs), list(inputs)
    while pending:
        nodes = (node for link in around[pending.pop()] for node in link)
        fresh = {node for node in nodes if node not in reached and node not in stops}
        reached |= fresh
        pending += fresh
    return [group for group in groups if not reached.isdisjoint(group.ports)]


def _capacitor_ends(parts: Sequence[Element], inputs: Collection[str]) -> set[str]:
    """The ends of each input's largest capacitor, since an integrator may be named at either."""
    rising = sorted((part for part in parts if part.kind == "c"), key=lambda part: part.value or inf)
    largest = {node: part.nodes for part in rising for node in part.nodes}
    return {end for node in inputs for end in largest.get(node, ())}
