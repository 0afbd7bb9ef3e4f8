"""Finished work, kept on disk so that a study that is stopped or killed resumes where it was."""

import json
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import Any

from hopfield_vlsi.core.design import Design
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.output import write_text
from hopfield_vlsi.files.text import located
from hopfield_vlsi.studies import first_format
from hopfield_vlsi.studies.fingerprint import fingerprint

FORMAT_VERSION = 2
"""It rises whenever a saved result would mean something else, which a new version of the package need not."""
SAVE_SECONDS = 1.0
_REMEDY = "name another file, or delete this one to start again"


class Checkpoint:
    """Plain results, each under the fingerprint of what produced it. With no `path` they stay in memory.

    `inherited` are the results of a file in format 1, under the names that they had there.
    The study goes on without an `optional` file that cannot be read or written.
    """

    def __init__(
        self, path: Path | None = None, identity: dict[str, Any] | None = None, optional: bool = False
    ) -> None:
        self.path, self.identity, self.optional = path, identity or {}, optional
        self.results: dict[str, Any] = {}
        self.inherited: dict[str, Any] = {}
        self._unsaved = False
        self._failure: InputError | None = None

    def keep(self, key: str, result: Any) -> None:
        self.results[key], self._unsaved = result, True
        if self._failure and not self.optional:
            raise self._failure

    def save(self) -> None:
        if self.path:
            self._unsaved = False
            contents = {"study": self.identity, "results": self.results.copy(), "inherited": self.inherited}
            seal = {"format_version": FORMAT_VERSION, "checksum": fingerprint(json.dumps(contents))}
            write_text(self.path, json.dumps(seal | contents))

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Save on a thread: finished work need not wait for the next result, nor the study for a disk."""
        done = Event()

        def save_regularly() -> None:
            pause = SAVE_SECONDS
            while not done.wait(pause):
                if self._unsaved:
                    started = time.thread_time()
                    self.try_saving()
                    # A large checkpoint is written less often. A busy machine stretches the clock, not this.
                    pause = max(SAVE_SECONDS, 20 * (time.thread_time() - started))

        (saver := Thread(target=save_regularly, daemon=True)).start()
        try:
            yield
        finally:
            done.set()
            saver.join()

    def try_saving(self) -> None:
        try:
            self.save()
        except InputError as error:
            if self.optional and not self._failure:
                logging.getLogger(__name__).warning("if stopped, this study may not resume: %s", error)
            self._failure = error

    def read(self, path: Path, first_identity: dict[str, Any]) -> None:
        """Take what a file holds of this study, which format 1 knew as `first_identity`."""
        with located(path):
            text = path.read_bytes() if path.is_file() else b""
        try:
            saved = json.loads(text)
            version, checksum = saved.pop("format_version"), saved.pop("checksum")
            study, results = dict(saved["study"]), saved["results"]
        except ValueError, LookupError, TypeError, AttributeError:
            raise InputError(f"{path} is not a checkpoint; name another file") from None
        digest, identity = (
            (first_format.name_of, first_identity) if version == 1 else (fingerprint, self.identity)
        )
        if version not in (1, FORMAT_VERSION) or checksum != digest(json.dumps(saved)):
            raise InputError(f"{path} is damaged, or in a later version's format; {_REMEDY}")
        for name, now in identity.items():
            if (then := study.get(name)) != now:
                change = (
                    "or a file that it names has changed" if name == "design" else f"was {then}, not {now}"
                )
                raise InputError(f"cannot resume from {path}: the {name} {change}; {_REMEDY}")
        self.results, self.inherited = ({}, results) if version == 1 else (results, saved["inherited"])


@contextmanager
def resuming(
    place: str | Path | None,
    design: Design,
    settings: dict[str, Any],
    request: object,
    optional: bool = False,
) -> Iterator[Checkpoint]:
    """Open a study's checkpoint, and save it however the block ends.

    A file is kept, and serves any later `request` with the same design and `settings`. In a folder, each
    request has a file of its own, which goes once the study is done.
    """
    if place is None:
        yield Checkpoint()
        return
    identity, first_identity = {"design": fingerprint(design), **settings}, _first_identity(design, settings)
    paths = [Path(place)]
    if scratch := paths[0].is_dir():
        names = fingerprint(identity, request), first_format.name_of(first_identity, request)
        paths = [Path(place, f"{name}.json") for name in names]
    checkpoint = Checkpoint(paths[0], identity, optional)
    with suppress(*[InputError] * optional):
        for path in [path for path in paths if path.exists()][:1]:
            checkpoint.read(path, first_identity)
    finish = checkpoint.try_saving if optional else checkpoint.save
    if not scratch:
        finish()
    try:
        with checkpoint.saving():
            yield checkpoint
    except BaseException as error:
        if not isinstance(error, InputError):
            checkpoint.try_saving()
        raise
    if not scratch:
        finish()
    for path in paths * scratch:
        with suppress(OSError):
            path.unlink()


def _first_identity(design: Design, settings: dict[str, Any]) -> dict[str, Any]:
    named = {} if first_format.nameless(design) else {"design": first_format.name_of(design)}
    return {**named, **settings, "package version": first_format.PACKAGE_VERSION}
