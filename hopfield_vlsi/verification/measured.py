"""Verifying a transistor-level deck against the ODE of its measured neurons.

Each neuron's input current is recorded, so the resistors and capacitors are checked as exactly as in an ideal
deck. Only the neurons, and the whole waveforms, are allowed the model's error.
"""

from dataclasses import replace

import numpy as np

from hopfield_vlsi.devices.netlist import MeasuredNetlist
from hopfield_vlsi.devices.system import MeasuredSystem
from hopfield_vlsi.model.units import si
from hopfield_vlsi.nodal.equations import equations_of
from hopfield_vlsi.spice import runner
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.raw import Plot
from hopfield_vlsi.verification.evidence import deck_text, disambiguated, scrambled, start_findings
from hopfield_vlsi.verification.finding import LISTED, Finding
from hopfield_vlsi.verification.local import LocalCheck, check_currents, foreign_deck
from hopfield_vlsi.verification.result import Deviation, ModelAllowance, Verification
from hopfield_vlsi.verification.signoff import SignOff
from hopfield_vlsi.verification.steps import numerical_floor

LEAST_ALLOWANCE = 0.01
_NETWORK_MARGIN = 3
"""A network may drive a neuron harder than the test of the lone one did."""
_TIGHT_RELTOL = 3e-6


def verify_measured(
    signoff: SignOff, system: MeasuredSystem, edited: Deck | None, notes: list[str]
) -> Verification:
    netlist = signoff.bench.netlist
    assert isinstance(netlist, MeasuredNetlist)
    result = _compare(signoff, system, netlist, edited)
    if not result.findings and result.max_error > LEAST_ALLOWANCE / 2:
        with runner.if_ngspice_can():  # too tight for ngspice: the first run stands
            result = _compare(signoff, system, replace(netlist, reltol=_TIGHT_RELTOL), edited)
    return replace(result, notes=notes)


def _compare(
    signoff: SignOff,
    system: MeasuredSystem,
    netlist: MeasuredNetlist,
    edited: Deck | None,
) -> Verification:
    ode = signoff.ode
    plot, measured = _run(netlist, edited), system.build.model_error
    allowed, spice = max(LEAST_ALLOWANCE, _NETWORK_MARGIN * measured), netlist.waveforms(plot)

    def ask_again() -> list[Finding]:
        other, deck = scrambled(netlist, edited, "vstart")
        return _check_nodes(system, other, _run(other, deck)).findings

    nodes = _check_nodes(system, netlist, plot)
    findings = disambiguated(nodes.findings, ask_again, thorough=edited is not None)
    # A wrong resistor also changes the load on its neuron, which is no second finding.
    findings = _wrong_supplies(netlist, plot) + (findings or _wrong_neurons(system, netlist, plot, allowed))
    expected = ode.at(spice.t)
    astray = np.flatnonzero(np.abs(spice.u[0] - expected.u[0]) > allowed * np.abs(expected.u).max())
    watts = netlist.supply_power(plot)[-1] if signoff.power.known else None
    return Verification(
        signoff=signoff,
        method="closed-loop",
        deck=deck_text(netlist, edited),
        spice=spice,
        ode=expected,
        worst=Deviation.between(spice, expected.u),
        local_error=nodes.error,
        numerical_floor=numerical_floor(ode, expected),
        energy=None,
        findings=findings or start_findings(astray, spice.u[0], expected.u[0]),
        notes=[],
        allowance=ModelAllowance(measured, allowed, watts, system.neuron.conditions),
    )


def _run(netlist: MeasuredNetlist, edited: Deck | None) -> Plot:
    plot = runner.run(deck_text(netlist, edited), netlist.stop)
    for name in [name for name in netlist.saved() if edited and not plot.has([name])][:1]:
        raise foreign_deck(name)
    return netlist.released(plot)


def _check_nodes(system: MeasuredSystem, netlist: MeasuredNetlist, plot: Plot) -> LocalCheck:
    equations = equations_of(system.model)
    volts = plot.vectors(equations.mesh.names) - plot.vectors(["ref"])
    inflow = system.bias(plot.sweep) - netlist.input_currents(plot)
    return check_currents(equations, plot.sweep, volts, inflow)[1]


def _wrong_neurons(
    system: MeasuredSystem, netlist: MeasuredNetlist, plot: Plot, allowed: float
) -> list[Finding]:
    t, (u, *outputs) = plot.sweep, (netlist.volts(plot, node) for node in ("u", "v", "vn"))
    v, tau = np.stack(outputs, axis=-1), system.model.time_constants.min()
    errors = system.neuron.residual(t, system.points(t, u, v), v, tau).max(axis=1)
    limit = f"from its measured model, and {allowed:.2%} is allowed"
    return [
        Finding(f"Xn{i}", f"the outputs of neuron {i} are {errors[i]:.2%} of the swing {limit}", i)
        for i in np.flatnonzero(errors > allowed)[:LISTED].tolist()
    ]


def _wrong_supplies(netlist: MeasuredNetlist, plot: Plot) -> list[Finding]:
    findings = []
    for name, (node, _), wanted, _ in netlist.build.cell.supplies():
        found = plot.vectors([node])[:, 0]
        if np.abs(found - float(wanted)).max() > 1e-6 * netlist.circuit.swing:
            message = f"{name} is {si(found[-1], 'V')} where the design has {si(float(wanted), 'V')}"
            findings.append(Finding(name, message))
    return findings
