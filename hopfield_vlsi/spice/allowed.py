"""All that another's file may say to ngspice: nothing here opens a file or runs a program.

The lists were drawn from the sources of ngspice 39 and 46. Its passes split a line in different ways, and
paste names into models of their own making, so a statement must also have a form that they all read alike.
"""

import re

STATEMENTS = {
    *(".subckt", ".ends", ".model", ".param", ".params", ".func", ".global", ".temp", ".options"),
    *(".ic", ".nodeset", ".if", ".elseif", ".else", ".endif"),
}
LEFT_OUT = {
    *(".op", ".dc", ".ac", ".tran", ".noise", ".tf", ".sens", ".pz", ".disto", ".pss", ".sp", ".hb", ".net"),
    *(".step", ".mc", ".wcase", ".distribution", ".four", ".fourier", ".fft", ".meas", ".measure"),
    *(".print", ".plot", ".probe", ".save", ".watch", ".width", ".biaschk", ".csparam", ".autoconverge"),
    *(".title", ".end", ".endc", ".backanno", ".prot", ".protect", ".unprot", ".unprotect"),
    *(".probe64", ".probe/csdf", ".probe64/csdf", ".external", ".wave", ".savebias"),
}
"""Analyses, outputs and editors' marks, which say nothing of the circuit."""
LETTERS = "abcdefghijklmopqrstuvwxyz"
"""N is a compiled model, or a device that another program simulates."""
OPTIONS = ("scale", "temp", "tnom", "rshunt", "cshunt", "defl", "defw", "wnflag")
"""These describe the circuit. The rest steer an analysis, and are left out with it."""
WORD_OPTIONS = ("method", "filetype", "seed", "solver", "post")

_DEVICES = {
    *("r", "res", "c", "cap", "l", "ind", "d", "npn", "pnp", "lpnp", "njf", "pjf", "nmf", "pmf"),
    *("nmos", "pmos", "nsoi", "psoi", "nhfet", "phfet", "vdmos", "vdmosn", "vdmosp"),
    *("sw", "csw", "vswitch", "iswitch", "ltra", "txl", "cpl", "urc"),
}
_CODE_MODELS = {
    *("gain", "summer", "mult", "divide", "limit", "climit", "ilimit", "hyst", "slew", "delay", "astate"),
    *("int", "d_dt", "s_xfer", "pwl", "pwlts", "multi_input_pwl", "spice2poly"),
    *("sine", "square", "triangle", "oneshot", "aswitch", "pswitch", "sidiode", "zener", "potentiometer"),
    *("memristor", "capacitoric", "inductoric", "core", "lcouple", "cmeter", "lmeter", "seegen"),
    *("tline", "cpline", "mlin", "cpmlin", "msopen", "adc_bridge", "dac_bridge", "bidi_bridge"),
    *("d_dff", "d_jkff", "d_tff", "d_srff", "d_dlatch", "d_srlatch", "d_fdiv", "d_osc", "d_pwm", "d_ram"),
    *("d_lut", "d_genlut", "d_pullup", "d_pulldown", "d_to_real", "real_delay", "real_gain", "real_to_v"),
}
_GATES = {
    *("d_buffer", "d_inverter", "d_and", "d_nand", "d_or", "d_nor", "d_xor", "d_xnor"),
    *("d_tristate", "d_open_c", "d_open_e"),
}
MODEL_TYPES = _DEVICES | _CODE_MODELS | _GATES

