"""The one place where a user's bytes become text."""

from pathlib import Path

import chardet

from hopfield_vlsi.errors import InputError

# Columns of numbers give the statistics of a language nothing to go on, so the choice is kept short.
# Without "ascii" every plain file would load those statistics, for a twentieth of a second.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def decode(content: bytes, path: str | Path) -> str:
    """Return the text in the `content` of a UTF-8, UTF-16 or Windows-1252 file."""
    encoding = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)["encoding"]
    if encoding is None:
        raise not_text(path)
    return content.decode(encoding, errors="replace")


def not_text(path: str | Path) -> InputError:
    return InputError(f"{path}: this is not a text file; save it as UTF-8, or give it its format's suffix")
