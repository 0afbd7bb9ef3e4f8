import numpy as np
import pytest

from hopfield_vlsi import InputError
from hopfield_vlsi.digital import Adaline, DivergenceError, Perceptron, RewardPenalty, lms_filter

PAIRS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


@pytest.mark.parametrize("truth", [[0, 0, 0, 1], [0, 1, 1, 1], [1, 1, 1, 0]])
def test_the_perceptron_learns_separable_gates(truth):
    model = Perceptron().fit(PAIRS, truth)
    assert model.converged_
    assert model.predict(PAIRS).tolist() == truth


def test_the_perceptron_fails_on_xor():
    model = Perceptron().fit(PAIRS, [0, 1, 1, 0])
    assert not model.converged_
    assert model.score(PAIRS, [0, 1, 1, 0]) <= 0.75


def test_adaline_reaches_the_least_squares_weights():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3))
    y = X @ [2, -1, 0.5] + 3 + rng.normal(0, 0.3, 200)
    exact = np.linalg.lstsq(np.c_[X, np.ones(200)], y)[0]
    assert Adaline().fit(X, y).weights_[0] == pytest.approx(exact, abs=2e-3)


def test_lms_finds_an_echo_path_and_cancels_the_echo():
    far, path = np.random.default_rng(0).normal(size=4000), [0, 0.6, -0.3, 0.1]
    echo = np.convolve(far, path)[:4000]
    result = lms_filter(far, echo, taps=6)
    assert result.weights == pytest.approx([*path, 0, 0], abs=1e-4)
    assert np.abs(result.residual[-100:]).max() < 1e-3
    with pytest.raises(DivergenceError):
        lms_filter(far, echo, taps=6, rate=2)
    with pytest.raises(InputError, match="shape"):
        lms_filter(far, echo[1:], taps=6)


def test_reward_alone_teaches_two_units_a_mapping():
    rng, learner = np.random.default_rng(0), RewardPenalty().start(features=2, units=2)
    wanted = np.c_[PAIRS[:, 0] & PAIRS[:, 1], 1 - PAIRS[:, 0]]
    rewards = []
    for _ in range(500):
        actions = learner.act(PAIRS, rng)
        rewards.append((actions == wanted).all(axis=1))
        learner.reinforce(PAIRS, actions, rewards[-1])
    assert np.mean(rewards[:5]) < 0.6
    assert np.mean(rewards[-50:]) > 0.9
    with pytest.raises(InputError, match="from 0 to 1"):
        learner.reinforce(PAIRS, actions, [2, 0, 0, 0])
