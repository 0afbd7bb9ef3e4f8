"""Kirchhoff's laws for a circuit, reduced to explicit state equations."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hopfield_vlsi.errors import UnsupportedError
from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.circuit import Circuit
from hopfield_vlsi.nodal.mesh import Mesh, mesh_of, wire_delay

NEGLIGIBLE_DELAY = 2e-5
"""Wire capacitance is lumped at the pins when a line's delay is below this share of a time constant."""
MAX_RESISTIVE_NODES = 6000


@dataclass(frozen=True, eq=False)
class Equations:
    """``dy/dt = rates @ x`` with ``x = [y, law, bias]``, before slew and rail limits.

    `law` is what each amplifier's law asks of its output, in volts, and `bias` each bias current. The state
    y is in volts: first the `charges` (capacitor charge over capacitance), then whichever of the amplifier,
    inverter and op-amp sources have a pole. ``nodes @ x`` gives the voltage of every node of the mesh, and
    the amplifier inputs among them never depend on `law`. ``states @ volts`` gives y back.
    """

    circuit: Circuit
    mesh: Mesh
    rates: sparse.csr_array
    nodes: sparse.csr_array
    states: sparse.csr_array
    charges: int

    @property
    def size(self) -> int:
        return self.rates.shape[0]

    def start(self, u: Array, control: float | Array = 1.0) -> Array:
        """Return y with the neurons held at `u` and everything else at rest."""
        mesh, amplifier = self.mesh, self.circuit.amplifier
        volts = np.full(len(mesh.names), np.nan)
        volts[mesh.summing] = -u / amplifier.opamp_gain
        volts[mesh.state] = u
        volts[mesh.opamp_drive] = u[: len(mesh.opamp_drive)]
        volts[mesh.drive] = self.circuit.outputs(u, control)
        volts[mesh.inverse_drive] = -amplifier.inverter_gain * volts[mesh.drive]
        free = np.isnan(volts)
        if free.any():
            rows = mesh.conductance[free]
            volts[free] = sparse.linalg.splu(rows[:, free].tocsc()).solve(-(rows[:, ~free] @ volts[~free]))
        return self.states @ volts


def equations_of(circuit: Circuit, lumped: bool | None = None) -> Equations:
    """Derive the equations. By default wire capacitance is `lumped` only where that cannot be seen."""
    if lumped is None:
        lumped = wire_delay(circuit) < NEGLIGIBLE_DELAY * circuit.time_constants.min()
    mesh = mesh_of(circuit, lumped)
    size, amplifier, count = circuit.size, circuit.amplifier, len(mesh.names)
    spread, balance = _coordinates(circuit, mesh)
    farads = (balance @ mesh.capacitance @ spread).diagonal()
    stored = farads != 0
    per_farad = sparse.diags_array(1 / farads[stored]) @ balance[stored]
    charge_of = per_farad @ mesh.capacitance

    charges = int(stored.sum())
    lagging: list[Array | list[int]] = [
        mesh.drive if amplifier.bandwidth else [],
        mesh.inverse_drive if amplifier.inverter_delay else [],
        mesh.opamp_drive if amplifier.bandwidth else [],
    ]
    ends = np.cumsum([0, charges, *map(len, lagging), size, size])
    charge, drive, inverse, opamp, law, bias = (_pick(np.arange(a, b), ends[-1]) for a, b in pairwise(ends))
    forward = drive if amplifier.bandwidth else law
    inverted = -amplifier.inverter_gain * forward
    sources = _pick(mesh.drive, count).T @ forward
    sources += _pick(mesh.inverse_drive, count).T @ (inverse if amplifier.inverter_delay else inverted)
    sources += _pick(lagging[2], count).T @ opamp
    # The integrator inverts, so its bias is drawn out of the summing node.
    injected = _pick(mesh.summing, count).T @ bias * circuit.sign

    nodes = sources + spread[:, stored] @ (charge - charge_of @ sources)
    if not stored.all():
        nodes += _resistive_nodes(
            mesh, spread[:, ~stored], balance[~stored], injected - mesh.conductance @ nodes
        )
    nodes = sparse.csr_array(nodes)
    omega = 2 * np.pi * (amplifier.bandwidth or 0)
    rates = [per_farad @ (injected - mesh.conductance @ nodes)]
    if amplifier.bandwidth:
        rates.append(omega * (law - drive))
    if amplifier.inverter_delay:
        rates.append((inverted - inverse) / amplifier.inverter_delay)
    if opamp.shape[0]:
        rates.append(-omega * (nodes[mesh.summing] + opamp / amplifier.opamp_gain))
    states = sparse.vstack([charge_of, _pick(np.concatenate(lagging), count)], format="csr")
    return Equations(circuit, mesh, sparse.vstack(rates, format="csr"), nodes, states, charges)


def _pick(indices: ArrayLike, length: int) -> sparse.csr_array:
    """The matrix that picks `indices` out of a vector."""
    columns = np.asarray(indices, dtype=int)
    rows = len(columns)
    return sparse.csr_array((np.ones(rows), columns, np.arange(rows + 1)), shape=(rows, length))


def _coordinates(circuit: Circuit, mesh: Mesh) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Choose unknowns that make the capacitance matrix diagonal.

    Return how each unknown spreads over the nodes, and which nodes' currents balance in its equation.
    """
    count, amplifier = len(mesh.names), circuit.amplifier
    taken = np.concatenate([mesh.summing, mesh.state, mesh.drive, mesh.inverse_drive, mesh.opamp_drive])
    others = _pick(np.setdiff1d(np.arange(count), taken), count)
    summing, state = _pick(mesh.summing, count), _pick(mesh.state, count)
    spread = balance = summing
    if circuit.topology == "virtual-ground" and not amplifier.bandwidth:
        spread = state - summing / amplifier.opamp_gain
    elif circuit.topology == "virtual-ground" and amplifier.output_resistance:
        # The feedback capacitor floats: take the voltage across it, and the charge-weighted mean of its ends.
        grounded = mesh.capacitance.sum(axis=1)
        total = grounded[mesh.summing] + grounded[mesh.state]
        share = np.divide(grounded[mesh.state], total, out=np.zeros(circuit.size), where=total > 0)
        both = state + summing
        spread = balance = sparse.vstack([state - sparse.diags_array(share) @ both, both])
    return sparse.vstack([spread, others]).T.tocsr(), sparse.vstack([balance, others], format="csr")


def _resistive_nodes(
    mesh: Mesh, spread: sparse.csr_array, balance: sparse.csr_array, excess: sparse.csr_array
) -> sparse.csr_array:
    """Return the voltages at which the unknowns that store no charge carry the `excess` current away."""
    if balance.shape[0] > MAX_RESISTIVE_NODES:
        raise UnsupportedError(
            f"output_resistance is modelled up to {MAX_RESISTIVE_NODES:,} amplifier outputs, "
            f"and this circuit has {balance.shape[0]:,}"
        )
    solved = sparse.linalg.splu((balance @ mesh.conductance @ spread).tocsc()).solve(
        (balance @ excess).toarray()
    )
    return spread @ sparse.csr_array(solved)
