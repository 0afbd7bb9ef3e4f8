"""Parts lists and counts are of what is built, at nominal values unless a chip is asked for."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from benchmarks.designs import SYNAPSE
from hopfield_vlsi import (
    PRESETS,
    TSP,
    Design,
    Hardware,
    MaxCut,
    Network,
    Neuron,
    load,
    netlist,
    signoff,
    solve,
)
from hopfield_vlsi.cli.app import run

CIRCUITS = Path(__file__).parents[2] / "circuits"
VARIED = """
[circuit]
conductance = [[0, "10uS"], ["-21uS", "5uS"]]
capacitance = "10pF"
leak_resistance = "100k"
[transient]
stop = "2us"
[hardware]
topology = "virtual-ground"
resistor_series = "E12"
resistor_sigma = "5%"
capacitor_sigma = "5%"
offset_sigma = "1mV"
stuck_open = 0.4
thermal_noise = true
"""


@pytest.fixture
def listed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("d.toml").write_text(VARIED)

    def call(*options):
        assert run(["netlist", "d.toml", "--parts", "p.csv", "--json", *options]) == 0
        rows = csv.DictReader(Path("p.csv").read_text().splitlines())
        values = {row["name"]: row["value"] for row in rows if row["kind"] != "amplifier"}
        return values, json.loads(capsys.readouterr().out)["parts"], Path("d.cir").read_text()

    return call


def test_the_list_is_nominal_by_default(listed):
    nominal = {
        "R0_1": 1e5,
        "R1_0": 47e3,
        "R1_1": 22e4,
        "Rleak0": 1e5,
        "Rleak1": 1e5,
        "C0": 1e-11,
        "C1": 1e-11,
    }
    values, counts, _ = listed("--seed", "3")
    assert {name: float(value) for name, value in values.items()} == nominal
    assert (counts["resistors"], counts["current_sources"]) == (5, 0)
    design = load("d.toml")
    in_python = {part.name: part.value for part in netlist(design).parts() if part.name[0] != "X"}
    assert in_python == pytest.approx(nominal, rel=1e-9, abs=0)
    assert signoff(design).summary(with_bandwidth=False)["parts"] == counts


@pytest.mark.parametrize("chip", [0, 2])
def test_a_chip_that_is_asked_for_lists_its_decks_values(listed, chip):
    values, _, deck = listed("--chip", str(chip))
    in_deck = {name: float(ohms) for name, _, _, ohms in SYNAPSE.findall(deck)}
    assert in_deck
    assert {name: float(value) for name, value in values.items() if "_" in name} == pytest.approx(in_deck)
    assert float(values["C0"]) != 1e-11
    assert (deck == listed()[2]) == (chip == 0)


@pytest.mark.ngspice
def test_real_neurons_are_listed_at_nominal_values_too():
    network, neuron = Network([[0, 1], [-0.5, 0]], gain=3), Neuron()
    varied = Design(network, hardware=Hardware(resistor_sigma=0.05, offset_sigma=1e-3), neuron=neuron)
    nominal = list(netlist(Design(network, neuron=neuron)).parts())
    assert list(netlist(varied).parts()) == nominal != list(netlist(varied, chip=0).parts())


def test_a_tour_counts_the_resistors_that_the_hardware_builds():
    cities = load(CIRCUITS / "tsp10.toml").problem.coordinates
    problem = TSP(cities, tau=1e-5)
    assert solve(problem).part_count()["resistors"] == 3800
    assert solve(Design(problem, hardware=PRESETS["integrated"])).part_count()["resistors"] == 3280


@pytest.mark.parametrize(
    "hardware",
    [Hardware(), Hardware(stuck_open=0.3), Hardware(conductance_bits=1), Hardware(max_resistance=1e5)],
)
def test_a_solution_counts_what_the_parts_list_holds(hardware):
    design = Design(MaxCut(np.triu(np.random.default_rng(0).random((6, 6)) ** 6, 1)), hardware=hardware)
    kinds = [part.name[0] for part in netlist(design).parts()]
    assert solve(design).part_count()["resistors"] == kinds.count("R")
