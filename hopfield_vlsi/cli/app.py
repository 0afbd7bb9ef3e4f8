"""The ``hopfield-vlsi`` command. Each subcommand loads only when it is run."""

import atexit
import gc
import json
import os
import shlex
import sys
from collections.abc import Sequence
from contextvars import ContextVar
from functools import cache
from io import TextIOWrapper
from typing import Annotated

lazy from cyclopts import App, CycloptsError, Parameter

from hopfield_vlsi import __version__
from hopfield_vlsi.cli.interrupts import ending_on_signals
from hopfield_vlsi.errors import HopfieldError, InputError
lazy from hopfield_vlsi.core.workers import ngspice_timeout
lazy from hopfield_vlsi.files.output import sparing_inputs

COMMAND_LINE: ContextVar[str | None] = ContextVar("the command being run", default=None)
_CLOSED_PIPE = 141  # what a shell reports after SIGPIPE
_STATUSES = "Exit status: 0 done or pass, 1 fail, 2 bad input, 3 inconclusive, 4 simulator trouble."
_TIMEOUT = "Seconds that each run of ngspice may take. By default a run is stopped only when it stalls."
COMMANDS = {
    "demo": ("demo:demo", "Verify a small associative memory, and write its netlist and figure."),
    "netlist": ("netlist:netlist", "Write a design's SPICE netlist."),
    "simulate": ("simulate:simulate", "Run a design once, in ngspice or as an ODE."),
    "verify": ("verify:verify", "Check that ngspice matches the ODE and that the chip works."),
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


@cache
def _parser() -> App:
    """Made on first use, so that Ctrl-C is in hand before any library loads."""
    app = App(
        name="hopfield-vlsi",
        help="Validate analog Hopfield circuits: weights in, netlist out, ngspice checked against SciPy.",
        help_epilogue=_STATUSES,
        version=__version__,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    for order, (name, (target, summary)) in enumerate(COMMANDS.items()):
        app.command(f"hopfield_vlsi.cli.{target}", name=name, help=summary, sort_key=order)

    @app.meta.default
    def command(
        *words: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)],
        timeout: Annotated[float | None, Parameter(help=_TIMEOUT, group="Every command")] = None,
    ) -> int:
        if timeout is not None and not timeout > 0:
            raise InputError(f"--timeout is {timeout:g}; give a positive number of seconds")
        with ngspice_timeout(timeout):
            return app(words, exit_on_error=False, print_error=False) or 0

    return app.meta


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    COMMAND_LINE.set(shlex.join(["hopfield-vlsi", *map(str, arguments)]))
    try:
        with sparing_inputs():
            return _parser()(arguments, exit_on_error=False, print_error=False) or 0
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
    try:
        with ending_on_signals():
            status = run(sys.argv[1:])
            print(end="", flush=True)
    except OSError as error:
        # Python flushes once more as it exits, and would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = _CLOSED_PIPE if isinstance(error, BrokenPipeError) else _refuse(str(error), 2, [])
    sys.exit(status)
