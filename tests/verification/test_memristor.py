"""Synapses with I = G V0 sinh(V / V0), against closed forms and ngspice."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import brentq

import hopfield_vlsi as hv
from benchmarks.designs import dense, memory
from hopfield_vlsi.cli.app import run
from hopfield_vlsi.engines.run import Run
from hopfield_vlsi.ode.system import dense_jacobian
from hopfield_vlsi.spice.schematic import schematic

pytestmark = pytest.mark.ngspice
each_topology = pytest.mark.parametrize("topology", ["passive", "virtual-ground"])
HEAVY = {"output_resistance": 5e3, "wire_resistance": 1e3, "amplifier_bandwidth": 1e7}


def cells(design, **keys):
    return replace(design, hardware=replace(design.hardware, synapse="memristor", **keys))


@each_topology
@pytest.mark.parametrize("engine", ["ode", "ngspice"])
def test_a_node_rests_where_the_cell_and_its_leak_balance(topology, engine):
    # Neuron 0 is held at 1 V, and feeds neuron 1 through 10 uS; that node leaks through 10 kOhm.
    parts = hv.Circuit([[0, 0], [1e-5, 0]], 1e-10, 1e4, bias_current=[1e-4, 0], gain=100)
    design = cells(hv.Design(parts, hv.Transient([1, 0], 3e-5), hv.Hardware(topology=topology)))
    loaded = topology == "passive"
    rest = brentq(lambda u: 1e-5 * 0.5 * np.sinh((1 - loaded * u) / 0.5) - u / 1e4, 0, 1)
    assert hv.simulate(design, engine).u[-1, 1] == pytest.approx(rest, rel=1e-5)


@each_topology
@pytest.mark.parametrize("keys", [{}, {"resistor_sigma": 0.05, "memristor_v0": 0.25}, HEAVY])
def test_ngspice_and_the_ode_agree(topology, keys):
    result = hv.verify(cells(dense(4, topology=topology), **keys), chip=2)
    assert (result.spice_matches_model, result.findings) == ("pass", [])
    assert result.max_error < 1e-4


def test_a_preset_passes_and_claims_no_energy():
    result = hv.verify(cells(replace(memory(8), hardware=hv.PRESETS["resistive-memory"])))
    assert (result.verdict, result.energy, result.energy_fell) == ("pass", None, None)
    assert result.signoff.summary(False)["parts"]["memristors"] == 56
    assert hv.verify(memory(8)).energy_fell


def test_real_neurons_drive_memristors():
    design = cells(replace(dense(4), neuron=hv.Neuron(subckt="inverter")))
    result = hv.verify(design)
    assert (result.spice_matches_model, result.max_error < 0.01) == ("pass", True)
    plain = hv.signoff(replace(design, hardware=hv.Hardware())).ode.at(result.spice.t)
    assert np.abs(plain.u - result.spice.u).max() > 0.03 * np.abs(plain.u).max()


@each_topology
@pytest.mark.parametrize("method", ["closed-loop", "open-loop"])
def test_a_one_percent_fault_is_named(check, topology, method):
    def edit(deck):
        return re.sub(r"(XR2_4 .* r=)(\S+)", lambda found: f"{found[1]}{1.01 * float(found[2])}", deck)

    result = check(cells(dense(6, topology=topology)), edit, method=method)
    assert [finding.element for finding in result.findings] == ["XR2_4"]
    assert "1.0% high" in result.reason


def test_planted_bug_the_netlist_has_another_curve(check):
    assert check(cells(dense(4)), lambda deck: deck.replace("sinh(", "tanh(")).verdict == "fail"


@each_topology
@pytest.mark.parametrize("keys", [{}, HEAVY])
def test_the_jacobian_is_the_slope_of_the_rates(topology, keys):
    made = Run(cells(dense(3, topology=topology), **keys))
    system = made.chip.system(made.circuit_transient)
    y = system.start + np.random.default_rng(0).uniform(-0.05, 0.05, len(system.start))
    steps = 1e-6 * np.eye(len(y))
    expected = np.array([system.rate(0.0, y + step) - system.rate(0.0, y - step) for step in steps]).T / 2e-6
    assert dense_jacobian(system, 0.0, y) == pytest.approx(
        expected, rel=1e-4, abs=1e-7 * np.abs(expected).max()
    )


def test_the_fast_engine_hands_over_and_says_so(tmp_path, capsys, caplog):
    path = hv.save(cells(memory(8), resistor_sigma=0.05), tmp_path / "cells.toml")
    said = "the fast engine has no nonlinear synapses, so ode stands in"
    for command in ["simulate", "--engine", "fast"], ["yield", "--chips", "6", "--replay", "2"]:
        assert run([*command, str(path), "--json"]) == 0
        result = json.loads(capsys.readouterr().out)
        assert (result["engine"], result["notes"][-1]) == ("ode", said)
    assert result["replay_agreement"] == 1
    assert said in caplog.text


def test_a_cell_that_the_swing_would_short_is_refused():
    with pytest.raises(hv.UnsupportedError, match=r"lower swing to 0\.1 V"):
        hv.netlist(cells(dense(2), memristor_v0=0.01))


def test_the_schematic_and_the_parts_list_show_the_cells(tmp_path):
    deck = hv.netlist(cells(hv.Design(hv.Network([[0, 1], [-0.5, 0]]))))
    hv.save_parts(tmp_path / "parts.csv", deck.parts())
    assert "XR1_0,memristor,vn0 u1,200000.0,Ohm," in (tmp_path / "parts.csv").read_text()
    assert b"XR1_0" in schematic(deck.circuit, [1]).get_imagedata("svg")


def test_a_trial_step_that_shorts_the_cells_is_only_a_failed_step():
    made = Run(cells(dense(3, wire_resistance=0.1)))
    system = made.chip.system(made.circuit_transient)
    with np.errstate(all="ignore"):
        rates = system.rate(0.0, system.start + np.array([1e3, -1e3, 1e3]))
    assert not np.abs(rates).max() < 1e9
