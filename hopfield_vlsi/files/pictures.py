"""Pixels from text art and from images."""

from itertools import dropwhile, groupby
from pathlib import Path

import numpy as np
lazy from PIL import Image

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.doubts import ask, assumes
from hopfield_vlsi.files.limits import check_shape
from hopfield_vlsi.problems.memory import MAX_PIXELS

_PIXELS = dict.fromkeys("#Xx*@+1█■", 1.0) | dict.fromkeys(".-_0Oo·□ ", 0.0) | {"?": np.nan}
Block = list[tuple[int, str]]


def parse_art(text: str) -> Array:
    """Return pictures drawn in characters and parted by empty lines, shape (P, height, width)."""
    blocks = _drawn(blocks_of(text))
    if not blocks:
        raise InputError("no picture was found; draw each with # and . and leave an empty line between them")
    # Spaces are the background only where nothing else is; otherwise they just spread the pixels out.
    rows = [row for block in blocks for _, row in block]
    spaced = not any(_PIXELS.get(mark) == 0 for row in rows if len(row) > 1 for mark in set(row) - {" "})
    width = max(map(len, rows))
    if spaced:
        blocks = _with_blank_rows(text, blocks)
    blocks = _without_names(blocks, spaced)
    check_shape((len(rows), width if spaced else 1))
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


def _drawn(blocks: list[Block]) -> list[Block]:
    """Drop the lines of words above each picture."""

    def is_caption(line: tuple[int, str]) -> bool:
        return 2 * sum(mark not in _PIXELS for mark in line[1]) >= min(len(line[1]), 4)

    return [rows for block in blocks if (rows := list(dropwhile(is_caption, block)))]


def _with_blank_rows(text: str, blocks: list[Block]) -> list[Block]:
    """Where every row is padded to one width, a line of that many spaces is a row too."""
    lines = text.split("\n")
    padded = {len(lines[at - 1]) for block in blocks for at, row in block if len(lines[at - 1]) > 1}
    if len(padded) != 1:
        return blocks
    width = padded.pop()
    blank = [at for at, line in enumerate(lines, 1) if line == " " * width]
    if blank and "\n\n" not in text.strip("\n"):
        remedy = "draw the background with dots, or empty that line"
        ask(
            f"line {blank[0]} holds only spaces, and may be a row of pixels or part two pictures; {remedy}",
            f"line {blank[0]} of the pictures holds only spaces, and is not read as pixels; {remedy}",
        )
        return blocks
    rows = sorted([*(row for block in blocks for row in block), *((at, "") for at in blank)])
    runs = groupby(enumerate(rows), key=lambda each: each[1][0] - each[0])
    joined = [[row for _, row in run] for _, run in runs]
    return joined if _are_even(joined) else blocks


def _without_names(blocks: list[Block], spaced: bool) -> list[Block]:
    """Drop a name such as X or 1 above a picture. Among spaces, the mark that draws it may be a pixel."""
    named, drawn = [], []
    for block in blocks:
        (_, top), *rest = block
        named.append(rest if rest and top.isalnum() and len(top) == 1 < len(rest[0][1]) else block)
        drawn.append(block if spaced and any(top in row for _, row in rest) else named[-1])
    if named == drawn or not _are_even(named):
        return drawn
    reading = "a lone mark above a picture is read as its name; if it is a pixel, put dots beside it"
    return drawn if _are_even(drawn) and not assumes(reading) else named


def _are_even(blocks: list[Block]) -> bool:
    return len(set(map(len, blocks))) == 1
