"""Linear programs from MPS and CPLEX LP files, which HiGHS parses, and from tables."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy import sparse
lazy import highspy

from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.limits import check_shape
from hopfield_vlsi.files.tables import delimited_text, read_table, suffix_of
from hopfield_vlsi.files.text import located
from hopfield_vlsi.problems.lp import LinearProgram

MAX_PROGRAM_BYTES = 50_000_000
_FLAGS = re.IGNORECASE | re.MULTILINE
_MPS = re.compile(r"^ROWS *\n\s++[NLGE]\s", _FLAGS)
_LP = re.compile(r"^[ \t]*+(?:subject to|such that|s\.t\.|st)(?![\w,;])", _FLAGS)
# HiGHS takes no notice of MAXIMIZE on the line of OBJSENSE.
_MAXIMISED = re.compile(r"^OBJSENSE\s++MAX", _FLAGS)
_PULP_MAXIMISED = re.compile(r"^\*SENSE: ?MAX", _FLAGS)
_OBJECTIVE_NAME = re.compile(r"^OBJNAME\s++(\S+)", _FLAGS)
_FIRST_FREE_ROW = re.compile(r"^[ \t]++N[ \t]++(\S+)", _FLAGS)
_LISTED_NAMES = 5


def read_lp(path: str | Path, **settings: Any) -> LinearProgram:
    """Read an MPS file, a CPLEX LP file, or a table of ``c 0`` above rows of ``a_ub b_ub``.

    `settings` are those of `LinearProgram`. `maximize` overrides the file's own direction.

    Returns
    -------
    LinearProgram
        With the variables' `names` and the objective's `offset`, where the file has them.

    Examples
    --------
    >>> np.savetxt("plan.lp", ["maximize", "3 x + 2 y", "subject to", "x + y <= 4", "end"], "%s")
    >>> program = hv.read_lp("plan.lp")
    >>> program.names, program.exact
    (('x', 'y'), ('optimal', 12.0))
    """
    with located(path):
        suffix = suffix_of(path)
        text = delimited_text(path, MAX_PROGRAM_BYTES) or ""
        if suffix == ".mps" or _MPS.search(text):
            return LinearProgram(**_from_mps(text, "maximize" in settings) | settings)
        if suffix == ".lp" or (_LP.search(text) and re.search(r"^[ \t]*+end\s*+\Z", text, _FLAGS)):
            return LinearProgram(**_arguments(_parsed(text, ".lp")) | settings)
        return LinearProgram(*_tableau(read_table(path).values), **settings)


def _tableau(values: Array) -> tuple[Array, Array, Array]:
    if min(values.shape) < 2 or values[0, -1] != 0:
        raise InputError(
            "give the objective's coefficients and a 0 in the first row, "
            "then each constraint's coefficients and its upper limit"
        )
    return values[0, :-1], values[1:, :-1], values[1:, -1]


def _from_mps(text: str, has_direction: bool) -> dict[str, Any]:
    if _PULP_MAXIMISED.search(text) and not (has_direction or _MAXIMISED.search(text)):
        raise InputError(
            "under the comment *SENSE:Maximize, PuLP 3 writes the objective as it is and PuLP 4 negates it; "
            "give --maximize for the first or --minimize for the second, or set maximize"
        )
    named, first = _OBJECTIVE_NAME.search(text), _FIRST_FREE_ROW.search(text)
    if named and first and named[1] != first[1]:
        raise InputError(f"OBJNAME chooses {named[1]!r:.40}; make it the first row of type N")
    program = _arguments(_parsed(text, ".mps"))
    for name, (low, high) in zip(program["names"], program["bounds"], strict=True):
        if high < 0 == low:
            raise InputError(
                f"{name!r:.40} has a negative upper bound, which to some solvers lifts its lower bound of 0; "
                "state that bound, with MI or LO"
            )
    return program | {"maximize": bool(_MAXIMISED.search(text)) or program["maximize"]}


def _parsed(text: str, suffix: str) -> Any:
    """Return HiGHS's model. It carries on past what it ignores, so such a warning is an error here."""
    solver, log = highspy.Highs(), list[str]()
    solver.setOptionValue("log_to_console", False)
    solver.setOptionValue("small_matrix_value", 1e-12)
    solver.cbLogging.subscribe(lambda event: log.append(event.message))
    with TemporaryDirectory() as folder:
        copy = Path(folder, f"program{suffix}")
        copy.write_text(text, encoding="utf-8")
        status = solver.readModel(str(copy))
    faults = [line for line in log if re.match("ERROR|WARNING.*ignor", line)]
    if faults or status == highspy.HighsStatus.kError:
        fault = next(iter(faults), ": it is damaged")
        cause = " ".join(fault.partition(":")[2].partition("\n")[0].replace(str(copy), "it").split())
        place = "".join(f"line {line}: " for line in re.findall(r"--> .*:(\d+):\d+", fault)[:1])
        kind = "an MPS file" if suffix == ".mps" else "an LP file in CPLEX's format"
        raise InputError(f"{place}{cause!r:.200}, says HiGHS; correct that, as it must be {kind}")
    return solver.getModel()


def _arguments(model: Any) -> dict[str, Any]:
    lp, names = model.lp_, list(model.lp_.col_names_)
    kinds = zip(names, lp.integrality_, strict=False)
    if discrete := [name for name, kind in kinds if kind != highspy.HighsVarType.kContinuous]:
        listed = ", ".join(f"{name!r:.40}" for name in discrete[:_LISTED_NAMES])
        more = ", ..." * (len(discrete) > _LISTED_NAMES)
        raise InputError(
            f"it has integer or semi-continuous variables ({listed}{more}), and the circuit's are "
            "continuous; relax them, or state a 0/1 problem as constrained"
        )
    if np.any(model.hessian_.value_):
        raise InputError("its objective has quadratic terms; give a linear one")
    check_shape(shape := (lp.num_row_, lp.num_col_))
    stored = lp.a_matrix_
    rows = sparse.csc_array((stored.value_, stored.index_, stored.start_), shape, dtype=float).toarray()
    low, high = np.array(lp.row_lower_), np.array(lp.row_upper_)
    equal = low == high
    below, above = np.isfinite(high) & ~equal, np.isfinite(low) & ~equal
    return {
        "c": lp.col_cost_,
        "a_ub": np.vstack([rows[below], 0 - rows[above]]),
        "b_ub": np.concatenate([high[below], 0 - low[above]]),
        "a_eq": rows[equal],
        "b_eq": high[equal],
        "bounds": np.column_stack([lp.col_lower_, lp.col_upper_]),
        "maximize": lp.sense_ == highspy.ObjSense.kMaximize,
        "offset": lp.offset_,
        "names": names,
    }
