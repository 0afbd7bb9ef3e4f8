"""What a deck's parts refer to: that it exists, and which definitions of a library that takes."""

import re
from collections import defaultdict
from collections.abc import Iterable

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.spice.deck import MAX_NESTING, Deck, Statement, Subcircuit

MAX_PARTS = 20_000_000
_NEEDS_MODEL = "dqmjzsw"
_NAME = re.compile(r"[^\s=(){}',]+")
_ASSIGNED = re.compile(r"\b(\w++)\s*+=(?!=)")
_ALWAYS_NEEDED = (".options", ".global", ".if", ".elseif", ".else", ".endif")


def model_names(lines: Iterable[str]) -> set[str]:
    return {name for line in lines if line[:6].lower() == ".model" for name in _defined(Statement(line))}


def assigned(text: str) -> list[str]:
    """The names, in lower case, that a statement gives values."""
    return _ASSIGNED.findall(text.lower())


def check_references(deck: Deck, title: str) -> None:
    """Refuse a missing subcircuit or model, a wrong pin count, or recursion, in the parts that are used.

    Some ngspice versions run on without them.
    """
    models, sizes = model_names(deck.lines), dict[Deck, int]()

    def flat_size(scope: Deck, callers: tuple[Deck, ...]) -> int:
        size = conditions = 0
        for item in scope.body():
            kind = item.kind
            conditions += (kind == ".if") - (kind == ".endif")
            size += kind[0] != "."
            if conditions or isinstance(item, Subcircuit):
                continue
            if kind == ".ends" and scope is deck:
                raise item.refusal(".ends has no .subckt before it")
            if kind in _NEEDS_MODEL and models.isdisjoint(map(str.lower, item.words[1:])):
                raise _lacking(item, "model", "add its .model, or include its library")
            if kind == "x":
                if (called := _called(item, scope, callers)) not in sizes:
                    sizes[called] = flat_size(called, (*callers, called))
                size += sizes[called]
        return size

    if (parts := flat_size(deck, ())) > MAX_PARTS:
        raise InputError(f"{title} flattens to {parts:,} parts and the limit is {MAX_PARTS:,}")


def _called(instance: Statement, scope: Deck, callers: tuple[Deck, ...]) -> Subcircuit:
    if (called := scope.called(instance)) is None:
        raise _lacking(instance, "subcircuit", "add its .subckt, or include it")
    name, pins = called.name.lower(), len(instance.words) - 2
    if pins != len(called.pins):
        raise instance.refusal(f"{instance.name} connects {pins} pins, and {name} has {len(called.pins)}")
    if called in callers or len(callers) >= MAX_NESTING:
        raise instance.refusal(f"{name} contains itself, or is nested over {MAX_NESTING} deep")
    return called


def _lacking(part: Statement, what: str, remedy: str) -> InputError:
    return part.refusal(f"{part.name} needs a {what} {part.words[-1].lower()!r}; {remedy}")


def needed_by(users: str, library: Deck) -> Deck:
    """Keep a library's settings, and the definitions that the text `users` refers to, directly or not."""
    items, definers = list(library.body()), defaultdict(list)
    for k, item in enumerate(items):
        for name in _defined(item):
            definers[name].append(k)
    kept = {k for k, item in enumerate(items) if item.kind in _ALWAYS_NEEDED}
    pending = [users, *(items[k].text for k in kept)]
    while pending:
        words = set(_NAME.findall(pending.pop().lower()))
        names = words | set(re.findall(r"\w+", " ".join(words)))
        found = {k for name in names & definers.keys() for k in definers[name]} - kept
        kept |= found
        pending += [items[k].text for k in found]
    return Deck(items[k] for k in sorted(kept))


def _defined(item: Statement | Subcircuit) -> list[str]:
    """The names, in lower case, by which others use it. A binned model ``nch.3`` is used as ``nch``."""
    if isinstance(item, Subcircuit):
        return [item.name.lower()]
    if item.kind in (".param", ".params"):
        return assigned(item.text)
    if item.kind in (".model", ".func") and (found := _NAME.search(item.text, len(item.kind))):
        return [found[0].lower(), re.sub(r"\.\d+$", "", found[0].lower())]
    return []
