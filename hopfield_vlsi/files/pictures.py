"""Pixels from text art and from images."""

from itertools import groupby
from pathlib import Path

import numpy as np
lazy from PIL import Image

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.problems.memory import MAX_PIXELS

_PIXELS = dict.fromkeys("#Xx*@+1█■", 1.0) | dict.fromkeys(".-_0Oo·□ ", 0.0) | {"?": np.nan}
Block = list[tuple[int, str]]


def parse_art(text: str) -> Array:
    """Return pictures drawn in characters and parted by empty lines, shape (P, height, width)."""
    blocks = [rows for block in blocks_of(text) if (rows := _without_caption(block))]
    if not blocks:
        raise InputError("no picture was found; draw each with # and . and leave an empty line between them")
    # Spaces are the background only where nothing else is; otherwise they just spread the pixels out.
    spaced = not any(
        _PIXELS.get(mark) == 0 for block in blocks for _, row in block for mark in row.replace(" ", "")
    )
    width = max(len(row) for block in blocks for _, row in block)
    blocks = [
        [(k, row.ljust(width) if spaced else "".join(row.split())) for k, row in block] for block in blocks
    ]
    height, width = len(blocks[0]), len(blocks[0][0][1])
    check_pixels(width)
    for block in blocks:
        if len(block) != height:
            raise InputError(
                f"the picture at line {block[0][0]} has {len(block)} rows and the first has {height}; "
                "make them equal"
            )
        for line, row in block:
            if strange := set(row) - _PIXELS.keys():
                raise InputError(
                    f"line {line} holds {min(strange)!r}; draw with # and . and mark unknown pixels ?"
                )
            if len(row) != width:
                raise InputError(
                    f"line {line} has {len(row)} pixels and the first row has {width}; make them equal"
                )
    return np.array([[[_PIXELS[mark] for mark in row] for _, row in block] for block in blocks])


def read_image(file: Path) -> Array:
    """Return an image as one pattern, in which the pixels darker than its middle grey are on."""
    try:
        with Image.open(file) as image:
            check_pixels(image.width * image.height)
            if image.has_transparency_data:
                paper = Image.new("RGBA", image.size, "white")
                grey = np.asarray(Image.alpha_composite(paper, image.convert("RGBA")).convert("F"))
            else:
                grey = np.asarray(image.convert("F"))
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"this is not a readable image ({error}); save it again as PNG") from None
    return 1.0 * (grey < ((grey.min() + grey.max()) / 2 if np.ptp(grey) else 128))[None]


def check_pixels(pixels: int) -> None:
    if pixels > MAX_PIXELS:
        raise InputError(f"it has {pixels:,} pixels and the limit is {MAX_PIXELS:,}; shrink it")


def blocks_of(text: str) -> list[Block]:
    """Return each run of filled lines, with the lines' numbers."""
    lines = enumerate((line.rstrip() for line in text.split("\n")), 1)
    return [list(block) for filled, block in groupby(lines, key=lambda line: bool(line[1])) if filled]


def _without_caption(block: Block) -> Block:
    """Drop the lines of words above a picture, and a name such as X or 1 that could pass for a pixel."""
    while block and 2 * sum(mark not in _PIXELS for mark in block[0][1]) >= min(len(block[0][1]), 4):
        block = block[1:]
    named = len(block) > 1 and block[0][1].isalnum() and len(block[0][1]) == 1 < len(block[1][1])
    return block[1:] if named else block
