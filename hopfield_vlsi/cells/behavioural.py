"""The amplifier that is a formula, with a pole, a slew rate and rails where the hardware gives them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from hopfield_vlsi.cells.amplifier import Amplifier, Recording
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.finding import LISTED, Finding, start_findings
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.power import Power
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.core.units import si
from hopfield_vlsi.errors import MissingNodeError
from hopfield_vlsi.hardware.amplifiers import with_amplifiers
from hopfield_vlsi.hardware.scales import Scales
from hopfield_vlsi.hardware.synthesis import check_given_parts, synthesize
from hopfield_vlsi.nodal.equations import equations_of
from hopfield_vlsi.ode.integrate import REFERENCE_RTOL
from hopfield_vlsi.ode.nonlinear import NonlinearSystem
from hopfield_vlsi.ode.parts import PartsSystem
from hopfield_vlsi.spice import runner
from hopfield_vlsi.spice.netlist import Netlist
from hopfield_vlsi.spice.raw import Plot
from hopfield_vlsi.spice.steps import Steps

AMPLIFIER_LIMIT = 1e-5
"""An amplifier's departure from its model, as a share of the swing; more if ngspice's reltol is loose."""
_INCLUDES = (
    "what amplifier outputs and bias sources deliver, with no credit for power that flows back, plus "
    "quiescent_power for each amplifier, inverter and op-amp; not the output stages' own losses"
)


@dataclass(frozen=True)
class Behavioural(Amplifier[PartsSystem, Netlist]):
    """Its figures are those of the circuit's `AmplifierSpec`, and its law is the circuit's activation."""

    exact = True
    rtol = REFERENCE_RTOL

    @classmethod
    def synthesize(cls, design: Design) -> tuple[Self, Circuit, Scales, list[str]]:
        if isinstance(design.model, Circuit):
            check_given_parts(design.model, design.hardware)
            return cls(), design.model, Scales.unity(design.model.size), []
        return cls(), *synthesize(design.model, design.hardware), []

    def fitted(self, circuit: Circuit, hardware: Hardware) -> Circuit:
        return with_amplifiers(circuit, hardware)

    def equations(self, circuit: Circuit, lumped: bool | None = None) -> Callable[[Transient], PartsSystem]:
        return partial(
            PartsSystem if circuit.synapse.linear else NonlinearSystem, equations_of(circuit, lumped)
        )

    def netlist(self, circuit: Circuit, transient: Transient, name: str, notes: tuple[str, ...]) -> Netlist:
        return Netlist(circuit, transient, name, notes)

    def power(self, system: PartsSystem, t: Array, y: Array, hardware: Hardware) -> Power:
        mesh, nodes, circuit = system.equations.mesh, system.equations.nodes, system.model
        sources = np.concatenate([mesh.drive, mesh.inverse_drive, mesh.opamp_drive])
        signals, instant = system.signals(t, y), 1e-7 * circuit.time_constants.min()
        change = (system.signals(t + instant, y + instant * system.rate_at(signals)) - signals) / instant
        volts = nodes @ signals.T
        amperes = mesh.outflow(volts, sources) + (mesh.capacitance[sources] @ nodes) @ change.T
        bias = system.bias(t) * volts[mesh.summing].T * circuit.sign
        delivered = np.vstack([amperes * volts[sources], bias.T])
        watts = np.maximum(delivered, 0).sum(axis=0) + hardware.quiescent_power * len(sources)
        return Power(t, watts, np.abs(amperes).max(axis=0), _INCLUDES)

    def record(self, system: PartsSystem, netlist: Netlist, plot: Plot) -> Recording[PartsSystem, Netlist]:
        if system.model.wires.resistance and system.model.wires.capacitance:
            # The ODE may lump the wires' capacitance, but the check of currents is exact.
            system = self.equations(system.model, lumped=False)(system.transient)
        volts, waves = (
            _node_voltages(plot, system),
            runner.waveforms(plot, netlist.circuit, netlist.transient),
        )
        return Recording(system, netlist, plot, waves, system.equations.mesh, volts, system.bias(plot.sweep))

    def faults(
        self, recording: Recording[PartsSystem, Netlist], steps: Steps, balanced: bool
    ) -> list[Finding]:
        system, netlist, _, waves, mesh, volts, _ = recording
        neurons = np.arange(system.model.size)
        amplifiers = wrong_amplifiers(system, steps, volts, volts[:, mesh.state], neurons, netlist.reltol)
        return wrong_starts(waves, netlist.transient) + amplifiers


def wrong_starts(waves: Trajectory, transient: Transient) -> list[Finding]:
    return start_findings(runner.wrong_starts(waves, transient), waves.u[0], transient.initial)


def wrong_amplifiers(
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
        rate = system.rate_at(system.signals(steps.t, state, law))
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


def _node_voltages(plot: Plot, system: PartsSystem) -> Array:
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
        raise MissingNodeError(f"node {mesh.names[node]}")
    return volts
