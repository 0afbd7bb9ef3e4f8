"""A deck's parts, flattened and with their parameters evaluated by ngspice itself."""

import re
from collections.abc import Iterator, Mapping
from math import isfinite
from typing import NamedTuple

from hopfield_vlsi.errors import InputError, SimulatorError
from hopfield_vlsi.spice import process, runner
from hopfield_vlsi.spice.complaints import blamed_on
from hopfield_vlsi.spice.deck import PARAMETERS, Deck
from hopfield_vlsi.spice.references import model_names

GROUND = "0"
CURRENT = "#branch"
"""Follows the name of a source whose current is sensed, since a node may have that name too."""
_CONTROL = ".control\nlisting e > flat.txt\nquit\n.endc"
_LISTED = re.compile(r"^ *\d+ : (\S(?:.*\S)?)", re.MULTILINE)
_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(meg|mil|[tgkmunpf]?)[a-z]*")
_SUFFIXES = {"t": 1e12, "g": 1e9, "meg": 1e6, "k": 1e3, "": 1.0, "mil": 25.4e-6, "m": 1e-3}
_SUFFIXES |= {"u": 1e-6, "n": 1e-9, "p": 1e-12, "f": 1e-15}
_SETTING = re.compile(r"\b(\w++)\s*+=\s*+([^\s()]+)")
_SENSED = re.compile(r"\b([vi])\s*\(([^()]*)\)")
_PIN_COUNTS = dict.fromkeys("rclvibfhw", 2) | dict.fromkeys("egsto", 4) | {"k": 0}
_VALUE_KEYS = {"r": ("r", "resistance"), "c": ("c", "cap", "capacitance")}
_IDLE_KEYS = {"m", "ic", "noisy", "ac", "temp", "dtemp"}
_LEAST_OHMS = 1e-3  # a zero is a near short to ngspice
_DEFAULT_OPTIONS = {"temp": 27.0, "tnom": 27.0, "scale": 1.0}


class Element(NamedTuple):
    """One part, in lower case. `nodes` are its pins, then the nodes and sources that it senses.

    `value` is the ohms, farads, volts or amperes of one of its `copies`, or None for any other device
    and for a resistor or capacitor whose value is more than a number.
    `settings` is the rest of its line, without the names that differ from instance to instance.
    `letter` is the kind that it was measured to be, if it was.
    """

    name: str
    nodes: tuple[str, ...]
    value: float | None = None
    copies: float = 1.0
    settings: str = ""
    letter: str = ""

    @property
    def kind(self) -> str:
        return self.letter or self.name[0]

    @property
    def instance(self) -> str:
        """The subcircuit that holds it, such as ``x1.x3``; empty at the top level."""
        path = self.name if self.name[0] == "x" else self.name.partition(".")[2]
        return path.rpartition(".")[0]


class Listing(NamedTuple):
    """A deck with no subcircuits or parameters left, as `lines` and as `elements`."""

    lines: list[str]
    elements: list[Element]


def flatten(deck: Deck, pspice: bool = False) -> Listing:
    """A deck that ngspice cannot read is bad input."""
    process.executable()
    text = deck.checked(_CONTROL)
    with blamed_on(deck, "read"), runner.finished_run(text, pspice=pspice) as folder:
        listing = folder / "flat.txt"
        lines = _LISTED.findall(listing.read_text(errors="replace")) if listing.exists() else []
        if not lines:
            raise SimulatorError("ngspice listed no parts")
    return Listing(lines, list(_elements(lines)))


def renamed(line: str, part: Element, names: Mapping[str, str]) -> str:
    """Return a part's listed line under other `names`: those of nodes, and of parts with CURRENT added."""

    def probe(found: re.Match[str]) -> str:
        inside = (names[each.strip() + CURRENT * (found[1] == "i")] for each in found[2].split(","))
        return f"{found[1]}({','.join(inside)})"

    sensed = sum(len(inside.split(",")) for _, inside in _SENSED.findall(line))
    pins = part.nodes if part.kind in "rcv" else part.nodes[: len(part.nodes) - sensed]
    rest = " ".join(line.split()[1 + len(pins) :])
    # ngspice takes a function for a parameter if a space follows its name, as it does in a listing.
    rest = _SENSED.sub(probe, re.sub(r"(?<=\w) \(", "(", rest))
    return " ".join([names[part.name + CURRENT], *(names[pin] for pin in pins), rest])


