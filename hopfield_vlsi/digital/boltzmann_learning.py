"""A Boltzmann machine that learns a distribution over binary patterns."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from hopfield_vlsi.core.arrays import Array, whole
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.digital.annealing import CHUNK, Chunk
from hopfield_vlsi.digital.learner import Learner
from hopfield_vlsi.digital.settings import count, number, positive
from hopfield_vlsi.digital.stochastic import BOLTZMANN, sample
from hopfield_vlsi.digital.units import network_units


class BoltzmannLearner(Learner):
    """Learns a distribution of binary samples, as the weights of a network.

    Fully connected -1/+1 units at T = 1, `hidden` ones first. Inputs above `threshold` count as on.

    ``dw_ij = rate (<s_i s_j> clamped - <s_i s_j> free)``. Each of the `steps` clamps the visible units to a
    batch of samples; the free chains run on from step to step. Each phase takes `sweeps` sweeps, and the
    rate falls to 0.

    Examples
    --------
    >>> twins = digital.BoltzmannLearner(steps=50).fit([[0, 0], [1, 1]])
    >>> print(twins.weights_[0, 1] > 0)
    True
    """

    _checks: ClassVar = {
        "hidden": whole,
        "rate": positive,
        "steps": count,
        "sweeps": count,
        "threshold": number,
    }

    def __init__(
        self,
        hidden: int = 0,
        rate: float = 0.1,
        steps: int = 500,
        sweeps: int = 5,
        threshold: float = 0.0,
        random_state: int | None = 0,
    ) -> None:
        self.hidden = hidden
        self.rate = rate
        self.steps = steps
        self.sweeps = sweeps
        self.threshold = threshold
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        patterns, generator = self._training_inputs(X) > self.threshold, self._generator()
        size, levels = self.hidden + patterns.shape[1], np.ones(self.sweeps)
        # Hidden units that began alike would stay alike.
        weights = np.triu(generator.normal(0, 0.5 / np.sqrt(size), (size, size)), 1)
        weights, bias = weights + weights.T, np.zeros(size)
        chains = generator.random((size, CHUNK)) < 0.5
        for rate in np.linspace(self.rate, 0, self.steps, endpoint=False):
            units = network_units(Network(weights), bias)
            shown = np.vstack([chains[: self.hidden], generator.choice(patterns, CHUNK).T])
            clamped, free = (
                Chunk(units, BOLTZMANN, x, stream=int(generator.integers(2**63))) for x in (shown, chains)
            )
            clamped.advance(levels, free=self.hidden)
            free.advance(levels)
            chains, wanted, dreamt = free.x, 2 * clamped.x - 1, 2 * free.x - 1
            weights += rate * (wanted @ wanted.T - dreamt @ dreamt.T) / CHUNK
            bias += rate * (wanted - dreamt).mean(axis=1)
        self.weights_, self.bias_ = weights, bias
        return self

    def network(self) -> Network:
        """Return what was learnt as a network, for the circuit or any digital model."""
        self._require_fitted()
        return Network(self.weights_, self.bias_)

    def sample(self, samples: int, seed: int = 0) -> Array:
        """Draw visible patterns as 0/1, shape (samples, features)."""
        return (sample(self.network(), 1.0, samples, seed)[:, self.hidden :] > 0).astype(int)
