"""Patterns and cues for a memory: which reader a file takes, and how its rows are laid out."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from hopfield_vlsi.core.arrays import Array, dimensions
from hopfield_vlsi.errors import InputError, unknown
from hopfield_vlsi.files.doubts import ask
from hopfield_vlsi.files.literals import is_literal, literal_array
from hopfield_vlsi.files.pictures import blocks_of, check_pixels, parse_art, read_image
from hopfield_vlsi.files.table import Table
from hopfield_vlsi.files.tables import delimited_text, is_text, read_table, suffix_of
from hopfield_vlsi.files.text import existing, located, read_text

Layout = Literal["rows", "columns", "pictures"]
Paths = str | Path | Sequence[str | Path]
MAX_TEXT_BYTES = 50_000_000
IMAGE_SUFFIXES = (".png", ".bmp", ".gif", ".jpg", ".jpeg", ".pbm", ".pgm", ".ppm", ".tif", ".tiff", ".webp")
# A row of marks of which some are not background, or a row of bits or signs with nothing between them.
_ART_LINE = re.compile(r"(?=.*[#Xx*@█■?])[-#Xx*@█■?Oo·□._ ]+|[-+?]{3,}|[01?]{2,}")
_STROKES = re.compile(r" *1[1 ]*")
_TABLE_LINE = re.compile(r"\d[\"']?[ \t,;|]+[\"']?[-+]?\d")


def read_patterns(paths: Paths, layout: Layout | None = None) -> Array:
    """Read a memory's patterns from tables, text art, images or folders of them.

    A table holds one pattern a row. Where its shape suggests otherwise, `layout` must say.

    Returns
    -------
    (P, N) or (P, height, width) array
        The pixels, with NaN for a ``?``.

    Examples
    --------
    >>> np.savetxt("bars.txt", ["##..", "##..", "", "#.#.", "#.#."], "%s")
    >>> hv.read_patterns("bars.txt").shape
    (2, 2, 4)
    """
    if layout not in (None, *get_args(Layout)):
        raise unknown("layout", layout, get_args(Layout))
    files = _files(paths)
    found = [_read(file, layout) for file in files]
    if layout is None:
        found = _with_pictures(files, found)
    for file, patterns in zip(files, found, strict=True):
        if patterns.shape[1:] != found[0].shape[1:]:
            raise InputError(
                f"{file} holds patterns of {dimensions(patterns.shape[1:])} pixels and {files[0]} of "
                f"{dimensions(found[0].shape[1:])}; make them equal"
            )
    return np.concatenate(found)


def read_cues(paths: Paths, shape: tuple[int, ...]) -> Array:
    """Return cues for patterns of that `shape`, which settles how a table is laid out."""
    values, size = read_patterns(paths, "rows"), np.prod(shape)
    if values.ndim == 3 and len(shape) == 2:
        return values
    if values[0].size == size or values.size == size:
        return values.reshape(-1, size)
    if values.ndim == 2 and len(values) == size:
        return values.T
    return values.reshape(-1, *shape) if values.shape[1:] == shape[1:] and values.size % size == 0 else values


def _files(paths: Paths) -> list[Path]:
    files: list[Path] = []
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        with located(path):
            images = path.is_dir() and sorted(f for f in path.iterdir() if f.suffix.lower() in IMAGE_SUFFIXES)
            if images == []:
                raise InputError("this folder holds no images; name the files of patterns themselves")
        files += images or [path]
    if not files:
        raise InputError("no file of patterns is named; give at least one")
    return files


def _with_pictures(files: list[Path], found: list[Array]) -> list[Array]:
    """Take square tables in several files for one picture each, and ask about any other that may be one."""
    tables = {file: each.shape for file, each in zip(files, found, strict=True) if each.ndim == 2}
    if len(files) > 1 and all(rows == columns > 1 for rows, columns in tables.values()):
        return [each[None] if each.ndim == 2 else each for each in found]
    for file, (rows, columns) in tables.items():
        # As patterns, the rows would be more than so few neurons hold.
        if rows > 1 and len(files) * rows * min(len(files), 2) >= columns:
            with located(file):
                ask(
                    _which_layout(rows, columns),
                    f"{file.name!r} is read as {rows} patterns; if it is one picture, "
                    'set layout to "pictures", and otherwise to "rows"',
                )
            break
    return found


def _which_layout(rows: int, columns: int) -> str:
    return (
        f"it has {rows} rows of {columns} pixels, which may be one picture or several patterns; "
        'set layout to "columns" if each column is a pattern, to "rows" if each row is, or to "pictures"'
    )


def _read(file: Path, layout: Layout | None) -> Array:
    suffix = suffix_of(file)
    with located(file):
        if suffix in IMAGE_SUFFIXES:
            return read_image(existing(file))
        text = delimited_text(file, MAX_TEXT_BYTES)
        if text is None and (stack := _stack(file)) is not None:
            return stack
        if not text or not _is_art(text):
            blocks = blocks_of(text or "")
            heights = [sum(bool(_TABLE_LINE.search(row)) for _, row in block) for block in blocks]
            return _laid_out(_pixels(read_table(file)), list(filter(None, heights)), layout)
        pictures = parse_art(text)
        is_bit_strings = (
            len(pictures) == 1
            and ("0" in text or pictures.all())
            and re.search(r"^[ \t]*[01]{2,}[ \t]*$", text, re.M)
        )
        return _laid_out(pictures[0], [], layout) if is_bit_strings else pictures


def _is_art(text: str) -> bool:
    lines = [line.rstrip() for line in text.split("\n")]
    tabular = [line for line in lines if _TABLE_LINE.search(line)]
    # Ones with no other number among them are strokes, unless they are the even rows of a table.
    if all(map(_STROKES.fullmatch, tabular)) and len(set(filter(_STROKES.fullmatch, lines))) > 1:
        return True
    return sum(bool(_ART_LINE.fullmatch(line.lstrip())) for line in lines) > len(tabular)


def _pixels(table: Table) -> Array:
    """Drop a first column or row that counts past 1, since no pixel does."""
    if table.values[-1, 0] > 1:
        table = table.without_index()
    return (table.without_numbered_header() if table.values[0, -1] > 1 else table).values


def _laid_out(values: Array, heights: list[int], layout: Layout | None) -> Array:
    """Return a table's patterns, given the `heights` of its blocks of rows."""
    rows, columns = values.shape
    in_blocks = len(heights) > 1 and set(heights) == {rows / len(heights)} and heights[0] > 1
    if layout is None and in_blocks:
        raise InputError(
            f"it may hold {len(heights)} pictures of {heights[0]} x {columns} or {rows} patterns; "
            'set layout to "pictures" or "rows"'
        )
    if layout is None and rows > columns > 1:
        raise InputError(_which_layout(rows, columns))
    if layout == "pictures":
        return values.reshape(len(heights) if in_blocks else 1, -1, columns)
    return values.T if layout == "columns" or columns == 1 else values


def _stack(file: Path) -> Array | None:
    """Return a stack of pictures, saved as .npy or printed. Anything else is left to the reader of tables."""
    array = None
    if suffix_of(file) == ".npy":
        path = existing(file)
        with suppress(ValueError, EOFError):
            array = np.load(path, mmap_mode="r", allow_pickle=False)
    elif file.is_file() and is_text(file) and is_literal(text := read_text(file)):
        array = literal_array(text, None, file)
    if not isinstance(array, np.ndarray) or array.ndim != 3 or not array.size:
        return None
    check_pixels(array[0].size)
    return np.array(array)
