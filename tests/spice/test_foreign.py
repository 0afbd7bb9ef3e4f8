import os

import pytest

from hopfield_vlsi.errors import InputError
from hopfield_vlsi.spice import runner
from hopfield_vlsi.spice.foreign import read_deck, read_library

NOBODY = 65534


@pytest.fixture
def write(tmp_path):
    def write(text, name="top.cir", encoding="utf-8"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return write


@pytest.mark.ngspice
@pytest.mark.parametrize(
    "commands",
    [
        ".control\n{}\n.endc",
        "  .CONTROL\r{}\r.ENDC",
        ".controls\npre_{}\n.endcontrol",
        "*# {}",
        ".control\n.include missing.inc\n{}\n.endc",
    ],
)
def test_commands_in_a_file_or_its_includes_never_run(write, tmp_path, commands):
    commands = commands.format(f"shell touch {tmp_path / 'ran'}")
    write(f"{commands}\nR2 a 0 1k\n", "inner/deep.inc")
    write(".include deep.inc\n", "inner/first.inc")
    deck = read_deck(write(f"*ng_script\nV1 a 0 1\n{commands}\n.include inner/first.inc\n.end\n"))
    assert deck.lines == ["V1 a 0 1", "R2 a 0 1k"]
    assert runner.run(deck.with_analysis(".options filetype=binary\n.op")).vectors(["i(v1)"]) == -1e-3
    assert not (tmp_path / "ran").exists()


def test_analyses_are_removed_and_named(write):
    deck = read_deck(
        write("t\nR1 a 0 1\n.TRAN 1n 1u UIC\n.print tran v(a)\n.options reltol=1 scale=1u\n.end\nR2 a 0 1")
    )
    assert (deck.lines, deck.removed, deck.uic) == (
        ["R1 a 0 1", ".options scale=1u"],
        {".tran", ".print"},
        True,
    )


def test_comments_continuations_and_titles(write):
    text = ".2 of a chip\nR1 a 0 ; first\n* between\n\n+ 1k $ second\n.if(1)\nR2 a 0 1 // third\n.endif\n\x1a"
    assert read_deck(write(text)).lines == ["R1 a 0  1k", ".if(1)", "R2 a 0 1", ".endif"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "latin-1"])
def test_encodings(write, encoding):
    assert read_deck(write("* t\nC1 a 0 1\N{MICRO SIGN}\n", encoding=encoding)).lines == [
        "C1 a 0 1\N{MICRO SIGN}"
    ]


def test_library_sections_and_paths(write):
    library = write(
        ".lib tt\n.param k=1\n.lib 'my.lib' common\n.endl\n.LIB common\n.param c=2\n.ENDL\n", "a b/my.lib"
    )
    write(".param whole=3", "a b/whole.sub")
    deck = read_deck(
        write('t\n.lib "a b\\my.lib" TT\n.lib a b/whole.sub\n.lib C:\\cmp\\standard.mos\nR1 a 0 1')
    )
    assert deck.lines[:3] == [".param k=1", ".param c=2", ".param whole=3"]
    with pytest.raises(InputError, match=r"no \.lib section 'ff'; it has tt, common"):
        read_library(library, "ff")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (".include top.cir", "include cycle: top.cir -> top.cir"),
        (".include gone.inc", "gone.inc: no such file; top.cir includes it"),
        (".include " + "x" * 5000, "cannot read|no such file"),
        (".control\nrun", "line 2: .control has no .endc"),
        ("R1 a 0 `date`", "line 2: a backquote"),
        (".include .", "not a regular file; top.cir includes it"),
        (".model m {kind}", "NAME TYPE"),
        ("1, 2, 3", "not a SPICE statement"),
        ("* only a comment", "has no parts"),
        ("D1 a 0 nope", "line 2: d1 needs a model 'nope'"),
        ("X1 a b nope w=1", "x1 needs a subcircuit 'nope'"),
        (
            ".subckt s a b params: r = 1\nR1 a b 1\n.ends\nX1 a b c s r=2",
            "line 5: x1 connects 3 pins, and s has 2",
        ),
        (".subckt s a\nX1 a s\n.ends\nX1 a s", "contains itself"),
        (".subckt s a\nR1 a 0 1", "line 2: the subcircuit s has no .ends"),
        ("R1 a 0 1\nU1 __U1", "line 3: U1 has no simulation model"),
        ("R1 a 0 1\n*  x1 -  amp  IS MISSING !!!!", "line 3: xschem found no symbol amp for x1"),
        (".lib $NO_SUCH_PDK/a.lib tt", "line 2: the path holds the variable NO_SUCH_PDK, which is not set"),
        ("R1 a 0 1\n.ends", "no .subckt before it"),
    ],
)
def test_refusals_name_the_cause(write, text, words):
    with pytest.raises(InputError, match=words):
        read_deck(write(f"title\n{text}\n"))


