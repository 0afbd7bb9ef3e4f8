"""Reading a schedule of gain, bias or noise from a design."""

from dataclasses import replace
from typing import Any

from hopfield_vlsi.core.arrays import Array, numbers
from hopfield_vlsi.core.schedule import Schedule
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.headings import in_si
from hopfield_vlsi.files.section import Section, inline
from hopfield_vlsi.files.table import Table


def read_schedule(section: Section, key: str, unit: str) -> Schedule:
    """Return a constant, rows of ``[time, value ...]`` inline or in a file, or a sub-table's schedule."""
    value = section.entries[key]
    if isinstance(value, dict):
        return _from_keys(section.section(key), unit)
    with section.located(key):
        if section.is_file(key):
            return _from_columns(*_file_columns(section.table(key), unit))
        if _is_rows(value):
            return _from_columns(
                inline([row[0] for row in value], "s"), inline([row[1:] for row in value], unit)
            )
        return Schedule.constant(inline(value, unit))


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, list) and row for row in value)


def _file_columns(table: Table, unit: str) -> tuple[Array, Array]:
    if table.row_labels:
        raise InputError(f"a row begins with {table.row_labels[0]!r}; begin it with a number of seconds")
    times = replace(table.columns(slice(1)), titles=())
    return in_si(times, "s").values[:, 0], in_si(table.columns(slice(1, None)), unit).values


def _from_columns(times: Array, values: Array) -> Schedule:
    if not values.size:
        raise InputError("each row of a schedule is a time and then a value, or one value per neuron")
    return Schedule(times, values[:, 0] if values.shape[1] == 1 else values)


def _from_keys(section: Section, unit: str) -> Schedule:
    section.allow("times", "values", "from", "to", "duration")
    with section.located():
        if "times" in section or "values" in section:
            section.allow("times", "values")
            return Schedule(section.vector("times", "s"), section.vector("values", unit))
        ends = section.quantity("from", unit), section.quantity("to", unit)
        duration = numbers("duration", section.quantity("duration", "s"), "positive")
        return Schedule.geometric(*ends, float(duration))
