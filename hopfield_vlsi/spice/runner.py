"""Running a deck, and accepting its results only if they are whole."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.core.circuit import Circuit
from hopfield_vlsi.core.settling import settling_time
from hopfield_vlsi.core.trajectory import Trajectory
from hopfield_vlsi.core.transient import Transient
from hopfield_vlsi.core.workers import current_timeout
from hopfield_vlsi.errors import SimulatorError, SimulatorTimeoutError
from hopfield_vlsi.spice import process
from hopfield_vlsi.spice.raw import Plot, read_plot

PATIENCE = 20.0
_COMPLAINT = re.compile(
    r"error|too small|singular|unknown|could not|can't|too (few|many)|no such|undefined", re.IGNORECASE
)


@contextmanager
def finished_run(deck: str, *arguments: str, pspice: bool = False) -> Iterator[Path]:
    """Run `deck` in a fresh folder and yield the folder. Failures, the caller's too, quote ngspice's log."""
    # Reading a deck and ordering its matrix write nothing, and take longer the longer it is.
    patience = PATIENCE + 5e-3 * deck.count("\n")
    dialect = ("-D", "ngbehavior=psa") if pspice else ()
    command = [process.executable(), "-n", "-b", *dialect, *arguments, "deck.cir"]
    try:
        with process.workplace() as place:
            folder = place.folder
            (folder / "deck.cir").write_text(deck, encoding="utf-8")
            try:
                process.supervise(command, place, patience, current_timeout())
                yield folder
            except SimulatorTimeoutError:
                raise
            except SimulatorError as error:
                raise SimulatorError("; ".join([str(error), *_complaints(folder)])) from None
    except OSError as error:
        raise SimulatorError(f"ngspice has no room to work: {error.strerror}; check TMPDIR") from None


@contextmanager
def if_ngspice_can() -> Iterator[None]:
    """Skip a block that ngspice fails in. The user's time limit is an error, lest it sway a result."""
    try:
        yield
    except SimulatorError as error:
        if isinstance(error, SimulatorTimeoutError) and current_timeout():
            raise


def _complaints(folder: Path) -> list[str]:
    """The first two different lines of the log that tell of trouble."""
    lines = (line.strip() for line in process.log_of(folder).splitlines() if _COMPLAINT.search(line))
    return [line[:200] for line in dict.fromkeys(lines)][:2]


def run(deck: str, stop: float | None = None, *, pspice: bool = False) -> Plot:
    """Run a deck with one analysis. With `stop` it must be a transient that gets there."""
    with finished_run(deck, "-r", "out.raw", pspice=pspice) as folder:
        plot = read_plot(folder / "out.raw")
        if stop is not None:
            t = plot.sweep
            if "transient" not in plot.title.lower() or len(t) < 2 or np.any(np.diff(t) <= 0):
                raise SimulatorError(f"ngspice returned {plot.title!r}, not a transient in time order")
            if abs(t[-1] - stop) > 1e-9 * stop:
                raise SimulatorError(f"ngspice stopped at {t[-1]:.6g} s of {stop:.6g} s")
        return plot


def waveforms(plot: Plot, circuit: Circuit, transient: Transient) -> Trajectory:
    """Pick out the neurons. A deck with no v<i> nodes gets its outputs from the amplifier law."""
    t, outputs = plot.sweep, [f"v{i}" for i in range(circuit.size)]
    u = plot.vectors(f"u{i}" for i in range(circuit.size))
    v = plot.vectors(outputs) if plot.has(outputs) else circuit.outputs(u, transient.control(t))
    return Trajectory(t, u, v, settling_time(circuit, transient, t, u, v))


def wrong_starts(waves: Trajectory, transient: Transient) -> Array:
    """Return the neurons whose first row is not the requested state."""
    # Under `uic` the first row comes one step late, so follow it back to t = 0.
    first = waves.u[0] - waves.t[0] * (waves.u[1] - waves.u[0]) / (waves.t[1] - waves.t[0])
    wanted = transient.initial.reshape(-1)
    return np.flatnonzero(
        np.abs(first - wanted) > 1e-6 * np.abs(wanted) + 1e-7 * np.abs(waves.u).max() + 1e-12
    )
