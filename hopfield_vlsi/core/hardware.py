"""The technology that a network is built in. Everything is ideal by default."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, get_args

from hopfield_vlsi.core.arrays import Sign, assign, single, whole
from hopfield_vlsi.core.circuit import Topology
from hopfield_vlsi.errors import InputError, unknown

NOMINAL_TEMPERATURE = 27.0
ZERO_CELSIUS = 273.15


def _value(kind: str, unit: str = "", default: float | None = 0.0, sign: Sign | None = None) -> Any:
    """Declare a number. `kind` is scale (keeps the dynamics), fixed (on every chip) or random (per chip)."""
    sign = sign or ("non-negative" if default == 0 else "positive")
    return field(default=default, metadata={"kind": kind, "unit": unit, "sign": sign})


def _choice(kind: str | None, default: str | None, *others: str) -> Any:
    """Declare a key that is one of a few words."""
    return field(default=default, metadata={"kind": kind, "choices": tuple(filter(None, (default, *others)))})


@dataclass(frozen=True, kw_only=True)
class Hardware:
    """The parts that a design is built from, with their limits and their spread. The default is ideal.

    The keys of a design's ``[hardware]`` section, in SI units; docs/hardware.md gives each one's model.

    Examples
    --------
    >>> hv.Hardware(swing=0.5, resistor_series="E24", offset_sigma=2e-3).effects()
    ['resistor_series', 'offset_sigma']
    """

    topology: Topology = _choice(None, *get_args(Topology))  # noqa: RUF009
    swing: float = _value("scale", "V", 1.0)
    unit_resistance: float | None = _value("scale", "Ohm", None)
    quiescent_power: float = _value("scale", "W")
    temperature: float = _value("scale", "C", NOMINAL_TEMPERATURE, "any")

    open_loop_gain: float | None = _value("fixed", "", None)
    amplifier_bandwidth: float | None = _value("fixed", "Hz", None)
    slew_rate: float | None = _value("fixed", "V/s", None)
    rail: float | None = _value("fixed", "V", None)
    offset: float = _value("fixed", "V", sign="any")
    output_resistance: float = _value("fixed", "Ohm")
    input_capacitance: float = _value("fixed", "F")
    inverter_gain_error: float = _value("fixed", sign="any")
    inverter_delay: float | None = _value("fixed", "s", None, "non-negative")

    synapse: str = _choice("fixed", "resistor", "memristor")
    memristor_v0: float = _value("scale", "V", 0.5)
    resistor_series: str | None = _choice("fixed", None, "E6", "E12", "E24", "E48", "E96", "E192")
    conductance_bits: int | None = field(default=None, metadata={"kind": "fixed"})
    min_resistance: float | None = _value("fixed", "Ohm", None)
    max_resistance: float | None = _value("fixed", "Ohm", None)
    resistor_shift: float = _value("fixed", sign="any")
    temperature_coefficient: float = _value("fixed", "/K", sign="any")
    drift_exponent: float = _value("fixed", sign="any")
    age: float = _value("scale", "s")

    wire_resistance: float = _value("fixed", "Ohm")
    wire_capacitance: float = _value("fixed", "F")

    thermal_noise: bool = field(default=False, metadata={"kind": "fixed"})
    noise_density: float = _value("fixed", "A/rtHz")

    resistor_sigma: float = _value("random")
    die_sigma: float = _value("random")
    capacitor_sigma: float = _value("random")
    bias_sigma: float = _value("random")
    offset_sigma: float = _value("random", "V")
    stuck_open: float = _value("random")
    stuck_short: float = _value("random")
    short_resistance: float | None = _value("scale", "Ohm", None)

    def __post_init__(self) -> None:
        for key in fields(self):
            value = getattr(self, key.name)
            if "sign" in key.metadata and not (value is None and key.default is None):
                assign(self, **{key.name: single(key.name, value, key.metadata["sign"])})
            if "choices" in key.metadata and value not in (key.default, *key.metadata["choices"]):
                raise unknown(key.name, value, key.metadata["choices"])
        if self.conductance_bits is not None and whole("conductance_bits", self.conductance_bits, 1) > 52:
            raise InputError(f"conductance_bits is {self.conductance_bits}; give at most 52")
        if self.stuck_open + self.stuck_short > 1:
            raise InputError(
                "stuck_open and stuck_short are shares of the synapses; keep their sum at most 1"
            )
        if self.min_resistance and self.max_resistance and self.min_resistance > self.max_resistance:
            raise InputError("min_resistance is above max_resistance; swap them")
        floors = {"temperature": -ZERO_CELSIUS, "resistor_shift": -1, "inverter_gain_error": -1}
        for name, floor in floors.items():
            if getattr(self, name) <= floor:
                raise InputError(f"{name} is {getattr(self, name):g}; give more than {floor:g}")

    def effects(self, *kinds: str) -> list[str]:
        """Name the imperfections that are switched on, of the `kinds` asked for or of both."""
        return [
            key.name
            for key in fields(self)
            if key.metadata.get("kind") in (kinds or ("fixed", "random"))
            and getattr(self, key.name) != key.default
        ]

    def without(self, *names: str) -> Hardware:
        """Return a copy with the named keys back at their defaults."""
        return replace(self, **{name: getattr(Hardware, name) for name in names})

    def ideal(self) -> Hardware:
        return self.without(*self.effects())

    def nominal(self) -> Hardware:
        """Return the hardware with no chip-to-chip variation and no noise."""
        return self.without(*self.effects("random"), "thermal_noise", "noise_density")
