"""A table of a design file, read key by key. Every error names the file, the section and the key."""

import re
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hopfield_vlsi.core.arrays import Array, whole
from hopfield_vlsi.errors import InputError, unknown
from hopfield_vlsi.files.quantities import quantity
from hopfield_vlsi.files.table import Labels, Table
from hopfield_vlsi.files.tables import read_matrix, read_table, read_vector, row_names
from hopfield_vlsi.files.text import located

REQUIRED: Any = sentinel("REQUIRED")
_QUANTITY_START = re.compile(r"\s*([-+\N{MINUS SIGN}]?\.?\d|\+?inf(inity)?\s*$|∞)", re.IGNORECASE)
_FILE_SUFFIX = re.compile(r"\.[A-Za-z]{3,4}(:.*)?$")


@dataclass(frozen=True)
class Section:
    """The `entries` under ``[name]`` in `file`.

    Call `allow` first, so that a misspelt key is reported as that and not as a missing one. A getter
    without a `default` requires its key.
    """

    entries: dict[str, Any]
    file: Path
    name: str = ""

    def __contains__(self, key: str) -> bool:
        return key in self.entries

    def located(self, key: str = "") -> AbstractContextManager[None]:
        """Put the file, the section and `key` before any InputError from the block."""
        return located(" ".join(filter(None, (str(self.file), self.name and f"[{self.name}]", key))))

    def allow(self, *keys: str) -> None:
        """Refuse every key but these, suggesting the nearest."""
        for key in self.entries:
            if key not in keys:
                with self.located():
                    raise unknown("section" if isinstance(self.entries[key], dict) else "key", key, keys)

    def require(self, key: str) -> None:
        if key not in self:
            with self.located():
                raise InputError(f"{key} is missing; add it")

    def get(self, key: str, convert: Callable[[Any], Any], default: Any = REQUIRED) -> Any:
        """Return ``convert(value)``, or the default."""
        if default is REQUIRED:
            self.require(key)
        with self.located(key):
            return convert(self.entries[key]) if key in self else default

    def quantity(self, key: str, unit: str = "", default: Any = REQUIRED) -> float:
        return self.get(key, lambda value: quantity(value, unit), default)

    def integer(self, key: str, default: Any = REQUIRED, least: int = 0) -> int:
        return self.get(key, lambda value: whole("the value", value, least), default)

    def flag(self, key: str, default: Any = REQUIRED) -> bool:
        return self.get(key, lambda value: _typed(value, bool, "true or false, without quotes"), default)

    def text(self, key: str, default: Any = REQUIRED) -> str:
        return self.get(key, _text, default)

    def texts(self, key: str, default: Any = REQUIRED) -> tuple[str, ...]:
        return self.get(key, lambda value: tuple(map(str, _typed(value, list, "a list of names"))), default)

    def choice(self, key: str, choices: Iterable[str], default: Any = REQUIRED) -> str:
        """Return one of `choices`; letter case, spaces and underscores do not matter."""
        known = {_folded(choice): choice for choice in choices}

        def chosen(value: Any) -> str:
            if _folded(_text(value)) not in known:
                raise unknown("choice", value, known.values())
            return known[_folded(value)]

        return self.get(key, chosen, default)

    def path(self, key: str, default: Any = REQUIRED) -> Path:
        """Return a path, which the file gives relative to itself."""
        return self.get(key, lambda value: self.relative(_text(value)), default)

    def is_file(self, key: str) -> bool:
        """Whether the key's value names a file, as opposed to a quantity or a list."""
        value = self.entries.get(key)
        return isinstance(value, str) and (
            not _QUANTITY_START.match(value) or bool(_FILE_SUFFIX.search(value))
        )

    def matrix(self, key: str, unit: str = "", default: Any = REQUIRED) -> Any:
        """Return a file's square matrix, dense or sparse, or what is written inline, in its own shape."""
        return self._array(key, unit, default, lambda path: read_matrix(path, unit))

    def vector(self, key: str, unit: str = "", default: Any = REQUIRED, size: int | None = None) -> Array:
        """Return shape (N,), or shape () for one number. A file must hold `size` values, if that is given."""
        return self._array(key, unit, default, lambda path: read_vector(path, unit, size))

    def names(self, key: str, unit: str = "") -> Labels:
        """Return what the file under `key` calls its rows, if it is a file and names them."""
        return row_names(self.path(key), unit) if self.is_file(key) else None

    def table(self, key: str, default: Any = REQUIRED) -> Table:
        """Return rows of pure numbers, of any shape, from a file or inline."""
        if self.is_file(key):
            return self.get(key, lambda value: read_table(self.relative(value)))
        return self.get(key, _inline_table, default)

    def section(self, key: str) -> Section:
        """Return a sub-table, which is empty if the file leaves it out."""
        entries = self.get(key, lambda value: _typed(value, dict, f"a [{key}] section"), {})
        return Section(entries, self.file, f"{self.name}.{key}".lstrip("."))

    def sections(self, key: str) -> list[Section]:
        """Return a list of sub-tables."""
        wanted = "a list of tables, as [{...}, {...}]"
        found = self.get(
            key, lambda value: [_typed(v, dict, wanted) for v in _typed(value, list, wanted)], []
        )
        return [Section(entries, self.file, f"{self.name}.{key}[{k}]") for k, entries in enumerate(found)]

    def relative(self, text: str) -> Path:
        """Return the path that `text` names from the file's folder."""
        if not text.strip() or "\0" in text:
            raise InputError(f"{text!r} is not a path; name a file")
        return self.file.parent / text.replace("\\", "/")

    def _array(self, key: str, unit: str, default: Any, read: Callable[[Path], Any]) -> Any:
        return self.get(
            key, lambda v: read(self.relative(v)) if self.is_file(key) else inline(v, unit), default
        )


def _typed(value: Any, kind: type, wanted: str) -> Any:
    if not isinstance(value, kind):
        raise InputError(f"the value is {value!r:.60}; give {wanted}")
    return value


def _text(value: Any) -> str:
    return _typed(value, str, "text in quotes")


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())


def _inline_table(value: Any) -> Table:
    values = np.atleast_2d(inline(value, ""))
    if values.ndim > 2 or not values.size:
        raise InputError("give a list of rows of numbers")
    return Table(values)


def inline(value: Any, unit: str, index: str = "") -> Array:
    """Return a quantity, or nested lists of them, as an array."""
    if not isinstance(value, list):
        with located(f"entry {index}") if index else nullcontext():
            return np.array(quantity(value, unit))
    if set(map(type, value)) <= {float} and not np.isnan(value).any():
        return np.array(value, dtype=float)
    entries = [inline(entry, unit, f"{index}[{k}]") for k, entry in enumerate(value)]
    for k, entry in enumerate(entries):
        if entry.shape != entries[0].shape:
            raise InputError(
                f"row {k} has {entry.size} values and row 0 has {entries[0].size}; make them equal"
            )
    return np.array(entries)
