"""What a netlist's wires do to its synapses, and whether the design allows for that."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra, laplacian
from scipy.sparse.linalg import spsolve

from hopfield_vlsi.auditing.tolerances import Tolerances
from hopfield_vlsi.auditing.wires import ohms
from hopfield_vlsi.auditing.wiring import Wiring
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.finding import Finding
from hopfield_vlsi.core.units import si
from hopfield_vlsi.spice.branches import Branch

_SHORTED = 1e3
"""A synapse this many times stronger than the median one is a fault of its own, and no load on a wire."""


class WireEffects:
    """The wires as one mesh, in which node 0 stands for the start of every line."""

    def __init__(self, wiring: Wiring) -> None:
        self._wiring, self._wires = wiring, wiring.wires
        self._index = {node: k for k, node in enumerate(self._wires.pin, 1)}
        self._ends = np.array([[self._index.get(n, 0) for n in part.nodes] for part in self._wires.segments])
        self._ohms = np.array([ohms(part) for part in self._wires.segments])
        mesh = sparse.csr_array((1 / self._ohms, self._ends.T), shape=(1 + len(self._index),) * 2)
        self._mesh = mesh + mesh.T

    @property
    def loss(self) -> float:
        """The most that a synapse loses of its voltage when all have the same across them, to first order."""
        drop = float(self._drops[self._synapses[0]].sum(axis=1).max(initial=0.0))
        return drop / (1 + drop)

    def findings(self, segment: float, tolerances: Tolerances) -> Iterator[Finding]:
        """With a design's ohms a `segment`, no line may be longer than its own; else they are parasitics."""
        wiring, taps = self._wiring, np.unique(self._synapses[0])
        measure = dijkstra(self._mesh.power(-1.0), indices=0) if segment else self._drops
        pins = ["", *self._wires.pin.values()]
        worst = {pins[tap]: float(measure[tap]) for tap in taps[np.argsort(measure[taps])] if tap}
        steps = self._ohms if segment else np.ptp(measure[self._ends], axis=1)
        chief = {pins[self._ends[k].max()]: self._wires.segments[k] for k in np.argsort(steps)}
        for pin, value in worst.items():
            if segment:
                allowed = segment * wiring.size * (2 if pin in wiring.neuron_at else 1)
                excessive = value > allowed * (1 + tolerances.most) and pin not in wiring.supplies
                complaint = f"is {si(value, 'Ohm')} long, and wire_resistance allows {si(allowed, 'Ohm')}"
            else:
                excessive = (share := value / (1 + value)) > tolerances.parasitic
                complaint = f"loses {share:.1%} of its synapses' voltage, which the design does not allow for"
            if excessive:
                name, size = chief[pin].name, si(ohms(chief[pin]), "Ohm")
                message = f"the wire of {pin} {complaint}; {name}, {size}, adds the most"
                yield Finding(name, message, wiring.neuron_at.get(pin), ambiguous=True)

    @cached_property
    def _synapses(self) -> tuple[Array, Array]:
        """Each one's taps on its row and on its column, shape (S, 2), and its siemens."""
        wiring = self._wiring
        found = [(row, *link) for row in wiring.summing for link in wiring.resistors[row].items()]
        taps = [(self._tap(branch, row), self._tap(branch, column)) for row, column, branch in found]
        siemens = np.array([branch.admittance for *_, branch in found])
        return np.array(taps, int).reshape(-1, 2), siemens * (siemens < _SHORTED * np.median(siemens))

    @cached_property
    def _drops(self) -> Array:
        """The volts lost on the way to each node, with one volt across every synapse."""
        taps, siemens = self._synapses
        amperes = np.bincount(taps.reshape(-1), np.repeat(siemens, 2), self._mesh.shape[0])
        return np.append(0.0, spsolve(laplacian(self._mesh).tocsc()[1:, 1:], amperes[1:]))

    def _tap(self, branch: Branch, pin: str) -> int:
        nodes = (node for part in branch.elements for node in self._wiring.drawn.get(part.name, ()))
        return next((self._index[node] for node in nodes if self._wires.pin.get(node) == pin), 0)
