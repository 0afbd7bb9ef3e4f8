import json

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from hopfield_vlsi import InputError, digital
from hopfield_vlsi.files.learners import load_model, save_model

X, y = load_iris(return_X_y=True)
NAMES = np.array(["setosa", "versicolor", "virginica"], dtype=object)[y]


@pytest.mark.parametrize(
    ("model", "targets"),
    [
        (digital.Perceptron(), NAMES),
        (digital.Adaline(), y),
        (digital.RewardPenalty(epochs=2), y),
        (digital.BackpropRegressor((4, 3), epochs=2), X),
        (digital.RBFClassifier(), NAMES.astype(str)),
        (digital.CompetitiveLayer(), None),
        (digital.SelfOrganizingMap(3, 4), None),
        (digital.HitDensityClustering(), None),
        (digital.ART1(threshold=3), None),
        (make_pipeline(StandardScaler(), PCA(2), MinMaxScaler(), digital.BackpropClassifier(epochs=2)), y),
    ],
)
def test_a_loaded_model_answers_as_the_saved_one(tmp_path, model, targets):
    save_model(model.fit(X, targets), tmp_path / "model.npz")
    loaded = load_model(tmp_path / "model.npz")
    assert repr(loaded) == repr(model)
    assert np.array_equal(loaded.predict(X), model.predict(X))


def test_a_loaded_boltzmann_machine_dreams_alike(tmp_path):
    model = digital.BoltzmannLearner(2, steps=5, threshold=3).fit(X)
    save_model(model, tmp_path / "model")
    assert np.array_equal(load_model(tmp_path / "model").sample(50), model.sample(50))


def test_what_cannot_be_saved_leaves_the_old_file(tmp_path):
    path = tmp_path / "model.npz"
    path.write_text("old")
    with pytest.raises(InputError, match="call fit first"):
        save_model(digital.Perceptron(), path)
    with pytest.raises(InputError, match="cannot save a Ridge"):
        save_model(make_pipeline(PCA(), Ridge()).fit(X, y), path)
    assert path.read_text() == "old"


@pytest.mark.parametrize(
    ("description", "message"),
    [
        (json.dumps({"format_version": 2, "model": None}), "format_version is 2"),
        (json.dumps({"format_version": 1, "model": {"class": "Ridge", "state": {"dict": {}}}}), "Ridge"),
        (np.array([{}], dtype=object), "allow_pickle"),
    ],
)
def test_foreign_archives_are_refused(tmp_path, description, message):
    np.savez(tmp_path / "model.npz", description=description)
    with pytest.raises(InputError, match=message):
        load_model(tmp_path / "model.npz")


def test_missing_and_damaged_files(tmp_path):
    with pytest.raises(InputError, match="cannot read"):
        load_model(tmp_path / "model.npz")
    (tmp_path / "model.npz").write_text("weights")
    with pytest.raises(InputError, match="not a model from save_model"):
        load_model(tmp_path / "model.npz")
