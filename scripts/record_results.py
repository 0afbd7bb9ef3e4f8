"""Record every example's JSON results in tests/records, which a test then holds the package to."""

import json
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

from hopfield_vlsi import load
from hopfield_vlsi.cli.app import run
from scripts.write_netlists import ROOT, examples

# These follow the simulator's version, the processor's rounding, or the order of equal poles.
_UNSTEADY = {"versions", "max_error", "worst", "local_error", "numerical_floor", "netlist_sha256", "reason"}
_UNSTEADY |= {"poles_at_start", "poles_at_equilibrium", "neuron_model"}


def record_of(design: Path) -> Path:
    return ROOT / "tests" / "records" / f"{design.stem}.json"


def results(design: Path) -> dict:
    commands = {"verify": [], "simulate": ["--engine", "fast"]}
    if load(design).hardware.effects("random"):
        commands["yield"] = ["--chips", "64", "--replay", "0"]
    return {name: _printed([name, str(design), *more, "--json"]) for name, more in commands.items()}


def _printed(command: list[str]) -> dict:
    with redirect_stdout(StringIO()) as printed:
        run(command)
    return json.loads(
        printed.getvalue(),
        parse_float=lambda number: float(f"{float(number):.6g}"),
        object_hook=lambda entries: {key: entries[key] for key in entries if key not in _UNSTEADY},
    )


if __name__ == "__main__":
    for design in examples():
        lines = (f"{json.dumps(name)}: {json.dumps(result)}" for name, result in results(design).items())
        record_of(design).write_text("{\n" + ",\n".join(lines) + "\n}\n")
