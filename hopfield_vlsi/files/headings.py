"""Units that a table states once, in a heading such as ``bias (uA)``, for all the bare numbers below."""

import re
from collections.abc import Iterable
from dataclasses import replace
from unicodedata import normalize

import numpy as np

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.quantities import is_unit, measures, quantity
from hopfield_vlsi.files.table import Table

_BRACKETED = re.compile(r"[(\[]\s*(?:in )?([^()\[\]]+?)\s*[)\]]")
_LAST_WORD = re.compile(r"(?:[_/:,] ?|\bin |^\W*(?:[^\W\d]\w* )?)([^\W\d_]{2,}|(?<=\bin )%)\W*$")
# "Sparsity (%): 20" speaks of its own number, and not of those below.
_OWN_VALUE = re.compile(r"[)\]] ?[:=,;]? ?[-+.]*\d[-+.,\deE]*$")
_MID_SENTENCE = re.compile(r"\bin ([^\W\d_]{2,}) +\w")
_FACTOR = re.compile(r"[x*\N{MULTIPLICATION SIGN}] ?\d.*|(1[eE]|10\^)[-+]?\d+ ?\D*")
# One letter in brackets is more often a symbol or an index, as in "weights (W)" or "b[n]".
_LONE_PREFIX = re.compile(r" [(\[]([kKMmu\N{GREEK SMALL LETTER MU}np])[)\]]")


def in_si(table: Table, unit: str | None) -> Table:
    """Return the table with its bare numbers converted to `unit` from the one that its headings state.

    A column's own heading comes before the titles. A cell with a suffix of its own is left as it is.
    """
    titles = table.titles + (table.row_labels or ()) * (len(table.values) == 1)
    if unit is None or not (titles or table.column_labels):
        return table
    values = table.values.copy()
    stated = [_stated([label], unit) for label in table.column_labels or [""] * values.shape[1]]
    shared = None if all(stated) else _stated(titles, unit)
    for k, own in enumerate(stated):
        if word := own or shared:
            bare = slice(None) if table.suffixed is None else ~table.suffixed[:, k]
            values[bare, k] = _converted(values[bare, k], word, unit)
    return replace(table, values=values)


def without_unit(heading: str) -> str:
    return _BRACKETED.sub("", heading).strip()


def _converted(values: Array, word: str, unit: str) -> Array:
    if word.lower() == "db":
        return 10 ** (values / 20)
    worth = quantity(f"1{word}", unit)
    # Dividing by 1e12 rounds once, and multiplying by 1e-12 twice.
    return values * worth if worth >= 1 else values / np.round(1 / worth)


def _stated(headings: Iterable[str], unit: str) -> str | None:
    """Return the one spelling of `unit` in the headings, if there is any."""
    words = [word for heading in headings for word in _unit_words(heading, unit)]
    found = {quantity(f"1{word}", unit): word for word in words if measures(word, unit)}
    if len(found) > 1:
        raise InputError(f"its headings say {' and '.join(found.values())}; keep one of them")
    if words and not found:
        wanted = f"in {unit}" if unit else "pure numbers; parts with units go under [circuit]"
        raise InputError(f"a heading says {words[0]}, but these values must be {wanted}")
    return next(iter(found.values()), None)


def _unit_words(written: str, unit: str) -> list[str]:
    """Return the units, of any kind, that a heading states for the numbers below it."""
    heading = " ".join(normalize("NFKC", written).split())
    bracketed = [word for word in _BRACKETED.findall(heading) if len(word) > 1 or word == "%"]
    # Two capitals alone are a name, such as PA.
    last = [word for word in _LAST_WORD.findall(heading) if not (word == heading and word.isupper())]
    prefixes = _LONE_PREFIX.findall(heading) if unit else []
    words = [*filter(is_unit, bracketed), *(word for word in last + prefixes if measures(word, unit))]
    doubtful = _MID_SENTENCE.findall(heading)
    if _OWN_VALUE.search(heading):
        words, doubtful = [], doubtful + words
    scaling = (w for w in doubtful if unit and measures(w, unit) and quantity(f"1{w}", unit) != 1)
    for word in (*filter(_FACTOR.fullmatch, bracketed), *scaling):
        raise _unclear(heading, word, unit)
    return words


def _unclear(heading: str, word: str, unit: str) -> InputError:
    example = f"value (m{unit})" if unit else "value (%)"
    return InputError(
        f"cannot tell whether {word} in {heading!r:.60} scales the numbers; "
        f"delete it, or state their unit as {example}"
    )
