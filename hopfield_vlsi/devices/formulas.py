"""PSpice's switches, tables and limits as formulas on which Newton's method converges.

Each is flat at both ends. Inside a feedback loop, Newton's method leaps from one end to the other for ever,
and ngspice limits the steps of its own devices only. So each formula keeps, on a node called `memory`, where
the last iteration left it, and moves a bounded step from there. Once the iterations agree the bound is idle,
and the formula has the value and the slope that PSpice defines.
"""

from collections.abc import Sequence
from itertools import accumulate, chain, combinations_with_replacement, count, pairwise
from math import log
from typing import NamedTuple

_SWITCH_STEP = 0.05
"""Of the way from off to on."""
_DIODE_STEPS = -0.02, 0.1
"""Slower off than on, so that iterations which swing from rail to rail end up clamped."""
_CHOICE_STEP = 0.4
"""Under a half, so that a choice changes over in its second iteration."""
_COMPARATOR_VOLTS = 1e-4
_UPRIGHT = 1e-6
"""How wide a table's vertical step is made, as a share of its largest input."""


class Stepped(NamedTuple):
    """The formula for a part's `value`, and the one for the voltage of its `memory`."""

    value: str
    memory: str


class End(NamedTuple):
    """The `control` at which a switch is fully on, or fully off, and its `ohms` there."""

    control: float
    ohms: float


def switch(memory: str, across: str, control: str, on: End, off: End) -> Stepped:
    """Return a switch's current. The logarithm of its resistance is a cubic that is level at both ends."""
    wanted, span = f"(({control}-({off.control!r}))/({on.control - off.control!r}))", log(off.ohms / on.ohms)
    if across == control:  # a diode
        at = _frozen(_between(_between(wanted, 0, 1), *(f"v({memory}){step:+}" for step in _DIODE_STEPS)))
        volts = f"({off.control!r}+({on.control - off.control!r})*{at})"
    else:
        at = _frozen(_near(memory, _between(wanted, 0, 1), _SWITCH_STEP))
        # While the control is far from where the switch stands, the volts across it overshoot in proportion.
        volts = _frozen(f"{across}/max(1,abs({wanted}-v({memory}))/{_SWITCH_STEP})")
    siemens = f"exp(({span!r})*{at}^2*(3-2*{at}))/{off.ohms!r}"
    moving = f"{siemens}*({across}+{volts}*({6 * span!r})*{at}*(1-{at})*({wanted}-{at}))"

    def by_state(when_off: str, when_on: str, otherwise: str) -> str:
        """Most switches rest at one end, where a short formula saves ngspice's time."""
        unless_off = _either(f"{wanted}>=1 && v({memory})>=1", when_on, otherwise)
        return _either(f"{wanted}<=0 && v({memory})<=0", when_off, unless_off)

    amperes = by_state(f"{across}/{off.ohms!r}", f"{across}/{on.ohms!r}", moving)
    return Stepped(amperes, _frozen(by_state("0", "1", at)))


def table(memory: str, x: str, inputs: Sequence[float], outputs: Sequence[float]) -> Stepped:
    """Return straight lines between the points, level beyond them, walked one line an iteration."""
    reach = max(map(abs, inputs)) or 1.0
    apart = accumulate(inputs, lambda last, each: each if each > last else last + _UPRIGHT * reach)
    xs, ys = [inputs[0] - reach, *apart, inputs[-1] + reach], [outputs[0], *outputs, outputs[-1]]
    place = _lookup(x, [(each, k) for k, each in enumerate(xs)])
    at = _near(memory, _between(place, 0.5, len(xs) - 1.5), 1)
    lines = [(x0, y0, (y1 - y0) / (x1 - x0)) for (x0, y0), (x1, y1) in pairwise(zip(xs, ys, strict=True))]
    start, level, slope = (
        _lookup(f"floor({at})", [(k + side, each) for k, each in enumerate(column) for side in (-0.25, 0.25)])
        for column in zip(*lines, strict=True)
    )
    return Stepped(f"{level}+{slope}*({x}-{start})", _frozen(at))


def limit(memory: str, x: str, low: str, high: str) -> Stepped:
    """Return `x` held between two levels. It never goes from one to the other in a single iteration."""
    unless_above = _either(f"({x})<({low}) && v({memory})<=0", low, x)
    value = _either(f"({x})>({high}) && v({memory})>=0", high, unless_above)
    return Stepped(value, _frozen(_between(f"({x})-{value}", -1, 1)))


def choice(memory: str, margin: str, then: str, otherwise: str) -> Stepped:
    """Return `then` where the volts `margin` are above zero. It changes over after the limits around it."""
    at = _near(memory, _between(f"0.5+({margin})/{_COMPARATOR_VOLTS}", 0, 1), _CHOICE_STEP)
    return Stepped(_either(f"{at}>0.5", then, otherwise), _frozen(at))


def comparator(memory: str, margin: str, then: float, otherwise: float) -> Stepped:
    """Return a steep ramp between two levels, as a true step in a loop can leave it no operating point."""
    share = limit(memory, f"({margin})/{_COMPARATOR_VOLTS}", "0", "1")
    return share._replace(value=f"({otherwise!r}+({then - otherwise!r})*{share.value})")


def polynomial(inputs: Sequence[str], weights: Sequence[float]) -> str:
    """Return SPICE's POLY, whose terms rise in order. A lone weight of a lone input is its gain."""
    weights = [0.0, *weights] if len(inputs) == len(weights) == 1 else weights
    products = chain.from_iterable(combinations_with_replacement(inputs, order) for order in count())
    terms = zip(weights, products, strict=False)
    return "+".join("*".join([f"({weight!r})", *product]) for weight, product in terms if weight) or "0"


def _either(condition: str, then: str, otherwise: str) -> str:
    return f"(({condition}) ? ({then}) : ({otherwise}))"


def _frozen(formula: str) -> str:
    """The same value, to twelve places, with a derivative of zero."""
    return f"(nint(({formula})*1e12)/1e12)"


def _near(memory: str, wanted: str, step: float) -> str:
    return _between(wanted, f"v({memory})-{step}", f"v({memory})+{step}")


def _between(formula: str, low: float | str, high: float | str) -> str:
    return f"max(min({formula},{high}),{low})"


def _lookup(x: str, points: Sequence[tuple[float, float]]) -> str:
    return f"pwl({x},{','.join(f'{a!r},{b!r}' for a, b in points)})"
