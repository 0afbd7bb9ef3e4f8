"""Tank and Hopfield's A/D converter (1986)."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy from matplotlib.figure import Figure

from hopfield_vlsi.core.activation import Population
from hopfield_vlsi.core.arrays import Array, Mask, assign, single, whole
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.problem import NOT_SETTLED, Answer, Trials
from hopfield_vlsi.core.schedule import Schedule
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.pages.page import Facts
from hopfield_vlsi.problems.posed import Posed, posed
lazy from hopfield_vlsi.problems.figures import conversion_figure

MAX_BITS = 10
GAIN = 20.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Conversion(Answer):
    """The `code` read for an `input` in LSB, and its `bits`, least significant first."""

    input: float
    code: int
    bits: Array


@posed
class ADC(Posed):
    """An A/D converter: its network rounds `input`, in LSB, to the nearest code of `bits` bits.

    ``w_ij = -2^(i+j)`` off the diagonal and ``I_i = 2^i x - 2^(2i-1)``. That energy has false minima, so each
    conversion starts from a reset: the nodes at zero, and the gain ramped up so that the bits decide in turn.
    By default the input is two thirds of full scale, whose bits alternate.

    The code is the 0/1 state that minimises ``(x - sum 2^i v_i)^2/2``. `tau` is in seconds.

    Examples
    --------
    >>> hv.solve(hv.ADC(bits=3, input=4.8), "ode").best.code
    5
    """

    key_facts = "input", "code"

    bits: int = 4
    input: Any = None
    tau: float = 1e-6

    def __post_init__(self) -> None:
        assign(self, bits=whole("bits", self.bits, least=1), tau=single("tau", self.tau, "positive"))
        if self.bits > MAX_BITS:
            raise InputError(
                f"bits is {self.bits}; give at most {MAX_BITS}, as the weights span a factor of 4^bits"
            )
        if self.input is None:
            self._resolve(input=2 * self.levels // 3)
        assign(self, input=single("input", self.input))

    @property
    def levels(self) -> int:
        return 2**self.bits

    @property
    def places(self) -> Array:
        return 2.0 ** np.arange(self.bits)

    @property
    def network(self) -> Network:
        return _network(self.bits, self.tau)

    @property
    def transient(self) -> Transient:
        # The ramp starts below the gain at which the top two bits could latch, and doubles at each step.
        # Each bit must settle to a fraction of an LSB before the next decides, so time goes as bits squared.
        duration = 2 * self.bits * (self.bits + 2) * self.tau
        ramp = Schedule.geometric(4 / (GAIN * self.levels**2), 1.0, duration, breakpoints=2 * self.bits + 3)
        return Transient(initial=0.0, gain=ramp, bias=Schedule.constant(self.input * self.places))

    def with_input(self, input: float) -> ADC:
        return replace(self, input=input)

    def stimuli(self) -> list[ADC]:
        return [replace(self, input=code) for code in range(self.levels)]

    def codes(self, outputs: Array) -> Array:
        """Read outputs of shape (..., bits) as codes, shape (...)."""
        return ((outputs > 0.5) @ self.places).astype(int)

    def error(self, codes: ArrayLike) -> Array:
        """Return how many LSB `codes` lie from the input, which is clipped to the converter's range."""
        return np.abs(np.asarray(codes) - np.clip(self.input, 0, self.levels - 1))

    def decode(self, outputs: Array, settled: bool = True) -> Conversion:
        code = int(self.codes(outputs))
        return Conversion(
            valid=settled,
            cost=float(self.error(code)) if settled else None,
            reason=None if settled else NOT_SETTLED,
            input=self.input,
            code=code,
            bits=(outputs > 0.5).astype(int),
        )

    def is_right(self, answer: Answer) -> bool:
        return answer.cost is not None and answer.cost <= 0.5

    def accepts(self, outputs: Array, reference: Answer, within: float) -> Mask:
        """Accept the nearest code, and those within a share `within` of full scale beyond it."""
        return self.error(self.codes(outputs)) <= 0.5 + within * self.levels

    def facts(self, trials: Trials) -> Facts:
        answer = trials.answer
        nearest = "yes" if self.is_right(answer) else "no"
        return {"input": answer.input, "code": answer.reason or answer.code, "nearest code": nearest}

    def figure(self, trials: Trials) -> Figure:
        return conversion_figure(trials)


@lru_cache
def _network(bits: int, tau: float) -> Network:
    """Return the one network that every input shares."""
    places = 2.0 ** np.arange(bits)
    # One population a bit lets each be built at its own scale, which lifts the low bits above offsets.
    amplifiers = [Population("logistic", 1)] * bits
    weights = np.diag(places**2) - np.outer(places, places)
    return Network(weights, -(places**2) / 2, GAIN, tau, activation=amplifiers)
