"""Associative reward-penalty learning: a layer of stochastic units that is told only how well it did."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from hopfield_vlsi.core.arrays import Array, Mask, numbers
from hopfield_vlsi.core.compiling import compiled
from hopfield_vlsi.core.laws import LOGISTIC
from hopfield_vlsi.digital.learner import Classifier, with_bias
from hopfield_vlsi.digital.linear import LinearLayer
from hopfield_vlsi.digital.rules import reward_penalty
from hopfield_vlsi.digital.settings import count, positive, share
from hopfield_vlsi.errors import InputError


@compiled()
def _chances(weights: Array, x: Array) -> Array:
    return 1 / (1 + np.exp(-(weights @ x)))


@compiled()
def _reinforce(weights: Array, X: Array, actions: Array, rewards: Array, rate: float, penalty: float) -> None:
    for n in range(len(X)):
        for unit, p in enumerate(_chances(weights, X[n])):
            weights[unit] += reward_penalty(X[n], actions[n, unit], p, rewards[n], rate, penalty)


@compiled()
def _practise(weights: Array, X: Array, right: Mask, draws: Array, rate: float, penalty: float) -> None:
    """Act on each row, and be rewarded only if every unit was right."""
    for n in range(len(X)):
        action = draws[n : n + 1] < _chances(weights, X[n])
        reward = np.full(1, 1.0 if (action == right[n]).all() else 0.0)
        _reinforce(weights, X[n : n + 1], action.astype(np.float64), reward, rate, penalty)


class RewardPenalty(Classifier, LinearLayer):
    """Learns what to do from a reward alone.

    Units that fire with ``P(1) = logistic(w'x + b)`` and learn by `rules.reward_penalty`.

    In an environment, call `start` once and then `act` and `reinforce` in turn. As a classifier, `fit`
    plays the environment: it hides the labels and rewards each answer that is wholly right.

    Examples
    --------
    >>> digital.RewardPenalty().fit([[-1], [1]], ["left", "right"]).predict([[1]]).tolist()
    ['right']
    """

    _checks: ClassVar = {"rate": positive, "penalty": share, "epochs": count}

    def __init__(
        self, rate: float = 0.5, penalty: float = 0.02, epochs: int = 50, random_state: int | None = 0
    ) -> None:
        self.rate = rate
        self.penalty = penalty
        self.epochs = epochs
        self.random_state = random_state

    def start(self, features: int, units: int) -> Self:
        """Forget everything: each of `units` units fires half the time."""
        self._training_inputs(np.zeros((1, count("features", features))))
        self.weights_ = np.zeros((count("units", units), features + 1))
        self.classes_ = np.arange(max(units, 2))
        return self

    def act(self, X: ArrayLike, generator: np.random.Generator) -> Array:
        """Draw each unit's output, 0 or 1, for every row of X: shape (samples, units)."""
        chances = LOGISTIC.value(self._respond(self._inputs(X)))
        return (generator.random(chances.shape) < chances).astype(int)

    def reinforce(self, X: ArrayLike, actions: ArrayLike, rewards: ArrayLike) -> Self:
        """Learn that the `actions` taken for X earned `rewards` from 0 to 1, shape (samples,)."""
        X, actions, rewards = self._inputs(X), numbers("actions", actions), numbers("rewards", rewards)
        if actions.shape != (len(X), len(self.weights_)) or not np.isin(actions, (0, 1)).all():
            raise InputError(f"actions must be {len(X)} x {len(self.weights_)} zeros and ones, as from act")
        if rewards.shape != (len(X),) or rewards.min() < 0 or rewards.max() > 1:
            raise InputError(f"rewards must be {len(X)} numbers from 0 to 1, one for each row of X")
        _reinforce(self.weights_, with_bias(X), actions, rewards, float(self.rate), float(self.penalty))
        return self

    def _learn(self, X: Array, targets: Array) -> None:
        X, generator = with_bias(X), self._generator()
        weights = np.zeros((targets.shape[1], X.shape[1]))
        for _ in range(self.epochs):
            order, draws = generator.permutation(len(X)), generator.random(targets.shape)
            _practise(weights, X[order], targets[order] > 0, draws, float(self.rate), float(self.penalty))
        self.weights_ = weights
