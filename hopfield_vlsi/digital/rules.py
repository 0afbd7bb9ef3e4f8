"""Learning rules. Each returns the change in one neuron's weights, and runs from Python or compiled code.

`x` is the input and `w` the weights, both NumPy arrays of shape (inputs,); `y` is the neuron's output.

Examples
--------
>>> digital.rules.delta(np.array([1.0, 2.0]), y=0.0, target=1.0, rate=0.1)
array([0.1, 0.2])
"""

from numba.extending import register_jitable

from hopfield_vlsi.core.arrays import Array


@register_jitable
def hebb(x: Array, y: float, rate: float) -> Array:
    """``dw = rate y x``."""
    return rate * y * x


@register_jitable
def delta(x: Array, y: float, target: float, rate: float) -> Array:
    """``dw = rate (target - y) x``: the perceptron's rule for a hard y, and LMS for a linear one."""
    return hebb(x, target - y, rate)


@register_jitable
def competitive(x: Array, w: Array, rate: float) -> Array:
    """``dw = rate (x - w)``, for the winner alone."""
    return rate * (x - w)


@register_jitable
def reward_penalty(x: Array, y: float, p: float, reward: float, rate: float, penalty: float) -> Array:
    """For a unit that gave y (0 or 1) with P(1) = p, and was then told only a `reward` from 0 to 1.

    ``dw = rate (reward (y - p) + penalty (1 - reward) (1 - y - p)) x``: reward makes the same output
    likelier, and its absence makes the other one likelier, `penalty` times as fast.
    """
    return delta(x, p, y, rate * reward) + delta(x, p, 1 - y, rate * penalty * (1 - reward))
