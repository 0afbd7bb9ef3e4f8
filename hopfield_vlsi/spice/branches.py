"""Series and parallel parts, reduced to one branch between each pair of nodes that matter."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from hopfield_vlsi.spice.listing import Element


class Branch(NamedTuple):
    """The siemens or farads of one `element`, or of `members` in series or in parallel."""

    admittance: float
    element: Element | None = None
    members: tuple[Branch, ...] = ()
    series: bool = False

    @classmethod
    def of(cls, element: Element) -> Branch:
        """A source counts as its amperes, which add in parallel just as admittances do."""
        value = element.value or 0.0
        return cls(element.copies * (1 / value if element.kind == "r" else value), element)

    @classmethod
    def joined(cls, branches: Iterable[Branch], series: bool = False) -> Branch:
        members: list[Branch] = []
        for branch in branches:
            members += branch.members if not branch.element and branch.series == series else [branch]
        if len(members) == 1:
            return members[0]
        total = sum(1 / m.admittance if series else m.admittance for m in members)
        return cls(1 / total if series and total else total, None, tuple(members), series)

    @property
    def elements(self) -> list[Element]:
        return [self.element] if self.element else [each for m in self.members for each in m.elements]

    @property
    def side_by_side(self) -> tuple[Branch, ...]:
        return (self,) if self.element or self.series else self.members

    def stresses(self, volts: float, share: float = 1.0) -> Iterator[tuple[Element, float, float]]:
        """Yield each part with the volts across it, and its share of the power, for `volts` on the whole."""
        if self.element:
            yield self.element, volts, share
        for member in self.members:
            ratio = (member.admittance / (self.admittance or 1e-300)) ** (-1 if self.series else 1)
            yield from member.stresses(volts * ratio if self.series else volts, share * ratio)

    def remedies(self, wanted: float) -> Iterator[tuple[Branch, float]]:
        """Yield each part with the admittance at which it alone would bring the whole to `wanted`."""
        if self.element:
            yield self, wanted
        for member in self.members:
            if not self.series:
                yield from member.remedies(wanted - self.admittance + member.admittance)
            elif wanted:
                impedance = 1 / wanted - 1 / self.admittance + 1 / member.admittance
                yield from member.remedies(1 / (impedance or 1e-300))


Graph = dict[str, dict[str, Branch]]
"""``graph[a][b]`` is everything that joins node a to node b."""


def reduced(elements: Iterable[Element], kept: Container[str]) -> Graph:
    """Merge parts in parallel, and in series through every node with two neighbours that is not `kept`."""
    bundles: dict[tuple[str, str], list[Branch]] = defaultdict(list)
    for element in elements:
        a, b = element.nodes
        if a != b and (branch := Branch.of(element)).admittance:
            bundles[(a, b) if a < b else (b, a)].append(branch)
    graph: Graph = defaultdict(dict)
    for (a, b), bundle in bundles.items():
        graph[a][b] = graph[b][a] = bundle[0] if len(bundle) == 1 else Branch.joined(bundle)
    pending = list(graph)
    while pending:
        node = pending.pop()
        if node in kept or len(graph[node]) != 2:
            continue
        (a, first), (b, second) = graph.pop(node).items()
        del graph[a][node], graph[b][node]
        chain = Branch.joined([first, second], series=True)
        graph[a][b] = graph[b][a] = Branch.joined([graph[a][b], chain]) if b in graph[a] else chain
        pending += a, b
    return graph
