"""Finding ngspice, and running it under supervision."""

import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from hopfield_vlsi.errors import SimulatorError

MAX_OUTPUT_BYTES = 2**31
LOG = "ngspice.log"
_INSTALL = "install it with `apt install ngspice` (or dnf, brew, conda), or name it in HOPFIELD_NGSPICE"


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
    with TemporaryDirectory(prefix="hopfield-") as folder:
        supervise([path, "-v"], Path(folder), patience=5.0, timeout=5.0)
        found = re.search(r"ngspice-(\d[\w.+]*)", log_of(Path(folder)))
    return found and found[1]


def supervise(command: Sequence[str], folder: Path, patience: float, timeout: float | None = None) -> None:
    """Run in `folder`, with output in its log, and leave no process behind.

    The run is stopped when its results have not grown for `patience` seconds, after `timeout` seconds in all,
    or when it has written more than MAX_OUTPUT_BYTES.
    """
    with (folder / LOG).open("wb") as log:
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | {"OMP_THREAD_LIMIT": "1"},
                start_new_session=True,
            )
        except OSError as error:
            raise SimulatorError(f"{command[0]} cannot be run: {error.strerror}; {_INSTALL}") from None
    try:
        _watch(process, folder, patience, timeout)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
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


def _watch(process: subprocess.Popen[bytes], folder: Path, patience: float, timeout: float | None) -> None:
    started = grew = time.monotonic()
    results = 0
    while process.poll() is None:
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
            raise SimulatorError(f"ngspice was stopped at its time limit of {timeout:g} s")
        if timeout is None and now - grew > patience:
            raise SimulatorError(
                f"ngspice made no progress for {patience:.0f} s; give a longer timeout if it needs it"
            )
