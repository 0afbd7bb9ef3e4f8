"""Taking from a library only what a circuit uses, in ngspice's own dialect."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.spice.foreign import SafeDeck
from hopfield_vlsi.spice.listing import flatten, numeric_settings

_NAME = re.compile(r"[^\s=(){}',]+")
_ASSIGNED = re.compile(r"(\w+)\s*=")
_BINNED = re.compile(r"\.model\s+\S+\.\d+\s", re.IGNORECASE)
_BIN_LIMIT = re.compile(r"\s[lw]m(?:in|ax)\s*=\s*[^\s()]+", re.IGNORECASE)
_EDGE = 2e-9  # metres; ngspice also takes a bin that a size misses by 1 nm
_FLAT_NAME = re.compile(r"\b(?:[a-z]\.)?x1[.:][\w.:]+")
_OWN_TEMPERATURE = re.compile(r"^(\.options.*?) temp\s*=\s*\S+", re.IGNORECASE)
_SETTINGS = (".options", ".global")
_CONDITIONS = (".if", ".elseif", ".else", ".endif")


def subcircuit_pins(lines: Iterable[str]) -> dict[str, list[str]]:
    """Return the pins of each outermost subcircuit, by its name as written."""
    headers = (block[0] for block in _blocks(lines) if block[0][:7].lower() == ".subckt")
    words = (re.split(r"(?i)\s(?:params:|optional:|\w+\s*=)", header)[0] for header in headers)
    return {name: pins for _, name, *pins in map(_NAME.findall, words)}


def needed_by(users: Iterable[str], lines: Iterable[str]) -> list[str]:
    """Keep the settings, and the definitions that `users` refer to, directly or not.

    A test bench that was left in a file goes too, and its temperature with it.
    """
    blocks, definers = list(_blocks(lines)), defaultdict(list)
    for k, block in enumerate(blocks):
        for name in _defined(block[0].lower()):
            definers[name].append(k)
    kept = {k for k, block in enumerate(blocks) if block[0].lower().startswith(_SETTINGS + _CONDITIONS)}
    pending = ["\n".join(users), *(blocks[k][0] for k in kept)]
    while pending:
        words = set(_NAME.findall(pending.pop().lower()))
        names = words | set(re.findall(r"\w+", " ".join(words)))
        found = {k for name in names & definers.keys() for k in definers[name]} - kept
        kept |= found
        pending += ["\n".join(blocks[k]) for k in found]
    return [_OWN_TEMPERATURE.sub(r"\1", line) for k in sorted(kept) for line in blocks[k]]


def without_idle_bins(lines: list[str], users: list[str]) -> list[str]:
    """Keep, of each model that is binned by size, the bins that the transistors of `users` fall in.

    ngspice copies a subcircuit's models for every instance, and sky130 has 180 for one transistor.
    """
    bins = {k: limits for k, line in enumerate(lines) if _BINNED.match(line) and (limits := _limits(line))}
    if not bins:
        return lines
    scale = numeric_settings(" ".join(line for line in lines if line.startswith(".options"))).get(
        "scale", 1.0
    )
    sizes = set()
    for transistor in (part for part in flatten(SafeDeck(lines + users)).elements if part.kind == "m"):
        size = numeric_settings(transistor.settings)
        if not {"l", "w"} <= size.keys():
            return lines
        # Whether a bin goes by the whole width or by one finger's depends on options.
        sizes |= {(size["l"] * scale, size["w"] * scale / fingers) for fingers in (1, size.get("nf") or 1)}

    def used(lmin: float, lmax: float, wmin: float, wmax: float) -> bool:
        return any(lmin - _EDGE <= x <= lmax + _EDGE and wmin - _EDGE <= y <= wmax + _EDGE for x, y in sizes)

    return [line for k, line in enumerate(lines) if k not in bins or used(*bins[k])]


def _limits(model: str) -> list[float]:
    found = numeric_settings(" ".join(_BIN_LIMIT.findall(model)))
    return [found[key] for key in ("lmin", "lmax", "wmin", "wmax")] if len(found) == 4 else []


def without_slashes(lines: list[str]) -> list[str]:
    """Respell subcircuits such as ``LM741/NS``, which ngspice cannot find once they have parameters."""
    names = {line.split()[1] for line in lines if re.match(r"(?i)\.subckt\s+\S*/", line)}
    if not names:
        return lines
    slashed = re.compile(rf"(?i)(?<=\s)(?:{'|'.join(map(re.escape, names))})(?!\S)")
    return [slashed.sub(lambda name: name[0].replace("/", "_"), line) for line in lines]


def from_pspice(lines: list[str], name: str, pins: int) -> list[str]:
    """Have ngspice flatten a PSpice subcircuit, so that decks which hold it need no compatibility switch."""
    nodes = " ".join(f"pin{k}" for k in range(pins))
    flat = flatten(SafeDeck([*lines, f"X1 {nodes} {name}"]), pspice=True).lines
    # Flattened names hold dots and colons, which ngspice will not expand a second time.
    body = (_FLAT_NAME.sub(_plain_name, line) for line in flat if re.match(r"[a-z]|\.model", line))
    # In a formula, it also takes a function for a parameter if a space follows the name.
    formulas = (re.sub(r"(?<=\w) +\(", "(", line) if line[0] == "b" else line for line in body)
    return [f".subckt {name} {nodes}", *formulas, ".ends"]


def _plain_name(found: re.Match[str]) -> str:
    return re.sub(r"[.:]", "_", found[0])


def _blocks(lines: Iterable[str]) -> Iterator[list[str]]:
    """Yield each subcircuit whole, and every other statement alone."""
    block, depth = [], 0
    for line in lines:
        word = line[:7].lower()
        depth = max(0, depth + (word == ".subckt") - word.startswith(".ends"))
        block.append(line)
        if not depth:
            yield block
            block = []
    if block:
        raise InputError(f"{block[0][:60]!r} has no .ends; add one")


def _defined(statement: str) -> list[str]:
    kind, *words = _NAME.findall(statement[:200])
    if kind in (".param", ".params"):
        return _ASSIGNED.findall(statement)
    if kind in (".subckt", ".model", ".func") and words:
        return [words[0], re.sub(r"\.\d+$", "", words[0])]  # name.N is one bin of a model
    return []
