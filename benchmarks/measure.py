"""Wall time and peak memory of a fresh process."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

COMMAND = str(Path(sys.executable).with_name("hopfield-vlsi"))
# A child's peak memory starts from its parent's, so a small process stands between.
LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:])
seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, seconds, usage.ru_maxrss, file=sys.stderr)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def measure(*command, folder=None, repeats=1):
    """Return the quickest of `repeats` runs. The memory is that of the largest process, children included."""
    costs = []
    for _ in range(repeats):
        launch = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
        done = subprocess.run(launch, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL, text=True)
        status, seconds, kilobytes = map(float, done.stderr.split()[-3:])
        if status not in (0, 1, 3) or "Traceback" in done.stderr:
            raise RuntimeError(f"{command} failed: {done.stderr[-2000:]}")
        costs.append(Cost(seconds, kilobytes / 1024, done.stdout))
    return min(costs)
