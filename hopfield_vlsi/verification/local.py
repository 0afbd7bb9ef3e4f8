"""The local check: do the design's own equations hold on every one of ngspice's steps?

It needs no integration, so sensitive dynamics cannot magnify it, and a fault shows only where it is.
"""

from dataclasses import dataclass

import numpy as np

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.model.arrays import Array
from hopfield_vlsi.model.circuit import Circuit
from hopfield_vlsi.model.units import si
from hopfield_vlsi.nodal.equations import Equations
from hopfield_vlsi.ode.parts import PartsSystem
from hopfield_vlsi.spice.raw import Plot
from hopfield_vlsi.verification.diagnosis import blame_node, blame_row
from hopfield_vlsi.verification.finding import LISTED, Finding
from hopfield_vlsi.verification.steps import Steps

CURRENT_LIMIT = 1e-6
"""A node's unexplained current, as the share of the peak node voltage that it would move the node by."""
AMPLIFIER_LIMIT = 1e-5
"""An amplifier's departure from its model, as a share of the swing; more if ngspice's reltol is loose."""


@dataclass(frozen=True, eq=False)
class LocalCheck:
    """`error` is the largest unexplained current, in the units of CURRENT_LIMIT."""

    error: float
    findings: list[Finding]


@dataclass(frozen=True, eq=False)
class Cut:
    """One block of an open loop: only the neurons in `rows` are real, and their amplifiers see `inputs`.

    `fed`, shape (T, pins), is the current into their output `pins` that the design's equations lack.
    """

    rows: Array
    inputs: Array
    pins: Array
    fed: Array


def node_voltages(plot: Plot, system: PartsSystem) -> Array:
    """Return every node of the mesh, shape (T, nodes), inferring ideal outputs that go by other names."""
    mesh, circuit = system.equations.mesh, system.model
    volts = plot.available(mesh.names)
    ideal = not circuit.amplifier.bandwidth and not circuit.amplifier.inverter_delay
    if ideal and not circuit.amplifier.output_resistance:
        law = circuit.outputs(volts[:, mesh.state], system.transient.control(plot.sweep))
        for pins, expected in (
            (mesh.output, law),
            (mesh.inverse_output, -circuit.amplifier.inverter_gain * law),
        ):
            volts[:, pins] = np.where(np.isnan(volts[:, pins]), expected, volts[:, pins])
    for node in np.flatnonzero(np.isnan(volts[0]))[:1]:
        raise foreign_deck(f"node {mesh.names[node]}")
    return volts


def check_locally(
    system: PartsSystem, t: Array, volts: Array, reltol: float, cut: Cut | None = None
) -> LocalCheck:
    """Check Kirchhoff's current law and each amplifier's model."""
    equations = system.equations
    steps, currents = check_currents(equations, t, volts, system.bias(t), cut)
    neurons = cut.rows if cut else np.arange(system.model.size)
    inputs = cut.inputs if cut else volts[:, equations.mesh.state]
    amplifiers = _wrong_amplifiers(system, steps, volts, inputs, neurons, reltol)
    return LocalCheck(currents.error, amplifiers + currents.findings)


