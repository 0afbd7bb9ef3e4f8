"""A run that passes close to a saddle has not settled, on any engine."""

import numpy as np
import pytest
from scipy import sparse

from hopfield_vlsi import PRESETS, Design, Hardware, Network, Schedule, Transient, UnsupportedError
from hopfield_vlsi.core.reading import read
from hopfield_vlsi.core.saddles import LEAST_GROWTH, Loop
from hopfield_vlsi.engines.calls import run_trials, simulate
from hopfield_vlsi.engines.fast import Fast
from hopfield_vlsi.engines.reference import Ode

LATCH = [[0, -1], [-1, 0]]
every_engine = pytest.mark.parametrize(
    "engine", ["ode", "fast", pytest.param("ngspice", marks=pytest.mark.ngspice)]
)


def end_of(design, engine):
    return read(design, simulate(design, engine)).describe()


@every_engine
@pytest.mark.parametrize(
    "design",
    [
        Design(Network(LATCH, bias=[0.5, 0.50001], gain=1.3), Transient(0)),
        Design(Network(LATCH, bias=0.5, gain=2), Transient([1, 1.0000001])),
    ],
)
def test_with_no_stop_a_run_goes_on_past_the_saddle(design, engine):
    assert end_of(design, engine) == "bits 01"
    assert (run_trials(design, engine).outputs > 0).tolist() == [[False, True]]


@every_engine
def test_a_run_stopped_beside_a_saddle_has_not_settled(engine):
    design = Design(Network(LATCH, bias=0.5, gain=2), Transient([1, 1.00001], stop=5e-6))
    assert end_of(design, engine).startswith("not settled")
    assert not run_trials(design, engine).settled[0]


@every_engine
@pytest.mark.parametrize("hardware", [Hardware(), PRESETS["integrated"].nominal()])
def test_the_side_of_a_latch_that_starts_higher_wins_however_narrowly(engine, hardware):
    rng = np.random.default_rng(0)
    for gain in 1.3, 2, 10:
        start, lead = rng.uniform(-1, 1) / gain, rng.choice([-1, 1]) * 10 ** rng.uniform(-7, -4)
        design = Design(Network(LATCH, rng.uniform(0, 0.3), gain), Transient([start, start + lead]), hardware)
        assert end_of(design, engine) == ("bits 01" if lead > 0 else "bits 10")


@pytest.mark.parametrize("engine", ["ode", "fast"])
def test_one_undecided_latch_among_many_that_rest_is_seen(engine):
    weights = sparse.block_diag([sparse.csr_array(LATCH)] * 200)
    start = np.append(np.tile([1, -1], 199), [1, 1.0000001])
    assert simulate(Design(Network(weights, 0.5, 2), Transient(start)), engine).v[-1, -2] < -0.5


@pytest.mark.parametrize("size", [2, 5, 40, 320])
@pytest.mark.parametrize("symmetric", [True, False])
def test_stability_agrees_with_the_eigenvalues(size, symmetric):
    rng = np.random.default_rng(size)
    weights = rng.standard_normal((size, size)) / size**0.5
    weights = (weights + weights.T) / 2 if symmetric else weights
    network = Network(weights, gain=4, tau=1, leak=0.8)
    u = rng.standard_normal((12, size)) * np.geomspace(0.05, 20, 12)[:, None]
    growth = [np.linalg.eigvals(weights * 4 * (1 - np.tanh(4 * row) ** 2)).real.max() / 0.8 - 1 for row in u]
    assert Loop.of(network).unstable(u, 1.0).tolist() == [each > LEAST_GROWTH for each in growth]


@every_engine
@pytest.mark.parametrize(
    "run", [Transient(stop=1), Transient(bias=Schedule([0, 1], [0, 1e-3]))], ids=["stop", "schedule"]
)
def test_an_oscillator_is_not_run_for_a_million_time_constants(engine, run):
    with pytest.raises(UnsupportedError, match=r"keeps swinging.*225 kHz.*not 1 s"):
        run_trials(Design(Network([[2, -3], [3, 2]]), run), engine)


@every_engine
def test_a_network_that_settles_may_have_any_stop(engine):
    assert end_of(Design(Network(LATCH, gain=3), Transient([0.1, 0], stop=1)), engine) == "bits 10"


@pytest.mark.parametrize("stop", [None, 12e-6])
def test_mismatched_chips_beside_a_saddle_end_on_the_fast_engine_as_they_do_in_the_ode(stop):
    design = Design(Network(LATCH, bias=0.5, gain=1.3), Transient(0, stop), Hardware(resistor_sigma=2e-4))
    fast, ode = (engine.run_chips(design, range(20)) for engine in (Fast(), Ode()))
    assert fast.status.tolist() == ode.status.tolist() == [0 if stop is None else 1] * 20
    assert fast.outputs == pytest.approx(ode.outputs, abs=2e-3)
