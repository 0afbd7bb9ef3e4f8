"""What editors and extractors write on a passive part or a source, and ngspice does not read."""

import re
from collections.abc import Container, Iterator

from hopfield_vlsi.spice.allowed import EXPRESSION, NUMBER
from hopfield_vlsi.spice.deck import PARAMETERS
from hopfield_vlsi.spice.listing import number

_VALUE = rf'(?:"[^"]*"|{EXPRESSION}|[^\s,]++)'
# LTspice's ratings and catalogue entries, which change nothing.
_RATING = re.compile(
    rf"\s(?:v|irms|ipk|tol|pwr|mfg|pn|type|description)\s*=\s*{_VALUE}|\sload$", re.IGNORECASE
)
_PARASITIC = re.compile(rf"\s(rser|lser|rpar|cpar|rlshunt)\s*=\s*({_VALUE})", re.IGNORECASE)
_MULTIPLIER = re.compile(rf"\sm\s*=\s*{_VALUE}", re.IGNORECASE)
_COEFFICIENTS = re.compile(rf"\stc\s*=\s*({_VALUE})(?:\s*,\s*({_VALUE}))?", re.IGNORECASE)
_INFIX_SUFFIX = re.compile(r"^(\S++\s++\S++\s++\S++\s++\d++)(meg|[rkmunpf])(\d+)(?!\S)", re.IGNORECASE)
# ngspice takes an a for atto from version 40, and for nothing before it. In 1aF it is, and in 1A it is not.
_ATTO = re.compile(r"(?<=[\s=])(\d++\.?\d*+)af?(?!\S)", re.IGNORECASE)
_AMPERES = re.compile(r"(?<=[\s=(])([-+]?[\d.]++(?:e[-+]?\d++)?)a(?:[ad]c|mps?)?(?![^\s)])", re.IGNORECASE)
_NUMBER = re.compile(NUMBER)
_SLIGHT = {"rser": 1.0, "lser": 1e-7}
"""A capacitor's leads, in ohms and henries, are nothing beside the resistors of a network."""


def in_ngspice_terms(line: str, models: Container[str]) -> list[str]:
    """Return the part as ngspice spells it, and any parasitics as parts of their own."""
    letter = line[0].lower()
    if letter not in "vi":
        line = _INFIX_SUFFIX.sub(r"\1.\3\2", _without_class(line, models))  # ngspice reads 4k7 as 4k
        line = _COEFFICIENTS.sub(lambda tc: f" tc1={tc[1]} tc2={tc[2] or 0}", line)
    if len(words := line.split(maxsplit=3)) < 4:
        return [line]
    name, a, b, rest = words
    rest = _RATING.sub("", f" {rest}")
    rest = _ATTO.sub(r"\1e-18", rest) if letter == "c" else rest
    rest = _AMPERES.sub(r"\1", rest) if letter == "i" else rest
    parasitics = {
        key.lower(): value for key, value in _PARASITIC.findall(rest) if _counts(letter, key, value)
    }
    return list(_with_parasitics(name, a, b, _PARASITIC.sub("", rest), parasitics))


def _without_class(line: str, models: Container[str]) -> str:
    """KLayout writes any bulk node before the value, and its own name for the kind of device after it."""
    words = PARAMETERS.split(line, maxsplit=1)[0].split()
    if len(words) not in (5, 6) or not _NUMBER.fullmatch(words[-2]) or not words[-1].isidentifier():
        return line
    if len(words) == 5 and words[-1].lower() in models:
        return line
    return " ".join([*words[:3], words[-2], *_MULTIPLIER.findall(line)])


def _counts(letter: str, key: str, value: str) -> bool:
    """To LTspice, a parasitic of zero is none."""
    size = number(value.lower())
    return size is None or abs(size) > (_SLIGHT.get(key.lower(), 0.0) if letter == "c" else 0.0)


def _with_parasitics(name: str, a: str, b: str, rest: str, values: dict[str, str]) -> Iterator[str]:
    """Those in series go on the side of the second node, unless the first is ground."""
    copies, ends = "".join(_MULTIPLIER.findall(rest)), [a, b]
    side = int(a != "0")
    for key in "rpar", "cpar":
        if key in values:
            yield f"{key}_{name} {a} {b} {values[key]}{copies}"
    for key in "rser", "lser":
        if key in values:
            outer, ends[side] = ends[side], f"{name}_{key}"
            yield f"{key}_{name} {outer} {ends[side]} {values[key]}{copies}"
            if key == "lser" and "rlshunt" in values:
                yield f"rlshunt_{name} {outer} {ends[side]} {values['rlshunt']}{copies}"
    yield f"{name} {' '.join(ends)}{rest}"
