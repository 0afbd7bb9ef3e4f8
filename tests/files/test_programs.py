from dataclasses import replace

import numpy as np
import pytest

from hopfield_vlsi import InputError, load, read_lp, solve

# 2 <= x + y <= 4, x - z = 1, y + z >= -3, 0 <= x <= 3, y free, z >= -2.
# 4x + 2y - z + 7 is greatest at (3, 1, 2), where it is 19, and least at (0, 2, -1), where it is 12.
MPS = """\
NAME          TOY
OBJSENSE
    MAX
ROWS
 N  GAIN
 L  CAP
 E  LINK
 G  FLOOR
COLUMNS
    x         GAIN      4.0   CAP       1.0
    x         LINK      1.0
    y         GAIN      2.0   CAP       1.0
    y         FLOOR     1.0
    z         GAIN      -1.0  LINK      -1.0
    z         FLOOR     1.0
RHS
    RHS       GAIN      -7.0  CAP       4.0
    RHS       LINK      1.0   FLOOR     -3.0
RANGES
    RNG       CAP       2.0
BOUNDS
 UP BND       x         3.0
 FR BND       y
 LO BND       z         -2.0
ENDATA
"""
LP = """\
\\* toy *\\
Maximize
 gain: 4 x + 2 y - z + 7
Subject To
 cap: x + y <= 4
 least: x + y >= 2
 link: x - z = 1
 floor: y + z >= -3
Bounds
 x <= 3
 y free
 z >= -2
End
"""
NO_SENSE = MPS.replace("OBJSENSE\n    MAX\n", "")


def test_a_small_mps_file(command, samples):
    result = command("lp", samples / "small.mps")
    assert result["names"] == ["X", "Y"]
    assert [result["objective"], *result["x"]] == pytest.approx([-8, 0, 4], abs=1e-2)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (MPS, "p.mps"),
        (MPS, "netlib"),
        (MPS.replace("\n", "\r\n").encode("utf-16"), "P.MPS"),
        (MPS.replace("OBJSENSE\n    MAX", "OBJSENSE MAXIMIZE"), "p.mps"),
        (LP, "p.lp"),
        (LP, "p.txt"),
    ],
    ids=range(6),
)
def test_ranges_bounds_direction_and_offset(write, text, name):
    path = write(text, name)
    assert read_lp(path).exact == ("optimal", pytest.approx(19))
    assert read_lp(path, maximize=False).exact == ("optimal", pytest.approx(12))
    assert read_lp(path).bounds.tolist() == [[0, 3], [-np.inf, np.inf], [-2, np.inf]]


def test_the_circuit_solves_a_file_and_a_design_names_one(command, write):
    result = command("lp", write(NO_SENSE, "p.mps"), "--maximize")
    assert [result["objective"], *result["x"]] == pytest.approx([19, 3, 1, 2], rel=1e-2)
    problem = load(write('[problem]\nkind = "lp"\nfile = "p.mps"\ntau = "2us"', "p.toml")).problem
    assert (problem.exact[1], problem.tau) == (pytest.approx(12), 2e-6)


def test_pulps_comment_does_not_settle_the_direction(command, write):
    path = write("*SENSE:Maximize\n" + NO_SENSE, "pulp.mps")
    assert "--maximize for the first or --minimize" in command("lp", path, status=2)["error"]
    assert command("lp", path, "--minimize")["objective"] == pytest.approx(12, rel=1e-2)


def test_a_large_offset_does_not_excuse_a_wrong_point(write):
    problem = read_lp(write(LP.replace("+ 7", "+ 7e6"), "p.lp"))
    answer = solve(problem, "ode").best
    assert answer.objective == pytest.approx(7e6 + 12, abs=0.2)
    assert problem.is_right(answer)
    assert not problem.is_right(replace(answer, x=np.array([1.0, 1, 0])))


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        (LP.replace("End", "General\n y\nBinary\n z\nEnd"), "p.lp", r"integer .* \('y', 'z'\)"),
        (MPS.replace(" FR BND       y", " BV BND       y"), "p.mps", r"integer .* \('y'\)"),
        (LP.replace("+ 7", "- [ x^2 ] / 2"), "p.lp", "quadratic"),
        (LP.replace("x + y <= 4", "x + y + 1 <= 4"), "p.lp", "line 5: .*constant"),
        (LP[:-4], "p.lp", "expected `end`"),
        ("max: 3x + 2y;\nc1: x + y <= 4;\n", "p.lp", "CPLEX"),
        (MPS.replace("4.0   CAP", "4.0   CUP"), "p.mps", "CUP"),
        (MPS.replace("-1.0  LINK", "-1,5  LINK"), "p.mps", "-1,5"),
        (MPS.replace("x         3.0", "x         -3.0"), "p.mps", "'x' has a negative upper bound"),
        (MPS.replace("ROWS\n N  GAIN", "OBJNAME\n    GAIN\nROWS\n N  LOSS\n N  GAIN"), "p.mps", "OBJNAME"),
        (MPS.partition("BOUNDS")[0], "p.mps", "HiGHS"),
        ("", "p.lp", "at least one variable"),
    ],
    ids=range(12),
)
def test_what_the_circuit_cannot_solve_or_highs_would_pass_over(write, capfd, text, name, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read_lp(write(text, name))
    assert capfd.readouterr() == ("", "")
