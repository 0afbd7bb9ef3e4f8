"""The two formats of QUBOs that state what they hold: dimod's COO and qbsolv's. Both count from 0."""

import re
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.doubts import assumes
from hopfield_vlsi.files.limits import MAX_NODES
from hopfield_vlsi.files.stored import sparse_entries
from hopfield_vlsi.files.text import numbered_lines

_VARTYPE = re.compile(r"#.*?vartype ?[:=] ?(?:Vartype\.)?(\w*)", re.IGNORECASE)
_PROGRAM = re.compile(r"^[ \t]*p[ \t]+qubo\b", re.IGNORECASE | re.MULTILINE)
_COUNTS = re.compile(r"p\s+qubo\s+\S+\s+([0-9]{1,18})\s+([0-9]{1,18})\s+([0-9]{1,18})", re.IGNORECASE)
_HEAD = 10_000
_PLAIN_LIST = (
    "a .coo file with no header is read as any other list, which counts from 1 unless it has a 0; "
    "to read it as dimod does, begin it with # vartype=BINARY or # vartype=SPIN"
)


@dataclass(frozen=True)
class Coefficients:
    """A quadratic form to minimise, with its linear terms on the diagonal.

    `spins` says whether its variables are -1/+1 or 0/1, and is None if the file does not.
    """

    matrix: sparse.csr_array
    spins: bool | None


def parse_coefficients(text: str, suffix: str) -> Coefficients | None:
    """Return what a COO or qbsolv file holds, or None for any other."""
    if program := _PROGRAM.search(text):
        return _qbsolv(text, text.count("\n", 0, program.start()) + 1)
    if _VARTYPE.search(text[:_HEAD]):
        return _coo(text)
    return _coo(text) if suffix == ".coo" and not assumes(_PLAIN_LIST) else None


def states_spins(text: str) -> bool:
    """Whether a file's header says that its variables are -1/+1."""
    return bool((stated := _VARTYPE.search(text[:_HEAD])) and stated[1].upper() == "SPIN")


def _coo(text: str) -> Coefficients:
    lines = list(numbered_lines(text))
    stated = {found[1].upper() for _, line in lines if (found := _VARTYPE.match(line))}
    if stated not in (set(), {"SPIN"}, {"BINARY"}):
        raise InputError(f"its vartype is {' and '.join(sorted(stated)):.40}; give one of SPIN and BINARY")
    rows = [(at, line.partition("#")[0]) for at, line in lines if line[0] != "#"]
    if not rows:
        raise InputError("it has no entries; give lines of two variables and a coefficient")
    entries = sparse_entries(rows, (MAX_NODES, MAX_NODES), 0)
    entries.resize((int(np.max(entries.coords)) + 1,) * 2)
    return Coefficients(entries.tocsr(), stated == {"SPIN"} if stated else None)


def _qbsolv(text: str, top: int) -> Coefficients:
    lines = ((at, line.partition("#")[0].rstrip()) for at, line in numbered_lines(text) if at >= top)
    (_, program), *rows = ((at, line) for at, line in lines if line and line[0] not in "cC")
    if not (counts := _COUNTS.fullmatch(program)):
        raise InputError(f"line {top} should read: p qubo topology variables diagonals couplers")
    size, diagonals, couplers = map(int, counts.groups())
    if not 0 < size <= MAX_NODES:
        raise InputError(f"line {top} announces {size:,} variables; give from 1 to {MAX_NODES:,}")
    entries = sparse_entries(rows, (size, size), 0)
    low, high = np.sort(np.array(entries.coords, np.int64), axis=0)
    if (found := (np.sum(low == high), np.sum(low != high))) != (diagonals, couplers):
        raise InputError(
            f"line {top} announces {diagonals:,} diagonal entries and {couplers:,} couplers, but there are "
            f"{found[0]:,} and {found[1]:,}; complete the file or correct the counts"
        )
    # qbsolv keeps the last of a repeated entry, where other programs add them up.
    for row in np.setdiff1d(np.arange(len(rows)), np.unique(low * size + high, return_index=True)[1])[:1]:
        raise InputError(f"line {rows[row][0]} repeats the entry {low[row]} {high[row]}; give each one once")
    return Coefficients(entries.tocsr(), spins=False)
