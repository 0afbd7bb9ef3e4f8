import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale

from hopfield_vlsi.digital import (
    ACTIVATIONS,
    BackpropClassifier,
    BackpropRegressor,
    RBFClassifier,
    RBFRegressor,
    layers,
    manufacture,
)

DIGITS = """
..###.. ...#... .#####. .#####. ....##. ####### ..####. ####### .#####. .#####.
.#...#. ..##... #.....# #.....# ...#.#. #...... .#..... ......# #.....# #.....#
#.....# .#.#... ......# ......# ..#..#. #...... #...... .....#. #.....# #.....#
#.....# ...#... .....#. ......# .#...#. ######. #...... ....#.. #.....# #.....#
#.....# ...#... ...##.. ..####. #....#. ......# ######. ...#... .#####. .######
#.....# ...#... ..#.... ......# ####### ......# #.....# ...#... #.....# ......#
#.....# ...#... .#..... ......# .....#. ......# #.....# ..#.... #.....# ......#
.#...#. ...#... #...... #.....# .....#. #.....# #.....# ..#.... #.....# .....#.
..###.. .#####. ####### .#####. .....#. .#####. .#####. ..#.... .#####. .####..
"""


def textbook(hidden, **settings):
    """Logistic units on raw inputs."""
    common = {"activation": "logistic", "output": "logistic", "standardize": False, "rate": 3, "epochs": 4000}
    return BackpropRegressor(hidden, **common | settings)


def wave(samples, cycles):
    x = np.linspace(-2, 2, samples)[:, None]
    return x, 1 + np.sin(cycles * np.pi / 2 * x[:, 0])


@pytest.mark.parametrize("hidden", layers.CURVES)
@pytest.mark.parametrize("output", layers.CURVES)
def test_the_gradient_agrees_with_finite_differences(hidden, output):
    rng = np.random.default_rng(0)
    X, targets, weights = rng.normal(size=(5, 3)), rng.normal(size=(5, 2)), rng.normal(size=39)
    sizes, names = np.array([3, 4, 3, 2]), [hidden, hidden, output]

    def loss(w):
        y = X
        for name, matrix in zip(names, layers.matrices(w, sizes), strict=True):
            y = ACTIVATIONS[name](y @ matrix[:-1] + matrix[-1])
        return np.sum((y - targets) ** 2) / 2

    gradient, curves = np.empty(39), np.array([layers.CURVES[name] for name in names])
    assert layers.backward(weights, sizes, curves, X, targets, gradient) == pytest.approx(loss(weights))
    differences = [(loss(weights + h) - loss(weights - h)) / 2e-6 for h in 1e-6 * np.eye(39)]
    assert gradient == pytest.approx(differences, rel=1e-5, abs=1e-6)


def test_3_6_2_learns_three_pairs_and_generalises():
    targets = np.array([[1, 0], [0, 0.5], [0, 1]])
    model = textbook(6).fit(np.eye(3), targets)
    assert model.predict(np.eye(3)) == pytest.approx(targets, abs=0.02)
    assert model.predict([[0, 0.98, 0]])[0] == pytest.approx([0, 0.507], abs=0.015)


@pytest.mark.parametrize(("protocol", "rate"), [("stochastic", 3), ("batch", 9)])
def test_3_4_3_tells_three_inputs_apart(protocol, rate):
    X = [[0.3, 0.8, 0.1], [0.7, 0.1, 0.3], [0.6, 0.6, 0.6]]
    model = textbook(4, protocol=protocol, rate=rate).fit(X, np.eye(3))
    assert model.predict(X) == pytest.approx(np.eye(3), abs=0.03)


def test_63_6_9_reads_digits_with_missing_pixels():
    pictures = np.array([[list(row) for row in line.split()] for line in DIGITS.strip().splitlines()]) == "#"
    X, codes = pictures.transpose(1, 2, 0).reshape(10, 63), np.eye(10)[:, 1:]

    def lose_pixels(sample, generator):
        sample[generator.choice(np.flatnonzero(sample), 2, replace=False)] = 0
        return sample

    def read(model, X):
        return np.linalg.norm(model.predict(X)[:, None] - codes, axis=2).argmin(axis=1)

    model = textbook(6, rate=1, epochs=100).fit(*manufacture(X, codes, lose_pixels, copies=20))
    damaged, digits = manufacture(X, np.arange(10), lose_pixels, copies=30, seed=1)
    assert [matrix.shape for matrix in model.layers_] == [(64, 6), (7, 9)]
    assert read(model, X).tolist() == list(range(10))
    assert np.mean(read(model, damaged) == digits) > 0.97


