"""A measured neuron: what the ODE and the fast engine use in place of its transistors."""

from dataclasses import dataclass, fields
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
lazy from scipy.interpolate import NdBSpline, make_interp_spline

from hopfield_vlsi.core.arrays import Array, Mask
from hopfield_vlsi.core.units import si, span
from hopfield_vlsi.errors import InputError, OutOfRangeError
from hopfield_vlsi.pages.page import Page, Picture, Section
from hopfield_vlsi.pages.result import Result
lazy from hopfield_vlsi.devices.figures import neuron_figure

FORMAT_VERSION = 1
WORST_ERROR = 0.05
"""The model is not used at speeds where it was further off than this."""
HEAVIEST_LOAD = 1.5
"""In units of the conductance that the neuron was measured with."""
OVERHANG = 1e-2
"""How far beyond the table a point may lie, as a share of the swing."""
_CURRENT_SLACK = 0.02
"""What the table's supply currents may be off by, as a share of the current of the swing into the load."""
_AXES = np.eye(3, dtype=int)


@dataclass(frozen=True, eq=False)
class NeuronModel(Result):
    """A neuron as `characterize` measured it, which stands in for its transistors.

    It obeys ``delay dv/dt = V(x, e) - v`` for the pair of outputs v, with ``e = v - load i``.
    V is where the outputs rest for the input x while each is tied through the resistor `load` to a voltage e.
    An output that delivers the current i cannot tell its true load from that one, so V holds the output
    currents against the input and both output voltages. Unlike a table of currents, it is as well
    conditioned for an op-amp as for a current source. All voltages are counted from the reference.

    Attributes
    ----------
    gain, threshold, swing : float
        Of the `transfer` curve: volts per volt at its middle, the input's volts there, and half its span.
    load : float
        Ohms.
    inputs, ties : (K,) and (E,) arrays
        The volts of x and of each e that were measured; the middle tie is the middle of the supply.
    outputs, supply_currents : (K, E, E, 2) arrays
        V, and the amperes out of the upper and the lower supply, which are at the volts `supplies`.
    input_current, input_capacitance : (K,) arrays
        Amperes and farads.
    delays : (2,) array
        Seconds.
    switch : (3, S) array
        Volts, with the reset switch's siemens and the coulombs that it injects at each.
    errors : (2, T) array
        Time constants, with the model's error on the lone neuron at each, as a share of the swing.

    Examples
    --------
    >>> model = hv.characterize(hv.Neuron())
    >>> round(model.gain), round(model.swing, 2), model.transfer.shape
    (53, 0.88, (128, 2))
    """

    name: str
    conditions: str
    load: float
    supplies: Array
    inputs: Array
    ties: Array
    outputs: Array
    supply_currents: Array
    input_current: Array
    input_capacitance: Array
    delays: Array
    switch: Array
    errors: Array

    def target(self, points: Array) -> Array:
        """Return V, shape (..., 2), at points (x, e, e') of shape (..., 3), held level beyond the table."""
        return self._outputs(self._inside(points))

    def slopes(self, points: Array) -> Array:
        """Return the derivatives of V along the three coordinates, shape (..., 2, 3)."""
        inside = self._inside(points)
        slopes = np.stack([self._outputs(inside, nu=axis) for axis in _AXES], axis=-1)
        return slopes * (inside == points)[..., None, :]

    def supply_current(self, points: Array) -> Array:
        """Return the amperes out of both supplies, shape (..., 2)."""
        return self._supply_currents(self._inside(points))

    def is_powered(self, points: Array) -> Mask:
        """Whether the supplies drive the neuron at these points, as they must a real one; shape (...).

        A macromodel's inner sources can push current back into a supply, or drive a load from none.
        """
        amperes, v = self.supply_current(points), self.target(points)
        slack = _CURRENT_SLACK * self.swing / self.load
        # Each output alone, since the other may come from an ideal inverter.
        delivered = (v * (v - points[..., 1:]) / self.load).max(axis=-1)
        enough = amperes @ self.ties[[-1, 0]] >= delivered - slack * self.swing
        return enough & (amperes[..., 0] >= -slack) & (amperes[..., 1] <= slack)

    def points(self, x: Array, v: Array, amperes: Array) -> Array:
        """Return (x, e, e') for outputs `v` that deliver `amperes`, both of shape (..., 2)."""
        return np.concatenate([x[..., None], v - self.load * amperes], axis=-1)

    def rest(self, x: Array, siemens: Array | float, fed: Array | float = 0.0) -> Array:
        """Return the outputs, shape (..., 2), that deliver the current ``siemens v - fed``."""
        share = np.broadcast_to(1 - self.load * np.asarray(siemens), (*x.shape, 2))
        v = np.zeros(share.shape)
        for _ in range(40):
            points = self.points(x, v, siemens * v - fed)
            stiffness = np.eye(2) - self.slopes(points)[..., 1:] * share[..., None, :]
            step = np.linalg.solve(stiffness, (self.target(points) - v)[..., None])[..., 0]
            v += np.clip(step, -self.swing / 2, self.swing / 2)
            if np.abs(step).max() < 1e-10 * self.swing:
                break
        return v

    def residual(self, t: Array, points: Array, v: Array, tau: float) -> Array:
        """Return the most that each output departs from the model, as a share of the swing, shape (..., 2).

        The departure along a run, whose first axis is time, is smoothed as by a node of time constant `tau`.
        """
        pull, steps = self.target(points) - v, np.diff(t).reshape(-1, *[1] * (v.ndim - 1))
        departures = (pull[1:] + pull[:-1]) / 2 - self.delays * np.diff(v, axis=0) / steps
        felt = most = np.zeros(v.shape[1:])
        for departure, share in zip(departures, -np.expm1(-np.diff(t) / tau), strict=True):
            felt = felt + share * (departure - felt)
            most = np.maximum(most, np.abs(felt))
        return most / self.swing

    @property
    def idle_current(self) -> Array:
        """The amperes out of the upper supply along the `transfer` curve, shape (K,)."""
        return self.supply_currents[:, len(self.ties) // 2, len(self.ties) // 2, 0]

    @property
    def transfer(self) -> Array:
        """Both outputs at the `inputs`, each loaded to the middle of the supply, shape (K, 2)."""
        return self.outputs[:, len(self.ties) // 2, len(self.ties) // 2]

    @cached_property
    def swing(self) -> float:
        """Half the span of the narrower output, in volts."""
        return float(np.ptp(self.transfer, axis=0).min() / 2)

    @cached_property
    def threshold(self) -> float:
        """The input at which the outputs are halfway."""
        rise = np.maximum.accumulate((self.transfer / np.ptp(self.transfer, axis=0)) @ [1, -1])
        return float(np.interp((rise[0] + rise[-1]) / 2, rise, self.inputs))

    @cached_property
    def gain(self) -> float:
        """Volts per volt at the threshold, averaged over both outputs."""
        return float(np.abs(self.slopes(np.array([self.threshold, *[self.ties.mean()] * 2]))[:, 0]).mean())

    @property
    def fastest(self) -> float:
        """The shortest time constant from which on the model is within WORST_ERROR; inf if there is none."""
        taus, errors = self.errors
        too_fast = np.flatnonzero(errors > WORST_ERROR)
        if not too_fast.size:
            return float(taus[0])
        if too_fast[-1] == len(taus) - 1:
            return np.inf
        either_side = too_fast[-1] + np.array([1, 0])
        log_taus, log_errors = np.log(self.errors[:, either_side])
        return float(np.exp(np.interp(np.log(WORST_ERROR), log_errors, log_taus)))

    def error_at(self, tau: float) -> float:
        """Return the measured error in a network of time constant `tau`."""
        return float(np.exp(np.interp(np.log(tau), *np.log(self.errors))))

    def check_points(self, points: Array) -> None:
        """Refuse points of shape (..., N, 3) that lie outside the table."""
        outside = np.abs(self._inside(points) - points) > OVERHANG * self.swing
        for *index, neuron, axis in np.argwhere(outside)[:1]:
            if axis:
                raise OutOfRangeError(
                    f"an output of neuron {neuron} is loaded beyond the range that {self.name} was measured "
                    f"in; set load in [neuron] below {si(self.load, 'Ohm')}, and give a unit_resistance"
                )
            raise OutOfRangeError(
                f"the input of neuron {neuron} reaches {si(points[*index, neuron, 0], 'V')} from the "
                f"reference, but the model of {self.name} holds from {si(self.inputs[0], 'V')} to "
                f"{si(self.inputs[-1], 'V')}; lower the start, the bias or the noise, or raise the supply"
            )

    def summary(self) -> dict[str, Any]:
        """SI units; voltages are counted from the reference. An unphysical supply current is None."""
        powered = self.is_powered(np.column_stack(np.broadcast_arrays(self.inputs, *[self.ties.mean()] * 2)))
        drawn = [float(self.idle_current.min()), float(self.idle_current.max())]
        return {
            "neuron": self.name,
            "conditions": self.conditions,
            "gain": self.gain,
            "threshold": self.threshold,
            "output_levels": self.transfer[[0, -1], 0].tolist(),
            "inverse_levels": self.transfer[[0, -1], 1].tolist(),
            "poles": [1 / (2 * np.pi * delay) for delay in self.delays.tolist()],
            "input_capacitance": [float(self.input_capacitance.min()), float(self.input_capacitance.max())],
            "supply_current": drawn if powered.all() else None,
            "range": {
                "input": self.inputs[[0, -1]].tolist(),
                "least_load": self.load / HEAVIEST_LOAD,
                "least_time_constant": self.fastest,
            },
            "errors": [{"time_constant": tau, "error": error} for tau, error in self.errors.T.tolist()],
        }

    def page(self) -> Page:
        figures = self.summary()
        limits, drawn = figures["range"], figures["supply_current"]
        errors = (f"{each['error']:.3%} at {si(each['time_constant'], 's')}" for each in figures["errors"])
        facts = {
            "gain": f"{self.gain:.3g} into {si(self.load, 'Ohm')}",
            "threshold": f"{si(self.threshold, 'V')} from the reference",
            "output": span(figures["output_levels"], "V"),
            "inverse": span(figures["inverse_levels"], "V"),
            "poles": " and ".join(si(hertz, "Hz") for hertz in figures["poles"]),
            "input capacitance": span(figures["input_capacitance"], "F"),
            "supply current": span(drawn, "A") if drawn else "not physical in this model",
            "holds for inputs": span(limits["input"], "V"),
            "holds for loads": f"from {si(limits['least_load'], 'Ohm')} up",
            "holds for time constants": f"from {si(limits['least_time_constant'], 's')} up",
            "error by time constant": ", ".join(errors),
        }
        tiles = {name: facts[name] for name in ("gain", "poles", "supply current")}
        picture = Picture(
            "Measured in ngspice, on the neuron alone.", lambda: neuron_figure(self, WORST_ERROR)
        )
        sections = [Section(tiles=tiles, facts=facts), Section("Measurements", picture=picture)]
        headline, title = f"gain {facts['gain']}, at {self.conditions}", f"{self.name} ({self.conditions})"
        return Page("Measured neuron", self.name, headline, sections, title=title)

    def to_bytes(self) -> bytes:
        """Return the content of a .npz file."""
        buffer, arrays = BytesIO(), {key.name: getattr(self, key.name) for key in fields(self)}
        np.savez(buffer, format_version=FORMAT_VERSION, **arrays)
        return buffer.getvalue()

    @classmethod
    def load_file(cls, path: str | Path) -> NeuronModel:
        try:
            with Path(path).open("rb") as file, np.load(file, allow_pickle=False) as stored:
                if stored["format_version"] != FORMAT_VERSION:
                    raise ValueError(f"its format_version is not {FORMAT_VERSION}")
                arrays = {key.name: stored[key.name] for key in fields(cls)}
                if not str(arrays["name"]).isprintable():  # it goes into a comment in netlists
                    raise ValueError("its name is not one line of text")
        except (OSError, ValueError, KeyError, EOFError, TypeError, BadZipFile) as error:
            raise InputError(f"{path} is not a neuron model ({error}); run characterize again") from None
        return cls(**{name: array if array.ndim else array.item() for name, array in arrays.items()})

    @cached_property
    def _outputs(self) -> Any:
        return self._spline(self.outputs)

    @cached_property
    def _supply_currents(self) -> Any:
        return self._spline(self.supply_currents)

    @cached_property
    def _corners(self) -> Array:
        return np.column_stack([axis[[0, -1]] for axis in (self.inputs, self.ties, self.ties)])

    def _inside(self, points: Array) -> Array:
        return np.minimum(np.maximum(points, self._corners[0]), self._corners[1])

    def _spline(self, values: Array) -> Any:
        knots = []
        for axis, grid in enumerate((self.inputs, self.ties, self.ties)):
            along = make_interp_spline(grid, values, axis=axis)
            values = np.moveaxis(along.c, 0, axis)
            knots.append(along.t)
        return NdBSpline(tuple(knots), values, 3)
