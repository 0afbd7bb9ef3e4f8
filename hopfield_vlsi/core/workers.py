"""Running work on threads or an executor, under the caller's time limit and only while the caller waits."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial, wraps
from inspect import signature
from numbers import Real
from threading import Event
from typing import Any, Self

from hopfield_vlsi.core.machine import cores
from hopfield_vlsi.errors import InputError

_WIND_DOWN = 0.5  # seconds; a simulator stops well within it, and a compiler cannot be stopped at all


@dataclass(frozen=True)
class _Terms:
    """The `timeout` of each ngspice run, and an event for each caller that is set once it has `left`."""

    timeout: float | None = None
    left: tuple[Event, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Terms, (self.timeout,)  # an event cannot follow the work to another process


_TERMS: ContextVar[_Terms] = ContextVar("what the work in hand is held to", default=_Terms())  # noqa: B039


@contextmanager
def ngspice_timeout(seconds: float | None) -> Iterator[None]:
    """Give each ngspice run of the block `seconds` to finish, on whichever thread or executor it is made.

    A run that takes longer raises `SimulatorTimeoutError`. None leaves the limit as it is: by default, a run
    is stopped only when it stalls.

    Returns
    -------
    context manager
        The limit ends with its ``with`` block.

    Examples
    --------
    >>> with hv.ngspice_timeout(60):
    ...     hv.simulate(hv.load("circuits/two_neurons.toml"), "ngspice").settled
    True
    """
    if seconds is not None and not (isinstance(seconds, Real) and seconds > 0):
        raise InputError(f"the timeout is {seconds!r}; give a positive number of seconds")
    with _TERMS.set(_TERMS.get() if seconds is None else replace(_TERMS.get(), timeout=float(seconds))):
        yield


def takes_timeout[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Hold every ngspice run of a call to that call's `timeout` argument."""

    @wraps(function)
    def limited(*args: P.args, **kwargs: P.kwargs) -> R:
        with ngspice_timeout(signature(function).bind(*args, **kwargs).arguments.get("timeout")):
            return function(*args, **kwargs)

    return limited


def current_timeout() -> float | None:
    return _TERMS.get().timeout


def stop_if_abandoned() -> None:
    """End the work in hand if nobody waits for it any longer. Long loops call this as they go."""
    if any(event.is_set() for event in _TERMS.get().left):
        raise CancelledError


class Workers:
    """Runs work for one ``with`` block, on an `executor` or else on `threads`, by default one a core.

    However the block ends, work that has not begun is dropped, and simulators on threads are stopped.
    """

    def __init__(self, executor: Executor | None = None, threads: int | None = None) -> None:
        self._executor, self._borrowed = executor or ThreadPoolExecutor(threads or cores()), bool(executor)
        self._left, self._unfinished = Event(), set[Future[Any]]()

    def submit[**P, R](self, work: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Future[R]:
        terms = replace(_TERMS.get(), left=(*_TERMS.get().left, self._left))
        # Inside a partial, the terms are safe from an executor that searches its arguments, as Dask does.
        future = self._executor.submit(partial(_held_to, terms, partial(work, *args, **kwargs)))
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def map[T, R](self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Yield the results in order, keeping none."""
        futures = deque(self.submit(work, item) for item in items)
        while futures:
            yield result_of(futures.popleft())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._left.set()
        if not self._borrowed:
            self._executor.shutdown(wait=False, cancel_futures=True)
        wait([future for future in self._unfinished.copy() if not future.cancel()], _WIND_DOWN)


def result_of[R](future: Future[R]) -> R:
    """Wait in short spells, since a Ctrl-C that comes just as a wait begins is seen only once it ends."""
    while not future.done():
        wait([future], 0.1)
    return future.result()


def _held_to[R](terms: _Terms, work: Callable[[], R]) -> R:
    with _TERMS.set(terms):
        stop_if_abandoned()
        return work()
