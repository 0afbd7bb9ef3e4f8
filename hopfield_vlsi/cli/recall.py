"""The ``recall`` command."""

from pathlib import Path
from typing import Any, Literal

from hopfield_vlsi.cli.problems import design_in
from hopfield_vlsi.cli.shared import DEFAULT_OUTPUT, Output, Seed
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.patterns import Layout, read_cues, read_patterns
from hopfield_vlsi.problems.memory import Memory
from hopfield_vlsi.studies import recall as studies


def recall(
    patterns: list[Path],
    /,
    *,
    cue: Path | None = None,
    rule: Literal["hebb", "projection"] | None = None,
    noise: float | None = None,
    layout: Layout | None = None,
    curves: bool = False,
    trials: int | None = None,
    engine: str | None = None,
    seed: Seed = 0,
    output: Output = DEFAULT_OUTPUT,
) -> int:
    """Recall stored patterns from noisy cues. The exit status is 1 if any cue leads elsewhere.

    Parameters
    ----------
    patterns
        Tables, text art, images or a folder of images; or one design (.toml).
    cue
        A file of cues. By default each stored pattern is one, with noise.
    rule
        By default hebb. Patterns that resemble each other need projection.
    noise
        The share of each cue's pixels to flip; by default 0.1, or none with --cue.
    layout
        Whether a table's patterns are its rows, its columns or blocks of rows.
    curves
        Measure the recall rate against noise and load instead.
    trials
        Cues for each point of those curves; by default 20.
    engine
        ode, fast, ngspice or a digital model, such as discrete. By default ode, and fast for the curves.
    """

    def build(cue: Path | None = None, layout: Layout | None = None, **settings: Any) -> Memory:
        stored = read_patterns(patterns, layout)
        return Memory(
            stored, None if cue is None else read_cues(cue, stored.shape[1:]), seed=seed, **settings
        )

    if len(patterns) > 1 and any(file.suffix.lower() == ".toml" for file in patterns):
        raise InputError("a design names its own patterns; give one design, or files of patterns")
    if curves and (cue or noise is not None):
        raise InputError("--curves makes its own cues; leave out --cue and --noise")
    if trials is not None and not curves:
        raise InputError("--trials counts the cues at each point of --curves; add that, or leave it out")
    design = design_in(
        patterns[0], Memory, build, {"cue": cue, "rule": rule, "noise": noise, "layout": layout}
    )
    if curves:
        rates = studies.recall_rates(
            design, trials=20 if trials is None else trials, engine=engine or "fast", seed=seed
        )
        return output.emit(rates, seed)
    return output.emit(studies.recall(design, engine or "ode", seed), seed)
