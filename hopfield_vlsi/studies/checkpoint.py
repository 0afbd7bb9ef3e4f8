"""Finished work, kept on disk so that a study that is stopped or killed resumes where it was."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from hopfield_vlsi import __version__
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.output import write_text
from hopfield_vlsi.files.text import located
from hopfield_vlsi.model.design import Design
from hopfield_vlsi.studies.fingerprint import fingerprint

FORMAT_VERSION = 1
SAVE_SECONDS = 1.0


class Checkpoint:
    """Plain results, each under the fingerprint of what produced it. With no `path` they stay in memory."""

    def __init__(self, path: Path | None = None, identity: dict[str, Any] | None = None) -> None:
        self.path, self.identity = path, identity or {}
        self.results: dict[str, Any] = self._read(path) if path and path.exists() else {}
        self._due = time.monotonic() + SAVE_SECONDS

    def keep(self, key: str, result: Any) -> None:
        self.results[key] = result
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        started = time.monotonic()
        if self.path:
            contents = {"study": self.identity, "results": self.results}
            seal = {"format_version": FORMAT_VERSION, "checksum": fingerprint(json.dumps(contents))}
            write_text(self.path, json.dumps(seal | contents))
        # A large checkpoint is written less often, so that it never takes much of the time.
        self._due = time.monotonic() + max(SAVE_SECONDS, 20 * (time.monotonic() - started))

    def _read(self, path: Path) -> dict[str, Any]:
        remedy = "name another file, or delete this one to start again"
        with located(path):
            text = path.read_bytes() if path.is_file() else b""
        try:
            saved = json.loads(text)
            contents = {"study": saved["study"], "results": saved["results"]}
            seal = saved["format_version"], saved["checksum"]
        except ValueError, LookupError, TypeError:
            raise InputError(f"{path} is not a checkpoint; name another file") from None
        if seal != (FORMAT_VERSION, fingerprint(json.dumps(contents))):
            raise InputError(f"{path} is damaged, or in another version's format; {remedy}")
        for name, now in self.identity.items():
            if (then := saved["study"].get(name)) != now:
                change = (
                    "or a file that it names has changed" if name == "design" else f"was {then}, not {now}"
                )
                raise InputError(f"cannot resume from {path}: the {name} {change}; {remedy}")
        return saved["results"]


@contextmanager
def resuming(
    place: str | Path | None, design: Design, settings: dict[str, Any], request: object
) -> Iterator[Checkpoint]:
    """Open a study's checkpoint, and save it however the block ends.

    A file is kept, and serves any later `request` with the same design and `settings`. In a folder, each
    request has a file of its own, which goes once the study is done.
    """
    if place is None:
        yield Checkpoint()
        return
    path = Path(place)
    identity = {"design": fingerprint(design), **settings, "package version": __version__}
    if scratch := path.is_dir():
        path /= f"{fingerprint(identity, request)}.json"
    checkpoint = Checkpoint(path, identity)
    if not scratch:
        checkpoint.save()
    try:
        yield checkpoint
    except BaseException as error:
        if not isinstance(error, InputError):
            with suppress(InputError):
                checkpoint.save()
        raise
    if scratch:
        path.unlink(missing_ok=True)
    else:
        checkpoint.save()