@pytest.mark.parametrize("name", ["parts.inc", "standard.mos"])
@pytest.mark.parametrize("closed", ["file", "folder"])
@pytest.mark.parametrize("included", [False, True])
def test_a_file_that_may_not_be_read_is_not_called_missing(
    write, tmp_path, monkeypatch, name, closed, included
):
    monkeypatch.chdir(tmp_path)
    tmp_path.chmod(0o755)
    file = write("* t\nR1 a 0 1\n", f"folder/{name}")
    read_deck(write(f"t\n.lib folder/{name}\n"))
    (file if closed == "file" else file.parent).chmod(0)
    user = os.geteuid()
    os.seteuid(user or NOBODY)  # root may read anything
    try:
        with pytest.raises(InputError, match=f"cannot read folder/{name}: Permission denied"):
            read_deck("top.cir" if included else f"folder/{name}")
    finally:
        os.seteuid(user)
        file.parent.chmod(0o755)


@pytest.mark.parametrize(
    "include",
    [
        *(f".lib {root}/s.lib tt_1.8v" for root in ("$PDK", "${PDK}", "$::PDK", "$::env(PDK)", "%PDK%")),
        ".lib pdk\\S.LIB tt_1.8v",
        '.inc "C:\\Users\\Some One\\Part.sub"',
        ".lib /home/someone/part.sub",
    ],
)
def test_paths_as_other_tools_and_machines_write_them(write, monkeypatch, include):
    library = write(".lib tt\nR2 a 0 9\n.endl\n.lib tt_1.8v\nR2 a 0 2\n.endl\n", "pdk/s.lib")
    write("R2 a 0 2", "part.sub")
    monkeypatch.setenv("PDK", str(library.parent))
    assert read_deck(write(f"t\n{include}\n")).lines == ["R2 a 0 2"]


def test_pspice_nodes_and_paths_start_no_comment(write):
    write("R2 $G_VDD $1 1 $remark", "inner/parts.inc")
    deck = read_deck(write("t\nR1 a $N_0001 1\n.include inner//parts.inc $ remark\n"))
    assert deck.lines == ["R1 a $N_0001 1", "R2 $G_VDD $1 1"]


def test_a_small_file_that_flattens_to_billions_of_parts_is_refused(write):
    cells = "".join(f".subckt s{k} a\nX1 a s{k + 1}\nX2 a s{k + 1}\n.ends\n" for k in range(40))
    with pytest.raises(InputError, match="the limit is 20,000,000"):
        read_deck(write(f"t\n{cells}.subckt s40 a\nR1 a 0 1\n.ends\nX1 a s0\n"))


def test_unused_subcircuits_may_lack_their_models(write):
    assert len(read_deck(write("t\n.subckt s a\nD1 a 0 nope\n.ends\nR1 a 0 1\n")).lines) == 4


def test_vendor_files_are_read(write, data):
    for path in (data / "opamps").iterdir():
        assert read_library(path).lines[0].lower().startswith(".subckt")
    library = data / "sky130" / "sky130_01v8.lib"
    deck = read_deck(write(f't\n.lib "{library}" tt\nX1 d g 0 0 sky130_fd_pr__nfet_01v8 w=1 l=0.15\n'))
    assert any("scale=1" in line for line in deck.lines)
