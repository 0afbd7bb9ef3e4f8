"""The real circuit that a design's neurons are made of."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from quantiphy import InvalidNumber, Quantity

from hopfield_vlsi.core.arrays import Sign, assign, single
from hopfield_vlsi.core.hardware import NOMINAL_TEMPERATURE, ZERO_CELSIUS
from hopfield_vlsi.errors import InputError, unknown

SHIPPED = {
    "differential-pair": ("input", "reference", "output", "inverse", "supply", "ground"),
    "inverter": ("input", "output", "inverse", "supply", "ground"),
}
"""The neurons that come with the package, and their pins."""
PROCESSES = ("generic", "sky130")
DIALECTS = ("ngspice", "pspice")
ROLES = ("input", "plus", "minus", "output", "inverse", "reference", "supply", "ground", "open")
_OTHER_NAMES = {
    **{"in": "input", "out": "output", "nout": "inverse", "ref": "reference", "nc": "open"},
    **{"+in": "plus", "in+": "plus", "-in": "minus", "in-": "minus"},
    **{"v+": "supply", "vdd": "supply", "vcc": "supply"},
    **{"v-": "ground", "vss": "ground", "vee": "ground", "negative_supply": "ground"},
}
OPAMP_GAIN = 30.0


def _value(unit: str, default: float | None, sign: Sign = "any") -> Any:
    return field(default=default, metadata={"unit": unit, "sign": sign})


@dataclass(frozen=True, kw_only=True, eq=False)
class Neuron:
    """A transistor-level neuron to build a design from: the keys of ``[neuron]``, in SI units.

    Parts are chosen for the ``nominal_`` conditions. Those are fixed when a Neuron is first made, so that
    `dataclasses.replace` of the corner or the supply changes the conditions and leaves the chip as it is.

    Examples
    --------
    >>> slow = hv.Neuron(subckt="differential-pair", corner="ss", supply=1.62, nominal_supply=1.8)
    >>> slow.nominal().corner, slow.nominal().supply
    ('tt', 1.8)
    """

    subckt: str | None = None
    file: Path | None = None
    pins: tuple[str, ...] = ()
    dialect: str = "ngspice"
    library: str | Path | None = None
    corner: str | None = None
    supply: float = _value("V", 1.8)
    negative_supply: float = _value("V", 0.0)
    reference: float | None = _value("V", None)
    load: float = _value("Ohm", 1e5, "positive")
    gain: float | None = _value("", None, "positive")
    nominal_corner: str | None = None
    nominal_supply: float | None = _value("V", None)
    nominal_negative_supply: float | None = _value("V", None)
    nominal_temperature: float = _value("C", NOMINAL_TEMPERATURE)

    def __post_init__(self) -> None:
        for key in fields(self):
            if key.metadata and (value := getattr(self, key.name)) is not None:
                assign(self, **{key.name: single(key.name, value, key.metadata["sign"])})
        assign(self, pins=tuple(map(_role, self.pins)))
        if self.file is None:
            self._choose_shipped()
        else:
            assign(self, file=Path(self.file))
        if self.library in PROCESSES:
            assign(self, corner=self.corner or "tt", nominal_corner=self.nominal_corner or "tt")
        elif self.library is not None:
            assign(self, library=Path(self.library))
        for name in "corner", "supply", "negative_supply":
            if getattr(self, f"nominal_{name}") is None:
                assign(self, **{f"nominal_{name}": getattr(self, name)})
        self._check_pins()
        self._check_values()

    @property
    def is_opamp(self) -> bool:
        return "plus" in self.pins

    @property
    def middle(self) -> float:
        """The reference, in volts above ground."""
        return (self.supply + self.negative_supply) / 2 if self.reference is None else self.reference

    def nominal(self) -> Neuron:
        """Return the neuron at the corner and the supplies that its parts are chosen for."""
        names = "corner", "supply", "negative_supply"
        values = {name: getattr(self, f"nominal_{name}") for name in names}
        return self if all(getattr(self, name) == values[name] for name in names) else replace(self, **values)

    def _choose_shipped(self) -> None:
        name = self.subckt or next(iter(SHIPPED))
        if name not in SHIPPED:
            raise InputError(f"{unknown('shipped neuron', name, SHIPPED)} (for your own, give its file)")
        if self.pins not in ((), *SHIPPED.values()):
            raise InputError(f"the shipped {name} neuron knows its pins; remove pins, or give your file")
        assign(self, subckt=name, pins=SHIPPED[name], library=self.library or PROCESSES[0])

    def _check_pins(self) -> None:
        needed = ("plus", "minus", "output") if self.is_opamp else ("input",)
        if not self.pins:
            raise InputError(f"pins is missing; list each pin's role in order, from {', '.join(ROLES)}")
        for role in ROLES[:5]:
            allowed = int(role in needed or (not self.is_opamp and role in ("output", "inverse")))
            if not (role in needed) <= self.pins.count(role) <= allowed:
                raise InputError(
                    f"pins names {role!r} {self.pins.count(role)} times; a neuron has one input and an "
                    "output, an inverse or both, and an op-amp has one plus, one minus and one output"
                )
        if not {"output", "inverse"} & set(self.pins):
            raise InputError("pins names no output; give one pin the role 'output' or 'inverse'")

    def _check_values(self) -> None:
        if self.dialect not in DIALECTS:
            raise unknown("dialect", self.dialect, DIALECTS)
        if self.corner and self.library is None:
            raise InputError(f"corner is {self.corner!r}, but there is no library to find it in; add one")
        if not self.negative_supply < self.middle < self.supply:
            raise InputError(
                f"negative_supply, reference and supply are {self.negative_supply:g}, {self.middle:g} and "
                f"{self.supply:g} V; make them rise in that order"
            )
        if self.gain is not None and not (self.is_opamp and self.gain > 1):
            raise InputError("gain sets an op-amp's feedback resistors and must be above 1; else remove it")
        if self.nominal_temperature <= -ZERO_CELSIUS:
            raise InputError(f"nominal_temperature is {self.nominal_temperature:g}; give more than -273.15")


def pin_bias(role: str) -> Quantity | None:
    """Return the volts or amperes that a pin is biased with, if its role is such as ``0.7V`` or ``10uA``."""
    try:
        bias = Quantity(role)
    except InvalidNumber:
        return None
    return bias if bias.units in ("V", "A") and abs(bias) < float("inf") else None


def role_named(word: str) -> str | None:
    """Return the role that a word such as ``VCC`` stands for."""
    name = word.strip().lower()
    return name if name in ROLES else _OTHER_NAMES.get(name)


def _role(given: str) -> str:
    if pin_bias(str(given)) is not None:
        return given
    if (role := role_named(str(given))) is None:
        raise InputError(f"{unknown('pin role', given, ROLES)} (a bias is written as 0.7V or 10uA)")
    return role
