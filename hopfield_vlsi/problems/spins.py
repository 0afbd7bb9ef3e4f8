"""The annealed network that Ising, Max-Cut, QUBO and penalty problems share."""

import dataclasses
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from textwrap import shorten
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from hopfield_vlsi.core.arrays import Array, Mask, assign, numbers
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.problem import NOT_SETTLED, Answer, Trials
from hopfield_vlsi.core.schedule import Schedule
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.core.weights import as_sparse, fastest_form, square, weighted_sum
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.pages.page import Facts
from hopfield_vlsi.problems.chance import Chance
from hopfield_vlsi.problems.posed import Posed, optional, posed
from hopfield_vlsi.problems.run_length import run_length
lazy from hopfield_vlsi.core.statistics import binomial_interval, runs_to_success
lazy from hopfield_vlsi.pages.style import draw_bars
lazy from hopfield_vlsi.problems.figures import beside_trials

MAX_EXACT = 22
"""The most variables for which every state is tried."""
ANNEALED_GAIN = 2.5
"""How far the slow ramp raises the gain."""
QUENCH_TAUS = 20
MAX_SCALE = 1e150
MAX_CONTROL = 1000.0
NOISE_SAMPLES = 8


@posed
class SpinProblem(Posed):
    """Minimises ``cost(s) = s'Js/2 + h's + offset`` over s = -1/+1; J is symmetric with a zero diagonal.

    The weights are ``-J/scale`` and the bias ``-h/scale``. The amplifiers clip: unlike tanh, they stay linear
    up to the rail, so outputs have the equal sizes that the cost assumes long before they freeze. At a gain
    control of 1 the first mode turns unstable, and the control is ramped up from there.
    """

    has_one_answer = False

    _value_name = "value"
    default_anneal = 250.0

    couplings: Any = dataclasses.field(init=False, repr=False)
    field: Array = dataclasses.field(init=False, repr=False)
    offset: float = dataclasses.field(init=False, repr=False)
    size: int = dataclasses.field(init=False, repr=False)
    names: Any = dataclasses.field(init=False, repr=False)
    _: dataclasses.KW_ONLY
    anneal: Any = None
    noise: Any = None
    optimum: float | None = None
    tau: float = 1e-6

    def _pose(self, couplings: sparse.csr_array, field: Array, offset: float) -> None:
        """Take J, h and the offset, and check the arguments that every kind shares."""
        assign(self, couplings=fastest_form(couplings), field=field, offset=offset, size=len(field))
        if not self.scale < MAX_SCALE:
            raise InputError(f"a variable's coefficients add up to over {MAX_SCALE:g}; scale them all down")
        assign(
            self,
            anneal=self.default_anneal if self.anneal is None else run_length("anneal", self.anneal),
            noise=optional("noise", self.noise, "non-negative"),
            optimum=optional("optimum", self.optimum),
            tau=float(numbers("tau", self.tau, "positive")),
        )
        if self.noise is None:
            self._resolve(noise=self._default_noise())

    @property
    def sense(self) -> int:
        """-1 where the problem's own value is maximised, and so is minus the cost."""
        return 1

    @property
    def _stated_cost(self) -> float | None:
        return None if self.optimum is None else self.sense * self.optimum

    @abstractmethod
    def _answer(self, spins: Array, cost: float, reason: str | None) -> Answer: ...

    def cost(self, spins: Array) -> Array:
        """Return the cost of -1/+1 states of shape (N,) or (K, N)."""
        return np.sum(spins * (weighted_sum(self.couplings, spins) / 2 + self.field), axis=-1) + self.offset

    def feasible(self, spins: Array) -> Mask:
        """Say which states of shape (..., N) meet the constraints, shape (...)."""
        return np.ones(spins.shape[:-1], dtype=bool)

    @cached_property
    def scale(self) -> float:
        """The cost that one unit of the network's energy stands for; it keeps every node within -1..1."""
        return float((abs(self.couplings).sum(axis=1) + abs(self.field)).max()) or 1.0

    @cached_property
    def network(self) -> Network:
        weights = -self.couplings / self.scale
        gain = _critical_gains(weights, self._loads())
        return Network(weights, -self.field / self.scale, gain, self.tau, activation="piecewise-linear")

    @cached_property
    def transient(self) -> Transient:
        ramp, end = self._ramp(), self.anneal * self.tau
        times = np.append(np.linspace(0, end, len(ramp)), end + QUENCH_TAUS * self.tau)
        gain = Schedule(
            times, np.append(ramp, np.clip(self._saturating_control(), 4 * ramp[-1], MAX_CONTROL))
        )
        if not self.noise:
            return Transient(gain=gain, jitter=1.0)
        noise = Schedule([0, end], np.outer([self.noise, 0], 1 / self.network.gain))
        return Transient(gain=gain, jitter=1.0, noise=noise, noise_interval=end / NOISE_SAMPLES)

    def _loads(self) -> Array:
        """Return how strongly each neuron is coupled. Weak ones get more gain, to decide with the rest."""
        return ((self.couplings / self.scale) ** 2).sum(axis=1) ** 0.25

    def _default_noise(self) -> float:
        # A field soon wipes out the random start, and every run would then end in the same minimum.
        return 0.3 if self.field.any() else 0.0

    def _saturating_control(self) -> float:
        """Return the control at which each neuron's strongest input, alone, drives it well past the rail."""
        network = self.network
        strongest = np.maximum(
            abs(as_sparse(network.weights)).max(axis=1).toarray().ravel(), abs(network.bias)
        )
        return 2 / (network.gain * strongest).min(where=strongest > 0, initial=np.inf)

    def _ramp(self) -> Array:
        # Starting at 1 would send every run down the same leading mode. A few modes must compete, and the
        # fewer the neurons, the further apart the gains at which their modes turn unstable.
        return min(1 + 12 / self.size, 2) * np.geomspace(1, ANNEALED_GAIN, 3)

    @cached_property
    def least_cost(self) -> float | None:
        """The cost of the stated optimum, or else of the exact one where that is quick to find."""
        return self._exact_cost() if self._stated_cost is None else self._stated_cost

    def _exact_cost(self) -> float | None:
        if self.size > MAX_EXACT:
            return None
        # Every state is a low half plus a high half, so all their costs come from one matrix product.
        half = self.size // 2
        low, high = _states(range(half), self.size), _states(range(half, self.size), self.size)
        costs = low @ self.couplings @ high.T + self.cost(low)[:, None] + self.cost(high) - self.offset
        least = np.inf
        for state, row in zip(low, costs, strict=True):
            better = row < least
            least = row[better][self.feasible(state + high[better])].min(initial=least)
        return float(least) if np.isfinite(least) else None

    def reaches(self, cost: ArrayLike, target: float, within: float = 0.0) -> Mask:
        """Say whether `cost` is at most a share `within` above `target`, allowing for rounding."""
        return np.asarray(cost) <= target + within * abs(target) + 1e-12 * self.scale * self.size

    def decode(self, outputs: Array, settled: bool = True) -> Answer:
        spins = np.where(outputs > 0, 1, -1)
        return self._answer(spins, float(self.cost(spins)), None if settled else NOT_SETTLED)

    def is_right(self, answer: Answer) -> bool | None:
        if answer.cost is None:
            return False
        return None if self.least_cost is None else bool(self.reaches(answer.cost, self.least_cost))

    def chance(self, trials: Trials, confidence: float = 0.95) -> Chance:
        """Count the trials that reach the optimum or, where that is unknown, the best of them."""
        costs = [answer.cost for answer in trials.answers if answer.cost is not None]
        least = min(costs, default=None) if self.least_cost is None else self.least_cost
        successes, runs = 0 if least is None else int(self.reaches(costs, least).sum()), len(trials.answers)
        return Chance(
            target=None if least is None else self.sense * least + 0.0,
            known=self.least_cost is not None,
            successes=successes,
            trials=runs,
            chance=successes / runs,
            interval=binomial_interval(successes, runs, confidence),
            simulated_time_to_99=trials.seconds and trials.seconds * runs_to_success(successes / runs),
        )

    def facts(self, trials: Trials) -> Facts:
        names = self.names and shorten(", ".join(self.names), 400, placeholder=" ...")
        return {**super().facts(trials), "nodes, in order": names, **self.chance(trials).facts()}

    def figure(self, trials: Trials) -> Figure:
        chance = self.chance(trials) if len(trials.answers) > 1 else None
        return beside_trials(trials, self._draw, self.sense, self._value_name, chance)

    def _draw(self, axes: Axes, trials: Trials) -> str:
        """Draw the best trial, and return a title for it."""
        draw_bars(axes, trials.outputs[trials.shown], "neuron", "output", trials.ideal)
        return "outputs of the best trial"

    def accepts(self, outputs: Array, reference: Answer, within: float) -> Mask:
        spins = np.where(outputs > 0, 1.0, -1.0)
        feasible = self.feasible(spins)
        if reference.cost is None:
            return feasible
        return feasible & self.reaches(self.cost(spins), reference.cost, within)


