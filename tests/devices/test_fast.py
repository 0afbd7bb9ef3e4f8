"""The fast engine on measured neurons, and the studies that use it."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from hopfield_vlsi.chips.build import build
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.neuron import Neuron
from hopfield_vlsi.core.schedule import Schedule
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.engines.calls import simulate
from hopfield_vlsi.engines.fast import Fast
from hopfield_vlsi.errors import UnsupportedError
from hopfield_vlsi.studies.runner import StudyOptions
from hopfield_vlsi.studies.sweeps import sweep
from hopfield_vlsi.studies.yields import estimate_yield

pytestmark = pytest.mark.ngspice

VARIED = Hardware(
    resistor_sigma=0.05,
    die_sigma=0.05,
    capacitor_sigma=0.1,
    bias_sigma=0.1,
    offset_sigma=5e-3,
    stuck_open=0.1,
)


@pytest.mark.parametrize("subckt", ["differential-pair", "inverter"])
@pytest.mark.parametrize("run", [{}, {"gain": Schedule([0, 6e-6], [0.3, 2]), "activation": "logistic"}])
def test_the_fast_engine_follows_the_ode_on_a_varied_chip(lopsided, subckt, run):
    design = lopsided(Neuron(subckt=subckt), VARIED, **run)
    fast, ode = (simulate(design, engine, seed=3, chip=5) for engine in ("fast", "ode"))
    assert not np.array_equal(fast.t, ode.t)
    expected = np.column_stack([np.interp(fast.t, ode.t, each) for each in ode.u.T])
    assert np.abs(fast.u - expected).max() < 3e-3
    ends = Fast().run_chips(design, range(8), seed=3)
    assert ends.outputs[5] == pytest.approx(ode.final_outputs, abs=3e-3)
    assert np.abs(ends.outputs[4] - ends.outputs[5]).max() > 1e-4


def test_a_sparse_ring_runs_alike_on_both_engines():
    rng, size = np.random.default_rng(0), 70
    ring = np.roll(np.diag(rng.choice([-1.0, 1.0], size)), 1, axis=0) + 0.4 * np.eye(size)
    run = Transient(rng.uniform(-1, 1, size), stop=2e-6)
    design = Design(Network(ring, gain=2), run, VARIED, neuron=Neuron())
    expected = simulate(design, "ode", chip=2).final_outputs
    assert Fast().run_chips(design, range(3)).outputs[2] == pytest.approx(expected, abs=3e-3)


@pytest.mark.parametrize("engine", ["fast", "ode"])
def test_a_run_that_leaves_the_range_is_refused(engine):
    design = Design(Circuit([[0.0]], 1e-11, 1e5, bias_current=2e-5), neuron=Neuron())
    with pytest.raises(UnsupportedError, match=r"input of neuron 0 reaches .* holds from -900 mV to 900 mV"):
        simulate(design, engine)
    with pytest.raises(UnsupportedError, match="input of neuron 0"):
        Fast().run_chips(design, range(2))


def test_replayed_chips_agree_with_the_yield(example):
    design = replace(example("cmos_memory"), hardware=Hardware(resistor_sigma=0.3, offset_sigma=0.04))
    result = estimate_yield(design, 300, replay=4)
    assert 0.05 < result.share < 0.95
    assert (len(result.replays), result.agreement) == (4, 1.0)
    assert "differential_pair" in result.netlist(result.worst[0]["chip"]).text


def test_corners_supply_and_temperature_are_sweep_axes(example):
    design = pickle.loads(pickle.dumps(example("cmos_memory")))
    values = {"neuron.corner": ["tt", "ss"], "neuron.supply": [1.62, 1.8], "temperature": [-40]}
    result = sweep(design, values, chips=20)
    assert result.yields.tolist() == [[[1.0], [1.0]], [[1.0], [1.0]]]
    levels = [np.abs(point.reading.final_outputs).mean() for point in result.points]
    assert levels[0] / levels[1] == pytest.approx(0.9, abs=0.02)
    assert len(set(levels)) == 4


def pushed(sigma):
    """One neuron that rests at 0.6 V times its bias's error, and whose model ends at 0.9 V."""
    circuit = Circuit([[0.0]], 1e-11, 1e5, bias_current=6e-6)
    return Design(circuit, hardware=Hardware(bias_sigma=sigma), neuron=Neuron())


@pytest.mark.parametrize("engine", ["fast", "ode"])
def test_a_rare_chip_that_leaves_the_range_is_counted_and_noted(engine):
    design = pushed(0.25)
    chips = [build(design).sample(0, k).circuit for k in range(100)]
    beyond = [k for k, chip in enumerate(chips) if chip.bias_current[0] * 1e5 > 0.91]
    assert 1 <= len(beyond) <= 5
    result = estimate_yield(design, 100, target=0.5, options=StudyOptions(engine=engine))
    assert (result.estimate.counts["failed"], result.verdict) == (len(beyond), "pass")
    assert [each["chip"] for each in result.worst[: len(beyond)]] == beyond
    assert any(note.startswith(f"{len(beyond)} of 100 chips took a neuron beyond") for note in result.notes)


def test_a_design_whose_chips_often_leave_the_range_is_refused():
    with pytest.raises(UnsupportedError, match="over 5% of the chips take a neuron beyond the range"):
        estimate_yield(pushed(1.0), 100)
