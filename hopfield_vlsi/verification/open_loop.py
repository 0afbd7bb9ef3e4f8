"""Verifying large circuits with the loop open, where ngspice's matrix has no fill-in.

The amplifier inputs follow the ODE's waveform, and ngspice solves the real parts in blocks of rows. If the
nodes come out on that same waveform, it is a solution of the closed circuit.
"""

from dataclasses import replace

import numpy as np
from scipy.integrate import cumulative_trapezoid

from hopfield_vlsi.cells.behavioural import wrong_amplifiers, wrong_starts
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.finding import Finding
from hopfield_vlsi.core.machine import cores
from hopfield_vlsi.core.settling import settling_time
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.core.workers import Workers
from hopfield_vlsi.ode.integrate import Integration
from hopfield_vlsi.ode.parts import PartsSystem
from hopfield_vlsi.spice import runner
from hopfield_vlsi.spice.blocks import RowIndex, even_blocks
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.netlist import RELTOL, Netlist
from hopfield_vlsi.spice.parts import waveform
from hopfield_vlsi.verification.kcl import Cut, Residual, check_currents

BLIND_SPOT = "the open loop cannot show closed-loop stability; that comes from the poles"
_ROWS_PER_BLOCK = 25
_SYNAPSES_PER_BLOCK = 5000
_CHORD_ERROR, _LOOPED_ERROR = 2e-3, 5e-4
_RELTOL = 1e-4  # no feedback magnifies the error, and the breakpoints keep the steps short
_NONLINEAR_RELTOL = 1e-6


def run_open_loop(
    system: PartsSystem, ode: Integration, netlist: Netlist, edited: Deck | None
) -> tuple[Trajectory, float, list[Finding]]:
    """Return the waveforms, the largest KCL residual and the findings.

    A netlist with a tighter reltol gets as many more breakpoints as it would have got steps.
    """
    circuit, mesh = system.model, system.equations.mesh
    index = RowIndex(edited or netlist.deck, circuit.size)
    breakpoints = _breakpoints(system, ode, np.cbrt(RELTOL / netlist.reltol))
    planned = _planned_voltages(system, ode, breakpoints)
    inputs = [waveform(breakpoints, u, digits=9) for u in planned[:, mesh.state].T]
    reltol = _RELTOL if circuit.synapse.linear else _NONLINEAR_RELTOL
    analysis = replace(netlist, reltol=reltol).analysis()

    def solve(rows: range) -> tuple[Array, Array, Residual]:
        pins, drawn = _drawn_elsewhere(system, rows, planned)
        loads = [
            f"Irest_{mesh.names[pin]} {mesh.names[pin]} 0 {waveform(breakpoints, amperes)}"
            for pin, amperes in zip(pins, drawn, strict=True)
        ]
        plot = runner.run(index.block(rows, inputs, loads).with_analysis(analysis), netlist.stop)
        volts = np.nan_to_num(plot.available(mesh.names))
        heard = plot.vectors(f"in{i}" if i in rows else f"u{i}" for i in range(circuit.size))
        # The rows left out are in the design's equations but not in the block, which has their stand-ins.
        fed = _drawn_elsewhere(system, rows, volts)[1]
        fed -= np.reshape([np.interp(plot.sweep, breakpoints, amperes) for amperes in drawn], fed.shape)
        own = np.isin(pins, [mesh.output[rows], mesh.inverse_output[rows]])
        cut = Cut(np.array(rows), pins[own], fed[own].T)
        steps, kcl = check_currents(mesh, plot.sweep, volts, system.bias(plot.sweep), reltol, cut)
        findings = wrong_amplifiers(system, steps, volts, heard, cut.rows, reltol) + kcl.findings
        # Every block steps onto the breakpoints, so no value is interpolated.
        on_breakpoints = np.minimum(
            np.searchsorted(plot.sweep, breakpoints * (1 - 1e-11)), len(plot.sweep) - 1
        )
        outputs = plot.vectors(f"{'v' if circuit.amplifier.output_resistance else 'own'}{i}" for i in rows)
        return (
            plot.vectors(f"u{i}" for i in rows)[on_breakpoints],
            outputs[on_breakpoints],
            Residual(kcl.error, findings),
        )

    with Workers() as pool:
        states, outputs, checks = zip(
            *pool.map(solve, _blocks(circuit.size, circuit.conductance.nnz)), strict=True
        )
    u, v = np.hstack(states), np.hstack(outputs)
    waves = Trajectory(breakpoints, u, v, settling_time(circuit, netlist.transient, breakpoints, u, v))
    findings = [finding for check in checks for finding in check.findings]
    return waves, max(check.error for check in checks), wrong_starts(waves, netlist.transient) + findings


