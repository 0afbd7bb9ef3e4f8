"""Naming a design's values, and changing them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, Literal, get_args, get_origin, get_type_hints

import numpy as np

from hopfield_vlsi.core.arrays import numbers
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.hardware import Hardware
from hopfield_vlsi.core.network import Network
from hopfield_vlsi.core.units import si
from hopfield_vlsi.errors import InputError, unknown
from hopfield_vlsi.files.design import CIRCUIT_VECTORS, NETWORK_VECTORS
from hopfield_vlsi.files.quantities import quantity
from hopfield_vlsi.files.text import located
from hopfield_vlsi.studies.retuned import with_model

Value = float | int | bool | str | None
"""A number followed by ``x``, such as ``"2x"``, multiplies the design's own value."""

MAX_POINTS = 10_000
RANGE_POINTS = 11


@dataclass(frozen=True)
class Key:
    """One value of a design: its `section`, `name`, `kind` (float, int, bool or str) and `unit`."""

    section: str
    name: str
    kind: type = float
    unit: str = ""

    def __str__(self) -> str:
        return f"{self.section}.{self.name}"

    def show_tolerance(self, value: float | None) -> str:
        if not value:
            return "ideal"
        return f"{100 * value:.3g}%" if self.kind is float and not self.unit else self.show(value)

    def read(self, given: Any) -> Value:
        """Return a value as typed, such as ``"4.7 pF"``, as the design holds it."""
        word = str(given).strip().lower()
        if word == "none":
            return None
        if self.kind is str:
            return str(given).strip()
        if self.kind is bool:
            if word not in ("true", "false"):
                raise InputError(f"{given!r} is neither true nor false")
            return word == "true"
        if word.endswith("x") and self.kind is float:
            return f"{numbers('the factor', quantity(word[:-1])):.12g}x"
        number = quantity(given, self.unit)
        if self.kind is int and not number.is_integer():
            raise InputError(f"{number:g} is not a whole number")
        return self.kind(number)

    def values(self, given: Any) -> list[Value]:
        """Read a sequence, or text that lists values and ranges ``FROM:TO[:COUNT][:log]`` between commas."""
        if isinstance(given, str):
            given = [item for item in given.strip("[] ").split(",") if item.strip()]
        values: list[Value] = []
        with located(self.name):
            for item in given if isinstance(given, Iterable) else [given]:
                is_range = isinstance(item, str) and ":" in item and self.kind in (int, float)
                values += self._range(item) if is_range else [self.read(item)]
            if not values:
                raise InputError("there are no values; give some, as 1,2,5 or 1:10:4")
        return list(dict.fromkeys(values))

    def show(self, value: Value) -> str:
        if not isinstance(value, float):
            return str(value).lower() if isinstance(value, bool | None) else str(value)
        if self.unit in ("", "C", "/V", "/K"):
            return f"{value:.4g} {self.unit}".strip()
        return si(value, self.unit)

    def _range(self, text: str) -> list[Value]:
        parts = [part.strip() for part in text.split(":")]
        logarithmic = parts[-1].lower() == "log"
        ends, count = parts[:2], parts[2 : len(parts) - logarithmic]
        if len(count) > 1 or not all(part.isdecimal() and 2 <= float(part) <= MAX_POINTS for part in count):
            raise InputError(
                f"{text!r} is not a range; write FROM:TO:COUNT or FROM:TO:COUNT:log, "
                f"where COUNT is the number of points, from 2 to {MAX_POINTS:,}"
            )
        relative = all(end.lower().endswith("x") for end in ends)
        first, last = (quantity(end[:-1]) if relative else quantity(end, self.unit) for end in ends)
        if not np.isfinite([first, last]).all() or (logarithmic and first * last <= 0):
            raise InputError(f"{text!r} needs finite ends, which for log are of one sign and not 0")
        every = min(abs(int(last - first)), MAX_POINTS) + 1 if self.kind is int else RANGE_POINTS
        points = (np.geomspace if logarithmic else np.linspace)(
            first, last, int(count[0]) if count else every
        )
        return [
            self.read(f"{x:.12g}" + "x" * relative) for x in (points.round() if self.kind is int else points)
        ]


