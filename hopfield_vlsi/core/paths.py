"""Telling a file that is missing from one that cannot be reached."""

from pathlib import Path


def is_present(path: Path) -> bool:
    """Unlike ``Path.exists``, raise OSError for a file that may be there but cannot be reached."""
    try:
        path.stat()
    except FileNotFoundError, NotADirectoryError, ValueError:
        return False
    return True
