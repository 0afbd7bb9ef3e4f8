"""Opening a user's file, and naming it in errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path

from charset_normalizer import from_bytes

from hopfield_vlsi.core.paths import is_present
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.limits import MAX_FILE_BYTES
from hopfield_vlsi.files.output import note_input

# In order of preference: columns of numbers give the statistics of a language nothing to go on.
_RANKS = {"ascii": 0, "utf_8": 0, "utf_16": 0, "cp1252": 1, "latin_1": 2, "utf_16_le": 3, "utf_16_be": 3}


@contextmanager
def located(place: object) -> Iterator[None]:
    """Begin the message of any InputError from the block with `place`, unless it begins so already."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(str(place)):
            raise
        raise type(error)(f"{place}: {error}") from None
    except OSError as error:
        raise InputError(f"{place}: cannot be read: {error.strerror or error}") from None


def existing(path: str | Path, most: int = MAX_FILE_BYTES) -> Path:
    """Return the path of a regular file of at most `most` bytes."""
    file = Path(path)
    with located(path):
        if not is_present(file):
            raise InputError("no such file; check the path")
        if not file.is_file():
            raise InputError("not a regular file; check the path")
        if (size := file.stat().st_size) > most:
            raise InputError(f"{size:,} bytes are past the limit of {most:,}; use a smaller file")
    note_input(file)
    return file


def read_text(path: str | Path, most: int = MAX_FILE_BYTES) -> str:
    """Return the text of a UTF-8, UTF-16 or Latin-1 file, with every line ending in a plain newline."""
    with located(path):
        readings = from_bytes(existing(path, most).read_bytes(), cp_isolation=list(_RANKS), threshold=inf)
        texts = map(str, sorted(readings, key=lambda reading: _RANKS[reading.encoding]))
        if (text := next((text for text in texts if "\0" not in text), None)) is None:
            raise InputError("this is not a text file; save it as UTF-8, or give it the suffix of its format")
    return text.replace("\r\n", "\n").replace("\r", "\n")
