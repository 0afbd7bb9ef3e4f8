"""Making other people's SPICE files safe to simulate.

Only parts, models and parameters are let through, so nothing in a file can run as a command.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from pathlib import Path

from charset_normalizer import from_bytes

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.spice.references import check_references

MAX_BYTES = 2**29
MAX_FILES = 5000
MAX_DEPTH = 50
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "latin_1"]
_KEPT = {
    *(".subckt", ".ends", ".model", ".param", ".params", ".func", ".global", ".temp"),
    *(".ic", ".nodeset", ".if", ".elseif", ".else", ".endif"),
}
_KEPT_OPTION = re.compile(
    r"\b(?:scale|temp|tnom|rshunt|cshunt|defl|defw|wnflag)\s*=\s*[\w.+-]+", re.IGNORECASE
)
_MODEL_TYPE = re.compile(r"\.model\s+[^\s(){}'\"]+\s+(\w+)(?:[\s(,]|$)", re.IGNORECASE)
_REACHES_OUTSIDE = re.compile(
    r"\b(d_process|d_cosim|d_source|d_state|filesource|table[23]d)\b", re.IGNORECASE
)
# LTspice names its own library in every netlist that has a semiconductor.
_LTSPICE_LIBRARY = re.compile(r"standard\.(dio|bjt|mos|jft)", re.IGNORECASE)
_TRAILING_COMMENT = re.compile(r";.*|\s\$(\s.*|$)|\s//.*")
_ARGUMENT = re.compile(r'"([^"]*)"|\'([^\']*)\'|(\S+)')
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufeff]")


@dataclass
class SafeDeck:
    """The `lines` that describe the circuit, one statement each, with every include written out.

    `removed` names the kinds of statement that were left out; `uic` is whether the transient asked for it.
    """

    lines: list[str] = field(default_factory=list)
    removed: set[str] = field(default_factory=set)
    uic: bool = False

    def with_analysis(self, analysis: str) -> str:
        """Return a deck that ends in `analysis`, whose last line is its ``.tran``."""
        return "\n".join(["* checked copy", *self.lines, analysis + " uic" * self.uic, ".end\n"])


def read_deck(path: str | Path) -> SafeDeck:
    """Read a whole netlist, whose first line is its title, and check its subcircuit calls and models."""
    reader = _read(Path(path), None, titled=True)
    if not any(line[0] != "." for line in reader.deck.lines):
        raise InputError(f"{path} has no parts; give a SPICE netlist, whose first line is its title")
    check_references(reader.deck.lines, reader.places)
    return reader.deck


def read_library(path: str | Path, section: str | None = None) -> SafeDeck:
    """Read a file of subcircuits and models, or one ``.lib`` section of it."""
    return _read(Path(path), section, titled=False).deck


def _read(path: Path, section: str | None, titled: bool) -> _Reader:
    reader = _Reader()
    try:
        reader.include(path, section, (), titled)
    except OSError as error:
        raise InputError(f"cannot read {str(error.filename)[:200]}: {error.strerror}") from None
    return reader


class _Reader:
    def __init__(self) -> None:
        self.deck = SafeDeck()
        self.places: list[tuple[Path, int]] = []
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
            word = line.split(maxsplit=1)[0].lower()
            if word == ".end" and titled:
                break
            if word.startswith((".inc", ".lib")):
                file, inner = _target(path.parent, line)
                if file.is_file() or not _LTSPICE_LIBRARY.fullmatch(file.name):
                    self.include(file, inner, (*parents, here))
            else:
                self._keep(word, line, path, number)

    def _keep(self, word: str, line: str, path: Path, number: int) -> None:
        if word.startswith(".opt") and (options := _KEPT_OPTION.findall(line)):
            line = ".options " + " ".join(options)
        elif word[0] == "." and word.partition("(")[0] not in _KEPT:
            if word not in (".end", ".title"):
                self.deck.removed.add(word[:20])
            self.deck.uic |= word == ".tran" and "uic" in line.lower().split()
            return
        if objection := _objection(word, line):
            raise InputError(f"{path}, line {number}: {objection}")
        self.deck.lines.append(line.rstrip("\\ \t"))
        self.places.append((path, number))

    def _text(self, path: Path, parents: tuple[tuple[Path, str | None], ...]) -> str:
        if not path.is_file():
            raise InputError(
                f"{path}: no such file" + (f"; {parents[-1][0].name} includes it" if parents else "")
            )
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
                raise InputError(f"{path}, line {number}: .control has no .endc")


def statements(text: str, titled: bool) -> Iterator[tuple[int, str]]:
    """Yield each statement with its line number, comments dropped and continuations joined."""
    start, pieces = 0, list[str]()
    for number, raw in enumerate(re.split(r"\r\n|\r|\n", _UNPRINTABLE.sub(" ", text)), 1):
        line = _TRAILING_COMMENT.sub("", raw).strip()
        if not line or line[0] in "*$#" or line[:2] == "//" or (titled and number == 1 and _is_title(line)):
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
    word = first_line.split()[0].lower()
    return word not in _KEPT and not word.startswith((".inc", ".lib", ".control", ".opt"))


def _objection(word: str, line: str) -> str | None:
    """Say why a statement cannot be handed to ngspice."""
    if word[0] != "." and not (word[0].isascii() and word[0].isalpha()):
        return f"{line[:40]!r} is not a SPICE statement; start a comment with *"
    if "`" in line:
        return "a backquote asks for a command to be run, which is never done; remove it"
    if word == ".model" and not _MODEL_TYPE.match(line):
        return "write a model as .model NAME TYPE (parameters)"
    if word == ".model" and (model := _REACHES_OUTSIDE.search(line)):
        return f"a {model[1]} model opens a file or runs a program, which is never done; remove it"
    return None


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
