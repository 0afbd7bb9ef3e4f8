import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.integrate import quad

from hopfield_vlsi import (
    Circuit,
    Design,
    Hardware,
    InputError,
    Network,
    Population,
    Schedule,
    Transient,
    simulate,
)
from hopfield_vlsi.core.laws import LAWS


@pytest.mark.parametrize("law", LAWS.values(), ids=LAWS)
def test_slope_and_antiderivative_belong_to_the_law(law):
    x = np.array([-3.1, -0.4, 0.2, 2.5])
    assert law.slope(x) == pytest.approx((law.value(x + 1e-6) - law.value(x - 1e-6)) / 2e-6, abs=1e-8)
    areas = [quad(lambda s: law.value(np.array(s)), 0, end)[0] for end in x]
    assert law.antiderivative(x) == pytest.approx(areas, abs=1e-7)


@pytest.mark.parametrize("law", ["tanh", "logistic", "atan", "piecewise linear"])
def test_energy_falls_with_symmetric_weights(law):
    rng = np.random.default_rng(1)
    weights = rng.normal(size=(6, 6))
    network = Network(weights + weights.T, rng.normal(size=6), 4, rng.uniform(1, 3, 6), activation=law)
    energy = network.energy(simulate(network).u)
    assert network.symmetric
    assert not Network(weights).symmetric
    assert np.diff(energy).max() < 1e-6 * (energy[0] - energy[-1])


def test_energy_matches_the_integral_of_the_inverse_law():
    v = np.tanh(2 * 0.3)
    stored = quad(lambda s: np.arctanh(s) / 2, 0, v)[0]
    assert Network(0.7, 0.2, 2, leak=3).energy(np.array([0.3])) == pytest.approx(
        -0.35 * v**2 - 0.2 * v + 3 * stored
    )
    assert np.isfinite(Network(1).energy(np.array([1e6])))


def test_sparse_and_dense_weights_run_alike():
    weights = sparse.random_array((200, 200), density=0.02, rng=0)
    run = Transient(stop=3e-6)
    ends = [simulate(Design(Network(w, gain=2), run)).final_outputs for w in (weights, weights.toarray())]
    assert ends[0] == pytest.approx(ends[1], abs=1e-8)


def test_a_gain_schedule_reaches_only_scheduled_populations():
    network = Network(
        np.zeros((2, 2)), activation=[Population("tanh", 1), Population("linear", 1, scheduled=False)]
    )
    assert network.outputs(np.array([0.1, 0.1]), 5.0) == pytest.approx([np.tanh(0.5), 0.1])


def test_a_trial_starts_alike_however_trials_are_grouped():
    starts = Transient().starts(np.ones(3), 4, range(10))
    assert np.array_equal(starts[7:], Transient().starts(np.ones(3), 4, range(7, 10)))
    assert len(np.unique(starts)) == 30


def test_a_design_that_has_run_still_pickles():
    design = Design(Network([[0, 1], [1, 0]], gain=3))
    before = simulate(design).final_outputs
    assert np.array_equal(simulate(pickle.loads(pickle.dumps(design))).final_outputs, before)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Network([[0, np.nan], [1, 0]]), r"weights\[0\]\[1\] is nan"),
        (lambda: Network(sparse.csr_array([[0, 1], [np.inf, 0]])), r"weights\[1\]\[0\] is inf"),
        (lambda: Network([[0, 1, 2], [1, 0, 2]]), "2 x 3; give a square"),
        (lambda: Network([[0, 1], [1]]), "rows of equal length"),
        (lambda: Network(sparse.eye_array(10**6)), "limit is 250,000"),
        (lambda: Design(Network(1, gain=1e300)), "limit is 1e.12"),
        (lambda: Network([[1j]]), "real numbers"),
        (lambda: Network(np.eye(2), [1, 2, 3]), "bias has 3 values for 2 neurons"),
        (lambda: Network(1, tau=0), "tau is 0; give a positive"),
        (lambda: Network(1, activation="tahn"), "did you mean 'tanh'"),
        (lambda: Network(np.eye(3), activation=[Population("tanh", 2)]), "hold 2 neurons"),
        (lambda: Circuit(np.eye(2), [1e-12, -1e-12]), r"capacitance\[1\] is -1e-12"),
        (lambda: Circuit(1, 1e-12, leak_resistance=0), "leak_resistance is 0"),
        (lambda: Design(Network(np.eye(2)), Transient([1, 2, 3])), "initial has 3 values"),
        (lambda: Schedule([0, 0], [1, 2]), "rises strictly"),
        (lambda: Transient(noise=Schedule.constant(1)), "noise_interval"),
        (lambda: Hardware(topology="virtual"), "did you mean 'virtual-ground'"),
        (lambda: Hardware(resistor_sigma=-0.1), "non-negative"),
        (lambda: Hardware(stuck_open=0.7, stuck_short=0.7), "at most 1"),
    ],
)
def test_bad_input_names_its_place(make, message):
    with pytest.raises(InputError, match=message):
        make()
