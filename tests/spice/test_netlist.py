import csv
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from PySpice.Spice.Simulation import CircuitSimulation
from spicelib import RawRead

from benchmarks.designs import SYNAPSE, dense
from hopfield_vlsi import (
    PRESETS,
    Circuit,
    Design,
    Hardware,
    Network,
    Neuron,
    Transient,
    netlist,
    save_parts,
    simulate,
)
from hopfield_vlsi.spice import process, runner
from hopfield_vlsi.spice.raw import read_plot


def test_one_line_for_each_synapse_that_exists():
    deck = netlist(Design(Circuit([[0, 1e-5], [-4e-5, 0]], 1e-12), Transient(stop=1e-6))).text
    assert SYNAPSE.findall(deck) == [("R0_1", "v1", "u0", "100000"), ("R1_0", "vn0", "u1", "25000")]


def test_the_deck_depends_on_the_seed_alone():
    design = dense(4, thermal_noise=True)
    assert netlist(design, 1).text == netlist(design, 1).text != netlist(design, 2).text


@pytest.mark.ngspice
def test_the_deck_runs_as_it_is_and_a_second_reader_agrees(tmp_path):
    (tmp_path / "deck.cir").write_text(str(netlist(dense(3))))
    command = [process.executable(), "-n", "-b", "-r", "out.raw", "deck.cir"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    theirs = RawRead(tmp_path / "out.raw", dialect="ngspice").get_trace("v(u2)").get_wave()
    assert np.array_equal(theirs, read_plot(tmp_path / "out.raw").vectors(["u2"])[:, 0])


@pytest.mark.ngspice
@pytest.mark.parametrize("name", ["a\nRx u0 0 1", "*ng_script", "x" * 2000, "\r.end\u2028é", "tail\\\\"])
def test_a_name_stays_a_comment(name):
    plain = dense(2)
    named = replace(plain, name=name)
    assert netlist(named).text.splitlines()[1:] == netlist(plain).text.splitlines()[1:]
    assert np.array_equal(simulate(named, "ngspice").u, simulate(plain, "ngspice").u)


@pytest.mark.ngspice
@pytest.mark.parametrize("form", ["subcircuit", "pyspice"])
def test_other_forms_hold_the_same_circuit(form):
    design = dense(3)
    deck = netlist(design)
    body = (
        f"{deck.subcircuit()}\nX1 u0 u1 u2 a b c hopfield" if form == "subcircuit" else str(deck.to_pyspice())
    )
    plot = runner.run(f"{body}\n{'\n'.join(deck.initial_conditions())}\n{deck.analysis()}\n.end\n", deck.stop)
    assert plot.vectors(["u0", "u1", "u2"])[-1] == pytest.approx(
        runner.run(deck.text).vectors(["u0", "u1", "u2"])[-1], abs=1e-5
    )


@pytest.mark.ngspice
@pytest.mark.parametrize("uic", [False, True])
@pytest.mark.parametrize(
    "built",
    [
        {},
        {"hardware": Hardware(topology="virtual-ground")},
        {"hardware": PRESETS["integrated"]},
        {"hardware": PRESETS["resistive-memory"]},
        {"hardware": Hardware(temperature=125), "neuron": Neuron(subckt="inverter")},
    ],
)
def test_a_pyspice_users_transient_follows_the_decks(built, uic):
    network = Network([[0, 1.5], [1.2, 0]], [0.1, 0.05], gain=3)
    deck = netlist(Design(network, Transient([-0.6, -0.3], 5e-6), **built))
    simulator = deck.to_pyspice().simulator(simulator="ngspice-subprocess")
    # The base class records the analysis and runs nothing.
    CircuitSimulation.transient(simulator, 5e-9, 5e-6, use_initial_condition=uic)
    plot = runner.run(str(simulator), deck.stop)
    theirs = (
        deck.waveforms(plot) if "neuron" in built else runner.waveforms(plot, deck.circuit, deck.transient)
    )
    ours = deck.waveforms(runner.run(deck.text, deck.stop))
    for i in range(2):
        assert theirs.u[:, i] == pytest.approx(np.interp(theirs.t, ours.t, ours.u[:, i]), abs=2e-3)


def test_the_parts_list_matches_the_deck(tmp_path):
    deck = netlist(dense(3))
    save_parts(tmp_path / "parts.csv", deck.parts())
    rows = {row["name"]: row for row in csv.DictReader((tmp_path / "parts.csv").read_text().splitlines())}
    assert (
        sum(row["kind"] == "resistor" for row in rows.values())
        == deck.circuit.part_count()["resistors"]
        == 12
    )
    for name, source, node, ohms in SYNAPSE.findall(deck.text):
        assert (rows[name]["nodes"], float(rows[name]["value"])) == (
            f"{source} {node}",
            pytest.approx(float(ohms)),
        )
