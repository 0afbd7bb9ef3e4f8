"""Kirchhoff's laws for a circuit, reduced to explicit state equations."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.errors import UnsupportedError
from hopfield_vlsi.nodal.balance import Balance
from hopfield_vlsi.nodal.mesh import Mesh, mesh_of, pick, wire_delay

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

    With nonlinear synapses x goes on with the voltages that `balance` solves for, and each excess current.
    ``imbalance @ x`` is then the current that it must carry away from the nodes that store no charge.
    """

    circuit: Circuit
    mesh: Mesh
    rates: sparse.csr_array
    nodes: sparse.csr_array
    states: sparse.csr_array
    charges: int
    balance: Balance
    imbalance: sparse.csr_array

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
            volts[free], chosen = 0.0, pick(np.flatnonzero(free), len(volts))
            imbalance = -(chosen @ (mesh.conductance @ volts))
            volts[free] = Balance(mesh, chosen.T, chosen).solve(imbalance, mesh.across @ volts)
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
    linear, resistive = circuit.synapse.linear, Balance(mesh, spread[:, ~stored], balance[~stored])
    unknown = 0 if linear else len(stored) - charges
    ends = np.cumsum([0, charges, *map(len, lagging), size, size, unknown, mesh.across.shape[0]])
    blocks = (pick(np.arange(a, b), ends[-1]) for a, b in pairwise(ends))
    charge, drive, inverse, opamp, law, bias, solved, excess = blocks
    forward = drive if amplifier.bandwidth else law
    inverted = -amplifier.inverter_gain * forward
    sources = pick(mesh.drive, count).T @ forward
    sources += pick(mesh.inverse_drive, count).T @ (inverse if amplifier.inverter_delay else inverted)
    sources += pick(lagging[2], count).T @ opamp
    # The integrator inverts, so its bias is drawn out of the summing node.
    injected = pick(mesh.summing, count).T @ bias * circuit.sign

    nodes = sources + spread[:, stored] @ (charge - charge_of @ sources)
    imbalance = sparse.csr_array((0, ends[-1]))
    if not stored.all():
        imbalance = balance[~stored] @ (injected - mesh.conductance @ nodes)
        nodes += resistive.spread @ (_eliminated(resistive, imbalance) if linear else solved)
    if not linear:
        injected -= mesh.across.T @ excess
    nodes = sparse.csr_array(nodes)
    omega = 2 * np.pi * (amplifier.bandwidth or 0)
    rates = [per_farad @ (injected - mesh.conductance @ nodes)]
    if amplifier.bandwidth:
        rates.append(omega * (law - drive))
    if amplifier.inverter_delay:
        rates.append((inverted - inverse) / amplifier.inverter_delay)
    if opamp.shape[0]:
        rates.append(-omega * (nodes[mesh.summing] + opamp / amplifier.opamp_gain))
    states = sparse.vstack([charge_of, pick(np.concatenate(lagging), count)], format="csr")
    return Equations(
        circuit, mesh, sparse.vstack(rates, format="csr"), nodes, states, charges, resistive, imbalance
    )


def _coordinates(circuit: Circuit, mesh: Mesh) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Choose unknowns that make the capacitance matrix diagonal.

    Return how each unknown spreads over the nodes, and which nodes' currents balance in its equation.
    """
    count, amplifier = len(mesh.names), circuit.amplifier
    taken = np.concatenate([mesh.summing, mesh.state, mesh.drive, mesh.inverse_drive, mesh.opamp_drive])
    others = pick(np.setdiff1d(np.arange(count), taken), count)
    summing, state = pick(mesh.summing, count), pick(mesh.state, count)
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


def _eliminated(balance: Balance, imbalance: sparse.csr_array) -> sparse.csr_array:
    """Solve a linear circuit's resistive nodes once and for all, in terms of the other signals."""
    if imbalance.shape[0] > MAX_RESISTIVE_NODES:
        raise UnsupportedError(
            f"output_resistance is modelled up to {MAX_RESISTIVE_NODES:,} amplifier outputs, "
            f"and this circuit has {imbalance.shape[0]:,}"
        )
    return sparse.csr_array(balance.linear.solve(imbalance.toarray()))
