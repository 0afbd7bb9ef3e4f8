"""A network or problem as two-state units, in the form that the annealing loop reads."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.design import Design, Designed
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.weights import as_sparse
from hopfield_vlsi.digital import tours
from hopfield_vlsi.digital.sweeps import Rows
from hopfield_vlsi.errors import UnsupportedError
from hopfield_vlsi.problems.memory import Memory
from hopfield_vlsi.problems.tsp import TSP

TIE = 1e-6
"""A unit holds its state against this share of its total input, so that rounding cannot tip a tie."""
CUED_TEMPERATURE = 0.1
"""The share of the usual temperature that a run gets when it has a start to remember."""


@dataclass(frozen=True, eq=False)
class Units:
    """N units with outputs x from 0 to 1 and net inputs ``synapses @ [x, pools @ x] + bias``.

    A net input is the fall in the network's energy when that unit alone turns on. A pool is a sum of outputs
    that many units share, such as a row of a tour; it saves adding them up for each.

    Attributes
    ----------
    low, high : (N,) array
        The network's outputs at x = 0 and x = 1.
    scale, finest : float
        A typical net input, and the smallest difference in one that matters. Defaults are scaled from these.
    cue : (N,) array or None
        The x that every trial starts from; None for random starts.
    tour : {"two-way", "one-way"} or None
        Whether the units spell a tour, and if so whether its distances are symmetric.
    resting : Units or None
        Other weights to come to rest under.
    """

    synapses: sparse.csr_array
    pools: sparse.csr_array
    bias: Array
    low: Array
    high: Array
    scale: float
    finest: float
    cue: Array | None = None
    tour: str | None = None
    resting: Units | None = None

    @classmethod
    def of(cls, given: Designed, tour_bias: float, cued: bool = True) -> Units:
        """Translate a design; without `cued`, as if it stated no start."""
        design = Design.of(given)
        if effects := design.effects():
            raise UnsupportedError(
                f"a digital model has no {', '.join(effects)}; remove that from the design, "
                "or use the fast, ode or ngspice engine"
            )
        if isinstance(design.problem, TSP):
            return _tour_units(design.problem, tour_bias)
        network, transient = design.model, design.transient
        if not isinstance(network, Network):
            raise UnsupportedError("a digital model takes weights, not parts; give a network or a problem")
        bias = network.bias + transient.added_bias(transient.breakpoints[-1])
        start = transient.initial_state(network.size)
        cued &= isinstance(design.problem, Memory) or (design.problem is None and bool(start.any()))
        return network_units(network, bias, (1 + np.sign(start)) / 2 if cued else None)

    @property
    def size(self) -> int:
        return len(self.bias)

    @property
    def temperature_ratio(self) -> float:
        return 1.0 if self.cue is None else CUED_TEMPERATURE

    def outputs(self, x: Array) -> Array:
        """Return the network's outputs for x of shape (..., N)."""
        return self.low + (self.high - self.low) * x

    def signals(self, x: Array) -> Array:
        """Return outputs of shape (N, K) with the pools below them, in single precision."""
        pooled = self.pools @ x if self.pools.nnz else x[:0]
        return np.ascontiguousarray(np.concatenate([x, pooled], dtype=np.float32))

    def energy(self, x: Array) -> Array:
        """Return the energy of states of shape (N, K), up to a constant, shape (K,)."""
        return -np.sum(x * (self.synapses @ self.signals(x) / 2 + self.bias[:, None]), axis=0)

    @cached_property
    def packed(self) -> tuple[Rows, Rows, Array]:
        """The synapses, the pools that each unit feeds, and the bias, as `sweep` takes them."""
        tie = TIE * (abs(self.synapses).sum(axis=1) + abs(self.bias)) + 1e-30
        synapses = self.synapses + sparse.diags_array(tie, shape=self.synapses.shape, format="csr")
        feeds = Rows.of(self.pools.T.tocsr(), group=1)
        feeds.columns[:] += self.size
        return Rows.of(synapses), feeds, (self.bias - tie / 2).astype(np.float32)


def rails(network: Network) -> tuple[Array, Array]:
    """Return each neuron's lowest and highest output, shape (N,) each."""
    low, high = np.empty((2, network.size))
    for population, neurons in network.activation.groups:
        low[neurons], high[neurons] = population.law.low, population.law.high
        if not np.isfinite(population.law.high - population.law.low):
            raise UnsupportedError(
                f"a digital unit has two states, which a {population.law.name} amplifier has not; "
                "use the fast, ode or ngspice engine"
            )
    return low, high


def network_units(network: Network, bias: Array, cue: Array | None = None) -> Units:
    """Substitute ``v = low + (high - low) x``.

    In a search, a self-coupling becomes the bias that it amounts to in the energy at the rails. In a run from
    a cue it stays, and holds its unit as it does in the circuit.
    """
    low, high = rails(network)
    span, weights = high - low, as_sparse(network.weights)
    folded = cue is None
    bias = span * (bias + weights @ low + folded * weights.diagonal() * span / 2)
    rows = np.repeat(np.arange(network.size), np.diff(weights.indptr))
    weights.data *= span[rows] * span[weights.indices] * ~(folded & (rows == weights.indices))
    weights.eliminate_zeros()
    # Over random states, the couplings spread a net input by this much around its mean.
    spread = np.sqrt(weights.data @ weights.data / network.size) / 2
    scale = float(spread or np.abs(bias).mean() or 1.0)
    if not 1e-20 < scale < 1e20:
        raise UnsupportedError(f"net inputs near {scale:.0e} are past single precision; scale the weights")
    finest = float(np.quantile(np.abs(weights.data), 0.1)) if weights.nnz else scale
    return Units(
        weights, sparse.csr_array((0, network.size)), bias, low, high, scale, min(finest, scale), cue
    )


def _tour_units(problem: TSP, search_bias: float) -> Units:
    distances, tour = problem.distances, "two-way" if problem.symmetric else "one-way"
    off, on = np.zeros(distances.size), np.ones(distances.size)

    def weighted(costs: Array, bias: float, resting: Units | None = None) -> Units:
        return Units(*tours.wiring(costs), bias * on, off, on, 1.0, 1.0, tour=tour, resting=resting)

    resting = weighted(tours.resting_costs(distances), tours.RESTING_BIAS)
    return weighted(tours.search_costs(distances), search_bias, resting)
