"""Ending a command promptly and quietly on Ctrl-C or SIGTERM."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread, get_ident
from typing import NoReturn

_GRACE = 1.25  # seconds in which to save a checkpoint and tidy up
_SHOW_CURSOR = b"\x1b[?25h\n"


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

    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    Thread(target=_end_after_grace, args=[reader, get_ident()], daemon=True).start()
    try:
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) != signal.SIG_IGN:  # as Ctrl-C is in a script's background job
                signal.signal(number, interrupt)
        yield
    finally:
        # Whatever a library has made of the interrupt, and with no wait for a thread that is compiling.
        if received:
            with suppress(OSError, AttributeError):
                sys.stdout.flush()
            _end(received)
        # The work is done, and an exception could now only spoil Python's own exit.
        signal.set_wakeup_fd(-1)
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) is interrupt:
                signal.signal(number, signal.SIG_DFL)


def _end_after_grace(signals: int, main: int) -> None:
    """Python runs no handler during a long call to compiled code, but it does write to `signals` at once."""
    while (number := os.read(signals, 1)[0]) not in (signal.SIGINT, signal.SIGTERM):
        pass
    deadline = time.monotonic() + _GRACE
    while time.monotonic() < deadline:
        time.sleep(0.05)
        signal.pthread_kill(main, number)  # in case the first was dropped, or did not wake that thread
    if os.isatty(2):
        os.write(2, _SHOW_CURSOR)  # which a progress bar hides
    _end(number)


def _end(number: int) -> NoReturn:
    os._exit(128 + number)
