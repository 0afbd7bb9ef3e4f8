from dataclasses import replace

import numpy as np
import pytest

from hopfield_vlsi.core.neuron import Neuron
from hopfield_vlsi.devices import characterize as measuring
from hopfield_vlsi.devices.characterize import cache_file, characterize
from hopfield_vlsi.devices.neuron_model import NeuronModel
from hopfield_vlsi.errors import InputError, SimulatorError
from hopfield_vlsi.files.neuron import save_neuron_model

pytestmark = pytest.mark.ngspice

LAW = "0.8*tanh(50*(v(in,mid)-0.02))"
DIVIDER = 100 / 110  # the load against the output resistance


def test_a_neuron_with_known_figures_is_measured(own):
    model = characterize(own())
    x = np.linspace(-0.2, 0.2, 81)
    assert model.rest(x, 1e-5)[:, 0] == pytest.approx(DIVIDER * 0.8 * np.tanh(50 * (x - 0.02)), abs=1e-4)
    assert model.rest(x, 0.0)[:, 1] == pytest.approx(-0.8 * np.tanh(50 * (x - 0.02)), abs=1e-4)
    assert (model.gain, model.threshold) == pytest.approx((40 * DIVIDER, 0.02), rel=1e-3)
    assert model.delays == pytest.approx(10e3 * DIVIDER * 0.2e-12, rel=1e-2)
    assert model.input_capacitance == pytest.approx(0.1e-12, rel=1e-3, abs=0)
    assert model.idle_current == pytest.approx(1.8 / 18e3, rel=1e-4)
    assert model.errors[1].max() < 1e-3


def test_the_output_current_follows_the_input_and_output_voltages(own):
    model = characterize(own())
    x, v = np.array([0.03]), np.array([[0.3, -0.3]])
    amperes = np.array([[(0.8 * np.tanh(0.5) - 0.3) / 10e3, 0.0]])
    assert model.target(model.points(x, v, amperes)) == pytest.approx(v, abs=1e-4)


def test_a_very_steep_neuron_away_from_the_reference_is_resolved(own):
    model = characterize(own(own.text.replace(LAW, "0.8*tanh(5000*(v(in,mid)-0.2))")))
    assert (model.gain, model.threshold) == pytest.approx((4000 * DIVIDER, 0.2), rel=2e-3)


def test_the_range_stops_short_of_a_phase_reversal(own):
    reversing = f"{LAW}+(v(in,mid)<-0.7 ? -8*(v(in,mid)+0.7) : 0)"
    model = characterize(own(own.text.replace(LAW, reversing)))
    assert -0.71 < model.inputs[0] < -0.6
    assert model.inputs[-1] == pytest.approx(0.9)


def test_the_measured_error_shows_what_one_pole_cannot_follow(own):
    lagging = own.text.replace(
        "Rout drive out 10k", "R1 drive a 5k\nC1 a mid 1p\nE1 b mid a mid 1\nRout b out 10k"
    )
    assert characterize(own(lagging)).errors[1, 0] > 10 * characterize(own()).errors[1, 0]


def test_a_sky130_inverter_has_its_published_threshold_and_current(own, data):
    inverter = (
        ".subckt inv a y vdd\nX1 y a 0 0 sky130_fd_pr__nfet_01v8 w=1 l=0.15\n"
        "X2 y a vdd vdd sky130_fd_pr__pfet_01v8 w=2 l=0.15\n.ends"
    )
    library = data / "sky130" / "sky130_01v8.lib"
    model = characterize(
        own(inverter, ("input", "inverse", "supply"), library=library, corner="tt", load=1e7)
    )
    assert np.interp(0, model.transfer[:, 0], model.inputs) + 0.9 == pytest.approx(0.8675, abs=1e-3)
    assert model.idle_current.max() == pytest.approx(27.5e-6, rel=0.02)


def test_corners_supply_and_temperature_reach_the_transistors():
    typical = Neuron()
    slow, fast = (characterize(replace(typical, corner=corner)) for corner in ("ss", "ff"))
    assert slow.idle_current.max() < characterize(typical).idle_current.max() < fast.idle_current.max()
    assert characterize(typical, 125).gain < 0.97 * characterize(typical).gain
    assert characterize(replace(typical, supply=1.6)).swing == pytest.approx(0.78, abs=0.02)


@pytest.mark.parametrize(
    ("law", "message"),
    [
        ("0.8*sin(8*v(in,mid))", "not a monotonic amplifier: an output turns back near"),
        ("0.8*tanh(50*(v(in,mid)+0.3*v(out,mid)))", "not a monotonic amplifier: it snaps or has hysteresis"),
        ("-0.8*tanh(50*v(in,mid))", "wired backwards: its output falls"),
        ("0.5*v(in,mid)", "not an amplifier: its gain is at most 0.45"),
        ("0", "not an amplifier: its output moves by only"),
    ],
)
def test_what_is_no_monotonic_amplifier_is_named(own, law, message):
    with pytest.raises(InputError, match=message):
        characterize(own(own.text.replace(LAW, law)))


def test_a_neuron_with_no_operating_point_does_not_converge(own):
    with pytest.raises(SimulatorError, match="known does not converge"):
        characterize(own(own.text.replace("Ridle vdd vss 18k", "V1 vdd vss 1")))


@pytest.mark.parametrize("part", ["M1 vdd in vss vss absent", "X1 vdd in absent"])
def test_a_missing_model_is_named(own, part):
    with pytest.raises(InputError, match=r"cannot read known.*absent"):
        characterize(own(own.text.replace("Ridle vdd vss 18k", part)))


def test_the_cache_goes_by_content(own, monkeypatch):
    first = characterize(own())
    with monkeypatch.context() as patch:
        patch.setattr(measuring, "_measured", None)
        assert characterize(own("* a comment changes nothing\n" + own.text)).gain == first.gain
    assert characterize(own(own.text.replace("10k", "20k"))).gain < first.gain
    assert len({cache_file(own(**keys), t) for keys, t in [({}, 27), ({}, 28), ({"load": 5e4}, 27)]}) == 3


def test_a_damaged_or_unwritable_cache_costs_only_time(own, tmp_path, monkeypatch):
    monkeypatch.setenv("HOPFIELD_CACHE", str(tmp_path / "cache"))
    gain = characterize(own()).gain
    path = cache_file(own(), 27)
    path.write_bytes(path.read_bytes()[:1000])
    assert characterize(own()).gain == gain == NeuronModel.load_file(path).gain
    monkeypatch.setenv("HOPFIELD_CACHE", str(path))
    assert characterize(own()).gain == gain


def test_a_saved_model_reads_back(own, tmp_path):
    model = characterize(own())
    assert NeuronModel.load_file(save_neuron_model(model, tmp_path / "m.npz")).summary() == model.summary()
    np.savez(tmp_path / "other.npz", format_version=2)
    with pytest.raises(InputError, match="not a neuron model"):
        NeuronModel.load_file(tmp_path / "other.npz")
