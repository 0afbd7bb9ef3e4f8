"""Whose fault it is when ngspice fails on somebody's netlist, and on which of its lines."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from hopfield_vlsi.errors import InputError, SimulatorError, SimulatorTimeoutError
from hopfield_vlsi.spice import runner
from hopfield_vlsi.spice.deck import Deck, Statement

_SOUND_DECK = "* sound\nV1 a 0 1\nR1 a 0 1\n.options filetype=binary\n.op\n.end\n"
_LINE = re.compile(r"(?:Error|warning)[:,]? on line:? (\d+)(?: or its substitute)? ?:?;? ?", re.IGNORECASE)
_EMPTY_WORDS = re.compile(r"^ngspice failed with status \d+; |; ERROR: fatal error in ngspice, exit\(1\)")
_MENTIONED = re.compile(r"(?:[\['(]|\bnode \"?)([^\s\[\]'\"();]+)")
_WORD = re.compile(r"[^\s=(){}',;:\"*]+")


@contextmanager
def blamed_on(deck: Deck, task: str = "run") -> Iterator[None]:
    """A failure is bad input if ngspice still runs a sound deck. To "read" is to be given `deck` alone."""
    try:
        yield
    except SimulatorTimeoutError:
        raise
    except SimulatorError as error:
        try:
            runner.run(_SOUND_DECK)
        except SimulatorError:
            raise error from None
        complaint = _EMPTY_WORDS.sub("", str(error))
        statements = [statement for _, statement in deck.walk()]
        numbers = _LINE.findall(complaint) if task == "read" else []
        # The checked copy has a title, and then one statement a line.
        counted = (each for number in numbers for each in statements[int(number) - 2 :][:1])
        complaint = _LINE.sub("", complaint)
        culprit = next(counted, None) or _named(deck, statements, complaint.lower())
        reason = f"ngspice cannot {task} the netlist: {complaint}"
        raise culprit.refusal(reason) if culprit and culprit.file else InputError(reason) from None


def _named(deck: Deck, statements: list[Statement], complaint: str) -> Statement | None:
    """The outermost part that a complaint names, or else the first statement with a word that it quotes."""
    parts = {part.name: part for part in deck.parts()}
    words = _WORD.findall(complaint.replace("#branch", ""))
    names = (name for word in words for name in (word, *word.split(".")[:2]))
    if part := next((parts[name] for name in names if name in parts), None):
        return part
    quoted = set(_MENTIONED.findall(complaint))
    return next((each for each in statements if quoted & set(_WORD.findall(each.text.lower()))), None)