def _blocks(size: int, synapses: int) -> list[range]:
    """Small enough to stay in cache, yet large enough to repay the amplifiers that each block repeats."""
    count = max(1, min(size // _ROWS_PER_BLOCK, synapses // _SYNAPSES_PER_BLOCK))
    count = min(size, count + -count % min(cores(), count + 1))
    return even_blocks(size, count)


def _breakpoints(system: PartsSystem, ode: Integration, refinement: float) -> Array:
    """Place breakpoints so that each chord strays about equally. Schedules keep their own."""
    fine = ode.trajectory
    density = refinement * _breakpoint_density(system, fine)
    chords = cumulative_trapezoid(density, fine.t, initial=0)
    breakpoints = np.interp(np.linspace(0, chords[-1], int(chords[-1]) + 2), chords, fine.t)
    scheduled = system.transient.breakpoints
    scheduled = np.append(scheduled[scheduled < fine.t[-1] * (1 - 1e-9)], fine.t[-1])
    gaps = np.abs(
        breakpoints
        - scheduled[np.rint(np.interp(breakpoints, scheduled, np.arange(len(scheduled)))).astype(int)]
    )
    return np.union1d(breakpoints[gaps > 0.3 * np.gradient(breakpoints)], scheduled)


def _breakpoint_density(system: PartsSystem, fine: Trajectory) -> Array:
    """Knots per second. A chord of length h strays by h^2/8 times the curvature."""
    circuit, t = system.model, fine.t

    def curvature(values: Array) -> Array:
        return np.gradient(np.gradient(values, t, axis=0), t, axis=0)

    def share(values: Array, of: Array) -> Array:
        return np.abs(values).max(axis=1) / (np.abs(of).max() or 1.0)

    bend = curvature(fine.u)
    direct = np.maximum(share(bend, fine.u), share(curvature(fine.v), fine.v)) / (8 * _CHORD_ERROR)
    # The stray also comes back through the amplifiers and synapses, smoothed by nodes slower than a chord.
    gain = circuit.gain_at(system.transient.control(t))
    outputs = circuit.swing * gain * circuit.activation.slope(gain * (fine.u + circuit.offset)) * bend
    returned = (circuit.conductance @ outputs.T).T * circuit.time_constants / circuit.capacitance
    looped = share(returned, fine.u) / (8 * _LOOPED_ERROR)
    looped = np.minimum(np.sqrt(looped), np.cbrt(looped / (4 * circuit.time_constants.min())))
    return np.maximum(np.sqrt(direct), looped) + 20 / t[-1]


def _planned_voltages(system: PartsSystem, ode: Integration, breakpoints: Array) -> Array:
    """Every node at the breakpoints, moved so that the chords enclose the same area as the curves."""
    t = np.interp(np.arange(2 * len(breakpoints) - 1) / 2, np.arange(len(breakpoints)), breakpoints)
    volts = (system.equations.nodes @ system.signals(t, ode.state_at(t)).T).T
    at_breakpoints, sag = volts[::2], volts[1::2] - (volts[:-2:2] + volts[2::2]) / 2
    at_breakpoints[1:-1] += (sag[:-1] + sag[1:]) / 3
    at_breakpoints[0, system.equations.mesh.state] = system.transient.initial
    return at_breakpoints


def _drawn_elsewhere(system: PartsSystem, rows: range, volts: Array) -> tuple[Array, Array]:
    """Return the output pins that have resistance, and the amperes that the rows left out draw from each."""
    mesh = system.equations.mesh
    pins, absent = np.concatenate([mesh.output, mesh.inverse_output]), np.delete(mesh.summing, rows)
    if not system.model.amplifier.output_resistance:
        return pins[:0], np.empty((0, len(volts)))
    siemens = -mesh.conductance[pins][:, absent]
    return pins, siemens.sum(axis=1)[:, None] * volts[:, pins].T - siemens @ volts[:, absent].T
