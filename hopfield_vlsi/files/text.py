"""Opening a user's file, and naming it in errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hopfield_vlsi.core.encoding import decode, not_text
from hopfield_vlsi.core.paths import is_present
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.limits import MAX_FILE_BYTES, MAX_SIDE, at_most
from hopfield_vlsi.files.output import note_input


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
        text = decode(existing(path, most).read_bytes(), path)
    if "\0" in text:
        raise not_text(path)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each filled line's number, and its text without the spaces around it."""
    at_most(text.count("\n"), MAX_SIDE, "lines")
    return ((at, line) for at, line in enumerate(map(str.strip, text.split("\n")), 1) if line)