@dataclass(frozen=True)
class Axis:
    """Each step along it has a value, a label, and the `settings` that it makes."""

    name: str
    unit: str
    values: tuple[Value, ...]
    labels: tuple[str, ...]
    settings: tuple[dict[Key, Value], ...]


def keys_of(design: Design) -> list[Key]:
    """List the values that can be changed: the model's, the run's, and those of every other section."""
    if isinstance(design.model, Circuit):
        section, units, state = "circuit", CIRCUIT_VECTORS | {"conductance": "S", "swing": "V"}, "V"
    else:
        section, units, state = "network", NETWORK_VECTORS | {"weights": ""}, ""
    keys = [Key(section, name, float, unit) for name, unit in units.items()]
    if design.problem is None:
        keys += [Key(section, "activation", str), Key("transient", "initial", float, state)]
    keys += [Key("transient", name, float, "s") for name in ("stop", "noise_interval")]
    keys.append(Key("transient", "jitter"))
    for part in fields(design):
        if is_dataclass(holder := getattr(design, part.name)) and part.name not in ("subject", "transient"):
            hints = get_type_hints(type(holder))
            kinds = {key: _kind(hints[key.name]) for key in fields(holder)}
            keys += [
                Key(part.name, k.name, kind, k.metadata.get("unit", "")) for k, kind in kinds.items() if kind
            ]
    return keys


def find_key(design: Design, name: str) -> Key:
    """Find ``section.key``, or a key alone, or the end of one, such as ``bits`` for ``conductance_bits``."""
    keys, wanted = keys_of(design), name.strip().lower().replace("-", "_")
    found = [key for key in keys if wanted in (str(key), key.name)]
    if not found and hasattr(design.problem, wanted):
        raise InputError(
            f"{name} belongs to the problem, which a sweep keeps as it is; write a design for each"
        )
    found = found or [key for key in keys if key.name.endswith(f"_{wanted}")]
    if len(found) > 1:
        raise InputError(f"{name} may mean {' or '.join(map(str, found))}; write one of those")
    if not found:
        raise unknown("design value", name, (str(key) if "." in name else key.name for key in keys))
    return found[0]


def changed(design: Design, settings: Mapping[Key, Value]) -> Design:
    """Return the design with these values in place of its own."""
    for section in sorted({key.section for key in settings}):
        holder: Any = design.model if section in ("network", "circuit") else getattr(design, section)
        chosen = {key: value for key, value in settings.items() if key.section == section}
        new = replace(holder, **{key.name: _resolved(holder, key, value) for key, value in chosen.items()})
        if isinstance(new, Hardware) and isinstance(design.subject, Circuit):  # its parts go where it is put
            design = replace(design, subject=replace(design.subject, topology=new.topology), hardware=new)
        design = (
            with_model(design, new)
            if isinstance(new, Network | Circuit)
            else replace(design, **{section: new})
        )
    return design


def _resolved(holder: Any, key: Key, value: Value) -> Any:
    own = getattr(holder, key.name)
    if key.kind is float and isinstance(value, str):
        if own is None:
            raise InputError(f"the design gives no {key.name} to multiply; give the values themselves")
        return (own.tocsr() if hasattr(own, "tocsr") else own) * float(value[:-1])
    if key.name in ("weights", "conductance") or (isinstance(own, np.ndarray) and (own != own.flat[0]).any()):
        raise InputError(f"{key.name} differs from neuron to neuron; multiply it, as {key.name}=0.5x,1x,2x")
    if (
        value is None
        and not any(k.name == key.name and k.default is None for k in fields(holder))
        and key.section != "transient"
    ):
        raise InputError(f"{key.name} cannot be none; give a value")
    return value


def _kind(hint: Any) -> type | None:
    if get_origin(hint) is Literal:
        return str
    options: Sequence[Any] = get_args(hint) if type(None) in get_args(hint) else [hint]
    return next((kind for kind in (float, int, bool, str) if kind in options), None)
