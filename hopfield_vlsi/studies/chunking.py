"""Dealing work out to an executor in chunks, and taking it back in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from typing import Any
lazy from concurrent.futures.process import BrokenProcessPool

import numpy as np

from hopfield_vlsi.core.workers import Workers, result_of
from hopfield_vlsi.engines.registry import CIRCUIT_ENGINES
from hopfield_vlsi.errors import SimulatorError

Task = tuple[Any, Callable[[], Any]]

FIRST_CHUNK = 32
CHUNK_SECONDS = 0.3
CHUNK_OUTPUTS = 1_000_000
MOST_IN_FLIGHT = 512
_FIRST_WINDOW = 8
_UNGUARDED = (
    "the workers were lost as they started. Each one imports your script, so put the script's work "
    'under `if __name__ == "__main__":`. If it is there already, start them again and resume'
)


class Pace:
    """Sizes chunks so that each is brief, yet long beside the fixed cost of starting one."""

    def __init__(self, engine: str) -> None:
        self.least = self.size = FIRST_CHUNK if CIRCUIT_ENGINES[engine].batched else 1
        self.quickest = np.inf

    def chunks(self, chips: range, neurons: int) -> Iterator[range]:
        while chips:
            self.size = min(self.size, max(self.least, CHUNK_OUTPUTS // neurons))
            chunk, chips = chips[: self.size], chips[self.size :]
            yield chunk

    def update(self, chips: int, seconds: float) -> None:
        if self.least > 1 and chips >= self.size:
            self.quickest = min(self.quickest, seconds)
            growth = max(CHUNK_SECONDS, 4 * self.quickest) / max(seconds, 1e-6)
            self.size = max(self.least, int(chips * min(growth, 16)))


def completed(tasks: Iterable[Task], executor: Executor | None, engine: str) -> Generator[tuple[Any, Any]]:
    """Yield each task's label with its result, in order."""
    if executor is not None or CIRCUIT_ENGINES[engine].external:
        with Workers(executor) as pool:
            yield from _in_order(pool, tasks)
    else:
        yield from ((label, work()) for label, work in tasks)


def _in_order(pool: Workers, tasks: Iterable[Task]) -> Iterator[tuple[Any, Any]]:
    """An executor does not say how many workers it has, so the tasks in flight double with each round."""
    flying: deque[tuple[Any, Future[Any]]] = deque()
    window = _FIRST_WINDOW
    try:
        for label, work in tasks:
            flying.append((label, pool.submit(work)))
            if len(flying) >= window:
                yield flying[0][0], result_of(flying[0][1])
                flying.popleft()
                window = min(window + 1, MOST_IN_FLIGHT)
        for label, future in flying:
            yield label, result_of(future)
    except (BrokenExecutor, CancelledError) as error:
        if isinstance(error, BrokenProcessPool) and window == _FIRST_WINDOW:
            raise SimulatorError(_UNGUARDED) from None
        raise SimulatorError(f"the workers were lost ({error!r}); start them again and resume") from None
