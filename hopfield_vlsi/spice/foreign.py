"""Making other people's SPICE files safe to simulate.

ngspice never sees the files. It gets a copy with one statement a line, each of them `allowed`.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from hopfield_vlsi.core.encoding import decode
from hopfield_vlsi.core.paths import is_present
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.spice import allowed, includes
from hopfield_vlsi.spice.deck import Deck, Statement, check
from hopfield_vlsi.spice.references import check_references

MAX_BYTES = 2**29
MAX_FILES = 5000
MAX_DEPTH = 50
_INCLUDES = (".inc", ".lib")
_OPTION = re.compile(rf"([^\s=,]+)(?:\s*=\s*({allowed.EXPRESSION}|[^\s,]*))?")
_QUANTITY = re.compile(f"{allowed.NUMBER}|{allowed.EXPRESSION}")
_BLOCKS = {".control": ".endc", ".aliases": ".endaliases"}
# KiCad writes a symbol that has no model as its reference alone. These kinds pass no current.
_NO_MODEL = re.compile(r"(\S+)\s+__\1", re.IGNORECASE)
_MECHANICAL = re.compile(r"(tp|j|p|cn|con|h|mh|mk|fid|logo|g)\d+", re.IGNORECASE)
_NO_SYMBOL = re.compile(r"\*\s++(\S++)\s++-\s++(\S++)\s++IS MISSING !")
_SECTION_END = re.compile(r"^[ \t]*+\.endl", re.IGNORECASE | re.MULTILINE)
# PSpice's nodes $N_0001 and $G_VDD start no comment, and neither does anything within a path.
_COMMENT = re.compile(r";.*|//.*|[\s,]\$(?![ngd]_|\d).*|\s\*\*floating.*", re.IGNORECASE)
_COMMENT_AFTER_PATH = re.compile(r";.*|\s//.*|\s\$(\s.*|$)")
# Control characters, and all that Python takes for a space or a line end where ngspice does not.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]"
)


def read_deck(path: str | Path) -> Deck:
    """Read a whole netlist, whose first line is its title, and check its subcircuit calls and models."""
    deck = _Reader().read(Path(path), None, titled=True)
    if all(statement.text[0] == "." for _, statement in deck.walk()):
        raise InputError(f"{path} has no parts; give a SPICE netlist, whose first line is its title")
    check_references(deck, str(path))
    return deck


def read_library(path: str | Path, section: str | None = None) -> Deck:
    """Read a file of subcircuits and models, or one ``.lib`` section of it."""
    return _Reader().read(Path(path), section, titled=False)


class _Reader:
    """Writes out the includes, and keeps the statements that describe the circuit."""

    def __init__(self) -> None:
        self.kept, self.removed, self.uic = list[Statement](), set[str](), False
        self.parents = list[tuple[Path, str | None]]()
        self.files = self.bytes = 0

    def read(self, path: Path, section: str | None, titled: bool) -> Deck:
        try:
            self._include(path, section, titled)
        except OSError as error:
            raise InputError(f"cannot read {str(error.filename)[:200]}: {error.strerror}") from None
        return Deck(map(check, self.kept), self.removed, self.uic)

    def _include(
        self, path: Path, section: str | None, titled: bool = False, by: Statement | None = None
    ) -> None:
        here = (Path(os.path.realpath(path)), section and section.lower())
        if here in self.parents:
            raise InputError("include cycle: " + " -> ".join(file.name for file, _ in (*self.parents, here)))
        if len(self.parents) > MAX_DEPTH:
            raise InputError(f"{path}: includes are nested more than {MAX_DEPTH} deep; flatten some")
        text = decode(self._content(path, by), path)
        statements = self._without_blocks(_statements(text, path, titled))
        self.parents.append(here)
        for statement in _in_section(statements, section, path, bool(_SECTION_END.search(text))):
            kind = statement.kind
            if kind == ".end" and titled:
                break
            if kind.startswith(_INCLUDES):
                file, inner = includes.target(path.parent, statement)
                if (known := includes.built_in(file)) is None or is_present(file):
                    self._include(file, inner, by=statement)
                else:
                    self.kept += (statement._replace(text=line) for line in known)
            else:
                self._keep(kind, statement)
        self.parents.pop()

    def _keep(self, kind: str, statement: Statement) -> None:
        if kind.startswith(".opt"):
            if options := " ".join(_circuit_options(statement)):
                self.kept.append(statement._replace(text=f".options {options}"))
            else:
                self.removed.add(".options")
        elif kind in allowed.LEFT_OUT:
            self.removed |= {kind} - {".end", ".title"}
            self.uic |= kind == ".tran" and "uic" in statement.text.lower().split()
        elif "__" in statement.text and (symbol := _NO_MODEL.fullmatch(statement.text)):
            if not _MECHANICAL.fullmatch(symbol[1]):
                raise statement.refusal(
                    f"{symbol[1][:40]} has no simulation model; give it one, or exclude it from simulation"
                )
            self.removed.add("connectors and test points that have no model")
        else:
            self.kept.append(statement)

    def _content(self, path: Path, by: Statement | None) -> bytes:
        if not path.is_file():
            cause = "not a regular file" if is_present(path) else "no such file"
            includer = f"; {self.parents[-1][0].name} includes it on line {by.line}" if by else ""
            raise InputError(f"{path}: {cause}{includer}")
        self.files += 1
        self.bytes += path.stat().st_size
        if self.files > MAX_FILES or self.bytes > MAX_BYTES:
            raise InputError(
                f"{path}: a netlist may include {MAX_FILES:,} files and {MAX_BYTES >> 20} MiB in all"
            )
        return path.read_bytes()

    def _without_blocks(self, statements: Iterator[Statement]) -> Iterator[Statement]:
        for statement in statements:
            if (end := _BLOCKS.get(start := statement.text[:8].lower())) is None:
                yield statement
                continue
            self.removed.add(start)
            if not any(inner.text.lower().startswith(end) for inner in statements):
                raise statement.refusal(f"{start} has no {end}")


def _statements(text: str, path: Path, titled: bool) -> Iterator[Statement]:
    """Yield each statement, with comments dropped and continuations joined."""
    start, pieces, runs_on = 0, list[str](), False
    for number, raw in enumerate(re.split(r"\r\n|\r|\n", _UNPRINTABLE.sub(" ", text)), 1):
        line = raw.strip()
        if not line or (titled and number == 1 and _is_title(line)):
            continue
        if symbol := _NO_SYMBOL.match(line):
            reason = f"xschem found no symbol {symbol[2][:40]} for {symbol[1][:40]}, and left the part out"
            raise Statement(line, path, number).refusal(f"{reason}; mend its library path, and export again")
        line = "+" * runs_on + line
        runs_on = line.endswith("\\\\") and line[0] not in "*$#;"
        comment = _COMMENT_AFTER_PATH if line[:4].lower() in _INCLUDES else _COMMENT
        line = comment.sub("", line[:-2] if runs_on else line).rstrip()
        if not line.strip("\\ \t") or line[0] in "*$#":
            continue
        if line[0] == "+" and pieces:
            pieces.append(line[1:])
            continue
        if pieces:
            yield Statement(" ".join(pieces).rstrip("\\ \t"), path, start)
        start, pieces = number, [line]
    if pieces:
        yield Statement(" ".join(pieces).rstrip("\\ \t"), path, start)


def _is_title(first_line: str) -> bool:
    """A fragment may begin with a statement, which is kept; anything else on the first line is a title."""
    word = allowed.keyword(first_line)
    return word not in allowed.STATEMENTS and not word.startswith((*_INCLUDES, ".control", ".opt"))


def _circuit_options(statement: Statement) -> Iterator[str]:
    """Yield the options that describe the circuit. One whose value is text may name a file or a program."""
    for option in _OPTION.finditer(statement.text, len(statement.kind)):
        name, value = option[1].lower(), option[2]
        if value is not None and name in allowed.OPTIONS:
            yield option[0]
        elif value and name not in allowed.WORD_OPTIONS and not _QUANTITY.fullmatch(value):
            raise statement.refusal(f"the option {name[:40]!r} is not allowed to hold text; remove it")


def _in_section(
    statements: Iterator[Statement], wanted: str | None, path: Path, sectioned: bool
) -> Iterator[Statement]:
    """Yield the statements of one ``.lib`` section, or those outside every section."""
    current, seen = None, []
    for statement in statements:
        line = statement.text
        arguments = includes.arguments(line) if line[:4].lower() == ".lib" else []
        # With one argument it opens a section, unless that is a file, as LTspice and PSpice write it.
        dotted = sectioned and current is None and arguments and not is_present(path.parent / arguments[0])
        if len(arguments) == 1 and (dotted or not Path(arguments[0]).suffix):
            current = arguments[0].lower()
            seen.append(current)
        elif line[:5].lower() == ".endl":
            current = None
        elif current == (wanted and wanted.lower()):
            yield statement
    if wanted and wanted.lower() not in seen:
        raise InputError(f"{path} has no .lib section {wanted!r}; it has {', '.join(seen) or 'none'}")
