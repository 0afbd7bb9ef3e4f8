"""Making other people's SPICE files safe to simulate.

ngspice never sees the files. It gets a copy with one statement a line, each of them `allowed`.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from pathlib import Path

from charset_normalizer import from_bytes

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.model.paths import is_present
from hopfield_vlsi.spice import allowed
from hopfield_vlsi.spice.references import check_references

MAX_BYTES = 2**29
MAX_FILES = 5000
MAX_DEPTH = 50
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "latin_1"]
_INCLUDES = (".inc", ".lib")
_OPTION = re.compile(rf"([^\s=,]+)(?:\s*=\s*({allowed.EXPRESSION}|[^\s,]*))?")
_QUANTITY = re.compile(f"{allowed.NUMBER}|{allowed.EXPRESSION}")
# LTspice names its own library in every netlist that has a semiconductor.
_LTSPICE_LIBRARY = re.compile(r"standard\.(dio|bjt|mos|jft)", re.IGNORECASE)
# PSpice's nodes $N_0001 and $G_VDD start no comment, and neither does anything within a path.
_COMMENT = re.compile(r";.*|//.*|[\s,]\$(?![ngd]_|\d).*", re.IGNORECASE)
_COMMENT_AFTER_PATH = re.compile(r";.*|\s//.*|\s\$(\s.*|$)")
_ARGUMENT = re.compile(r'"([^"]*)"|\'([^\']*)\'|(\S+)')
# Control characters, and all that Python takes for a space or a line end where ngspice does not.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]"
)


@dataclass
class SafeDeck:
    """The `lines` that describe the circuit, one statement each, with every include written out.

    `removed` names the kinds of statement that were left out; `uic` is whether the transient asked for it.
    `places` holds the file and line number of each statement as it was read.
    """

    lines: list[str] = field(default_factory=list)
    removed: set[str] = field(default_factory=set)
    uic: bool = False
    places: list[allowed.Place] = field(default_factory=list, repr=False, compare=False)

    def text(self, ending: str) -> str:
        """Return a deck for ngspice. The lines are checked again, as they may have been rewritten."""
        allowed.check(self.lines)
        return "\n".join(["* checked copy", *self.lines, ending, ".end\n"])

    def with_analysis(self, analysis: str) -> str:
        """Return a deck that ends in `analysis`, whose last line is its ``.tran``."""
        return self.text(analysis + " uic" * self.uic)


def read_deck(path: str | Path) -> SafeDeck:
    """Read a whole netlist, whose first line is its title, and check its subcircuit calls and models."""
    deck = _read(Path(path), None, titled=True)
    if not any(line[0] != "." for line in deck.lines):
        raise InputError(f"{path} has no parts; give a SPICE netlist, whose first line is its title")
    check_references(deck.lines, deck.places)
    return deck


def read_library(path: str | Path, section: str | None = None) -> SafeDeck:
    """Read a file of subcircuits and models, or one ``.lib`` section of it."""
    return _read(Path(path), section, titled=False)


def _read(path: Path, section: str | None, titled: bool) -> SafeDeck:
    reader = _Reader()
    try:
        reader.include(path, section, (), titled)
    except OSError as error:
        raise InputError(f"cannot read {str(error.filename)[:200]}: {error.strerror}") from None
    allowed.check(reader.deck.lines, reader.deck.places)
    return reader.deck


class _Reader:
    def __init__(self) -> None:
        self.deck = SafeDeck()
        self.files = self.bytes = 0

    def include(
        self,
        path: Path,
        section: str | None,
        parents: tuple[tuple[Path, str | None], ...],
        titled: bool = False,
    ) -> None:
        here = (Path(os.path.realpath(path)), section and section.lower())
        if here in parents:
            raise InputError("include cycle: " + " -> ".join(file.name for file, _ in (*parents, here)))
        if len(parents) > MAX_DEPTH:
            raise InputError(f"{path}: includes are nested more than {MAX_DEPTH} deep; flatten some")
        kept = self._without_control(statements(self._text(path, parents), titled), path)
        for number, line in _in_section(kept, section, path):
            word = allowed.keyword(line)
            if word == ".end" and titled:
                break
            if word.startswith(_INCLUDES):
                file, inner = _target(path.parent, line)
                if not _LTSPICE_LIBRARY.fullmatch(file.name) or is_present(file):
                    self.include(file, inner, (*parents, here))
            else:
                self._keep(word, line, (path, number))

    def _keep(self, word: str, line: str, place: allowed.Place) -> None:
        if word.startswith(".opt"):
            if not (options := " ".join(_circuit_options(line, place))):
                self.deck.removed.add(".options")
                return
            line = f".options {options}"
        elif word in allowed.LEFT_OUT:
            if word not in (".end", ".title"):
                self.deck.removed.add(word)
            self.deck.uic |= word == ".tran" and "uic" in line.lower().split()
            return
        self.deck.lines.append(line.rstrip("\\ \t"))
        self.deck.places.append(place)

    def _text(self, path: Path, parents: tuple[tuple[Path, str | None], ...]) -> str:
        if not path.is_file():
            cause = "not a regular file" if is_present(path) else "no such file"
            raise InputError(f"{path}: {cause}" + (f"; {parents[-1][0].name} includes it" if parents else ""))
        self.files += 1
        self.bytes += path.stat().st_size
        if self.files > MAX_FILES or self.bytes > MAX_BYTES:
            raise InputError(
                f"{path}: a netlist may include {MAX_FILES:,} files and {MAX_BYTES >> 20} MiB in all"
            )
        content = path.read_bytes()
        # Only UTF-16 puts zero bytes in text.
        encodings = [name for name in _ENCODINGS if ("16" in name) == (b"\0" in content[:100])]
        readings = from_bytes(content, cp_isolation=encodings, threshold=inf)
        return str(min(readings, key=lambda reading: encodings.index(reading.encoding), default=""))

    def _without_control(
        self, statements: Iterator[tuple[int, str]], path: Path
    ) -> Iterator[tuple[int, str]]:
        for number, line in statements:
            if line[:8].lower() != ".control":
                yield number, line
                continue
            self.deck.removed.add(".control")
            if not any(inner[:5].lower() == ".endc" for _, inner in statements):
                raise allowed.refusal((path, number), ".control has no .endc")


def statements(text: str, titled: bool) -> Iterator[tuple[int, str]]:
    """Yield each statement with its line number, comments dropped and continuations joined."""
    start, pieces, runs_on = 0, list[str](), False
    for number, raw in enumerate(re.split(r"\r\n|\r|\n", _UNPRINTABLE.sub(" ", text)), 1):
        line = raw.strip()
        if not line or (titled and number == 1 and _is_title(line)):
            continue
        line = "+" * runs_on + line
        runs_on = line.endswith("\\\\") and line[0] not in "*$#;"
        comment = _COMMENT_AFTER_PATH if line[:4].lower() in _INCLUDES else _COMMENT
        line = comment.sub("", line[:-2] if runs_on else line).rstrip()
        if not line or line[0] in "*$#":
            continue
        if line[0] == "+" and pieces:
            pieces.append(line[1:])
            continue
        if pieces:
            yield start, " ".join(pieces)
        start, pieces = number, [line]
    if pieces:
        yield start, " ".join(pieces)


def _is_title(first_line: str) -> bool:
    """A fragment may begin with a statement, which is kept; anything else on the first line is a title."""
    word = allowed.keyword(first_line)
    return word not in allowed.STATEMENTS and not word.startswith((*_INCLUDES, ".control", ".opt"))


def _circuit_options(line: str, place: allowed.Place) -> Iterator[str]:
    """Yield the options that describe the circuit. One whose value is text may name a file or a program."""
    for option in _OPTION.finditer(line, len(allowed.keyword(line))):
        name, value = option[1].lower(), option[2]
        if value is not None and name in allowed.OPTIONS:
            yield option[0]
        elif value and name not in allowed.WORD_OPTIONS and not _QUANTITY.fullmatch(value):
            raise allowed.refusal(place, f"the option {name[:40]!r} is not allowed to hold text; remove it")


def _target(folder: Path, line: str) -> tuple[Path, str | None]:
    """Return the file and section that an include names. Schematic editors leave spaces in paths unquoted."""
    words = _arguments(line.replace("\\", "/")) or [""]
    sectioned = line[:4].lower() == ".lib" and len(words) > 1 and not Path(words[-1]).suffix
    name = os.path.expanduser(" ".join(words[:-1] if sectioned else words))  # noqa: PTH111 (never raises)
    return folder / name, words[-1] if sectioned else None


def _arguments(line: str) -> list[str]:
    return ["".join(groups) for groups in _ARGUMENT.findall(line)[1:]]


def _in_section(
    statements: Iterator[tuple[int, str]], wanted: str | None, path: Path
) -> Iterator[tuple[int, str]]:
    """Yield the statements of one ``.lib`` section, or those outside every section."""
    current, seen = None, []
    for number, line in statements:
        arguments = _arguments(line) if line[:4].lower() == ".lib" else []
        # With one argument it opens a section, unless that is a file, as LTspice and PSpice write it.
        if len(arguments) == 1 and not Path(arguments[0]).suffix:
            current = arguments[0].lower()
            seen.append(current)
        elif line[:5].lower() == ".endl":
            current = None
        elif current == (wanted and wanted.lower()):
            yield number, line
    if wanted and wanted.lower() not in seen:
        raise InputError(f"{path} has no .lib section {wanted!r}; it has {', '.join(seen) or 'none'}")