_FLAGS = re.IGNORECASE | re.ASCII
NUMBER = r"[-+]?\.?\d[\w.+-]*"
EXPRESSION = r"\{[^{}']*\}|'[^{}']*'"
# ngspice closes the gap before an equals sign, and the name would then run on.
_NAME = r"[\w.:$#@!%&|<>\[\]/\\+*?^~\x80-\U0010ffff-]+(?=\s|$)(?!\s*=)"
_KEYWORD = re.compile(r"\.[^\s(=]*")
_STRAY = re.compile(r"[\x00-\x08\x0a-\x1f`\x7f-\x9f\u2028\u2029]")
_PART = re.compile(rf"(?=[{LETTERS}]){_NAME}", _FLAGS)
# ngspice 39 takes the rest of a name that starts with vdmos for the type, and ako: brings in another type.
_MODEL = re.compile(rf"\.model\s+(?!vdmos\S){_NAME}\s+(\w+)(?=[\s(,]|$)(?!.*\sako:)(.*)", _FLAGS)
_SUBCIRCUIT = re.compile(r"\.subckt\s+(?!params:|optional:)[^\s=(){}',]++(?!\s*=)", _FLAGS)
_GATE_TIMING = re.compile(rf"(?:[\s(),]++|(?:\w*delay|\w+_load)\s*=\s*(?:{EXPRESSION}|[\w.+-]++))*+", _FLAGS)
_OPTIONS = re.compile(rf"\.options(?:\s+(?:{'|'.join(OPTIONS)})\s*=\s*{NUMBER})*", _FLAGS)
_RC_LINE = re.compile(r"(?:[^\s=()]+\s+){4}[^\s=()]+(?:\s+[ln]\s*=.*)?", _FLAGS)
_FREQUENCY_TABLE = re.compile(r"\sfreq\s+[{']", _FLAGS)
_FILE_VALUE = re.compile(r"[\s(,]((?:\w+[._]|wave)?file)\s*=", _FLAGS)


def keyword(line: str) -> str:
    """Return a statement's dot word, or else its first letter, in lower case."""
    found = line[:1] == "." and _KEYWORD.match(line)
    return (found[0] if found else line[:1]).lower()


def objection(line: str) -> str | None:
    """Say why a statement, with its continuations joined, cannot be handed to ngspice."""
    if line[0] in "VI":  # our own long waveforms are wrapped
        line = line.replace("\n+", " ")
    kind = keyword(line)
    if stray := _STRAY.search(line):
        if stray[0] == "`":
            return "a backquote asks for a command to be run, which is never done; remove it"
        return f"the character {stray[0]!r} is not allowed in a statement; remove it"
    if line.rstrip().endswith("\\"):
        return "a backslash would join the next statement to this one; remove it"
    return (_of_statement(kind, line) if kind[0] == "." else _of_part(kind, line)) or _of_values(kind, line)


def _of_values(kind: str, line: str) -> str | None:
    if kind in (".param", ".params", ".func", ".subckt", "x"):
        # ngspice pastes such text into other statements, after they were checked.
        if '"' in line.partition("=" if kind != ".func" else " ")[2]:
            return "a parameter may hold a number or an expression, not text; write an expression in braces"
    elif "=" in line and (named := _FILE_VALUE.search(line)):
        return f"{named[1]}= opens a file, which is never done; write its values into the netlist"
    return None


def _of_statement(kind: str, line: str) -> str | None:
    if kind not in STATEMENTS:
        return f"{kind[:40]!r} is not among the statements that are allowed; remove it"
    if kind == ".subckt" and not _SUBCIRCUIT.match(line):
        return "write a subcircuit as .subckt NAME PINS"
    if kind == ".options" and not _OPTIONS.fullmatch(line):
        return f"the options that are allowed are {', '.join(OPTIONS)}, each with a number"
    return _of_model(line) if kind == ".model" else None


def _of_model(line: str) -> str | None:
    if not (model := _MODEL.match(line)):
        return "write it as .model NAME TYPE (parameters): no ako:, and a plain name not starting with vdmos"
    if (kind := model[1].lower()) not in MODEL_TYPES:
        return (
            f"{kind[:40]!r} is not among the model types that are allowed, "
            "which are built into ngspice and known to open no file and run no program: "
            "Verilog-A (OSDI) models are never loaded; replace it"
        )
    if kind in _GATES and not _GATE_TIMING.fullmatch(model[2]):
        return f"a {kind} may set only its delays and loads, since a logic family opens a file"
    return None


def _of_part(letter: str, line: str) -> str | None:
    if not (letter.isascii() and letter.isalpha()):
        return f"{line[:40]!r} is not a SPICE statement; start a comment with *"
    if letter not in LETTERS:
        return (
            f"{letter.upper()} parts run compiled code or another program, and are not allowed: "
            "Verilog-A (OSDI) models are never loaded; use a process whose models are built into ngspice"
        )
    if not _PART.match(line):
        return f"{line[:40]!r} must start with a part's name, free of brackets, quotes, commas and ="
    if letter == "u" and not _RC_LINE.fullmatch(line):
        return "a U part is allowed only as an RC line, with three nodes and a model; PSpice's logic is not"
    if letter in "eg" and _FREQUENCY_TABLE.search(line):
        return "a FREQ table is not allowed: it becomes an xfer model, which can open a file; use s_xfer"
    return None
