"""Taking from a library only what a circuit uses, in ngspice's own dialect."""

import re

from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.listing import flatten, numeric_settings, options
from hopfield_vlsi.spice.references import needed_by

_BINNED = re.compile(r"\.model\s+\S+\.\d+\s", re.IGNORECASE)
_BIN_LIMIT = re.compile(r"\s[lw]m(?:in|ax)\s*=\s*[^\s()]+", re.IGNORECASE)
_EDGE = 2e-9  # metres; ngspice also takes a bin that a size misses by 1 nm
_FLAT_NAME = re.compile(r"\b(?:[a-z]\.)?x1[.:][\w.:]+")
_OWN_TEMPERATURE = re.compile(r"^(\.options.*?) temp\s*=\s*\S+", re.IGNORECASE)


def used_part(users: str, library: Deck) -> Deck:
    """Keep what the text `users` needs. A test bench left in the file goes, and its temperature with it."""
    return needed_by(users, library).rewritten(lambda line: _OWN_TEMPERATURE.sub(r"\1", line))


def without_idle_bins(library: Deck, users: Deck) -> Deck:
    """Keep, of each model that is binned by size, the bins that the transistors of `users` fall in.

    ngspice copies a subcircuit's models for every instance, and sky130 has 180 for one transistor.
    """
    bins = {line: limits for line in library.lines if _BINNED.match(line) and (limits := _limits(line))}
    if not bins:
        return library
    scale, sizes = options(library)["scale"], set()
    for transistor in (part for part in flatten(Deck([library, users])).elements if part.kind == "m"):
        size = numeric_settings(transistor.settings)
        if not {"l", "w"} <= size.keys():
            return library
        # Whether a bin goes by the whole width or by one finger's depends on options.
        sizes |= {(size["l"] * scale, size["w"] * scale / fingers) for fingers in (1, size.get("nf") or 1)}

    def used(lmin: float, lmax: float, wmin: float, wmax: float) -> bool:
        return any(lmin - _EDGE <= x <= lmax + _EDGE and wmin - _EDGE <= y <= wmax + _EDGE for x, y in sizes)

    return library.rewritten(lambda line: line if line not in bins or used(*bins[line]) else "")


def _limits(model: str) -> list[float]:
    found = numeric_settings(" ".join(_BIN_LIMIT.findall(model)))
    return [found[key] for key in ("lmin", "lmax", "wmin", "wmax")] if len(found) == 4 else []


def without_slashes(library: Deck) -> Deck:
    """Respell subcircuits such as ``LM741/NS``, which ngspice cannot find once they have parameters."""
    names = {each.words[1] for _, each in library.walk() if re.match(r"(?i)\.subckt\s+\S*/", each.text)}
    if not names:
        return library
    slashed = re.compile(rf"(?i)(?<=\s)(?:{'|'.join(map(re.escape, names))})(?!\S)")
    return library.rewritten(lambda line: slashed.sub(lambda name: name[0].replace("/", "_"), line))


def from_pspice(library: Deck, name: str, pins: int) -> Deck:
    """Have ngspice flatten a PSpice subcircuit, so that decks which hold it need no compatibility switch."""
    library, nodes = used_part(name, library), " ".join(f"pin{k}" for k in range(pins))
    flat = flatten(Deck([library, f"X1 {nodes} {name}"]), pspice=True).lines
    # Flattened names hold dots and colons, which ngspice will not expand a second time.
    body = (_FLAT_NAME.sub(_plain_name, line) for line in flat if re.match(r"[a-z]|\.model", line))
    # In a formula, it also takes a function for a parameter if a space follows the name.
    formulas = (re.sub(r"(?<=\w) +\(", "(", line) if line[0] == "b" else line for line in body)
    settings = (line for line in library.lines if line.startswith(".options"))
    return Deck([*settings, f".subckt {name} {nodes}", *formulas, ".ends"])


def _plain_name(found: re.Match[str]) -> str:
    return re.sub(r"[.:]", "_", found[0])
