"""Errors, classed by who can put them right. A message gives the place, the value and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class HopfieldError(Exception):
    """Base of every error that the package raises on purpose.

    Examples
    --------
    >>> try:
    ...     hv.load("missing.toml")
    ... except hv.HopfieldError as error:
    ...     print(error.exit_status)
    2
    """

    exit_status = 2


class InputError(HopfieldError, ValueError):
    """A design, file or argument is wrong.

    Examples
    --------
    >>> hv.Network([[0]], tau=-1)
    Traceback (most recent call last):
    hopfield_vlsi.errors.InputError: tau is -1; give a positive number
    """


class UnsupportedError(InputError):
    """The design is well formed, but this topology or engine cannot realise it.

    Examples
    --------
    >>> hv.synthesize(hv.Network([[1]], leak=0), hv.Hardware(topology="passive"))
    Traceback (most recent call last):
    hopfield_vlsi.errors.UnsupportedError: ...
    """


class OutOfRangeError(UnsupportedError):
    """A run took a measured neuron beyond the range that it was measured in."""


class DivergedError(InputError):
    """A run grew without bound."""


class MissingNodeError(LookupError):
    """A run lacks a node. Whose fault that is depends on who wrote the deck."""


class SimulatorError(HopfieldError, RuntimeError):
    """ngspice is missing, or a simulation did not run to its end.

    Examples
    --------
    >>> hv.SimulatorError.exit_status
    4
    """

    exit_status = 4


class SimulatorTimeoutError(SimulatorError):
    """ngspice ran out of time or stalled, which says nothing about the circuit.

    Examples
    --------
    >>> hv.simulate(hv.load("circuits/tsp10.toml"), "ngspice", timeout=0.001)
    Traceback (most recent call last):
    hopfield_vlsi.errors.SimulatorTimeoutError: ...
    """


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """Return the error for a name that is not among `known`, suggesting the nearest one."""
    choices = list(known)
    nearest = get_close_matches(str(name).lower(), choices, n=1, cutoff=0.5)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(choices)}"
    return InputError(f"unknown {what} {name!r}; {hint}")
