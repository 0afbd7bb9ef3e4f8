"""Finding the file that an include names, as other tools and other machines spell it."""

import os
import re
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from hopfield_vlsi.spice.deck import Statement

_ARGUMENT = re.compile(r'"([^"]*)"|\'([^\']*)\'|(\S+)')
# As shells write them, as xschem's Tcl does, and as Windows does.
_VARIABLE = re.compile(r"\$(?:::)?env\((\w+)\)|\$\{(?:::)?(\w+)\}|\$(?:::)?([a-zA-Z_]\w*)|%(\w+)%")
# LTspice, PSpice and Qucs-S name files of their own installation, whether or not the circuit needs them.
_TOOL_FILE = re.compile(r"standard\.(dio|bjt|mos|jft)|(nomd?|eval)\.lib|ngspice_mathfunc\.inc", re.IGNORECASE)
_QUCS_FUNCTIONS = (
    ".func limexp(x) {exp(min(x,80))*(1+max(x-80,0))}",
    ".func step(x) {u(x)}",
    ".func stp(x) {u(x)}",
)


def arguments(line: str) -> list[str]:
    return ["".join(groups) for groups in _ARGUMENT.findall(line.replace("\\", "/"))[1:]]


def target(folder: Path, include: Statement) -> tuple[Path, str | None]:
    """Return the file and section. Editors leave spaces in paths unquoted, and sections may hold dots."""
    *first, last = arguments(include.text) or [""]
    if first and include.kind.startswith(".lib"):
        library = _file(folder, " ".join(first), include)
        if not Path(last).suffix or os.path.isfile(library):  # noqa: PTH113 (never raises)
            return library, last
    return _file(folder, " ".join([*first, last]), include), None


def built_in(file: Path) -> tuple[str, ...] | None:
    """Return the statements that stand for a tool's own file, or None if it is no such file."""
    if not _TOOL_FILE.fullmatch(file.name):
        return None
    return _QUCS_FUNCTIONS if file.suffix.lower() == ".inc" else ()


def _file(folder: Path, written: str, include: Statement) -> Path:
    """A file of another machine is looked for in `folder`, and Windows ignores the case of its name."""
    unset = list[str]()

    def value(variable: re.Match[str]) -> str:
        if (name := "".join(variable.groups(""))) not in os.environ:
            unset.append(name)
        return os.environ.get(name, variable[0])

    path = folder / os.path.expanduser(_VARIABLE.sub(value, written))  # noqa: PTH111 (never raises)
    if os.path.lexists(path):
        return path
    if unset and not built_in(path):
        raise include.refusal(f"the path holds the variable {unset[0][:40]}, which is not set; set it")
    beside = folder if PureWindowsPath(written).root else path.parent
    with suppress(OSError):
        return min(
            (each for each in beside.iterdir() if each.name.lower() == path.name.lower()), default=path
        )
    return path
