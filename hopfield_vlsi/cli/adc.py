"""The ``adc`` command."""

from pathlib import Path

from hopfield_vlsi.cli.problems import design_in
from hopfield_vlsi.cli.shared import DEFAULT_OUTPUT, Engine, Output, Seed
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.engines.registry import CIRCUIT_ENGINES
from hopfield_vlsi.engines.solve import solve
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.problems.adc import ADC
from hopfield_vlsi.studies.stimuli import stimulated
from hopfield_vlsi.studies.transfer import transfer_curve


def adc(
    design: Path | None = None,
    *,
    bits: int | None = None,
    input: float | None = None,
    points_per_code: int = 1,
    engine: Engine = "fast",
    seed: Seed = 0,
    output: Output = DEFAULT_OUTPUT,
) -> int:
    """Run the A/D converter over every code, with and without its reset. A wrong code gives exit status 1.

    Parameters
    ----------
    design
        A design (.toml), for a converter with imperfect hardware.
    bits
        By default 4.
    input
        Convert only this input, in LSB.
    points_per_code
        Inputs within each code's step.
    """
    if design is None:
        loaded = Design(ADC() if bits is None else ADC(bits))
    elif design.suffix.lower() != ".toml":
        raise InputError(f"{design} is not a design; name a .toml file, or give --bits")
    else:
        loaded = design_in(design, ADC, ADC, {"bits": bits})
    if input is None:
        return output.emit(
            transfer_curve(loaded, engine, points_per_code, engine in CIRCUIT_ENGINES, seed), seed
        )
    assert isinstance(loaded.problem, ADC)
    solution = solve(stimulated(loaded, loaded.problem.with_input(input)), engine, 1, seed)
    (answer,) = solution.answers
    return output.emit(
        solution, seed, {"engine": engine, **answer.summary(), "right": solution.problem.is_right(answer)}
    )
