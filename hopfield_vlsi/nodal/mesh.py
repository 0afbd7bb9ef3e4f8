"""The resistors and capacitors of a circuit, as matrices over its nodes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit

GROUND = -1
_SOLVE_BLOCK = 32


@dataclass(frozen=True, eq=False)
class Mesh:
    """The current leaving each node is ``outflow(volts) + capacitance @ d volts / dt``.

    Nonlinear synapses count in `conductance` by their slope at 0 V, and pass an `excess` current beyond that.
    ``across @ volts`` is the voltage across each of those; it has no rows if the synapses are linear.

    The other fields hold one node number per neuron. `drive`, `inverse_drive` and `opamp_drive` are the
    amplifiers' voltage sources; `output`, `inverse_output` and `state` are their pins, which are the same
    nodes unless there is output resistance. On the passive topology `summing` is `state`.
    """

    circuit: Circuit
    names: list[str]
    across: sparse.csr_array
    conductance: sparse.csr_array
    capacitance: sparse.csr_array
    summing: Array
    state: Array
    output: Array
    inverse_output: Array
    drive: Array
    inverse_drive: Array
    opamp_drive: Array

    def outflow(self, volts: Array, nodes: Array) -> Array:
        """Return the amperes that leave `nodes` through resistors and synapses; `volts` has a row a node."""
        amperes = self.conductance[nodes] @ volts
        if self.circuit.synapse.linear:
            return amperes
        return amperes + self.across.T[nodes] @ self.excess(self.across @ volts)

    def excess(self, drops: Array) -> Array:
        """Return the amperes beyond the linear ones, at the volts `drops`, shape (synapses, ...)."""
        return (self._siemens * (self.circuit.synapse.current(drops) - drops).T).T

    def excess_slope(self, drops: Array) -> sparse.dia_array:
        return sparse.diags_array(self._siemens * (self.circuit.synapse.slope(drops) - 1))

    @cached_property
    def _siemens(self) -> Array:
        return np.abs(self.circuit.conductance.data)


class _Stamps:
    """Collects two-terminal parts of one kind."""

    def __init__(self) -> None:
        self.parts: list[Any] = []

    def add(self, first: Array, second: Array | int, value: Array | float) -> None:
        self.parts.append(np.broadcast_arrays(first, second, value))

    def matrix(self, size: int) -> sparse.csr_array:
        a, b, value = (np.concatenate(column) for column in zip(*self.parts, strict=True))
        rows, columns = np.concatenate([a, b, a, b]), np.concatenate([a, b, b, a])
        values = np.concatenate([value, value, -value, -value])
        kept = (rows != GROUND) & (columns != GROUND) & (values != 0)
        return sparse.csr_array((values[kept], (rows[kept], columns[kept])), shape=(size, size))


def wire_delay(circuit: Circuit) -> float:
    """Return the Elmore delay of a row, the longest line of the crossbar, in seconds."""
    return 2 * circuit.size**2 * circuit.wires.resistance * circuit.wires.capacitance


def mesh_of(circuit: Circuit, lumped: bool = False) -> Mesh:
    """Assemble the mesh. `lumped` moves the wires' capacitance to the pins.

    Wire nodes that have neither capacitance nor a nonlinear synapse are eliminated.
    """
    size, amplifier, wires = circuit.size, circuit.amplifier, circuit.wires
    integrating = circuit.topology == "virtual-ground"
    names: list[str] = []
    resistors, capacitors = _Stamps(), _Stamps()

    def nodes(pattern: str) -> Array:
        names.extend(pattern.format(i) for i in range(size))
        return np.arange(len(names) - size, len(names))

    def source_behind(pins: Array, pattern: str) -> Array:
        if not amplifier.output_resistance:
            return pins
        sources = nodes(pattern)
        resistors.add(sources, pins, 1 / amplifier.output_resistance)
        return sources

    state, output, inverse_output = nodes("u{}"), nodes("v{}"), nodes("vn{}")
    summing = nodes("s{}") if integrating else state
    drive, inverse_drive = source_behind(output, "xn{}.drive"), source_behind(inverse_output, "xn{}.ndrive")
    opamp_drive = source_behind(state, "xo{}.drive") if integrating else state[:0]
    resistors.add(summing, state if integrating else GROUND, 1 / circuit.leak_resistance)
    capacitors.add(summing, state if integrating else GROUND, circuit.capacitance)
    capacitors.add(np.union1d(summing, state), GROUND, amplifier.input_capacitance)

    synapses = circuit.conductance.tocoo()
    row, column = synapses.row, 2 * synapses.col + ((synapses.data < 0) != integrating)
    column_pins = np.column_stack([output, inverse_output]).reshape(-1)
    ports = len(names)
    distributed = bool(wires.resistance and wires.capacitance and not lumped)
    row_end, column_end = summing[row], column_pins[column]
    if wires.resistance:
        row_end, column_end = ports + np.arange(2 * synapses.nnz).reshape(2, -1)
    resistors.add(row_end, column_end, np.abs(synapses.data))
    lines = (summing, row_end, row, column + 1, 2 * size), (column_pins, column_end, column, row + 1, size)
    for pins, taps, line, position, length in lines if wires.resistance or wires.capacitance else ():
        previous, span, last_node, last_position = _follow_lines(pins, taps, line, position)
        if wires.resistance:
            resistors.add(taps, previous, 1 / (wires.resistance * span))
        if distributed:
            capacitors.add(taps, GROUND, wires.capacitance * span)
            capacitors.add(last_node, GROUND, wires.capacitance * (length - last_position))
        else:
            capacitors.add(pins, GROUND, wires.capacitance * length)

    conductance = resistors.matrix(ports + 2 * synapses.nnz * bool(wires.resistance))
    if distributed or (wires.resistance and not circuit.synapse.linear):
        names += [f"{line}{i}_{j}" for line in ("row", "col") for i, j in zip(row, synapses.col, strict=True)]
    elif conductance.shape[0] > ports:
        conductance = _seen_from_ports(conductance, ports)
    roles = summing, state, output, inverse_output, drive, inverse_drive, opamp_drive
    across = sparse.csr_array((0, len(names)))
    if not circuit.synapse.linear:
        across = pick(column_end, len(names)) - pick(row_end, len(names))
    return Mesh(circuit, names, across, conductance, capacitors.matrix(len(names)), *roles)


def pick(indices: ArrayLike, length: int) -> sparse.csr_array:
    """Return the matrix that picks `indices` out of a vector."""
    columns = np.asarray(indices, dtype=int)
    rows = len(columns)
    return sparse.csr_array((np.ones(rows), columns, np.arange(rows + 1)), shape=(rows, length))


def _follow_lines(pins: Array, taps: Array, line: Array, position: Array) -> tuple[Array, ...]:
    """For each tap, the node before it and the segments between; for each line, its last node and place."""
    order = np.lexsort((position, line))
    first = np.diff(line[order], prepend=-1) != 0
    previous, span = np.empty_like(taps), np.empty_like(position)
    previous[order] = np.where(first, pins[line[order]], np.roll(taps[order], 1))
    span[order] = position[order] - np.where(first, 0, np.roll(position[order], 1))
    last = order[np.roll(first, -1)]
    last_node, last_position = pins.copy(), np.zeros(len(pins))
    last_node[line[last]], last_position[line[last]] = taps[last], position[last]
    return previous, span, last_node, last_position


def _seen_from_ports(conductance: sparse.csr_array, ports: int) -> sparse.csr_array:
    """Eliminate every node after the first `ports`: the Schur complement, by one sparse factorisation."""
    inner = sparse.linalg.splu(
        conductance[ports:, ports:].tocsc(), "MMD_AT_PLUS_A", options={"SymmetricMode": True}
    )
    coupling = conductance[ports:, :ports].tocsc()
    reduced = conductance[:ports, :ports].toarray()
    for start in range(0, ports, _SOLVE_BLOCK):
        block = slice(start, start + _SOLVE_BLOCK)
        reduced[:, block] -= coupling.T @ inner.solve(coupling[:, block].toarray(order="F"))
    return sparse.csr_array(reduced)
