"""The ``hopfield-vlsi`` command. Each subcommand loads only when it is run."""

import atexit
import gc
import json
import os
import shlex
import signal
import sys
from collections.abc import Sequence
from contextvars import ContextVar
from io import TextIOWrapper

from cyclopts import App, CycloptsError, Parameter

from hopfield_vlsi import __version__
from hopfield_vlsi.errors import HopfieldError
from hopfield_vlsi.files.output import sparing_inputs

COMMAND_LINE: ContextVar[str | None] = ContextVar("the command being run", default=None)
_CLOSED_PIPE = 141  # what a shell reports after SIGPIPE
COMMANDS = {
    "demo": ("demo:demo", "Verify a small associative memory, and write its netlist and figure."),
    "netlist": ("netlist:netlist", "Write a design's SPICE netlist."),
    "simulate": ("simulate:simulate", "Run a design once, in ngspice or as an ODE."),
    "verify": ("verify:verify", "Check ngspice against the ODE, and give a verdict."),
    "signoff": ("signoff:signoff", "Report stability, settling time and power, without ngspice."),
    "audit": ("audit:audit", "Say whether a netlist drawn elsewhere is the intended network."),
    "yield": ("yield_:yield_", "Estimate the share of chips that work."),
    "sweep": ("sweep:sweep", "Vary one or two design values, or corners."),
    "budget": ("budget:budget", "Find the loosest tolerances that meet a target yield."),
    "characterize": ("characterize:characterize", "Measure a transistor-level neuron and save its model."),
    "tsp": ("tsp:tsp", "Solve a travelling-salesman problem."),
    "maxcut": ("maxcut:maxcut", "Solve a Max-Cut problem."),
    "qubo": ("qubo:qubo", "Solve a QUBO or Ising problem."),
    "recall": ("recall:recall", "Recall stored patterns from noisy cues."),
    "adc": ("adc:adc", "Run the A/D converter."),
    "lp": ("lp:lp", "Solve a linear program."),
    "doctor": ("doctor:doctor", "Show which simulator and libraries were found."),
}

app = App(
    name="hopfield-vlsi",
    help="Validate analog Hopfield circuits: weights in, netlist out, ngspice checked against SciPy.",
    help_epilogue="Exit status: 0 done or pass, 1 fail, 2 bad input, 3 inconclusive, 4 simulator trouble.",
    version=__version__,
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
for order, (name, (target, summary)) in enumerate(COMMANDS.items()):
    app.command(f"hopfield_vlsi.cli.{target}", name=name, help=summary, sort_key=order)


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    COMMAND_LINE.set(shlex.join(["hopfield-vlsi", *map(str, arguments)]))
    try:
        with sparing_inputs():
            return app(arguments, exit_on_error=False, print_error=False) or 0
    except (HopfieldError, CycloptsError) as error:
        return _refuse(str(error), getattr(error, "exit_status", 2), arguments)
    except MemoryError:
        return _refuse("there is not enough memory for this job; make it smaller", 2, arguments)


def _refuse(message: str, status: int, arguments: Sequence[str]) -> int:
    print(f"error: {message}", file=sys.stderr)
    if "--json" in arguments:
        print(json.dumps({"error": message, "exit_status": status}))
    return status


def main() -> None:
    # Loading SciPy and Numba makes many objects and no garbage; sweeping them costs a tenth of a second.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot spell
    # Leaving by an exception lets ngspice be stopped and scratch files be removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        status = run(sys.argv[1:])
        print(end="", flush=True)
    except OSError as error:
        # Python flushes once more as it exits, and would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = _CLOSED_PIPE if isinstance(error, BrokenPipeError) else _refuse(str(error), 2, [])
    sys.exit(status)