def check_currents(
    equations: Equations, t: Array, volts: Array, bias: Array, cut: Cut | None = None
) -> tuple[Steps, LocalCheck]:
    """Balance the summing nodes and output pins of a `cut` or, by default, every undriven node."""
    mesh, circuit = equations.mesh, equations.circuit
    neurons = cut.rows if cut else np.arange(circuit.size)
    nodes, summing = mesh.summing[neurons], slice(len(neurons))
    if cut:
        nodes = np.concatenate([nodes, cut.pins])
    else:
        driven = np.concatenate([nodes, mesh.drive, mesh.inverse_drive, mesh.opamp_drive])
        nodes = np.concatenate([nodes, np.setdiff1d(np.arange(len(mesh.names)), driven)])
    charge, inflow = (mesh.capacitance[nodes] @ volts.T).T, -(mesh.conductance[nodes] @ volts.T).T
    inflow[:, summing] += bias[..., neurons] * circuit.sign
    if cut:
        inflow[:, len(neurons) :] += cut.fed
    steps = Steps.fitted(t, charge[:, summing], inflow[:, summing])
    unexplained = steps.slope(charge) - steps.mean(inflow)

    siemens = (circuit.capacitance / circuit.time_constants)[neurons]
    peak = max(np.abs(volts[:, mesh.state]).max(), 1e-3 / circuit.gain.max())
    full_scale = peak * np.pad(siemens, (0, len(nodes) - len(neurons)), mode="median")
    amperes = np.abs(unexplained).max(axis=0)
    limit = CURRENT_LIMIT * full_scale + _rounding(circuit, steps, volts, charge)
    wrong = np.flatnonzero(amperes > limit)[:LISTED]
    blamed = [
        blame_row(equations, steps, volts, neurons[k], unexplained[:, [k]]) for k in wrong if k < len(neurons)
    ]
    # A fault in a row also unbalances the pin that feeds it, which is no second finding.
    findings = blamed or list(dict.fromkeys(blame_node(mesh.names[nodes[k]]) for k in wrong))
    return steps, LocalCheck(float((amperes / full_scale).max()), findings)


def foreign_deck(missing: str) -> InputError:
    return InputError(
        f"the netlist has no {missing}, which this design's own netlist has; "
        "for a file with other names or another structure, use audit"
    )


def _rounding(circuit: Circuit, steps: Steps, volts: Array, charge: Array) -> Array:
    """The amperes that rounding alone can leave, which matter on minute steps or next to a near short."""
    ohms = [circuit.wires.resistance, circuit.amplifier.output_resistance]
    through_shorts = circuit.size * np.abs(volts).max() * sum(1 / each for each in ohms if each)
    from_slopes = np.abs(charge).max(axis=0) * (steps.trust[:, 0] / np.diff(steps.t)).max()
    return 16 * np.finfo(float).eps * (from_slopes + through_shorts)


def _wrong_amplifiers(
    system: PartsSystem, steps: Steps, volts: Array, inputs: Array, neurons: Array, reltol: float
) -> list[Finding]:
    """Compare each source with its law or, if it has a pole, its rate with the model's."""
    equations, circuit = system.equations, system.model
    mesh, amplifier = equations.mesh, circuit.amplifier
    law = circuit.outputs(inputs, system.transient.control(steps.t))
    drive, inverse = volts[:, mesh.drive], volts[:, mesh.inverse_drive]
    poles = iter(list[Array]())
    if equations.size > equations.charges:
        state = (equations.states @ volts.T).T
        rate = system.rate_at(np.hstack([state, law, np.broadcast_to(system.bias(steps.t), law.shape)]))
        excess = steps.least_excess(state[:, equations.charges :], rate[:, equations.charges :])
        poles = iter(np.hsplit(excess, excess.shape[1] // circuit.size))
    lag, delay = amplifier.lag, amplifier.inverter_delay
    # ngspice solves each step only to its tolerance, which a step far shorter than a pole would magnify.
    longest = 3 * np.diff(steps.t)[:, None]
    departures = {
        ("Xn", "amplifier"): np.minimum(lag, longest) * next(poles) if lag else drive - law,
        ("Xn", "inverter"): np.minimum(delay, longest) * next(poles)
        if delay
        else inverse + amplifier.inverter_gain * drive,
    }
    if circuit.topology == "virtual-ground":
        ideal = volts[:, mesh.summing] + volts[:, mesh.state] / amplifier.opamp_gain
        departures["Xo", "op-amp"] = np.minimum(lag, longest) * next(poles) if lag else ideal
    limit = max(AMPLIFIER_LIMIT, 5 * reltol) * max(circuit.swing, np.abs(law).max())
    return [
        Finding(f"{prefix}{i}", f"the {part} of neuron {i} is up to {si(off, 'V')} from its model", int(i))
        for (prefix, part), departure in departures.items()
        for i, off in zip(neurons, np.abs(departure[:, neurons]).max(axis=0), strict=True)
        if off > limit
    ][:LISTED]
