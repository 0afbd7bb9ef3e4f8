"""Writing files so that a failed run never damages what was there."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory

from hopfield_vlsi.errors import InputError

_STREAMS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
_INPUTS: ContextVar[set[Path]] = ContextVar("the files that have been read")


@contextmanager
def sparing_inputs() -> Iterator[None]:
    """Within the block, refuse to write over any file that has been read in it."""
    token = _INPUTS.set(set())
    try:
        yield
    finally:
        _INPUTS.reset(token)


def note_input(path: Path) -> None:
    _INPUTS.get(set()).add(path.resolve())


def check_writable(path: str | Path) -> None:
    """Refuse a path that cannot or must not be written. Call it before the work that would fill the file."""
    target = Path(path)
    with _writing(path):
        # /dev/stdout may lead to a log file, which must not be replaced.
        if target.exists() and (not target.is_file() or target.parent in _STREAMS):
            raise InputError(f"{path} is not a regular file; name a file to write")
        if target.resolve() in _INPUTS.get(set()):
            raise InputError(f"{path} is itself an input of this command; name another file to write")
        folder = next(parent for parent in target.resolve().parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise InputError(f"cannot write {path}: {folder} is not a writable folder; name another place")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only; name another file")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path of the same name, which replaces `path` only if the block succeeds."""
    check_writable(path)
    with _writing(path):
        target = Path(path).resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent, prefix=".writing-") as folder:
            scratch = Path(folder, target.name)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)


def write_text(path: str | Path, text: str) -> Path:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
    return Path(path)


@contextmanager
def _writing(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