def test_1_3_1_fits_a_slow_sine_and_fails_on_a_fast_one():
    slow, fast = (BackpropRegressor(3, epochs=1000).fit(*wave(41, k)).score(*wave(200, k)) for k in (1, 4))
    assert slow > 0.99
    assert fast < 0.7


def test_1_9_1_overfits_few_points_where_1_2_1_generalises():
    (x, y), (fine, truth) = wave(9, 0.5), wave(200, 0.5)
    noisy = y + np.random.default_rng(1).normal(0, 0.2, 9)
    settings = {"protocol": "batch", "rate": 1, "momentum": 0.99, "epochs": 10_000}
    small, large = (BackpropRegressor(n, **settings).fit(x, noisy) for n in (2, 9))
    assert np.std(large.predict(x) - noisy) < 0.2 * np.std(small.predict(x) - noisy)
    assert 1 - large.score(fine, truth) > 1.5 * (1 - small.score(fine, truth))


def test_online_sees_each_sample_once_and_in_order():
    X = np.zeros((400, 1))
    model = BackpropRegressor(2, protocol="online", rate=0.05).fit(X, np.repeat([0.0, 1.0], 200))
    assert len(model.losses_) == 1
    assert model.predict(X[:1]) == pytest.approx(1, abs=0.01)


def test_batch_training_ignores_the_order_of_the_samples():
    x, y = wave(20, 1)
    forward, backward = (BackpropRegressor(3, protocol="batch").fit(x[::k], y[::k]) for k in (1, -1))
    assert forward.weights_ == pytest.approx(backward.weights_)


def test_momentum_and_weight_decay_follow_their_equation():
    """One linear unit, shown x = 2 with target 0 twice, worked by hand."""
    weights, X = np.array([1.0, 0.0]), np.full((2, 1), 2.0)
    layers.descend(weights, np.zeros(2), np.array([1, 1]), np.zeros((1, 3)), X, 0 * X, 1, 0.1, 0.9, 0.5)
    first = -0.01 * np.array([4 + 0.5, 2])
    w, b = np.array([1, 0]) + first
    second = 0.9 * first - 0.01 * np.array([2 * (2 * w + b) + 0.5 * w, 2 * w + b + 0.5 * b])
    assert weights == pytest.approx(np.array([w, b]) + second)


def test_decay_shrinks_the_weights_and_noise_smooths_the_fit():
    x, y = wave(41, 1)
    plain, decayed, noisy = (
        BackpropRegressor(8, epochs=300, **each).fit(x, y)
        for each in ({}, {"weight_decay": 0.01}, {"noise": 0.5})
    )
    assert np.linalg.norm(decayed.weights_) < 0.8 * np.linalg.norm(plain.weights_)
    assert np.ptp(noisy.predict(x)) < 0.8 * np.ptp(plain.predict(x))


def test_initial_weights_and_a_tenth_as_many_weights_as_samples():
    X = np.random.default_rng(0).normal(size=(5000, 16))
    model = BackpropRegressor(None, epochs=1, rate=1e-12).fit(X, X[:, 0])
    assert model.weights_.size == pytest.approx(500, abs=10)
    assert np.abs(model.layers_[0]).max() == pytest.approx(1 / 4, rel=0.02)


def test_standardising_makes_the_units_of_the_data_irrelevant():
    x, y = wave(30, 1)
    plain, scaled = BackpropRegressor(4).fit(x, y), BackpropRegressor(4).fit(1e6 * x + 5, 1e-9 * y)
    assert 1e9 * scaled.predict(1e6 * x + 5) == pytest.approx(plain.predict(x), abs=1e-6)


def test_training_stops_at_the_tolerance():
    losses = BackpropRegressor(4, epochs=1000, tolerance=0.05).fit(*wave(30, 1)).losses_
    assert losses[-1] < 0.05 <= losses[:-1].min()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_handwritten_digits_are_read_as_well_as_by_scikit_learn():
    X, y = load_digits(return_X_y=True)
    train, test, train_labels, test_labels = train_test_split(scale(X), y, random_state=0)
    peer = MLPClassifier(
        (64,), solver="sgd", batch_size=32, learning_rate_init=0.03, max_iter=40, random_state=0
    )
    ours, theirs = (
        model.fit(train, train_labels).score(test, test_labels)
        for model in (BackpropClassifier(batch_size=32, epochs=40), peer)
    )
    assert ours > max(0.96, theirs - 0.01)


def test_rbf_networks_solve_xor_and_fit_the_fast_sine():
    pairs = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert RBFClassifier().fit(pairs, list("abba")).predict(pairs).tolist() == list("abba")
    assert RBFRegressor(30).fit(*wave(100, 4)).score(*wave(333, 4)) > 0.999
