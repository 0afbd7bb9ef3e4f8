"""The amplifier laws of a whole network, one per population."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from hopfield_vlsi.core.arrays import Array, Mask, whole
from hopfield_vlsi.core.laws import Curve, Law, law
from hopfield_vlsi.errors import InputError


@dataclass(frozen=True)
class Population:
    """Gives `size` consecutive neurons one amplifier law. A gain schedule reaches them only if `scheduled`.

    Examples
    --------
    >>> laws = [hv.Population("tanh", 2), hv.Population("linear", 1, scheduled=False)]
    >>> hv.Network(np.zeros((3, 3)), activation=laws).outputs(np.full(3, 9.0)).round(2)
    array([1., 1., 9.])
    """

    activation: str
    size: int
    scheduled: bool = True

    def __post_init__(self) -> None:
        law(self.activation)
        whole("a population's size", self.size, least=1)

    @cached_property
    def law(self) -> Law:
        return law(self.activation)


@dataclass(frozen=True)
class Activation:
    """Applies each population's law along the last axis of an array of shape (..., N)."""

    populations: tuple[Population, ...]

    @classmethod
    def of(cls, given: ActivationLike, size: int) -> Activation:
        """Build from a law's name or from populations that add up to `size` neurons."""
        if isinstance(given, Activation):
            given = given.populations
        populations = (Population(given, size),) if isinstance(given, str) else given
        if not isinstance(populations, Sequence) or not all(isinstance(p, Population) for p in populations):
            raise InputError(f"activation is {given!r}; give a law's name or a list of Population")
        total = sum(population.size for population in populations)
        if total != size:
            raise InputError(f"the populations hold {total} neurons and the matrix {size}; make them equal")
        return cls(tuple(populations))

    @cached_property
    def groups(self) -> list[tuple[Population, slice]]:
        """Each population with the neurons it covers."""
        ends = accumulate(population.size for population in self.populations)
        return [(p, slice(end - p.size, end)) for p, end in zip(self.populations, ends, strict=True)]

    def __call__(self, x: Array) -> Array:
        return self._apply(x, lambda each: each.value)

    def slope(self, x: Array) -> Array:
        return self._apply(x, lambda each: each.slope)

    def antiderivative(self, x: Array) -> Array:
        return self._apply(x, lambda each: each.antiderivative)

    @cached_property
    def scheduled(self) -> Mask:
        """Which neurons follow the gain schedule, shape (N,)."""
        return np.repeat([p.scheduled for p in self.populations], [p.size for p in self.populations])

    @cached_property
    def midpoint(self) -> Array:
        """The output at zero input, which divides bit 0 from bit 1, shape (N,)."""
        return self(np.zeros(len(self.scheduled)))

    def gain_factor(self, control: float | Array) -> Array:
        """What a gain control of shape (...) multiplies each neuron's gain by, shape (..., N)."""
        return np.where(self.scheduled, np.asarray(control)[..., None], 1.0)

    def _apply(self, x: Array, curve: Callable[[Law], Curve]) -> Array:
        if len(self.populations) == 1:
            return curve(self.populations[0].law)(x)
        return np.concatenate([curve(p.law)(x[..., neurons]) for p, neurons in self.groups], axis=-1)


ActivationLike = str | Sequence[Population] | Activation
