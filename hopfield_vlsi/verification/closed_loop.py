"""Running the whole deck as it stands."""

from dataclasses import dataclass, replace

import numpy as np

from hopfield_vlsi.model.trajectory import Trajectory
from hopfield_vlsi.ode.parts import PartsSystem
from hopfield_vlsi.spice import runner
from hopfield_vlsi.spice.foreign import SafeDeck
from hopfield_vlsi.spice.netlist import Netlist
from hopfield_vlsi.verification.finding import Finding
from hopfield_vlsi.verification.local import LocalCheck, check_locally, node_voltages


@dataclass(frozen=True, eq=False)
class Evidence:
    """What ngspice did, in volts, and how well it obeyed the design's equations."""

    waves: Trajectory
    local: LocalCheck


def deck_text(netlist: Netlist, edited: SafeDeck | None) -> str:
    """The design's own deck, or an edited one under the design's analysis."""
    return edited.with_analysis(netlist.analysis()) if edited else netlist.text


def run_closed_loop(
    system: PartsSystem, netlist: Netlist, edited: SafeDeck | None, timeout: float | None
) -> Evidence:
    evidence = _run(system, netlist, edited, timeout)
    findings = evidence.local.findings
    if not any(finding.ambiguous for finding in findings):
        return evidence
    # Neurons that move alike cannot be told apart, so ask again from a start where none do.
    spread = np.random.default_rng(0).uniform(-2, 2, system.model.size) / system.model.gain
    scrambled = replace(netlist, transient=replace(netlist.transient, initial=spread))
    if edited:
        kept = [line for line in edited.lines if line[:3].lower() != ".ic"]
        edited = replace(edited, lines=[*kept, scrambled.initial_conditions()], uic=False)
    named = {f.neuron: f for f in _run(system, scrambled, edited, timeout).local.findings if not f.ambiguous}
    findings = [named.get(finding.neuron, finding) if finding.ambiguous else finding for finding in findings]
    return replace(evidence, local=replace(evidence.local, findings=list(dict.fromkeys(findings))))


def wrong_starts(waves: Trajectory, netlist: Netlist) -> list[Finding]:
    wanted = netlist.transient.initial
    return [
        Finding(f"u{i}", f"neuron {i} starts at {waves.u[0, i]:.6g} V; the design says {wanted[i]:.6g} V", i)
        for i in runner.wrong_starts(waves, netlist.transient)[:16].tolist()
    ]


def _run(system: PartsSystem, netlist: Netlist, edited: SafeDeck | None, timeout: float | None) -> Evidence:
    plot = runner.run(deck_text(netlist, edited), netlist.stop, timeout)
    if not edited:
        plot.vectors(system.equations.mesh.names)  # our own deck lacks a node only if the simulator failed
    local = check_locally(system, plot.sweep, node_voltages(plot, system))
    return Evidence(runner.waveforms(plot, netlist.circuit, netlist.transient), local)
