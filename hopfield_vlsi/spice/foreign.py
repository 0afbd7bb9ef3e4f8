"""Making other people's SPICE files safe to simulate.

Only parts, models and parameters are let through, so nothing in a file can run as a command.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from charset_normalizer import from_bytes

from hopfield_vlsi.errors import InputError

MAX_BYTES = 2**29
MAX_FILES = 5000
_KEPT = {
    *(".subckt", ".ends", ".model", ".param", ".params", ".func", ".global", ".temp"),
    *(".ic", ".nodeset", ".if", ".elseif", ".else", ".endif"),
}
_KEPT_OPTION = re.compile(
    r"\b(?:scale|temp|tnom|rshunt|cshunt|defl|defw|wnflag)\s*=\s*[\w.+-]+", re.IGNORECASE
)
_RUNS_CODE = re.compile(r"\b(d_process|d_cosim)\b", re.IGNORECASE)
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
    """Read a whole netlist, whose first line is its title."""
    reader = _Reader()
    reader.include(Path(path), None, (), titled=True)
    return reader.deck


def read_library(path: str | Path, section: str | None = None) -> SafeDeck:
    """Read a file of subcircuits and models, or one ``.lib`` section of it."""
    reader = _Reader()
    reader.include(Path(path), section, ())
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
        here = (path.resolve(), section and section.lower())
        if here in parents:
            raise InputError("include cycle: " + " -> ".join(file.name for file, _ in (*parents, here)))
        kept = self._without_control(statements(self._text(path, parents), titled), path)
        for number, line in _in_section(kept, section, path):
            word = line.split(maxsplit=1)[0].lower()
            if word == ".end" and titled:
                break
            if word.startswith((".inc", ".lib")):
                name, *rest = _arguments(line) or [""]
                inner = rest[0] if rest and word.startswith(".lib") else None
                self.include(
                    path.parent / Path(name.replace("\\", "/")).expanduser(), inner, (*parents, here)
                )
            else:
                self._keep(word, line, f"{path}, line {number}")

    def _keep(self, word: str, line: str, place: str) -> None:
        if word[0] != "." and not (word[0].isascii() and word[0].isalpha()):
            raise InputError(f"{place}: {line[:40]!r} is not a SPICE statement; start a comment with *")
        if word == ".model" and (model := _RUNS_CODE.search(line)):
            raise InputError(f"{place}: a {model[1]} model runs a program, which is never done; remove it")
        if word[0] != "." or word in _KEPT:
            self.deck.lines.append(line.rstrip("\\ "))
        elif word.startswith(".opt") and (options := _KEPT_OPTION.findall(line)):
            self.deck.lines.append(".options " + " ".join(options))
        elif word != ".end":
            self.deck.removed.add(word)
            self.deck.uic |= word == ".tran" and "uic" in line.lower().split()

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
        try:
            return str(
                from_bytes(
                    path.read_bytes(), cp_isolation=["utf_8", "utf_16", "utf_16_le", "latin_1"], threshold=1
                ).best()
                or ""
            )
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None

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
        if not line or line[0] in "*$#" or line[:2] == "//" or (titled and number == 1 and line[0] != "."):
            continue
        if line[0] == "+" and pieces:
            pieces.append(line[1:])
            continue
        if pieces:
            yield start, " ".join(pieces)
        start, pieces = number, [line]
    if pieces:
        yield start, " ".join(pieces)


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
