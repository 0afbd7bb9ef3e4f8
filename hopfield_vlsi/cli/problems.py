"""A problem from a data file and options, or from a design in its place."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from hopfield_vlsi.core.design import Design
from hopfield_vlsi.core.problem import Problem
from hopfield_vlsi.engines.registry import DIGITAL_ENGINES
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.design import load
from hopfield_vlsi.files.text import located

_CIRCUIT_OPTIONS = ("anneal", "noise", "formulation")


def design_in(
    file: Path,
    kind: type[Problem],
    build: Callable[..., Problem],
    options: dict[str, Any],
    engine: str = "fast",
) -> Design:
    """Load a design that holds a problem of that `kind`, or `build` one from the `options` given.

    Options that shape the circuit's run are refused for a digital `engine`, which would ignore them.
    """
    given = {name: value for name, value in options.items() if value is not None}
    if engine in DIGITAL_ENGINES and (ignored := [name for name in _CIRCUIT_OPTIONS if name in given]):
        raise InputError(
            f"--{ignored[0]} shapes the circuit, and {engine} is a digital model with a schedule of its own; "
            "leave it out, or choose fast, ode or ngspice"
        )
    with located(file):
        if file.suffix.lower() != ".toml":
            return Design(build(**given), name=file.name)
        if given:
            raise InputError(
                f"a design states its own problem; set {next(iter(given))} in its [problem] section"
            )
        design = load(file)
        if not isinstance(design.problem, kind):
            raise InputError("its [problem] is not of this command's kind; run it with simulate")
        return design
