"""Verifying a transistor-level deck against the ODE of its measured neurons.

Each neuron's input current is recorded, so the resistors and capacitors are checked as exactly as in an ideal
deck. Only the neurons, and the whole waveforms, are allowed the model's error.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from hopfield_vlsi.devices.netlist import MeasuredNetlist
from hopfield_vlsi.devices.system import MeasuredSystem
from hopfield_vlsi.errors import InputError, SimulatorError
from hopfield_vlsi.model.trajectory import Trajectory
from hopfield_vlsi.model.units import si
from hopfield_vlsi.nodal.equations import equations_of
from hopfield_vlsi.spice import runner
from hopfield_vlsi.spice.foreign import SafeDeck
from hopfield_vlsi.spice.raw import Plot
from hopfield_vlsi.verification.diagnosis import blame_row
from hopfield_vlsi.verification.evidence import deck_text, disambiguated
from hopfield_vlsi.verification.finding import Finding
from hopfield_vlsi.verification.local import CURRENT_LIMIT
from hopfield_vlsi.verification.result import Deviation, ModelAllowance, Verification
from hopfield_vlsi.verification.signoff import SignOff
from hopfield_vlsi.verification.steps import Steps, numerical_floor

LEAST_ALLOWANCE = 0.01
_NETWORK_MARGIN = 3
"""A network may drive a neuron harder than the test of the lone one did."""
_TIGHT_RELTOL = 3e-6
_LISTED = 16


def verify_measured(
    signoff: SignOff, system: MeasuredSystem, edited: SafeDeck | None, notes: list[str], timeout: float | None
) -> Verification:
    netlist = signoff.bench.netlist
    assert isinstance(netlist, MeasuredNetlist)
    result = _compare(signoff, system, netlist, edited, timeout)
    if not result.findings and result.max_error > LEAST_ALLOWANCE / 2:
        with suppress(SimulatorError):  # too tight for ngspice: the first run stands
            result = _compare(signoff, system, replace(netlist, reltol=_TIGHT_RELTOL), edited, timeout)
    return replace(result, notes=notes)


def _compare(
    signoff: SignOff,
    system: MeasuredSystem,
    netlist: MeasuredNetlist,
    edited: SafeDeck | None,
    timeout: float | None,
) -> Verification:
    ode = signoff.ode
    plot, measured = _run(netlist, edited, timeout), system.build.model_error
    allowed, spice = max(LEAST_ALLOWANCE, _NETWORK_MARGIN * measured), netlist.waveforms(plot)
    local_error, findings = _check_nodes(system, netlist, plot)
    findings = disambiguated(findings, lambda: _check_scrambled(system, netlist, edited, timeout))
    # A wrong resistor also changes the load on its neuron, which is no second finding.
    findings = _wrong_supplies(netlist, plot) + (findings or _wrong_neurons(system, netlist, plot, allowed))
    expected = ode.at(spice.t)
    return Verification(
        signoff=signoff,
        method="closed-loop",
        deck=deck_text(netlist, edited),
        spice=spice,
        ode=expected,
        worst=Deviation.between(spice, expected.u),
        local_error=local_error,
        numerical_floor=numerical_floor(ode, expected),
        energy=None,
        findings=findings or _wrong_starts(spice, expected, allowed),
        notes=[],
        allowance=ModelAllowance(measured, allowed, netlist.supply_power(plot)[-1], system.neuron.conditions),
    )


def _run(netlist: MeasuredNetlist, edited: SafeDeck | None, timeout: float | None) -> Plot:
    plot = runner.run(deck_text(netlist, edited), netlist.stop, timeout)
    for name in [name for name in netlist.saved() if edited and not plot.has([name])][:1]:
        raise InputError(
            f"the netlist has no {name}, which this design's own netlist has; "
            "for a file with other names or another structure, use audit"
        )
    return netlist.released(plot)


def _check_scrambled(
    system: MeasuredSystem, netlist: MeasuredNetlist, edited: SafeDeck | None, timeout: float | None
) -> list[Finding]:
    circuit = system.model
    spread = np.random.default_rng(0).uniform(-2, 2, circuit.size) / circuit.gain - circuit.offset
    netlist = replace(netlist, transient=replace(netlist.transient, initial=spread))
    if edited:
        kept = [line for line in edited.lines if line[:6].lower() != "vstart"]
        edited = replace(edited, lines=kept + netlist.initial_conditions().splitlines())
    return _check_nodes(system, netlist, _run(netlist, edited, timeout))[1]


def _check_nodes(system: MeasuredSystem, netlist: MeasuredNetlist, plot: Plot) -> tuple[float, list[Finding]]:
    """Kirchhoff's current law on each of ngspice's steps; the error is in the units of CURRENT_LIMIT."""
    circuit, equations = system.model, equations_of(system.model)
    t, mesh = plot.sweep, equations.mesh
    volts = plot.vectors(mesh.names) - plot.vectors(["ref"])
    u = volts[:, mesh.state]
    charge = circuit.capacitance * u
    inflow = system.bias(t) - netlist.input_currents(plot) - (mesh.conductance[mesh.state] @ volts.T).T
    steps = Steps.fitted(t, charge, inflow)
    unexplained = steps.slope(charge) - steps.mean(inflow)
    errors = np.abs(unexplained).max(axis=0) / (circuit.node_conductance * np.abs(u).max())
    wrong = np.flatnonzero(errors > CURRENT_LIMIT)[:_LISTED]
    return float(errors.max()), [blame_row(equations, steps, volts, i, unexplained[:, [i]]) for i in wrong]


def _wrong_neurons(
    system: MeasuredSystem, netlist: MeasuredNetlist, plot: Plot, allowed: float
) -> list[Finding]:
    t, (u, *outputs) = plot.sweep, (netlist.volts(plot, node) for node in ("u", "v", "vn"))
    v, tau = np.stack(outputs, axis=-1), system.model.time_constants.min()
    errors = system.neuron.residual(t, system.points(t, u, v), v, tau).max(axis=1)
    limit = f"from its measured model, and {allowed:.2%} is allowed"
    return [
        Finding(f"Xn{i}", f"the outputs of neuron {i} are {errors[i]:.2%} of the swing {limit}", i)
        for i in np.flatnonzero(errors > allowed)[:_LISTED].tolist()
    ]


def _wrong_supplies(netlist: MeasuredNetlist, plot: Plot) -> list[Finding]:
    findings = []
    for name, (node, _), wanted, _ in netlist.build.cell.supplies():
        found = plot.vectors([node])[:, 0]
        if np.abs(found - float(wanted)).max() > 1e-6 * netlist.circuit.swing:
            message = f"{name} is {si(found[-1], 'V')} where the design has {si(float(wanted), 'V')}"
            findings.append(Finding(name, message))
    return findings


def _wrong_starts(spice: Trajectory, ode: Trajectory, allowed: float) -> list[Finding]:
    found, wanted = spice.u[0], ode.u[0]
    return [
        Finding(f"u{i}", f"neuron {i} starts at {found[i]:.6g} V; the design says {wanted[i]:.6g} V", i)
        for i in np.flatnonzero(np.abs(found - wanted) > allowed * np.abs(ode.u).max())[:_LISTED].tolist()
    ]
