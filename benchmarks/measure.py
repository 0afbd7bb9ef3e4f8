"""Wall time and peak memory of a fresh process."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

COMMAND = str(Path(sys.executable).with_name("hopfield-vlsi"))


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def measure(*command, folder=None, repeats=1):
    """Return the quickest of `repeats` runs. The memory is that of the largest process, children included."""
    costs = []
    for _ in range(repeats):
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            stdin=subprocess.DEVNULL,
            text=True,
        )
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1, 3) or "Traceback" in output:
            raise RuntimeError(f"{command} failed: {output[-2000:]}")
        costs.append(Cost(time.perf_counter() - started, usage.ru_maxrss / 1024, output))
    return min(costs)
