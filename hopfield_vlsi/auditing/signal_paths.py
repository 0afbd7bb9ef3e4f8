"""Which neuron each node belongs to, by following its signal from the input to the synapses."""

import heapq
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from hopfield_vlsi.auditing.wiring import Wiring, pins
from hopfield_vlsi.spice.listing import Element

_STILL_COST = 1000


class _Step(NamedTuple):
    neuron: int
    before: str | None = None
    through: tuple[Element, ...] = ()


class SignalPaths:
    """Shortest paths from the neurons' states. Busy nodes, and `still` ones such as bias rails, cost most."""

    def __init__(self, wiring: Wiring, still: Container[str]) -> None:
        self._wiring, self._still = wiring, still
        self._steps: dict[str, _Step] = {}
        queue = [(0, node, _Step(j)) for j in range(wiring.size) for node in self._entrances(j)]
        heapq.heapify(queue)
        offered = {node for _, node, _ in queue}
        while queue:
            cost, node, step = heapq.heappop(queue)
            self._steps[node] = step
            for after, through in self._links(node):
                if after not in offered:
                    offered.add(after)
                    toll = 1 + len(wiring.devices.get(after, [])) + _STILL_COST * (after in still)
                    heapq.heappush(queue, (cost + toll, after, _Step(step.neuron, node, through)))

    def neuron(self, node: str) -> int | None:
        step = self._steps.get(node)
        return self._wiring.named.get(node, step.neuron if step else None)

    def nodes(self) -> Iterable[str]:
        return self._steps.keys()

    def stage(self, node: str, outputs: Container[str]) -> tuple[str | None, list[Element]]:
        """Return the earlier of the `outputs` that `node` is made from, if any, and the parts in between."""
        parts: list[Element] = []
        while (step := self._steps.get(node)) and step.before:
            parts += step.through
            node = step.before
            if node in outputs:
                return node, parts
        return None, parts

    def faulty_part(self, node: str, outputs: set[str]) -> str:
        """Name the part of an output's stage that is unlike its peers, or else the stage as a whole."""
        _, path = self.stage(node, outputs)
        parts = [part for part in self._around(node, outputs) if _place(part) not in self._individual]
        rarest = min((self._peers[_signature(part)] for part in parts), default=0)
        odd = [p for p in parts if self._peers[_signature(p)] == rarest <= max(1, self._wiring.size / 4)]
        for suspects in odd, path:
            if len(names := {self._as_written(part) for part in suspects}) == 1:
                return names.pop()
        levels = zip(*(part.instance.split(".") for part in path), strict=False)
        instance = ".".join(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))
        stage = [*path, *self._wiring.loads(node)]
        return instance or (self._as_written(stage[0]) if stage else node)

    def _entrances(self, j: int) -> list[str]:
        """An amplifier that does not touch its input node listens through a resistor."""
        wiring = self._wiring
        if wiring.state[j] in wiring.devices:
            return [wiring.state[j]]
        beyond = wiring.resistors[wiring.state[j]]
        return [
            wiring.state[j],
            *(n for n in beyond if wiring.feeds.get(n) == [j] and n not in wiring.drivers),
        ]

    def _links(self, node: str) -> Iterator[tuple[str, tuple[Element, ...]]]:
        """A controlled source leads only to its output, and a synapse leads nowhere."""
        wiring = self._wiring
        links: list[tuple[str, tuple[Element, ...]]]
        links = [(after, (part,)) for part in wiring.devices.get(node, []) for after in pins(part)]
        if not wiring.passive or node not in wiring.neuron_at:
            beyond = wiring.resistors[node].items()
            links += [(after, tuple(b.elements)) for after, b in beyond if self._can_follow(after)]
        return (link for link in links if link[0] not in wiring.supplies and link[0] not in wiring.neuron_at)

    def _can_follow(self, node: str) -> bool:
        """No signal reaches a source's output, or another neuron, through a resistor."""
        return node not in self._wiring.neuron_at and node not in self._wiring.drivers

    def _around(self, output: str, outputs: set[str]) -> list[Element]:
        """Every part between an output and the nodes that bound its stage."""
        neuron = self.neuron(output)
        siblings = [other for other in outputs if other != output and self.neuron(other) == neuron]
        theirs = {part for other in siblings for part in self.stage(other, outputs)[1]}
        theirs -= set(self.stage(output, outputs)[1])
        parts, seen, pending = {}, {output, *outputs, *self._wiring.neuron_at}, [output]
        while pending:
            for part in self._attached.get(pending.pop(), []):
                if part not in theirs:
                    parts[part.name] = part
                    fresh = [n for n in part.nodes if n not in seen and self.neuron(n) == neuron]
                    seen.update(fresh)
                    pending += [n for n in fresh if n not in self._still]
        return list(parts.values())

    @cached_property
    def _attached(self) -> dict[str, list[Element]]:
        """The amplifiers' own parts on each node. Capacitors do not shape a DC curve."""
        wiring = self._wiring
        rows = {e for node in wiring.summing for b in wiring.resistors[node].values() for e in b.elements}
        attached: dict[str, list[Element]] = {}
        for part in wiring.elements:
            for node in part.nodes if part.kind != "c" and part not in rows else ():
                attached.setdefault(node, []).append(part)
        return attached

    @cached_property
    def _parts(self) -> set[Element]:
        return {part for parts in self._attached.values() for part in parts}

    @cached_property
    def _peers(self) -> Counter[tuple[object, ...]]:
        return Counter(map(_signature, self._parts))

    @cached_property
    def _individual(self) -> set[str]:
        """The places at which most neurons have a value of their own, so that none is odd."""
        counts = Counter(_place(part) for part in self._parts if self._peers[_signature(part)] == 1)
        return {place for place, count in counts.items() if count > max(2, self._wiring.size / 2)}

    def _as_written(self, part: Element) -> str:
        """ngspice splits E1 with VALUE or TABLE into e1 and its helpers, be1 and ae1."""
        leaf = part.name.rpartition(".")[2]
        whole = f"{leaf[1:2]}.{part.instance}.{leaf[1:]}" if part.instance else leaf[1:]
        split = part.kind in "ab" and any(f"{leaf[1:]}_int" in node for node in part.nodes)
        return whole if split else part.name


def _place(part: Element) -> str:
    """A name without the neuron's number, which comes first."""
    return re.sub(r"\d+", "", part.name, count=1)


def _signature(part: Element) -> tuple[object, ...]:
    return part.kind, part.value, part.copies, part.settings
