"""Numbers as engineers type them. A spelling with two readings is refused, never guessed."""

import math
import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from numbers import Real

from hopfield_vlsi.errors import InputError

_POWERS = {"": 0, "T": 12, "G": 9, "M": 6, "k": 3, "K": 3, "m": -3, "u": -6, "U": -6, "n": -9, "N": -9}
_POWERS |= {"p": -12, "P": -12, "f": -15, "a": -18, "g": 9, "meg": 6, "Meg": 6, "MEG": 6}
_DAY = 86400
# Each unit's other spellings, in lower case, with what they are worth. These take a prefix ...
_SYMBOLS = {
    "": ("v/v",),
    "Ohm": ("ohm", "ohms", "ω", "r"),
    "S": ("siemens", "mho"),
    "s": ("sec", "second", "seconds"),
    "F": ("f", "farad", "farads"),
    "V": ("v", "volt", "volts"),
    "A": ("a", "amp", "amps"),
    "W": ("w", "watt", "watts"),
    "Hz": ("hz", "hertz"),
    "/V": ("/v", "v/v"),
    "/K": ("/k", "/c", "/°c", "/degc"),
    "A/rtHz": ("a/rthz", "a/√hz", "a/sqrt(hz)", "a/sqrthz"),
}
# ... and these do not.
_MULTIPLES: dict[str, Mapping[str, str | float]] = {
    "": {"%": "1e-2", "ppm": "1e-6"},
    "s": {"min": 60, "h": 3600}
    | dict.fromkeys(("hour", "hours"), 3600)
    | dict.fromkeys(("d", "day", "days"), _DAY)
    | dict.fromkeys(("y", "yr", "year", "years"), 365.25 * _DAY),
    "C": dict.fromkeys(("", "c", "°c", "degc"), 1),
    "/K": {
        ratio + per: scale
        for ratio, scale in (("%", "1e-2"), ("ppm", "1e-6"))
        for per in ("", *_SYMBOLS["/K"])
    },
}
# SPICE reads M as milli. With these units that is the likelier meaning, so mega is not assumed.
_SMALL_UNITS = ("S", "s", "F", "V", "A", "W", "A/rtHz")
_NUMBER = re.compile(r"([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,4})?) *(\D*)")
_PREFIX_AS_POINT = re.compile(r"^([+-]?\d+)([GMkKmunpR])(\d+)(?=\D*$)")
_DECIMAL_COMMA = re.compile(r"^(?![+-]?[1-9]\d{0,2},\d{3}(?!\d))([+-]?\d+),(?=\d)")
_EXAMPLES = {"": "0.01 or '1%'", "C": "27 or '27 C'", "/K": "'100ppm/K'", "/V": "50", "V/s": "'10 V/us'"}


def quantity(value: object, unit: str = "") -> float:
    """Return `value`, a number or a string such as ``"4.7 pF"``, in the SI `unit` (``""``: a pure number).

    The result is never NaN, and infinite only where ``inf`` was written.

    Returns
    -------
    float
        In `unit`, with no prefix.

    Examples
    --------
    >>> hv.quantity("4.7 pF", "F"), hv.quantity("15%")
    (4.7e-12, 0.15)
    """
    try:
        if isinstance(value, str):
            return _parse(value, unit)
        if isinstance(value, Real) and not isinstance(value, bool) and not math.isnan(value):
            return float(value)
    except OverflowError:
        raise InputError("a number is too large; keep it below 1e308") from None
    raise _refusal(value, unit)


def is_unit(text: str) -> bool:
    """Whether `text` is a prefix, a unit or both."""
    return any(measures(text, unit) for unit in _SYMBOLS)


def measures(text: str, unit: str) -> bool:
    """Whether a quantity in `unit` may end in `text`."""
    suffix = _plain(text).replace(" ", "")
    return (unit == "" and suffix.lower() == "db") or _scale(suffix, unit) is not None


def _plain(text: str) -> str:
    """Fold the look-alikes of micro, ohm, space and minus. Superscripts stay, or 10³ would become 103."""
    folded = "".join(c if c.isdigit() else unicodedata.normalize("NFKC", c) for c in text)
    return folded.replace("\N{GREEK SMALL LETTER MU}", "u").replace("\N{MINUS SIGN}", "-").strip()


def _refusal(value: object, unit: str) -> InputError:
    wanted = f"a quantity in {unit}" if unit else "a pure number"
    example = _EXAMPLES.get(unit, f"4700, '4.7k{unit}' or '10 u{unit}'")
    return InputError(f"{value!r:.60} is not {wanted}; write it like {example}")


def _parse(written: str, unit: str) -> float:
    text = _plain(written)
    if text.lower().lstrip("+") in ("inf", "infinity", "∞"):
        return math.inf
    match = _NUMBER.fullmatch(_PREFIX_AS_POINT.sub(r"\1.\3\2", _DECIMAL_COMMA.sub(r"\1.", text)))
    if not match and "," in text:
        raise InputError(
            f"the comma in {written!r:.60} may mark decimals or thousands; use a point, or no comma"
        )
    if not match:
        raise _refusal(written, unit)
    number, suffix = Decimal(match[1]), match[2].replace(" ", "")
    if unit == "C" and suffix == "K":
        return float(number - Decimal("273.15"))
    if unit == "" and suffix.lower() == "db":
        return 10 ** (float(number) / 20)
    _refuse_two_readings(written, suffix, unit)
    scale = _scale(suffix, unit)
    if scale is None:
        raise _refusal(written, unit)
    if math.isinf(result := float(number * scale)):
        raise OverflowError
    return result


def _refuse_two_readings(written: str, suffix: str, unit: str) -> None:
    if (suffix[:1] == "M" and suffix[:3].lower() != "meg" and unit in _SMALL_UNITS) or suffix == "mhz":
        raise InputError(f"{written!r} is milli to SPICE and mega to others; write m{unit} or Meg{unit}")
    if suffix == "a" or (suffix == "f" and "e" in written.lower()):
        raise InputError(
            f"the {suffix} in {written!r} may be a prefix or a unit; write the unit as a capital"
        )


def _scale(suffix: str, unit: str) -> Decimal | None:
    """Return what `suffix` is worth in `unit`, or None if it measures something else."""
    if suffix.lower() in _MULTIPLES.get(unit, {}):
        return Decimal(_MULTIPLES[unit][suffix.lower()])
    if unit == "V/s" and "/" in suffix:
        above, _, below = suffix.partition("/")
        volts, seconds = _scale(above, "V"), _scale(below, "s")
        return volts / seconds if volts and seconds and below.endswith("s") and "M" not in below else None
    for prefix in sorted(_POWERS, key=len, reverse=True) if unit != "C" else ():
        symbol = suffix.removeprefix(prefix)
        if suffix.startswith(prefix) and (symbol in ("", unit) or symbol.lower() in _SYMBOLS.get(unit, ())):
            return Decimal(10) ** _POWERS[prefix]
    return None
