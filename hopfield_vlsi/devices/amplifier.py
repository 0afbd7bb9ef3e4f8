"""The amplifier that is a real neuron: transistors in the netlist, and its measured model in the ODE.

Each neuron's input current is recorded, so the resistors and capacitors are checked as exactly as in an ideal
deck. Only the neurons, and the whole waveforms, are allowed the model's error.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from hopfield_vlsi.cells.amplifier import Amplifier, ModelAllowance, Recording
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.finding import LISTED, Finding, start_findings
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.power import Power
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.core.units import si
from hopfield_vlsi.devices.cell import cell_of
from hopfield_vlsi.devices.characterize import characterize
from hopfield_vlsi.devices.netlist import MeasuredNetlist
from hopfield_vlsi.devices.stage import Stage
from hopfield_vlsi.devices.synthesis import check_hardware, check_range, fit_around, synthesize_around
from hopfield_vlsi.devices.system import MeasuredSystem
from hopfield_vlsi.errors import MissingNodeError
from hopfield_vlsi.hardware.scales import Scales
from hopfield_vlsi.hardware.synthesis import check_given_parts
from hopfield_vlsi.nodal.mesh import mesh_of
from hopfield_vlsi.spice.raw import Plot
from hopfield_vlsi.spice.steps import Steps

LEAST_ALLOWANCE = 0.01
_NONLINEAR_RELTOL = 1e-5  # so that a synapse which is 1% off stands clear of it
_NETWORK_MARGIN = 3
"""A network may drive a neuron harder than the test of the lone one did."""
_INCLUDES = (
    "all that the neurons draw from their supplies, synapse currents included, from the supply current "
    "measured in ngspice; not the ideal reference, bias, reset and gain sources"
)

type _Recording = Recording[MeasuredSystem, MeasuredNetlist]


@dataclass(frozen=True, eq=False)
class Measured(Amplifier[MeasuredSystem, MeasuredNetlist]):
    """Voltages are counted from the reference. The circuit's law, the nearest tanh, only judges settling."""

    stage: Stage

    exact = False
    rtol = 1e-6  # a measured model is neither smooth nor exact enough for more

    def __str__(self) -> str:
        return self.stage.neuron.name

    @classmethod
    def synthesize(cls, design: Design) -> tuple[Self, Circuit, Scales, list[str]]:
        """Choose the parts for the nominal neuron, and fit the neuron at the design's own conditions."""
        neuron, hardware, schedule = design.neuron, design.hardware, design.transient.gain
        assert neuron is not None
        check_hardware(hardware)
        typical = characterize(neuron.nominal(), neuron.nominal_temperature)
        ramped = schedule is not None and np.ptp(schedule.values) > 0
        control = 1.0 if ramped else float(design.transient.control(0.0))
        if isinstance(design.model, Circuit):
            check_given_parts(design.model, hardware)
            ideal, scales, boost, notes = fit_around(design.model, typical, control)
        else:
            gain = design.model.gain_at(control)
            ideal, scales, boost, notes = synthesize_around(design, design.model, gain, typical, ramped)
        if ramped:
            notes.append("an ideal variable-gain stage before each neuron follows the gain schedule")
        if not neuron.is_opamp and not {"output", "inverse"} <= set(neuron.pins):
            notes.append(f"{typical.name} has one output, so an ideal inverter makes the other")
        measured = characterize(neuron, hardware.temperature)
        stage = Stage(
            cell_of(neuron), measured, hardware.temperature, typical.threshold, boost if ramped else None
        )
        return cls(stage), ideal, scales, notes

    def fitted(self, circuit: Circuit, hardware: Hardware) -> Circuit:
        check_range(circuit, self.stage.neuron)
        return replace(circuit, offset=circuit.offset + hardware.offset)

    def driven(self, transient: Transient) -> Transient:
        return replace(transient, gain=None) if self.stage.boost is None else transient

    def equations(self, circuit: Circuit) -> Callable[[Transient], MeasuredSystem]:
        return partial(MeasuredSystem, self.stage, circuit)

    def netlist(
        self, circuit: Circuit, transient: Transient, name: str, notes: tuple[str, ...]
    ) -> MeasuredNetlist:
        netlist = MeasuredNetlist(circuit, transient, name, notes, stage=self.stage)
        return netlist if circuit.synapse.linear else replace(netlist, reltol=_NONLINEAR_RELTOL)

    def power(self, system: MeasuredSystem, t: Array, y: Array, hardware: Hardware) -> Power:
        neuron, (u, v) = system.neuron, system.split(y)
        points = system.points(t, u, v)
        drawn = neuron.supply_current(points).sum(axis=1) @ neuron.supplies
        # Where a neuron draws next to nothing, the spline can dip below zero.
        watts = np.where(neuron.is_powered(points).all(axis=1), np.maximum(drawn, 0), np.nan)
        return Power(t, watts, np.abs(system.delivered(u, v)).max(axis=(1, 2)), _INCLUDES)

    def record(self, system: MeasuredSystem, netlist: MeasuredNetlist, plot: Plot) -> _Recording:
        for name in [name for name in netlist.saved() if not plot.has([name])][:1]:
            raise MissingNodeError(name)
        plot, mesh = netlist.released(plot), mesh_of(system.model)
        volts = plot.vectors(mesh.names) - plot.vectors(["ref"])
        inflow = system.bias(plot.sweep) - netlist.input_currents(plot)
        return Recording(system, netlist, plot, netlist.waveforms(plot), mesh, volts, inflow)

    def faults(self, recording: _Recording, steps: Steps, balanced: bool) -> list[Finding]:
        supplies = _wrong_supplies(recording)
        if not balanced:  # a wrong resistor also changes the load on its neuron, which is no second finding
            return supplies
        allowed, u = self._allowed(recording.system.model)[1], recording.waves.u
        wanted, _ = recording.system.split(recording.system.start)
        astray = np.flatnonzero(np.abs(u[0] - wanted) > allowed * np.abs(u).max())
        return supplies + _wrong_neurons(recording, allowed) or start_findings(astray, u[0], wanted)

    def allowance(self, recording: _Recording) -> ModelAllowance:
        watts = float(recording.netlist.supply_power(recording.plot)[-1])
        return ModelAllowance(*self._allowed(recording.system.model), watts, self.stage.neuron.conditions)

    def _allowed(self, circuit: Circuit) -> tuple[float, float]:
        """What the model missed on the lone neuron at this circuit's speed, and what the network may."""
        measured = self.stage.neuron.error_at(circuit.time_constants.min())
        return measured, max(LEAST_ALLOWANCE, _NETWORK_MARGIN * measured)


def _wrong_neurons(recording: _Recording, allowed: float) -> list[Finding]:
    system, netlist, plot = recording[:3]
    t, (u, *outputs) = plot.sweep, (netlist.volts(plot, node) for node in ("u", "v", "vn"))
    v, tau = np.stack(outputs, axis=-1), system.model.time_constants.min()
    errors = system.neuron.residual(t, system.points(t, u, v), v, tau).max(axis=1)
    limit = f"from its measured model, and {allowed:.2%} is allowed"
    return [
        Finding(f"Xn{i}", f"the outputs of neuron {i} are {errors[i]:.2%} of the swing {limit}", i)
        for i in np.flatnonzero(errors > allowed)[:LISTED].tolist()
    ]


def _wrong_supplies(recording: _Recording) -> list[Finding]:
    netlist, plot, findings = recording.netlist, recording.plot, []
    for name, (node, _), wanted, _ in netlist.stage.cell.supplies():
        found = plot.vectors([node])[:, 0]
        if np.abs(found - float(wanted)).max() > 1e-6 * netlist.circuit.swing:
            message = f"{name} is {si(found[-1], 'V')} where the design has {si(float(wanted), 'V')}"
            findings.append(Finding(name, message))
    return findings
