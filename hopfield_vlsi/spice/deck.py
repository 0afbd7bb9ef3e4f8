"""A netlist as a tree of statements and subcircuits, whether we wrote it or read it."""

import re
from collections import ChainMap
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from hopfield_vlsi.errors import InputError
lazy from hopfield_vlsi.spice import allowed

MAX_NESTING = 100
PARAMETERS = re.compile(r"\s(?:params:|optional:|[^\s=]+\s*=)", re.IGNORECASE)
"""Where a statement's positional words end."""
# Parentheses and commas part words, but not within a name such as KiCad's Net-(U1-Pad2).
_WORD = re.compile(r"[^\s(),]+(?:\([^\s(),]*\)[^\s(),]*)*")


class Statement(NamedTuple):
    """One part or dot statement, with the `file` and `line` that it was read from, unless it is ours."""

    text: str
    file: Path | None = None
    line: int = 0

    @property
    def kind(self) -> str:
        """The dot word, or a part's letter, in lower case."""
        return allowed.keyword(self.text)

    @property
    def name(self) -> str:
        """A part's name, in lower case."""
        return self.text.split(maxsplit=1)[0].lower()

    @property
    def words(self) -> list[str]:
        """The words before the first parameter, as written."""
        return _WORD.findall(PARAMETERS.split(self.text, maxsplit=1)[0])

    def refusal(self, reason: str) -> InputError:
        place = f"{self.file}, line {self.line}" if self.file else repr(self.text[:60])
        return InputError(f"{place}: {reason}")


class Bulk(NamedTuple):
    """Parts of our own, one a line, kept as one text because there can be millions."""

    text: str


class Remark(NamedTuple):
    """Text of our own that says nothing of the circuit: a comment, a blank line or an analysis."""

    text: str


type Entry = str | Statement | Bulk | Remark | Deck
"""What a deck is made from. A string is one statement, and another deck gives all that it holds."""


class Deck:
    """One scope of a netlist: its `items` in order, with each subcircuit whole.

    `subcircuits` finds, by lower-case name, those that can be called here: its own, then the outer scopes'.
    Of a file, `removed` names the kinds of statement that were left out, and `uic` is its transient's flag.
    """

    def __init__(self, entries: Iterable[Entry] = (), removed: Collection[str] = (), uic: bool = False):
        self.items: list[Statement | Bulk | Remark | Subcircuit] = []
        self.subcircuits = ChainMap[str, Subcircuit]()
        self.removed, self.uic = removed, uic
        opened: list[Subcircuit] = []
        scope = self
        for item in _leaves(entries):
            if isinstance(item, Statement) and item.text[:7].lower() == ".subckt":
                opened.append(scope := Subcircuit(item, scope))
            scope.items.append(item)
            if opened and item.text[:5].lower() == ".ends":
                opened.pop()
                scope = opened[-1] if opened else self
        if opened:
            raise opened[-1].header.refusal(f"the subcircuit {opened[-1].name} has no .ends; add one")

    def body(self) -> Iterator[Statement | Subcircuit]:
        """Yield this scope's own statements and subcircuits."""
        for item in self.items:
            if isinstance(item, Bulk):
                yield from map(Statement, item.text.splitlines())
            elif not isinstance(item, Remark):
                yield item

    def parts(self) -> Iterator[Statement]:
        """Yield this scope's own parts, instances among them."""
        return (item for item in self.body() if isinstance(item, Statement) and item.text[0] != ".")

    def walk(self) -> Iterator[tuple[Deck, Statement]]:
        """Yield every statement, at any depth, with the scope that holds it."""
        for item in self.body():
            if isinstance(item, Subcircuit):
                yield from item.walk()
            else:
                yield self, item

    def called(self, instance: Statement) -> Subcircuit | None:
        """Return the subcircuit that an instance in this scope names."""
        return self.subcircuits.get(instance.words[-1].lower())

    def makers(self, flat_name: str) -> Iterator[tuple[Deck | None, str]]:
        """Yield the scope and name of the statement at each level of a flat name, such as ``r.x1.r7``."""
        scope: Deck | None = self
        for name in [flat_name] if flat_name in self._called else flat_name.split(".")[1:] or [flat_name]:
            # ngspice makes helpers for a part with a formula, such as br1 for R1.
            helper = scope and name not in scope._called and name[1:] in scope._called
            yield scope, name[1:] if helper else name
            scope = scope and scope._called.get(name)

    @cached_property
    def _called(self) -> dict[str, Subcircuit | None]:
        """Each part by name, with the subcircuit that it calls, if any."""
        return {part.name: self.called(part) if part.text[0] in "xX" else None for part in self.parts()}

    def without(self, unwanted: Iterable[str], wanted: Iterable[str]) -> Deck | None:
        """Drop the statements that make the `unwanted` flat parts; None if one makes a `wanted` part too."""
        needed = {maker for name in wanted for maker in self.makers(name)}
        dropped = {
            next((each for each in self.makers(name) if each not in needed), None) for name in unwanted
        }
        statements = [((scope, statement.name), statement) for scope, statement in self.walk()]
        if not dropped <= {maker for maker, _ in statements}:
            return None
        return Deck((each for maker, each in statements if maker not in dropped), self.removed, self.uic)

    def rewritten(self, rewrite: Callable[[str], str]) -> Deck:
        """Return a copy with each statement rewritten in its place, or dropped if it becomes empty.

        A word or a sign less can make another statement, so those that change are checked again.
        """
        changes = ((old, rewrite(old.text)) for _, old in self.walk())
        kept = (old if new == old.text else check(old._replace(text=new)) for old, new in changes if new)
        return Deck(kept, self.removed, self.uic)

    @property
    def lines(self) -> list[str]:
        """The text of every statement."""
        return [statement.text for _, statement in self.walk()]

    @property
    def text(self) -> str:
        """All that it holds, remarks included."""
        return "\n".join([item.text for item in self.items])

    def checked(self, ending: str) -> str:
        """Return a copy for ngspice. The statements are checked again, as they may have been rewritten."""
        lines = [check(statement).text for _, statement in self.walk()]
        return "\n".join(["* checked copy", *lines, ending, ".end\n"])

    def with_analysis(self, analysis: str) -> str:
        """Return a checked copy that ends in `analysis`, whose last line is its ``.tran``."""
        return self.checked(analysis + " uic" * self.uic)


class Subcircuit(Deck):
    """A definition, from its `header` to its ``.ends``. Its `name` and `pins` are as written."""

    kind = ".subckt"

    def __init__(self, header: Statement, outer: Deck) -> None:
        super().__init__()
        if len(outer.subcircuits.maps) > MAX_NESTING:
            raise header.refusal(f"subcircuits are nested over {MAX_NESTING} deep; is an .ends missing?")
        self.header, self.subcircuits = header, outer.subcircuits.new_child()
        _, self.name, *self.pins = header.words
        outer.items.append(self)
        outer.subcircuits.maps[0].setdefault(self.name.lower(), self)  # ngspice ignores a second one


def check(statement: Statement) -> Statement:
    """Return a statement that is allowed, and refuse any other."""
    if reason := allowed.objection(statement.text):
        raise statement.refusal(reason)
    return statement


def _leaves(entries: Iterable[Entry]) -> Iterator[Statement | Bulk | Remark]:
    for entry in entries:
        if isinstance(entry, Deck):
            yield from _leaves(entry.items)
        else:
            yield Statement(entry) if isinstance(entry, str) else entry
