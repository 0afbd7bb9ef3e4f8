from itertools import product

import numpy as np
import pytest
from scipy.special import expit, softmax

from hopfield_vlsi import InputError, Network
from hopfield_vlsi.digital import (
    BoltzmannLearner,
    BoltzmannMachine,
    CauchyMachine,
    GaussianMachine,
    anneal,
    corner_energy,
    sample,
    schedules,
    watch,
)
from hopfield_vlsi.files.edges import read_graph
from hopfield_vlsi.problems.maxcut import MaxCut

NET = np.array([-3.0, -1.0, 0.0, 0.5, 2.0])
UNCOUPLED = Network(np.zeros((5, 5)), NET, activation="logistic")


def frequencies(states):
    size = states.shape[1]
    return np.bincount((states > 0) @ 2 ** np.arange(size)[::-1], minlength=2**size) / len(states)


@pytest.mark.parametrize(("activation", "low"), [("tanh", -1), ("logistic", 0)])
def test_boltzmann_samples_follow_the_exact_distribution(activation, low):
    rng = np.random.default_rng(0)
    weights = rng.normal(0, 0.5, (5, 5))
    network = Network(weights + weights.T, rng.normal(0, 0.5, 5), activation=activation)
    exact = softmax(-corner_energy(network, np.array(list(product([low, 1], repeat=5)))) / 1.5)
    found = frequencies(sample(network, 1.5, 200_000, thin=10))
    assert np.abs((found - exact) / np.sqrt(exact / 200_000)).max() < 4


@pytest.mark.parametrize(
    ("machine", "chance"),
    [(BoltzmannMachine, expit(NET / 2)), (CauchyMachine, 0.5 + np.arctan(NET / 2) / np.pi)],
)
def test_the_chance_of_firing(machine, chance):
    outputs = watch(machine(schedule=schedules.constant(2, 20_000)), UNCOUPLED)
    assert outputs.mean(axis=0) == pytest.approx(chance, abs=0.012)


def test_gaussian_units_are_graded_and_their_noise_has_the_stated_spread():
    outputs = watch(GaussianMachine(schedule=schedules.constant(2, 20_000), softness=3), UNCOUPLED)
    inputs = 3 * 2 * np.log(outputs / (1 - outputs))
    assert inputs.mean(axis=0) == pytest.approx(NET, abs=0.08)
    assert inputs.std(axis=0) == pytest.approx(2 * np.sqrt(8 / np.pi), rel=0.02)


def test_schedules():
    assert schedules.geometric(8, 1, 4) == pytest.approx([8, 4, 2, 1])
    assert schedules.hyperbolic(12, 3, 4) == pytest.approx([12, 6, 4, 3])
    assert schedules.logarithmic(6, 7)[[0, 2, 6]] == pytest.approx([6, 3, 2])
    with pytest.raises(InputError, match="last is 0"):
        schedules.geometric(1, 0, 5)


def test_annealing_finds_the_proven_optimum_of_g05_60(data):
    problem = MaxCut(read_graph(data / "maxcut" / "g05_60.0"))
    cuts = -problem.cost(anneal(BoltzmannMachine(), problem, 64).outputs)
    assert cuts.max() == 536
    assert np.mean(cuts == 536) > 0.5


def test_learning_recovers_the_weights_that_made_the_samples():
    teacher = Network([[0, 0.6, -0.4], [0.6, 0, 0.2], [-0.4, 0.2, 0]], [0.3, 0, -0.2])
    learner = BoltzmannLearner().fit(sample(teacher, 1, 20_000, thin=5))
    assert learner.weights_ == pytest.approx(teacher.weights, abs=0.05)
    assert learner.bias_ == pytest.approx(teacher.bias, abs=0.05)


def test_parity_needs_hidden_units():
    even = [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]
    without, hidden = (BoltzmannLearner(n, rate=0.3, steps=800).fit(even).sample(4000) for n in (0, 4))
    assert np.mean(without.sum(axis=1) % 2) == pytest.approx(0.5, abs=0.05)
    assert np.mean(hidden.sum(axis=1) % 2) < 0.1
