"""Arrays as MATLAB and Octave display them, and as Octave saves them in its text format."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from math import prod
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.limits import check_shape
from hopfield_vlsi.files.stored import Content, Line, chosen_array, content_of, grid, scaled, sparse_entries
from hopfield_vlsi.files.text import numbered_lines

_TIMES = "\N{MULTIPLICATION SIGN}"
_NAME = r"[A-Za-z][\w.]*(?:\([:,\d]+\)|\{[,\d]+\})?"
_SIZE = rf"(\d{{1,18}})[x{_TIMES}](\d{{1,18}})"
_HEADING = re.compile(rf"({_NAME}) =(?: +(.*))?")
_PROMPT = re.compile(r"(?:\w*>>|octave[-:.\d]*>).*")
# The Live Editor's superscript is pasted as a plain number: 10-4 is 1e-4, and 103 is 1e3.
_FACTOR = re.compile(
    r"1(?:\.0*)?[eE]([-+]?\d{1,3}) ?\*|Common scale factor is 1(?:\.0*)?e([-+]\d{1,3})"
    rf"|10\^?([-+]?\d{{1,3}}) ?{_TIMES}"
)
_COLUMNS = re.compile(r"Columns? (\d{1,18})(?: (?:through|and|to) (\d{1,18}))?:?")
_CLASS = r"(?:double|single|logical|u?int\d+|sparse|gpuArray)"
_KIND = re.compile(
    rf"{_SIZE}(?: {_CLASS})*(?: matrix| array| row vector| column vector)?(?: \((\d{{1,18}}) nonzeros?\))?"
    rf"|{_CLASS}|(?:Diagonal|Permutation) Matrix"
)
_OCTAVE_SPARSE = re.compile(
    r"Compressed Column Sparse \(rows = (\d{1,18}), cols = (\d{1,18}), nnz = (\d{1,18}).*"
)
_ENTRY = re.compile(r"\((\d+), ?(\d+)\)(?: ->)?(?=\s+[-\d])")
_INDENTED_UNDER_NAME = re.compile(rf"^ *{_NAME} =(?: {_SIZE}.*)? *\n(?: *\n)*+[ \t]++[^\s\[]", re.MULTILINE)
_TYPED = re.compile(r"(?!NaN|Inf)[A-Za-z]|[^%#]*\d[,;fpnu\N{GREEK SMALL LETTER MU}mkKMG]")
_SAVED = re.compile(r"\s*(?:[#%].*\n\s*)??[#%] name: .*\n[#%] type: ")
_KEYWORD = re.compile(r"[#%] (\w+): (.*)")
_SAVED_NUMBERS = re.compile(
    r"(?:global )?(?:(?:float |bool |u?int\d+ |sparse |sparse bool )?(?:matrix|scalar)|bool"
    r"|(?:float )?diagonal matrix|permutation matrix|(?:double_)?range)"
)
_HEAD = 10_000


def is_displayed(text: str) -> bool:
    """Whether the text opens with something that only MATLAB's or Octave's display has."""
    head = _plain(text[:_HEAD])
    lines = [line for _, line in numbered_lines(head)]
    if any(map(_is_display_only, lines)):
        return True
    return bool(_INDENTED_UNDER_NAME.search(head)) and not _is_typed_table(lines)


def _is_typed_table(lines: list[str]) -> bool:
    """Whether a lone ``W =`` is the title of a table with labels, separators or quantities."""
    headings = [k for k, line in enumerate(lines) if _HEADING.fullmatch(line)]
    return len(headings) == 1 and any(
        _TYPED.match(line) and not (_describes(line) or _PROMPT.fullmatch(line))
        for line in lines[headings[0] + 1 :]
    )


def _is_display_only(line: str) -> bool:
    if columns := _COLUMNS.fullmatch(line):
        return bool(columns[2])
    return bool(_FACTOR.fullmatch(line) or _OCTAVE_SPARSE.fullmatch(line) or _ENTRY.match(line))


def _plain(text: str) -> str:
    return normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")


def parse_displayed(text: str, name: str | None, path: Path) -> Content:
    """Return a variable from a pasted command window or a diary."""
    titles: list[str] = []
    variables: list[tuple[str, list[Line]]] = []
    body: list[Line] | None = None
    for at, line in numbered_lines(_plain(text)):
        if _PROMPT.fullmatch(line) or line.startswith("```"):
            body = None
        elif heading := _HEADING.fullmatch(line):
            variables.append((heading[1], body := [(at, heading[2])] if heading[2] else []))
        elif line[0] in "%#" or (body is None and line[0].isalpha() and not _describes(line)):
            titles.append(line)
        elif body is None:
            variables.append(("ans", body := [(at, line)]))
        else:
            body.append((at, line))
    return content_of(_displayed(chosen_array((each for each in variables if each[1]), name, path)), titles)


def _describes(line: str) -> re.Match[str] | None:
    return next(filter(None, (p.fullmatch(line) for p in (_FACTOR, _COLUMNS, _KIND, _OCTAVE_SPARSE))), None)


def _displayed(lines: list[Line]) -> Any:
    factor, size, start = 1.0, list[int](), 0
    while start < len(lines) and (found := _describes(lines[start][1])) and found.re is not _COLUMNS:
        if found.re is _FACTOR:
            factor = float(f"1e{found[1] or found[2] or found[3]}")
        else:
            size = [int(count) for count in found.groups() if count] or size
        start += 1
    rows = lines[start:]
    if rows and _ENTRY.match(rows[0][1]):
        if len(size) < 3:
            raise InputError("a sparse matrix is shown without its size; display full(W), or save it as .mat")
        _check_count(lines[0][0], size[2], len(rows))
        listed = [(at, _ENTRY.sub(r"\1 \2 ", row)) for at, row in rows]
        return scaled(sparse_entries(listed, (size[0], size[1]), 1), factor)
    values = _side_by_side(rows)
    if size and tuple(size[:2]) != values.shape:
        _check_count(lines[0][0], size[0] * size[1], values.size)
    return scaled(values, factor)


def _side_by_side(lines: list[Line]) -> Any:
    """Join the blocks under ``Columns 1 through 5`` and so on."""
    headings = {k: found for k, (_, line) in enumerate(lines) if (found := _COLUMNS.fullmatch(line))}
    if 0 not in headings:
        return grid(lines)
    blocks: list[Any] = []
    done = 0
    for top, bottom in pairwise([*headings, len(lines)]):
        first, last = int(headings[top][1]), int(headings[top][2] or headings[top][1])
        if first != done + 1 or last < first:
            raise InputError(
                f"line {lines[top][0]} should go on at column {done + 1}; paste every block once"
            )
        blocks.append(grid(lines[top + 1 : bottom], last - done))
        if len(blocks[-1]) != len(blocks[0]):
            raise InputError(
                f"line {lines[top][0]} heads {len(blocks[-1])} rows and the first block has "
                f"{len(blocks[0])}; paste all of them"
            )
        check_shape((len(blocks[0]), done := last))
    if len(blocks) == 1:
        raise InputError(f"the columns after {done} are missing; paste every block")
    return np.hstack(blocks)


def _check_count(line: int, stated: int, found: int) -> None:
    if stated != found:
        raise InputError(f"line {line} announces {stated:,} values, but there are {found:,}; give them all")


@dataclass
class _Saved:
    """A variable of Octave's: the `line` of its name, its `keywords`, and the `rows` below them."""

    line: int
    keywords: dict[str, str] = field(default_factory=dict)
    rows: list[Line] = field(default_factory=list)

    def count(self, keyword: str) -> int:
        if not re.fullmatch("[0-9]{1,18}", self.keywords.get(keyword, "")):
            raise InputError(f"the variable at line {self.line} gives no count of {keyword}; save it again")
        return int(self.keywords[keyword])

    def values(self, shape: tuple[int, ...], skipped: int = 0) -> Any:
        check_shape(shape)
        values = grid(self.rows[skipped:])
        _check_count(self.line, prod(shape), values.size)
        return values.reshape(shape, order="F" if skipped else "C")


