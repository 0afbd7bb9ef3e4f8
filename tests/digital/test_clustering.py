import numpy as np
import pytest
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score

from hopfield_vlsi.digital import (
    ART1,
    CompetitiveLayer,
    HitDensityClustering,
    SelfOrganizingMap,
    lateral_inhibition,
)
from hopfield_vlsi.digital.som import NEIGHBOURHOODS, _organise

SQUARE = np.random.default_rng(0).random((1000, 2))


def test_lateral_inhibition_leaves_only_the_greatest():
    for activity in np.random.default_rng(0).random((200, 7)):
        assert np.flatnonzero(lateral_inhibition(activity)).tolist() == [activity.argmax()]


@pytest.mark.parametrize(
    ("activity", "left"), [([1, 2, 2], [1]), ([1, 1 + 1e-15], [1]), ([0, 0], []), ([3], [0])]
)
def test_lateral_inhibition_ends_on_ties(activity, left):
    assert np.flatnonzero(lateral_inhibition(activity)).tolist() == left


def test_a_competitive_layer_points_its_unit_weights_at_the_clusters():
    X, y = make_blobs(300, centers=10 * np.eye(3), random_state=0)
    layer = CompetitiveLayer(3).fit(X)
    assert adjusted_rand_score(y, layer.labels_) == 1
    assert np.linalg.norm(layer.weights_, axis=1) == pytest.approx(1)
    assert layer.weights_.max(axis=0) == pytest.approx(1, abs=1e-3)


def test_a_chain_of_units_puts_itself_in_order():
    steps = np.diff(SelfOrganizingMap(1, 20).fit(SQUARE[:, :1]).weights_.ravel())
    assert (steps > 0).all() or (steps < 0).all()


@pytest.mark.parametrize("neighbourhood", ["round", "square", "hexagonal"])
def test_a_sheet_unfolds_over_a_square(neighbourhood):
    som = SelfOrganizingMap(neighbourhood=neighbourhood).fit(SQUARE)
    # A perfect 10 x 10 grid is 0.038 from the average point.
    assert som.quantization_error(SQUARE) < 0.045
    assert som.topographic_error(SQUARE) < 0.05
    assert som.hits(SQUARE).sum() == 1000


@pytest.mark.parametrize(("neighbourhood", "moved"), [("round", 5), ("square", 9), ("hexagonal", 7)])
def test_the_shape_of_a_neighbourhood(neighbourhood, moved):
    places = SelfOrganizingMap(5, 5, neighbourhood=neighbourhood, steps=1).fit(SQUARE).places_.T.copy()
    weights = np.eye(25)[[12]] / 2
    shape, once = NEIGHBOURHOODS.index(neighbourhood), np.ones(1)
    _organise(weights, places, np.ones((1, 1)), np.zeros(1, int), once, 1.1 * once, shape, False)
    assert np.count_nonzero(weights) == moved


def test_the_inner_product_picks_the_winner_among_unit_weights():
    X = np.random.default_rng(0).normal(size=(200, 3))
    som = SelfOrganizingMap(4, 4, winner="inner-product").fit(X)
    assert np.linalg.norm(som.codebook_, axis=1) == pytest.approx(1)
    assert som.predict(X).tolist() == (X @ som.codebook_.T).argmax(axis=1).tolist()


def test_labelled_regions_classify_new_samples():
    X, y = load_iris(return_X_y=True)
    som = SelfOrganizingMap(6, 6).fit(X[::2])
    assert np.mean(som.regions(X[::2], y[::2]).flat[som.predict(X[1::2])] == y[1::2]) > 0.9


@pytest.mark.parametrize("clusters", [1, 2, 3, 5, 8])
def test_hit_density_finds_how_many_clusters_there_are(clusters):
    centres = 8 * np.indices((3, 3)).reshape(2, -1).T[:clusters]
    X, y = make_blobs(600, centers=centres, random_state=0)
    model = HitDensityClustering().fit(X)
    assert model.n_clusters_ == clusters
    assert adjusted_rand_score(y, model.labels_) > 0.95


def test_art1_worked_by_hand():
    X = [[1, 1, 1, 0, 0, 0], [1, 1, 0, 0, 0, 0], [0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, 1]]
    loose, strict = ART1(0.6).fit(X), ART1(0.9).fit(X)
    assert loose.labels_.tolist() == [0, 0, 1, 1]
    assert loose.weights_.astype(int).tolist() == [X[1], X[2]]
    assert len(strict.weights_) == 4
    assert loose.predict([[1, 1, 0, 0, 0, 1], [0, 0, 1, 0, 0, 0], [0] * 6]).tolist() == [0, -1, -1]


@pytest.mark.parametrize("vigilance", [0, 0.3, 0.7, 1])
def test_every_art1_sample_passes_the_vigilance_test(vigilance):
    X = np.random.default_rng(0).random((100, 8)) < 0.3
    model = ART1(vigilance).fit(X)
    assert ((X & model.weights_[model.labels_]).sum(axis=1) >= vigilance * X.sum(axis=1)).all()
    assert model.predict(X).tolist() == model.labels_.tolist()
