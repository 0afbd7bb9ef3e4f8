"""What happens during one run: where it starts, what is scheduled, when it stops."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from hopfield_vlsi.core.arrays import Array, assign, numbers, per_neuron, whole
from hopfield_vlsi.core.schedule import Schedule
from hopfield_vlsi.errors import InputError

DEFAULT_JITTER = 0.1
MAX_NOISE_SAMPLES = 50_000_000
_START_STREAM, _NOISE_STREAM = 0, 1


@dataclass(frozen=True, eq=False, init=False)
class Transient:
    """The run to make: where it starts, what is scheduled, and when it stops.

    In the units of what it is run on: u and bias for a Network, volts and amperes for a Circuit.

    Parameters
    ----------
    initial : number or (N,) array, optional
        u at t = 0.
    stop : float, optional
        Seconds. By default a run lasts until it settles.
    gain : Schedule, optional
        Multiplies the gain of every scheduled population: the gain-control voltage.
    bias : Schedule, optional
        Added to the bias.
    noise : Schedule, optional
        Standard deviation of Gaussian samples added to each bias, joined by straight lines.
    noise_interval : float, optional
        Seconds between those samples; required with `noise`.
    jitter : float, optional
        Each trial starts within ``jitter / gain`` of `initial`, uniformly. By default 0 when `initial`
        is given, and 0.1 around zero when it is not.

    Examples
    --------
    >>> run = hv.Transient(initial=1.0, stop=1e-6)
    >>> hv.simulate(hv.Design(hv.Network([[0]], tau=1e-6), run)).u[-1].round(3)
    array([0.368])
    """

    initial: Array
    stop: float | None
    gain: Schedule | None
    bias: Schedule | None
    noise: Schedule | None
    noise_interval: float | None
    jitter: float

    def __init__(
        self,
        initial: ArrayLike | None = None,
        stop: float | None = None,
        gain: Schedule | None = None,
        bias: Schedule | None = None,
        noise: Schedule | None = None,
        noise_interval: float | None = None,
        jitter: float | None = None,
    ) -> None:
        for name, schedule in ("gain", gain), ("bias", bias), ("noise", noise):
            if not isinstance(schedule, Schedule | None):
                raise InputError(f"the transient's {name} must be a Schedule(times, values)")
        if gain is not None and numbers("gain schedule", gain.values, "positive").ndim != 1:
            raise InputError("a gain schedule is one control voltage; give one value per time")
        if noise is not None:
            numbers("noise", noise.values, "non-negative")
            if noise_interval is None:
                raise InputError("noise needs noise_interval, the time between its samples")
        if jitter is None:
            jitter = DEFAULT_JITTER if initial is None else 0.0
        assign(
            self,
            initial=numbers("initial", 0.0 if initial is None else initial),
            stop=_duration("stop", stop),
            gain=gain,
            bias=bias,
            noise=noise,
            noise_interval=_duration("noise_interval", noise_interval),
            jitter=float(numbers("jitter", jitter, "non-negative")),
        )

    def check(self, size: int) -> None:
        """Refuse values that do not fit `size` neurons."""
        per_neuron("initial", self.initial, size)
        for name, schedule in ("bias", self.bias), ("noise", self.noise):
            if schedule is not None and schedule.values.ndim == 2:
                per_neuron(f"each row of the {name} schedule", schedule.values[0], size)

    @property
    def breakpoints(self) -> Array:
        """The times at which a schedule bends, from 0 to the end of the last one."""
        schedules = (self.gain, self.bias, self.noise)
        return _merged(np.zeros(1), *(s.times for s in schedules if s is not None))

    def control(self, t: float | Array) -> Array:
        """Return the gain control at times `t`, in the shape of `t`."""
        return np.ones_like(t, dtype=float) if self.gain is None else self.gain(t)

    def added_bias(self, t: float | Array) -> Array:
        """Return the scheduled bias at times of shape (...), broadcastable to (..., N)."""
        values = np.zeros_like(t) if self.bias is None else self.bias(t)
        return values[..., None] if self.bias is None or self.bias.values.ndim == 1 else values

    def initial_state(self, size: int) -> Array:
        """Return `initial` with one value per neuron, shape (size,)."""
        return np.broadcast_to(self.initial.reshape(-1), size)

    def starts(self, gain: Array, seed: int, trials: range) -> Array:
        """Return the starts of consecutive trials, shape (trials, N). Trial k depends on (seed, k)."""
        if not self.jitter:
            return np.tile(self.initial_state(len(gain)), (len(trials), 1))
        stream = np.random.PCG64([whole("seed", seed), _START_STREAM]).advance(trials.start * len(gain))
        uniform = np.random.Generator(stream).uniform(-1, 1, (len(trials), len(gain)))
        return self.initial.reshape(-1) + self.jitter / gain * uniform

    def noise_samples(self, size: int, seed: int, trial: int, until: float) -> Schedule | None:
        """Return the noise that a trial adds to the bias. A later `until` only appends samples."""
        if self.noise is None or self.noise_interval is None:
            return None
        if not self.noise.values[-1].any():
            until = min(until, self.noise.times[-1])
        count = int(np.ceil(until / self.noise_interval)) + 1
        if count * size > MAX_NOISE_SAMPLES:
            raise InputError(
                f"the noise needs {count * size:,} samples and the limit is {MAX_NOISE_SAMPLES:,}; "
                "shorten stop or lengthen noise_interval"
            )
        times = np.arange(count) * self.noise_interval
        normal = np.random.default_rng([seed, _NOISE_STREAM, trial]).standard_normal((count, size))
        return Schedule(times, self.noise(times).reshape(count, -1) * normal)

    def with_noise_drawn(self, size: int, seed: int, trial: int, stop: float) -> Transient:
        """Return a run to `stop` in which the trial's noise is part of the bias schedule."""
        bias = self.noise_samples(size, seed, trial, stop) or self.bias
        if bias is not self.bias and bias is not None and self.bias is not None:
            times = _merged(bias.times, self.bias.times)
            bias = Schedule(times, bias(times) + self.added_bias(times))
        return replace(self, stop=stop, bias=bias, noise=None)


def _merged(*times: Array) -> Array:
    """Sort times together. Two that differ by rounding alone would make a step too short to take."""
    merged = np.unique(np.concatenate(times))
    return merged[np.diff(merged, prepend=-np.inf) > 1e-12 * merged]


def _duration(name: str, seconds: float | None) -> float | None:
    return None if seconds is None else float(numbers(name, seconds, "positive"))
