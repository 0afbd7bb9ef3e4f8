"""Arrays in brackets: as NumPy and PyTorch print them, and as Python and MATLAB scripts state them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.cells import elided
from hopfield_vlsi.files.limits import MAX_SIDE, at_most, check_shape
from hopfield_vlsi.files.stored import Content, Line, chosen_array, content_of, grid, scaled

_NUMBER = r"[-+]?(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_COMMENT = re.compile(r"[#%].*|^(?:```|>>|In \[\d+\]:).*", re.MULTILINE)
_FUNCTIONS = r"(?:as)?array|Array|matrix|tensor|[A-Za-z]*Tensor|u?int\d+|single|double|logical"
_CALL = rf"(?:\w++\.){{0,2}}(?:{_FUNCTIONS})\(\s*+"
_OPENING = re.compile(
    r"^[ \t]*+(?:Out\[\d+\]:\s*+|(?P<name>[^\W\d][\w. ]{0,60})(?P<mark>[:=])\s*+)?"
    rf"(?:(?P<factor>{_NUMBER}) *\.?\* *)?(?P<call>{_CALL})?"
    # R numbers the rows that it prints, as [1,] or [1].
    r"(?=\[(?!\d+,?\][ \t,;]*+[^\s,;)*])"
    r"(?P<nested>\s*+\[)?[\s\[]{0,99}+(?:[-+.\d\N{MINUS SIGN}]|True|False|nan|inf|np\.))",
    re.MULTILINE,
)
_SETTINGS = re.compile(r"(?:,\s*+(?:\w+ ?= ?)?(?:\([^()]*\)|[^\s,()]++))*+\s*+\)")
_ENDING = re.compile(
    rf"(?P<turned>\.?'|\.T)?(?: *\.?\* *(?P<factor>{_NUMBER}))?[ \t]*+(?P<end>;|,?[ \t]*$)", re.M
)
_CONSTANT = re.compile(rf"\w+ *= *{_NUMBER};?")
_ROW = re.compile(r"\[([^\[\]]*+)\]")
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
_DECIMAL_COMMAS = re.compile(r"\d,\d+ +[-+]?\d")
_NUMPY_LINE = range(55, 76)
_HEAD = 10_000


@dataclass(frozen=True)
class _Literal:
    """The `brackets` that begin on a `line`, with the `factor` and the transposition written around them."""

    name: str
    line: int
    brackets: str
    indent: int
    is_call: bool
    has_semicolon: bool
    factor: float
    is_turned: bool

    def array(self) -> Array:
        brackets = _NUMPY_SCALAR.sub(r"\1", self.brackets)
        if brackets.count("[") > 1:
            values = self._nested(brackets)
        elif (self.is_call and not self.has_semicolon) or self._is_wrapped(brackets):
            values = grid(list(self._rows([(self.line, brackets[1:-1])]))).ravel()
        else:
            values = grid(list(self._rows(self._matlab_rows(brackets[1:-1]))))
            values = values[0] if len(values) == 1 else values
        return scaled(values.T if self.is_turned else values, self.factor)

    def _is_wrapped(self, brackets: str) -> bool:
        """Whether the lines are one row that Python broke up. To MATLAB, each would be a row."""
        *lines, last = (" " * self.indent + brackets).split("\n")
        if self.has_semicolon or not lines:
            return False
        if all(line.rstrip().endswith(",") for line in lines):
            return lines[0].count(",") != last.count(",") + 1
        return all(len(line) in _NUMPY_LINE for line in lines[1:] or lines) and "," not in brackets

    def _matlab_rows(self, inside: str) -> Iterator[Line]:
        # Without a semicolon to show that this is MATLAB, three dots are where NumPy left values out.
        if self.has_semicolon:
            inside = re.sub(r"\.\.\.[ \t]*\n", "\v", inside)
        at = self.line
        for line in inside.split("\n"):
            yield from ((at, row) for row in line.split(";"))
            at += 1 + line.count("\v")

    def _rows(self, rows: Iterable[Line]) -> Iterator[Line]:
        for at, row in rows:
            if "," in row and _DECIMAL_COMMAS.search(row):
                raise InputError(f"the commas in line {at} may mark decimals or part columns; use points")
            if "," in row and re.search(r"(?:^|,)\s*+,", row):
                raise InputError(f"line {at} has an empty cell; write 0, or the value")
            if spaced := row.replace(",", " ").replace("\n", " ").replace("\v", " ").strip():
                yield at, spaced

    def _nested(self, brackets: str) -> Array:
        rows, at, done = [], self.line, 0
        for row in _ROW.finditer(brackets):
            at += brackets.count("\n", done, done := row.start())
            rows.append((at, row[1]))
        values = grid(list(self._rows(rows)))
        outline = re.sub(r"[\s,;]", "", _ROW.sub("r", brackets))
        if "..." in outline:
            raise elided(self.line)
        height = outline.partition("]")[0].count("r")
        page = f"[{'r' * height}]"
        if len(values) == len(rows) and outline == page:
            return values
        if len(values) == len(rows) and height and outline == f"[{page * (len(rows) // height)}]":
            return values.reshape(-1, height, values.shape[1])
        raise InputError(f"the brackets from line {self.line} are not rows of equal length; give one matrix")


def is_literal(text: str) -> bool:
    """Whether the text opens with an array. A table may have a title such as ``Range: [0, 1]``."""
    head = _COMMENT.sub("", text[:_HEAD])
    if not (found := _OPENING.search(head)):
        return False
    if found["call"] or found["nested"] or found["factor"]:
        return True
    if re.search(r"^[ \t]*[-+.]?\d", head[: found.start()], re.MULTILINE):
        return False
    ends_in_bracket = "]" in _COMMENT.sub("", text[-_HEAD:]).rstrip().rpartition("\n")[2]
    return found["mark"] == "=" or ends_in_bracket or "]" not in head[found.end() :].partition("\n")[0]


def parse_literal(text: str, name: str | None, path: Path) -> Content:
    """Return one of the arrays in the text. Words above the first, and comments there, may state a unit."""
    above = takewhile(lambda line: _COMMENT.match(line) or "[" not in line, text[:_HEAD].split("\n"))
    return content_of(literal_array(text, name, path), filter(None, above))


def literal_array(text: str, name: str | None, path: Path) -> Array:
    """Return the array in its own shape. Several with no names are the rows, or the pages, of one."""
    at_most(text.count("\n") + text.count("[") + text.count(";"), 2 * MAX_SIDE, "lines and rows")
    literals = list(_literals(_COMMENT.sub("", text)))
    if len(literals) == 1 or name or any(literal.name for literal in literals):
        return chosen_array(((each.name, each) for each in literals), name, path).array()
    arrays = []
    for literal in literals:
        arrays.append(literal.array())
        if arrays[-1].shape != arrays[0].shape:
            raise InputError(
                f"the array at line {literal.line} differs in size from the first; "
                f"make them equal, or choose one as {path.name}:1"
            )
        check_shape((len(arrays), arrays[0].size))
    return np.array(arrays)


def _literals(text: str) -> Iterator[_Literal]:
    at, done = 1, 0
    while opening := _OPENING.search(text, done):
        start = opening.end()
        _check_between(text[done : opening.start()], at, is_above=not done)
        at += text.count("\n", done, start)
        stop = _closing(text, start, at)
        settings = _SETTINGS.match(text, stop) if opening["call"] else None
        ending = _ENDING.match(text, settings.end() if settings else stop)
        if not ending or (opening["call"] and not settings):
            raise _not_plain(at + text.count("\n", start, stop))
        brackets = text[start:stop]
        yield _Literal(
            (opening["name"] or "").strip(),
            at,
            brackets,
            start - text.rfind("\n", 0, start) - 1,
            bool(opening["call"]),
            ";" in brackets or ending["end"] == ";",
            float(opening["factor"] or 1) * float(ending["factor"] or 1),
            bool(ending["turned"]),
        )
        at += text.count("\n", start, done := ending.end())
    _check_between(text[done:], at, is_above=False)


def _closing(text: str, start: int, line: int) -> int:
    depth = 0
    for bracket in re.compile(r"[\[\]]").finditer(text, start):
        if not (depth := depth + (1 if bracket[0] == "[" else -1)):
            return bracket.end()
    raise InputError(f"the bracket in line {line} is never closed; the file is cut short")


def _check_between(text: str, first: int, is_above: bool) -> None:
    """Words may stand around the arrays, but no numbers or code that would be lost."""
    for at, line in enumerate(map(str.strip, text.split("\n")), first):
        lost = r"=|\[[-+.\d\[]|^[-+.]?\d" if is_above else r"[=\d\[\]]"
        if re.search(lost, line) and not _CONSTANT.fullmatch(line):
            raise _not_plain(at)


def _not_plain(line: int) -> InputError:
    return InputError(
        f"line {line} holds more than an array of numbers; give the values alone, or save a .npy"
    )
