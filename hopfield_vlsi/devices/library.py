"""Taking from a library only what a circuit uses, and the bins of its transistors."""

import re
from typing import NamedTuple

from hopfield_vlsi.core.units import si, span
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.listing import flatten, numeric_settings, options
from hopfield_vlsi.spice.references import needed_by

_BINNED = re.compile(r"\.model\s+(\S+)\.\d+\s", re.IGNORECASE)
_BIN_LIMIT = re.compile(r"(?<![^\s(])([lw]m(?:in|ax))\s*=\s*[^\s()]+", re.IGNORECASE)
_EDGE = 2e-9  # metres; ngspice also takes a bin that a size misses by 1 nm
_OWN_TEMPERATURE = re.compile(r"^(\.options.*?) temp\s*=\s*\S+", re.IGNORECASE)


def used_part(users: str, library: Deck) -> Deck:
    """Keep what the text `users` needs. A test bench left in the file goes, and its temperature with it."""
    return needed_by(users, library).rewritten(lambda line: _OWN_TEMPERATURE.sub(r"\1", line))


def without_idle_bins(library: Deck, users: Deck) -> Deck:
    """Keep, of each model that is binned by size, the bins that the transistors of `users` fall in.

    ngspice copies a subcircuit's models for every instance, and sky130 has 180 for one transistor.
    A bin goes by one finger's width, as under a PDK's own settings, unless the library sets wnflag.
    """
    if not (bins := _bins(library)):
        return library
    settings, used, fingered = options(library), set[str](), False
    # ngspice lists nothing if a transistor has no bin, so for now any size fits.
    any_size = library.rewritten(lambda line: _BIN_LIMIT.sub(_opened, line) if line in bins else line)
    listing = flatten(Deck([any_size, users])).lines
    for name, *words in (line.split() for line in listing if line[0] == "m"):
        size, models = numeric_settings(" ".join(words)), {word.rpartition(":")[2] for word in words[4:]}
        if not (choices := {line: each for line, each in bins.items() if each.model in models}):
            continue
        fingers = (size.get("nf") or 1) if size.get("wnflag", settings.get("wnflag", 1)) else 1
        fingered |= fingers != 1
        if not {"l", "w"} <= size.keys():
            used |= choices.keys()
            continue
        length, width = size["l"] * settings["scale"], size["w"] * settings["scale"] / fingers
        if not (fitting := {line for line, each in choices.items() if each.holds(length, width)}):
            raise _out_of_bins(name, length, width, list(choices.values()))
        used |= fitting
    kept = library.rewritten(lambda line: line if line not in bins or line in used else "")
    return Deck([".options wnflag=1", kept]) if fingered and "wnflag" not in settings else kept


def least_length(device: str, library: Deck) -> float:
    """Return the shortest channel, in metres, that the models of the subcircuit `device` have a bin for."""
    least = dict[str, float]()
    for each in _bins(needed_by(device, library)).values():
        least[each.model] = min(each.lmin, least.get(each.model, each.lmin))
    return max(least.values(), default=0.0)


class _Bin(NamedTuple):
    model: str
    lmin: float
    lmax: float
    wmin: float
    wmax: float

    def holds(self, length: float, width: float) -> bool:
        return (
            self.lmin - _EDGE < length < self.lmax + _EDGE and self.wmin - _EDGE < width < self.wmax + _EDGE
        )


def _bins(library: Deck) -> dict[str, _Bin]:
    bins = {}
    for line in library.lines:
        if named := _BINNED.match(line):
            limits = numeric_settings(" ".join(each[0] for each in _BIN_LIMIT.finditer(line)))
            if len(limits) == 4:
                bins[line] = _Bin(named[1].lower(), **limits)
    return bins


def _opened(limit: re.Match[str]) -> str:
    return f"{limit[1]}={1e9 if limit[1].lower().endswith('max') else 0}"


def _out_of_bins(transistor: str, length: float, width: float, bins: list[_Bin]) -> InputError:
    models, lmin, lmax, wmin, wmax = zip(*bins, strict=True)
    name = transistor.partition(".x1.")[2] or transistor
    return InputError(
        f"{models[0]} has no bin for {name}, which is {si(length, 'm')} long and "
        f"{si(width, 'm')} wide a finger; its bins lie within lengths of {span([min(lmin), max(lmax)], 'm')} "
        f"and widths of {span([min(wmin), max(wmax)], 'm')}, so check the size and its unit"
    )


def without_slashes(library: Deck) -> Deck:
    """Respell subcircuits such as ``LM741/NS``, which ngspice cannot find once they have parameters."""
    names = {each.words[1] for _, each in library.walk() if re.match(r"(?i)\.subckt\s+\S*/", each.text)}
    if not names:
        return library
    slashed = re.compile(rf"(?i)(?<=\s)(?:{'|'.join(map(re.escape, names))})(?!\S)")
    return library.rewritten(lambda line: slashed.sub(lambda name: name[0].replace("/", "_"), line))
