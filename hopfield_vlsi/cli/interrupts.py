"""Ending a command promptly and quietly on Ctrl-C or SIGTERM.

The signal normally unwinds the command as KeyboardInterrupt. Python raises nothing during a long call to
compiled code, so a thread ends the process if that takes too long. No thread runs either if the call holds
the GIL, as some of SciPy's solvers do, so the last resort is a shell process outside.
"""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from subprocess import DEVNULL, PIPE, Popen
from threading import Thread, get_ident
from typing import IO

_SIGNALS = signal.SIGINT, signal.SIGTERM
_GRACE = 1.2  # seconds in which to save a checkpoint and tidy up
# Its input is Python's wake-up pipe, a byte for each signal, and ends when the command does.
_LAST_RESORT = r"""
while number=$(od -An -N1 -tu1) && [ "$number" ]; do
    case $((number)) in 2 | 15)
        sleep 1.6 && kill -s KILL $PPID &
        printf '\033[?25h' >&2  # the cursor, which a progress bar hides
        echo $number
        cat > /dev/null
        kill 0
    esac
done
"""


@contextmanager
def ending_on_signals() -> Iterator[None]:
    """Unwind the block with KeyboardInterrupt, then end the process with the status that a shell expects."""
    received, unwinding = 0, False

    def interrupt(number: int, _: object) -> None:
        nonlocal received, unwinding
        if not unwinding:  # a second exception would cut the tidying short
            received, unwinding, sys.unraisablehook = number, True, dropped
            raise KeyboardInterrupt

    def dropped(report: sys.UnraisableHookArgs) -> None:
        """Python drops an exception that lands in a destructor or a callback, so let another be raised."""
        nonlocal unwinding
        unwinding &= report.exc_type is not KeyboardInterrupt

    # A script's background job ignores Ctrl-C, and must go on doing so.
    heeded = [number for number in _SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    with _deadline():
        try:
            for number in heeded:
                signal.signal(number, interrupt)
            yield
        finally:
            # Whatever a library has made of the interrupt, and with no wait for a thread that is compiling.
            if received:
                with suppress(OSError, AttributeError):
                    sys.stdout.flush()
                os._exit(128 + received)
            # The work is done, and an exception could now only spoil Python's own exit.
            for number in heeded:
                signal.signal(number, signal.SIG_DFL)


@contextmanager
def _deadline() -> Iterator[None]:
    """Within the block, see to it that the process ends soon after a signal."""
    terminal = None if os.isatty(2) else DEVNULL
    command = ["/bin/sh", "-c", _LAST_RESORT, "hopfield-deadline"]
    with Popen(command, bufsize=0, stdin=PIPE, stdout=PIPE, stderr=terminal, process_group=0) as shell:
        assert shell.stdin
        os.set_blocking(shell.stdin.fileno(), False)
        signal.set_wakeup_fd(shell.stdin.fileno(), warn_on_full_buffer=False)
        watcher = Thread(target=_end_after_grace, args=[shell.stdout, get_ident()], daemon=True)
        watcher.start()
        try:
            yield
        finally:
            signal.set_wakeup_fd(-1)
            shell.stdin.close()
            watcher.join()


def _end_after_grace(signals: IO[bytes], main: int) -> None:
    if number := int(signals.readline() or 0):
        deadline = time.monotonic() + _GRACE
        while time.monotonic() < deadline:
            time.sleep(0.05)
            signal.pthread_kill(main, number)  # in case the first was dropped, or did not wake that thread
        os._exit(128 + number)
