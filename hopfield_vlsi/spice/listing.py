"""A deck's parts, flattened and with their parameters evaluated by ngspice itself."""

import re
from collections.abc import Iterator
from math import isfinite
from typing import NamedTuple

from hopfield_vlsi.errors import InputError, SimulatorError
from hopfield_vlsi.spice import process, runner
from hopfield_vlsi.spice.deck import PARAMETERS, Deck
from hopfield_vlsi.spice.references import model_names

GROUND = "0"
_CONTROL = ".control\nlisting e > flat.txt\nquit\n.endc"
_LISTED = re.compile(r"^ *\d+ : (\S.*?)\s*$", re.MULTILINE)
_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(meg|mil|[tgkmunpf]?)[a-z]*")
_SUFFIXES = {"t": 1e12, "g": 1e9, "meg": 1e6, "k": 1e3, "": 1.0, "mil": 25.4e-6, "m": 1e-3}
_SUFFIXES |= {"u": 1e-6, "n": 1e-9, "p": 1e-12, "f": 1e-15}
_SETTING = re.compile(r"(\w+)\s*=\s*([^\s()]+)")
_SENSED = re.compile(r"\b([vi])\s*\(([^()]*)\)")
_PIN_COUNTS = dict.fromkeys("rclvibfhw", 2) | dict.fromkeys("egsto", 4) | {"k": 0}
_LEAST_OHMS = 1e-3  # a zero is a near short to ngspice
_DEFAULT_OPTIONS = {"temp": 27.0, "tnom": 27.0, "scale": 1.0}


class Element(NamedTuple):
    """One part, in lower case. `nodes` are its pins, then the nodes and sources that it senses.

    `value` is the ohms, farads, volts or amperes of one of its `copies`, or None for any other device.
    `settings` is the rest of its line, without the names that differ from instance to instance.
    """

    name: str
    nodes: tuple[str, ...]
    value: float | None = None
    copies: float = 1.0
    settings: str = ""

    @property
    def kind(self) -> str:
        return self.name[0]

    @property
    def instance(self) -> str:
        """The subcircuit that holds it, such as ``x1.x3``; empty at the top level."""
        return self.name.partition(".")[2].rpartition(".")[0]


class Listing(NamedTuple):
    """A deck with no subcircuits or parameters left, as `lines` and as `elements`."""

    lines: list[str]
    elements: list[Element]


def flatten(deck: Deck, pspice: bool = False) -> Listing:
    """A deck that ngspice cannot read is bad input."""
    process.executable()
    text = deck.checked(_CONTROL)
    try:
        with runner.finished_run(text, pspice=pspice) as folder:
            listing = folder / "flat.txt"
            lines = _LISTED.findall(listing.read_text(errors="replace")) if listing.exists() else []
            if not lines:
                raise SimulatorError("ngspice listed no parts")
    except SimulatorError as error:
        if "; " not in str(error):  # it made no complaint about the deck
            raise
        raise InputError(f"ngspice cannot read the netlist: {str(error).partition('; ')[2]}") from None
    return Listing(lines, list(_elements(lines, options(deck))))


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


def _elements(lines: list[str], ambient: dict[str, float]) -> Iterator[Element]:
    models = model_names(lines)
    defaults = {line.split()[1]: line for line in lines if line.startswith(".model")}
    for line in lines:
        if line[0] in "rcvi":
            yield _two_terminal(line, defaults, ambient)
        elif line[0] not in ".*":
            yield _device(line, models)


def _two_terminal(line: str, models: dict[str, str], ambient: dict[str, float]) -> Element:
    name, *words = line.split()
    if len(words) < 2 + (name[0] in "rc"):
        raise InputError(f"{name} needs two nodes and a value")
    nodes, rest = tuple(words[:2]), words[2:]
    if len(rest) == 1 and (value := number(rest[0])):
        return Element(name, nodes, value)
    bare = PARAMETERS.split(line.lower(), maxsplit=1)[0].split()[3:]
    model = next((models[word] for word in bare if word in models), "")
    # Of several multipliers on one line, ngspice keeps the last.
    known = numeric_settings(f"{model} {' '.join(rest)}")
    value = next((number(word) for word in bare if word not in models and word != "dc"), None)
    if name[0] in "vi":
        value = known.get("dc", 0.0 if bare[:1] in ([], ["ac"]) else value)
    elif (value := _passive_value(name[0], value, known, ambient)) is None:
        return Element(name, nodes, settings=" ".join(rest))
    return Element(name, nodes, value, known.get("m", 1.0))


def _passive_value(
    kind: str, value: float | None, known: dict[str, float], ambient: dict[str, float]
) -> float | None:
    if value is None:
        aliases = ("r", "res", "resistance") if kind == "r" else ("c", "cap", "capacitance")
        value = next((known[key] for key in aliases if key in known), None)
    if value is None and {"rsh", "l", "w"} <= known.keys():
        width = known["w"] - 2 * known.get("narrow", 0)
        value = known["rsh"] * (known["l"] - 2 * known.get("short", 0)) / width if width else None
    if value is None:
        return None
    warming = known.get("temp", ambient["temp"] + known.get("dtemp", 0)) - known.get("tnom", ambient["tnom"])
    value *= known.get("scale", 1) * (1 + known.get("tc1", 0) * warming + known.get("tc2", 0) * warming**2)
    return value or _LEAST_OHMS * (kind == "r")


def _device(line: str, models: set[str]) -> Element:
    name, *words = (re.sub(r"%\w+|[][()]", " ", line) if line[0] == "a" else line).split()
    count = _PIN_COUNTS.get(name[0])
    if count is None:
        count = next((k for k, word in enumerate(words) if word in models or "=" in word), len(words))
    count += name[0] in "fhw"  # the source whose current it senses
    rest = " ".join(words[count:])
    sensed = [node.strip() for _, inside in _SENSED.findall(rest) for node in inside.split(",")]
    settings = " ".join(word.rpartition(":")[2] for word in _SENSED.sub(r"\1()", rest).split())
    return Element(name, (*words[:count], *sensed), settings=settings)