def is_saved(text: str) -> bool:
    return bool(_SAVED.match(text[:_HEAD]))


def parse_saved(text: str, name: str | None, path: Path) -> Content:
    """Return a variable from what Octave's ``save`` writes by default."""
    variables = [_Saved(0)]
    for at, line in numbered_lines(text):
        if keyword := _KEYWORD.fullmatch(line):
            if keyword[1] == "name":
                variables.append(_Saved(at))
            variables[-1].keywords[keyword[1]] = keyword[2]
        elif line[0] not in "#%":
            variables[-1].rows.append((at, line))
    numeric = (each for each in variables if _SAVED_NUMBERS.fullmatch(each.keywords.get("type", "")))
    named = ((each.keywords.get("name", "").strip("<>"), each) for each in numeric)
    return content_of(_saved(chosen_array(named, name, path)))


def _saved(variable: _Saved) -> Any:
    kind = variable.keywords["type"]
    if kind.endswith("range"):
        return _range(*variable.values((3,)))
    if not kind.endswith("matrix"):
        return variable.values((1,))
    if "ndims" in variable.keywords:
        sides = grid(variable.rows[:1], variable.count("ndims")).ravel()
        if not 2 <= sides.size <= 32 or not np.all((sides >= 0) & (sides < 1e18)):
            raise InputError(f"the variable at line {variable.line} gives no size; save it again")
        return variable.values(tuple(map(int, sides)), skipped=1)
    if "permutation" in kind:
        size = variable.count("size")
        _check_count(variable.line, size, len(variable.rows))
        listed = [(at, f"{row} {k} 1") for k, (at, row) in enumerate(variable.rows, 1)]
        matrix = sparse_entries(listed, (size, size), 1)
        return matrix if variable.keywords.get("orient") == "c" else matrix.T
    shape = variable.count("rows"), variable.count("columns")
    if "diagonal" in kind:
        _check_count(variable.line, min(shape), len(variable.rows))
        return sparse_entries([(at, f"{k} {k} {row}") for k, (at, row) in enumerate(variable.rows)], shape, 0)
    if "sparse" in kind:
        _check_count(variable.line, variable.count("nnz"), len(variable.rows))
        return sparse_entries(variable.rows, shape, 1)
    return variable.values(shape)


def _range(base: float, limit: float, step: float) -> Any:
    steps = (limit - base) / step if step else np.nan
    if not 0 <= steps < np.inf:
        raise InputError("the range is empty or endless; save one with numbers in it")
    check_shape((count := int(steps + 1e-9) + 1,))
    return base + step * np.arange(count)
