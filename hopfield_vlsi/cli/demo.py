"""The ``demo`` command."""

from pathlib import Path
from typing import Annotated

import numpy as np
from cyclopts import Parameter

from hopfield_vlsi.cli.shared import Json, Output, Seed
from hopfield_vlsi.core.design import Design
from hopfield_vlsi.files.output import write_text
from hopfield_vlsi.pages.page import Section
from hopfield_vlsi.problems.memory import Memory
from hopfield_vlsi.verification.verify import verify

_GLYPHS = ("#..# .##. .##. #..#", "#### .... #### ....", "##.. ##.. ##.. ##..")
_FLIPPED = [1, 10]


def demo(
    *,
    folder: Annotated[Path, Parameter(name=["--output", "-o"])] = Path("demo"),
    seed: Seed = 0,
    json: Json = False,
) -> int:
    """Verify a 16-neuron memory that recalls a damaged pattern, and write its netlist and figure.

    Parameters
    ----------
    folder
        Where memory.cir and memory.png go.
    """
    patterns = np.array(
        [[1 if pixel == "#" else -1 for pixel in glyph.replace(" ", "")] for glyph in _GLYPHS]
    )
    cue = patterns[0].copy()
    cue[_FLIPPED] *= -1
    result = verify(Design(Memory(patterns, cue), name="memory"), seed=seed)
    files = {"netlist": write_text(folder / "memory.cir", result.deck), "figure": folder / "memory.png"}
    summary = result.summary() | {kind: str(path) for kind, path in files.items()}
    wrote = Section(notes=[f"\nWrote {files['netlist']} and {files['figure']}"])
    return Output(json=json, figure=files["figure"]).emit(result, seed, summary, wrote)
