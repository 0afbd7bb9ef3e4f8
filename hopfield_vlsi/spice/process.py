"""Finding ngspice, and running it under supervision."""

import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from hopfield_vlsi.core.workers import stop_if_abandoned
from hopfield_vlsi.errors import SimulatorError, SimulatorTimeoutError

MAX_OUTPUT_BYTES = 2**31
LOG = "ngspice.log"
_INSTALL = "install it with `apt install ngspice` (or dnf, brew, conda), or name it in HOPFIELD_NGSPICE"
_LONGER = "give a longer timeout if it needs it"
# The guard's input ends when this process does, even by SIGKILL. It leads the simulator's process group, so
# it is in place before the simulator starts and reaches a wrapper's children. It is also told the simulator's
# id, since a wrapper such as `timeout` moves to a group of its own.
_GUARD = 'read id; read _; kill -s KILL -- "-$id"; command -p rm -rf -- "$1"; kill -s KILL 0'


def executable() -> str:
    """Return the path of the simulator: HOPFIELD_NGSPICE, else ``ngspice`` on PATH."""
    name = os.environ.get("HOPFIELD_NGSPICE") or "ngspice"
    if (path := shutil.which(name)) is None:
        raise SimulatorError(f"ngspice was not found (looked for {name!r}); {_INSTALL}")
    return str(Path(path).absolute())


def version() -> str | None:
    """Return ngspice's version, or None if there is no working ngspice."""
    with suppress(SimulatorError):
        return _version_of(executable())
    return None


def has_klu() -> bool:
    major = re.match(r"\d+", version() or "")
    return major is not None and int(major[0]) >= 42


@cache
def _version_of(path: str) -> str | None:
    with workplace() as place:
        supervise([path, "-v"], place, patience=5.0, timeout=5.0)
        found = re.search(r"ngspice-(\d[\w.+]*)", log_of(place.folder))
    return found and found[1]


class Workplace(NamedTuple):
    """A scratch `folder`, a process `group`, and the `lifeline` on whose end their guard clears both away."""

    folder: Path
    group: int
    lifeline: int


@contextmanager
def workplace() -> Iterator[Workplace]:
    """Yield a place to run in. Neither its files nor its processes outlast the block, or this process."""
    with (
        TemporaryDirectory(prefix="hopfield-") as folder,
        subprocess.Popen(
            ["/bin/sh", "-c", _GUARD, "hopfield-guard", folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        ) as guard,
    ):
        try:
            assert guard.stdin
            yield Workplace(Path(folder), guard.pid, guard.stdin.fileno())
        finally:
            _kill_group(guard.pid)


def supervise(
    command: Sequence[str], place: Workplace, patience: float, timeout: float | None = None
) -> None:
    """Run in `place`, with output in its log.

    The run is stopped after `timeout` seconds or, without one, when its results have not grown for `patience`
    seconds. It is also stopped when it has written more than MAX_OUTPUT_BYTES, or nobody waits for it.
    """
    with (place.folder / LOG).open("wb") as log:
        try:
            process = subprocess.Popen(
                command,
                cwd=place.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | {"OMP_THREAD_LIMIT": "1"},
                process_group=place.group,
            )
        except OSError as error:
            raise SimulatorError(f"{command[0]} cannot be run: {error.strerror}; {_INSTALL}") from None
    try:
        with suppress(BrokenPipeError):  # a wrapper has killed its whole group
            os.write(place.lifeline, b"%d\n" % process.pid)
        _watch(process, place.folder, patience, timeout)
    finally:
        _kill_group(process.pid)
        process.kill()
        process.wait()
    if process.returncode < 0:
        raise SimulatorError(f"ngspice crashed ({signal.strsignal(-process.returncode)})")
    if process.returncode:
        raise SimulatorError(f"ngspice failed with status {process.returncode}")


def log_of(folder: Path, last_bytes: int = 100_000) -> str:
    """Return the end of what the process printed."""
    with (folder / LOG).open("rb") as log:
        log.seek(max(0, log.seek(0, os.SEEK_END) - last_bytes))
        return log.read().decode(errors="replace")


def _kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def _watch(process: subprocess.Popen[bytes], folder: Path, patience: float, timeout: float | None) -> None:
    started = grew = time.monotonic()
    results = 0
    while process.poll() is None:
        stop_if_abandoned()
        now = time.monotonic()
        time.sleep(min(0.05, 0.001 + (now - started) / 50))
        sizes = {}
        with suppress(FileNotFoundError):
            sizes = {file.name: file.stat().st_size for file in folder.iterdir()}
        if sum(sizes.values()) > MAX_OUTPUT_BYTES:
            raise SimulatorError(
                f"ngspice wrote over {MAX_OUTPUT_BYTES >> 30} GiB and was stopped; shorten stop"
            )
        if (written := sum(sizes.values()) - sizes.get(LOG, 0)) > results:
            results, grew = written, now
        if timeout is not None and now - started > timeout:
            raise SimulatorTimeoutError(f"ngspice was stopped at its time limit of {timeout:g} s: {_LONGER}")
        if timeout is None and now - grew > patience:
            raise SimulatorTimeoutError(f"ngspice made no progress for {patience:.0f} s: {_LONGER}")