def checked_names(names: Sequence[str] | None, size: int) -> tuple[str, ...] | None:
    if names is not None and len(names) != size:
        raise InputError(f"there are {len(names)} names for {size} nodes; give one for each")
    return None if names is None else tuple(names)


def undirected(name: str, given: Any) -> sparse.csr_array:
    """Return a symmetric matrix with a zero diagonal, from a symmetric one or from one triangle."""
    matrix = as_sparse(square(name, given))
    upper, lower = sparse.triu(matrix, 1), sparse.tril(matrix, -1).T
    if upper.nnz and lower.nnz:
        unequal = sparse.coo_array(abs(upper - lower) > 1e-9 * abs(matrix).max())
        if unequal.nnz:
            i, j = unequal.row[0], unequal.col[0]
            raise InputError(
                f"{name}[{i}][{j}] is {matrix[i, j]:g} but {name}[{j}][{i}] is {matrix[j, i]:g}; "
                "give a symmetric matrix, or one triangle"
            )
    triangle = upper if upper.nnz else lower
    return as_sparse(triangle + triangle.T)


def _states(free: range, size: int) -> Array:
    """Return every -1/+1 setting of the `free` neurons with the others at 0, shape (2^len(free), size)."""
    states = np.zeros((2 ** len(free), size))
    states[:, free] = 2 * (np.arange(len(states))[:, None] >> np.arange(len(free)) & 1) - 1
    return states


def _critical_gains(weights: Any, loads: Array) -> Array:
    """Return the gains, in inverse proportion to `loads`, at which the linear network is just stable.

    Each connected part gets its own level, or a weak part would die away to nothing while it waited.
    """
    _, parts = connected_components(as_sparse(weights), directed=False)
    order, sizes = np.argsort(parts, kind="stable"), np.bincount(parts)
    shares = 1 / np.where(loads > 0, loads, 1.0)
    root = sparse.diags_array(np.sqrt(shares))
    blocks = (root @ weights @ root)[order][:, order]
    ends, gains = np.cumsum(sizes)[sizes > 1], np.ones(len(loads))
    for part in map(slice, ends - sizes[sizes > 1], ends, strict=True):
        gains[order[part]] = shares[order[part]] / _top_eigenvalue(blocks[part, part])
    return gains


def _top_eigenvalue(matrix: Any) -> float:
    if matrix.shape[0] <= 400:
        return float(np.linalg.eigvalsh(matrix.toarray() if sparse.issparse(matrix) else matrix)[-1])
    start = np.random.default_rng(0).standard_normal(matrix.shape[0])
    return float(eigsh(matrix, k=1, which="LA", v0=start, tol=1e-4, return_eigenvectors=False)[0])
