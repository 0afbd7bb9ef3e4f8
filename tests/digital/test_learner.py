import numpy as np
import pytest
from sklearn import exceptions
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from hopfield_vlsi import InputError, digital

LEARNERS = [
    digital.Perceptron(),
    digital.Adaline(),
    digital.RewardPenalty(),
    digital.BackpropClassifier(8, epochs=20),
    digital.BackpropRegressor(8, epochs=20),
    digital.RBFClassifier(),
    digital.RBFRegressor(),
    digital.CompetitiveLayer(),
    digital.SelfOrganizingMap(4, 3),
    digital.HitDensityClustering(),
    digital.ART1(),
    digital.BoltzmannLearner(hidden=1, steps=3),
]
each_learner = pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: type(learner).__name__)
X, y = load_iris(return_X_y=True)


@each_learner
def test_scikit_learns_estimator_checks(learner):
    results = check_estimator(learner, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 30


@each_learner
def test_misuse_raises_an_input_error(learner):
    learner = type(learner)(**learner.get_params())
    with pytest.raises(InputError, match="call fit first") as caught:
        learner.predict(X) if hasattr(learner, "predict") else learner.sample(1)
    assert isinstance(caught.value, exceptions.NotFittedError)
    with pytest.raises(InputError, match="NaN"):
        learner.fit(np.where(X == 5, np.nan, X), y)
    with pytest.raises(InputError, match="Expected 2D array"):
        learner.fit(X[:, 0], y)
    if hasattr(learner, "predict"):
        with pytest.raises(InputError, match=r"3 features, but .* expecting 4"):
            learner.fit(X, y).predict(X[:, :3])


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (digital.Perceptron(epochs=0), "epochs is 0"),
        (digital.Adaline(rate="fast"), "rate is 'fast'"),
        (digital.ART1(vigilance=2), "vigilance is 2; give a number from 0 to 1"),
        (digital.BackpropRegressor(protocol="bach"), "did you mean 'batch'"),
        (digital.BackpropRegressor((4, 0)), "hidden is 0"),
        (digital.BackpropRegressor(momentum=1), "momentum is 1"),
        (digital.SelfOrganizingMap(random_state=-1), "random_state is -1"),
    ],
)
def test_bad_settings_are_named(learner, message):
    with pytest.raises(InputError, match=message):
        learner.fit(X, y)


@pytest.mark.parametrize("learner", [digital.Adaline(rate=1), digital.BackpropRegressor(rate=50)])
def test_diverging_training_raises_and_leaves_no_model(learner):
    with pytest.raises(digital.DivergenceError, match="lower the rate"):
        learner.fit(X, y)
    with pytest.raises(digital.NotFittedError):
        learner.predict(X)


def test_a_failed_refit_leaves_no_half_trained_model():
    learner = digital.BackpropRegressor(4, epochs=2).fit(X, y)
    with pytest.raises(digital.DivergenceError):
        learner.set_params(rate=500).fit(X[:, :2], y)
    with pytest.raises(digital.NotFittedError):
        learner.predict(X[:, :2])


def test_pipelines_and_grid_search():
    pipeline = make_pipeline(StandardScaler(), PCA(3), digital.BackpropClassifier(epochs=20))
    search = GridSearchCV(pipeline, {"backpropclassifier__hidden": [4, (6, 4)]}, cv=3).fit(X, y)
    assert search.best_score_ > 0.93