def number(word: str) -> float | None:
    """Read a SPICE number, in which M is milli and trailing letters mean nothing."""
    try:
        value = float(word)
    except ValueError:
        found = _NUMBER.fullmatch(word)
        return float(found[1]) * _SUFFIXES[found[2]] if found else None
    return value if isfinite(value) else None


def numeric_settings(text: str) -> dict[str, float]:
    """Read each ``name=number``, in lower case. Of a name that is repeated, the last counts."""
    values = {key: number(word) for key, word in _SETTING.findall(text.lower())}
    return {key: value for key, value in values.items() if value is not None}


def options(deck: Deck) -> dict[str, float]:
    """The circuit's ``temp`` and the ``tnom`` at which its values hold, in Celsius, and its ``scale``."""
    stated = " ".join(line.lower() for line in deck.lines if line[:5].lower() in (".temp", ".opti"))
    return _DEFAULT_OPTIONS | numeric_settings(re.sub(r"\.temp\s+(?!=)", " temp=", stated))


def _elements(lines: list[str]) -> Iterator[Element]:
    models = model_names(lines)
    for line in lines:
        if line[0] in "rcvi":
            yield _two_terminal(line)
        elif line[0] not in ".*":
            yield _device(line, models)


def _two_terminal(line: str) -> Element:
    name, *words = line.split()
    if len(words) < 2 + (name[0] in "rc"):
        raise InputError(f"{name} needs two nodes and a value")
    nodes, rest = tuple(words[:2]), words[2:]
    if len(rest) == 1 and (value := number(rest[0])):
        return Element(name, nodes, value)
    bare = PARAMETERS.split(line.lower(), maxsplit=1)[0].split()[3:]
    # Of several multipliers on one line, ngspice keeps the last.
    known = numeric_settings(" ".join(rest))
    if name[0] in "vi":
        value = next((number(word) for word in bare if word != "dc"), None)
        value = known.get("dc", 0.0 if bare[:1] in ([], ["ac"]) else value)
    elif (value := _written_value(name[0], bare, known)) is None:
        return Element(name, nodes, settings=" ".join(word.rpartition(":")[2] for word in rest))
    return Element(name, nodes, value, known.get("m", 1.0))


def _written_value(kind: str, bare: list[str], known: dict[str, float]) -> float | None:
    """With a model, a size or a coefficient, only ngspice can tell what the value comes to."""
    values = [*map(number, bare), *(known[key] for key in _VALUE_KEYS[kind] if key in known)]
    others = known.keys() - _IDLE_KEYS - set(_VALUE_KEYS[kind])
    if len(values) != 1 or values[0] is None or any(known[key] or key[:2] != "tc" for key in others):
        return None
    return values[0] or _LEAST_OHMS * (kind == "r")


def _device(line: str, models: set[str]) -> Element:
    name, *words = (re.sub(r"%\w+|[][()]", " ", line) if line[0] == "a" else line).split()
    count = _PIN_COUNTS.get(name[0])
    if count is None:
        count = next((k for k, word in enumerate(words) if word in models or "=" in word), len(words))
    pins = words[:count]
    if name[0] in "fhw" and len(words) > count:
        pins, count = [*pins, words[count] + CURRENT], count + 1
    rest = " ".join(words[count:])
    probes = _SENSED.findall(rest)
    sensed = [each.strip() + CURRENT * (kind == "i") for kind, inside in probes for each in inside.split(",")]
    settings = " ".join(word.rpartition(":")[2] for word in _SENSED.sub(r"\1()", rest).split())
    return Element(name, (*pins, *sensed), settings=settings)
