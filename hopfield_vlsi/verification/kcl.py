"""The KCL residual: do the design's currents balance at every node, on every one of ngspice's steps?

It needs no integration, so sensitive dynamics cannot magnify it, and a fault shows only where it is.
"""

from dataclasses import dataclass

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.finding import LISTED, Finding
from hopfield_vlsi.nodal.mesh import Mesh
from hopfield_vlsi.spice.steps import Steps
from hopfield_vlsi.verification.diagnosis import blame_node, blame_row

RESIDUAL_LIMIT = 1e-6
"""A node's residual current, as the share of the peak node voltage that it would move the node by."""


@dataclass(frozen=True, eq=False)
class Residual:
    """`error` is the largest residual current, in the units of RESIDUAL_LIMIT."""

    error: float
    findings: list[Finding]


@dataclass(frozen=True, eq=False)
class Cut:
    """One block of an open loop, in which only the neurons in `rows` are real.

    `fed`, shape (T, pins), is the current into their output `pins` that the design's equations lack.
    """

    rows: Array
    pins: Array
    fed: Array


def check_currents(
    mesh: Mesh, t: Array, volts: Array, bias: Array, reltol: float, cut: Cut | None = None
) -> tuple[Steps, Residual]:
    """Balance the summing nodes and output pins of a `cut` or, by default, every undriven node."""
    circuit = mesh.circuit
    neurons = cut.rows if cut else np.arange(circuit.size)
    nodes, summing = mesh.summing[neurons], slice(len(neurons))
    if cut:
        nodes = np.concatenate([nodes, cut.pins])
    else:
        driven = np.concatenate([nodes, mesh.drive, mesh.inverse_drive, mesh.opamp_drive])
        nodes = np.concatenate([nodes, np.setdiff1d(np.arange(len(mesh.names)), driven)])
    charge, inflow = (mesh.capacitance[nodes] @ volts.T).T, -mesh.outflow(volts.T, nodes).T
    inflow[:, summing] += bias[..., neurons] * circuit.sign
    if cut:
        inflow[:, len(neurons) :] += cut.fed
    steps = Steps.fitted(t, charge[:, summing], inflow[:, summing])
    residual = steps.slope(charge) - steps.mean(inflow)

    siemens = (circuit.capacitance / circuit.time_constants)[neurons]
    peak = max(np.abs(volts[:, mesh.state]).max(), 1e-3 / circuit.gain.max())
    full_scale = peak * np.pad(siemens, (0, len(nodes) - len(neurons)), mode="median")
    amperes = np.abs(residual).max(axis=0)
    # ngspice solves linear parts exactly, and others to its tolerance.
    share = RESIDUAL_LIMIT if circuit.synapse.linear else max(RESIDUAL_LIMIT, 3 * reltol)
    limit = share * full_scale + _rounding(circuit, steps, volts, charge)
    wrong = np.flatnonzero(amperes > limit)[:LISTED]
    blamed = [blame_row(mesh, steps, volts, neurons[k], residual[:, [k]]) for k in wrong if k < len(neurons)]
    # A fault in a row also unbalances the pin that feeds it, which is no second finding.
    findings = blamed or list(dict.fromkeys(blame_node(mesh, nodes[k]) for k in wrong))
    return steps, Residual(float((amperes / full_scale).max()), findings)


def _rounding(circuit: Circuit, steps: Steps, volts: Array, charge: Array) -> Array:
    """The amperes that rounding alone can leave, which matter on minute steps or next to a near short."""
    ohms = [circuit.wires.resistance, circuit.amplifier.output_resistance]
    through_shorts = circuit.size * np.abs(volts).max() * sum(1 / each for each in ohms if each)
    from_slopes = np.abs(charge).max(axis=0) * (steps.trust[:, 0] / np.diff(steps.t)).max()
    return 16 * np.finfo(float).eps * (from_slopes + through_shorts)
