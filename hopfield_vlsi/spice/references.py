"""Checking that a deck's subcircuits and models exist. Some ngspice versions run on without them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.spice import allowed

MAX_PARTS = 20_000_000
MAX_NESTING = 100
_NEEDS_MODEL = "dqmjzsw"
_FIRST_PARAMETER = re.compile(r"\s(?:params:|[^\s=]+\s*=)")


@dataclass
class _Scope:
    """The top level, or the body of one ``.subckt``. `uses` are the lines that name a subcircuit or model."""

    parent: _Scope | None = None
    pins: int = 0
    parts: int = 0
    uses: list[int] = field(default_factory=list)
    subcircuits: dict[str, _Scope] = field(default_factory=dict)
    flat_parts: int | None = None

    def find(self, name: str) -> _Scope | None:
        return self.subcircuits.get(name) or (self.parent.find(name) if self.parent else None)


def positional(line: str) -> list[str]:
    """Return the words before a statement's first ``name=value``, in lower case."""
    return _FIRST_PARAMETER.split(line.lower(), maxsplit=1)[0].split()


def model_names(lines: Sequence[str]) -> set[str]:
    """A binned model ``nch.3`` is used as ``nch``."""
    names = {line.split()[1].lower() for line in lines if line[:6].lower() == ".model"}
    return names | {re.sub(r"\.\d+$", "", name) for name in names}


def check_references(lines: Sequence[str], places: Sequence[allowed.Place]) -> None:
    """Refuse a missing subcircuit or model, a wrong pin count, or recursion, in the parts that are used."""
    models = model_names(lines)

    def refusal(index: int, message: str) -> InputError:
        return allowed.refusal(places[index], message)

    def count_parts(scope: _Scope, callers: tuple[_Scope, ...]) -> int:
        if scope.flat_parts is None:
            scope.flat_parts = scope.parts + sum(follow(k, scope, (*callers, scope)) for k in scope.uses)
        return scope.flat_parts

    def follow(index: int, scope: _Scope, callers: tuple[_Scope, ...]) -> int:
        name, *words = positional(lines[index])
        wanted = words[-1] if words else ""
        if name[0] != "x":
            if models.isdisjoint(words):
                raise refusal(
                    index, f"{name} needs a model {wanted!r}; add its .model, or include its library"
                )
            return 0
        if (called := scope.find(wanted)) is None:
            raise refusal(index, f"{name} needs a subcircuit {wanted!r}; add its .subckt, or include it")
        if called.pins != len(words) - 1:
            raise refusal(index, f"{name} connects {len(words) - 1} pins, and {wanted} has {called.pins}")
        if any(called is caller for caller in callers) or len(callers) > MAX_NESTING:
            raise refusal(index, f"{wanted} contains itself, or is nested over {MAX_NESTING} deep")
        return count_parts(called, callers)

    top = scope = _Scope()
    conditional = 0
    for index, line in enumerate(lines):
        word = line[:7].lower()
        conditional += word.startswith(".if") - word.startswith(".endif")
        if word == ".subckt":
            _, *words = positional(line)
            scope = scope.subcircuits.setdefault("".join(words[:1]), _Scope(scope, len(words) - 1))
        elif word.startswith(".ends"):
            if scope.parent is None:
                raise refusal(index, ".ends has no .subckt before it")
            scope = scope.parent
        elif word[0] != ".":
            scope.parts += 1
            if word[0] in "x" + _NEEDS_MODEL and not conditional:
                scope.uses.append(index)
    if scope is not top:
        raise refusal(-1, "a .subckt is still open at the end of the netlist; close it with .ends")
    if (parts := count_parts(top, ())) > MAX_PARTS:
        raise InputError(f"{places[0][0]} flattens to {parts:,} parts and the limit is {MAX_PARTS:,}")
