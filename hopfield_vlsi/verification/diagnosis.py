"""Naming the part that explains a node's KCL residual."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.finding import Finding, high_or_low
from hopfield_vlsi.core.units import si
from hopfield_vlsi.nodal.mesh import Mesh
from hopfield_vlsi.spice.steps import Steps

_GOOD_FIT = 1e-4
_ROUGH_FIT = 2e-2  # through wires, or where ngspice has solved the synapses only to its tolerance
_CLEAR_LEAD = 10


class _Suspect(NamedTuple):
    """`misfit` is the current still unexplained if the finding is true."""

    misfit: float
    finding: Finding


def blame_row(mesh: Mesh, steps: Steps, volts: Array, i: int, residual: Array) -> Finding:
    """Refit each part on neuron i's summing node, and name one only if it alone explains the current."""
    i = int(i)
    suspects = [
        *_synapses(mesh, steps, volts, i, residual),
        *_node_parts(mesh, steps, volts, i, residual),
    ]
    best, runner_up = sorted(suspects, key=lambda suspect: suspect.misfit)[:2]
    exact = mesh.circuit.synapse.linear and not mesh.circuit.wires.resistance
    good = np.linalg.norm(residual) * (_GOOD_FIT if exact else _ROUGH_FIT)
    if best.misfit <= good and runner_up.misfit > _CLEAR_LEAD * best.misfit + 1e-4 * good:
        return best.finding
    node = mesh.names[mesh.summing[i]]
    cause = "several parts would explain it equally" if best.misfit <= good else "no single part explains it"
    message = (
        f"up to {si(np.abs(residual).max(), 'A')} at node {node} is not in the design; "
        f"ambiguous, since {cause}. The audit command compares part by part"
    )
    return Finding(node, message, i, ambiguous=True)


def blame_node(mesh: Mesh, number: int) -> Finding:
    """A node that is no neuron's: an output pin, or a synapse's tap on a crossbar wire."""
    node = mesh.names[number]
    if tap := re.fullmatch(r"(?:row|col)(\d+)_(\d+)", node):
        i, j = map(int, tap.groups())
        name = mesh.circuit.synapse.name(i, j)
        return Finding(name, f"{name}, or a wire segment next to it, is not as designed", i, j)
    message = f"the current at node {node} is not the design's; check what is connected to it"
    return Finding(node, message, ambiguous=True)


def _synapses(mesh: Mesh, steps: Steps, volts: Array, i: int, residual: Array) -> Iterator[_Suspect]:
    """The two likeliest synapses, each free to take any value on either of its neuron's outputs."""
    circuit = mesh.circuit
    signed = circuit.conductance[[i]].toarray()[0] * circuit.sign
    pins = np.where(signed < 0, [mesh.inverse_output, mesh.output], [mesh.output, mesh.inverse_output])
    own, other = (
        steps.mean(circuit.synapse.current(volts[:, each] - volts[:, [mesh.summing[i]]])) for each in pins
    )
    current = residual + np.abs(signed) * own
    siemens, misfit = np.stack([_fit(own, current, 0.0), _fit(other, current, 0.0)], axis=1)
    for j in np.argsort(misfit.min(axis=0))[:2].tolist():
        side, name = int(misfit[:, j].argmin()), circuit.synapse.name(i, j)
        change = resistor_change(abs(signed[j]), siemens[side, j], flipped=side == 1)
        yield _Suspect(misfit[side, j], Finding(name, f"{name}, {j} into {i}, {change}", i, j))


def _node_parts(mesh: Mesh, steps: Steps, volts: Array, i: int, residual: Array) -> Iterator[_Suspect]:
    circuit = mesh.circuit
    passive = circuit.topology == "passive"
    across = (0 if passive else volts[:, [mesh.state[i]]]) - volts[:, [mesh.summing[i]]]
    unit_bias = np.full_like(across, circuit.sign)
    (siemens, farads, amperes), misfit = _fit(
        np.hstack([steps.mean(across), steps.slope(across), steps.mean(unit_bias)]), residual, -np.inf
    )
    leak, capacitance, bias = 1 / circuit.leak_resistance[i], circuit.capacitance[i], circuit.bias_current[i]
    changes = {
        f"Rleak{i}": resistor_change(leak, leak + siemens),
        f"C{i}": f"is {si(capacitance + farads, 'F')} where the design has {si(capacitance, 'F')}",
        f"Ibias{i}": f"is {si(bias + amperes, 'A')} where the design has {si(bias, 'A')}",
    }
    for (name, change), left in zip(changes.items(), misfit, strict=True):
        yield _Suspect(left, Finding(name, f"{name} {change}", i))


def _fit(shapes: Array, target: Array, least: float) -> tuple[Array, Array]:
    """Scale each column of `shapes` to `target` by least squares; return the factors and what is left."""
    factors = np.maximum((shapes * target).sum(axis=0) / np.maximum((shapes**2).sum(axis=0), 1e-300), least)
    return factors, np.linalg.norm(target - factors * shapes, axis=0)


def resistor_change(designed: float, found: float, flipped: bool = False) -> str:
    """Describe a resistor from its designed and found siemens."""
    if found <= 1e-4 * designed:
        return "is missing"
    if not designed:
        return f"is an extra {si(1 / found, 'Ohm')} that the design does not have"
    if flipped:
        return "is on the wrong polarity"
    excess = designed / found - 1
    values = f"{si(1 / found, 'Ohm')} for {si(1 / designed, 'Ohm')}"
    return f"is {high_or_low(excess, 1 if abs(excess) >= 1e-3 else 4)} ({values})"
