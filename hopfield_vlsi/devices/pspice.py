"""A vendor's PSpice subcircuit as one flat subcircuit, which plain ngspice runs.

ngspice evaluates the parameters and functions. But it turns switches, tables and polynomials into code models
that do not serve: they stall in feedback loops, a table's corners are rounded, and a polynomial loses its
sources inside a subcircuit. Those become formulas here.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from itertools import batched

from hopfield_vlsi.devices import formulas
from hopfield_vlsi.devices.library import used_part
from hopfield_vlsi.devices.multipliers import with_multipliers
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.spice.deck import Deck
from hopfield_vlsi.spice.listing import flatten, number, numeric_settings

_SOURCE = r"^([eg]\S*\s+\S+\s+\S+)\s+"
_TABLE = re.compile(rf"{_SOURCE}table\s*=?\s*\{{(.*?)\}}\s*=?\s*(.+)", re.IGNORECASE)
_BARE_VALUE = re.compile(rf"{_SOURCE}value\s*(?=\{{)", re.IGNORECASE)
_FREQUENCY_DOMAIN = re.compile(rf"{_SOURCE}(laplace|chebyshev)\s*=?\s*\{{", re.IGNORECASE)
_DRIFT = re.compile(r"^(r.*)\stc(?:\s*=\s*|\s+)([-+.\d][^\s,]*)(?:[\s,]+([-+.\d]\S*))?$", re.IGNORECASE)
_SWITCH_MODEL = re.compile(
    r"(\.model\s+\S+\s+([vi])switch)\b(?!.*\b[vi][th]\s*=)\s*\(?(.*?)\)?", re.IGNORECASE
)
_DEFAULT_LEVELS = {"v": {"von": 1.0, "voff": 0.0}, "i": {"ion": 1e-3, "ioff": 0.0}}
_LIMIT_CALL = re.compile(r"\blimit\s*\((?=[^,]*,[^,]*,)", re.IGNORECASE)
_INT_CALL = re.compile(r"(?<![\w.])int\(", re.IGNORECASE)
_PREAMBLE = (
    ".func pspice_limit(x,a,b) {max(min(x,max(a,b)),min(a,b))}",
    ".func pspice_int(x) {sgn(x)*floor(abs(x))}",  # ngspice 39's own calls a function that it lacks
)

_FLAT_NAME = re.compile(r"(?:\b[a-z]\.)?\bx1[.:][^\s(),=]+")
_SIGNS = str.maketrans({".": "_", ":": "_", "+": "_plus", "-": "_minus"})
_PORT = re.compile(r"%(\w+)([^%]*)")
_CORNERED = re.compile(r"\b(?:max\((?= ?min\()|min\((?= ?max\()|ternary_fcn\()")
_COMPARISON = re.compile(r"[( ]*(v\([^()]*\)) ?([<>])=?[( ]*(v\([^()]*\)|[-+.\de]+)[) ]*")
_TABLE_CALL = re.compile(r"\S*btable_new_\d+ (\S+) 0 v= ?pwl\((.*)")
_INNER_SOURCE = re.compile(r"b\S* (\S+_int1) 0 v=(.*)")


def from_pspice(library: Deck, name: str, pins: int) -> Deck:
    """Return the subcircuit `name` of `library`, with the library's options."""
    library, nodes = with_multipliers(used_part(name, library)), " ".join(f"pin{k}" for k in range(pins))
    for _, statement in library.walk():
        if found := _FREQUENCY_DOMAIN.match(statement.text):
            raise statement.refusal(f"ngspice has no {found[2].upper()} source; build it from R, L and C")
    flat = flatten(Deck([*_PREAMBLE, library.rewritten(_respelled), f"X1 {nodes} {name}"]), pspice=True).lines
    body = [_plain(line) for line in flat if re.match(r"[a-z]|\.model", line)]
    settings = (line for line in library.lines if line.startswith(".options"))
    return Deck([*settings, f".subckt {name} {nodes}", *_joined(list(_with_formulas(body))), ".ends"])


def _respelled(line: str) -> str:
    """Spell out the forms that PSpice forgives, such as a table whose parentheses do not pair."""
    line = _LIMIT_CALL.sub("pspice_limit(", line)
    line = line if line[:6].lower() == ".model" else _INT_CALL.sub("pspice_int(", line)
    if table := _TABLE.match(line):
        values = re.findall(r"\{[^{}]*\}|[^\s,()]+", table[3])
        points = " ".join(f"({','.join(point)})" for point in batched(values, 2, strict=False))
        return f"{table[1]} table {{{table[2]}}} = {points}"
    if model := _SWITCH_MODEL.fullmatch(line):  # ngspice crashes on one that leaves a level out
        defaults = _DEFAULT_LEVELS[model[2].lower()].items()
        missing = (f"{key}={level}" for key, level in defaults if not re.search(rf"(?i)\b{key}\s*=", line))
        return f"{model[1]} ({' '.join([*missing, model[3]])})"
    line = _DRIFT.sub(lambda drift: f"{drift[1]} tc1={drift[2]} tc2={drift[3] or 0}", line)
    return _BARE_VALUE.sub(r"\1 value=", line)


def _plain(line: str) -> str:
    """Flattened names hold dots and colons, which ngspice will not expand a second time."""
    line = _FLAT_NAME.sub(lambda name: name[0].translate(_SIGNS), " ".join(line.split()))
    # In a formula, it also takes a function for a parameter if a space follows the name.
    return re.sub(r"(?<=\w) \(", "(", line) if line[0] == "b" else line


def _with_formulas(lines: list[str]) -> Iterator[str]:
    cards = {words[1]: words[2] for line in lines if (words := line.split(maxsplit=2))[0] == ".model"}
    makers = {name: _MAKERS.get(re.split(r"[ (]", card)[0]) for name, card in cards.items()}
    for line in lines:
        name, *words = line.split()
        if name[0] == "a" and (make := makers.get(words[-1])):
            ports = _PORT.findall(re.sub(r"[][()]", " ", " ".join(words[:-1])))
            (kind, sensed), (driven, nodes) = ((kind, nodes.split()) for kind, nodes in ports)
            yield from make(
                f"b{name.replace('$', '_')}", _inputs(kind, sensed), driven, nodes, cards[words[-1]]
            )
        elif call := _TABLE_CALL.fullmatch(line):
            x, *values = _arguments(line, call.start(2))[0]
            numbers = _numbers(name, " ".join(values).replace("(", " ").replace(")", " "))
            yield from _tabulated(name, f"({x})", call[1], numbers[::2], numbers[1::2])
        elif name[0] == "b":
            yield from _with_steps(name, line)
        elif not (name == ".model" and makers[words[0]]):
            yield line


def _inputs(kind: str, names: list[str]) -> list[str]:
    if kind == "vnam":
        return [f"i({source})" for source in names]
    return [f"v({','.join(pair)})" for pair in batched(names, 2, strict=False)]


def _switch(name: str, inputs: list[str], _: str, nodes: list[str], card: str) -> Iterator[str]:
    given, memory = numeric_settings(card), f"{name}_memory"
    on, off = (formulas.End(given.get(f"cntl_{end}", 0), given.get(f"r_{end}", 0)) for end in ("on", "off"))
    if on.control == off.control or min(on.ohms, off.ohms) <= 0:
        raise InputError(f"the switch {_written(name)} needs RON and ROFF above 0, and two different levels")
    formula = formulas.switch(memory, f"v({','.join(nodes)})", inputs[0], on, off)
    yield _remembered(memory, formula)
    yield f"{name} {' '.join(nodes)} i={formula.value}"


def _table(name: str, inputs: list[str], _: str, nodes: list[str], card: str) -> Iterator[str]:
    xs, ys = (_numbers(name, each) for each in re.findall(r"\[(.*?)\]", card))
    return _tabulated(name, inputs[0], nodes[0], xs, ys)


def _tabulated(name: str, x: str, node: str, xs: list[float], ys: list[float]) -> Iterator[str]:
    if len(xs) != len(ys) or xs != sorted(xs):
        raise InputError(f"the table {_written(name)} needs pairs of numbers, with the inputs rising")
    formula = formulas.table(memory := f"{name}_memory", x, xs, ys)
    yield _remembered(memory, formula)
    yield f"{name} {node} 0 v={formula.value}"


def _polynomial(name: str, inputs: list[str], driven: str, nodes: list[str], card: str) -> Iterator[str]:
    weights = _numbers(name, card.partition("[")[2].partition("]")[0])
    yield f"{name} {' '.join(nodes)} {driven[0]}={formulas.polynomial(inputs, weights)}"


_MAKERS = {"pswitch": _switch, "aswitch": _switch, "pwl": _table, "spice2poly": _polynomial}


def _numbers(name: str, text: str) -> list[float]:
    values = [value for word in text.split() if (value := number(word)) is not None]
    if not values or len(values) != len(text.split()):
        raise InputError(f"{_written(name)} needs numbers where it has {text.strip()[:60]!r}")
    return values


def _written(name: str) -> str:
    """The part's path within the subcircuit, near enough to find it by."""
    return name.partition("x1_")[2]


def _remembered(memory: str, formula: formulas.Stepped) -> str:
    return f"b{memory} {memory} 0 v={formula.memory}"


def _with_steps(name: str, line: str) -> Iterator[str]:
    """Rewrite each limit, and each IF that compares voltages, from the innermost out."""
    for k, call in reversed(list(enumerate(_CORNERED.finditer(line)))):
        arguments, end = _arguments(line, call.end())
        memory = f"{name}_memory{k}"
        if formula := (_choice if call[0] == "ternary_fcn(" else _limit)(memory, arguments):
            yield _remembered(memory, formula)
            line = line[: call.start()] + formula.value + line[end:]
    yield line


def _limit(memory: str, arguments: list[str]) -> formulas.Stepped | None:
    """Of ``max(min(x, high), low)``, or of ``min(max(x, low), high)``."""
    inner, end = _arguments(arguments[0], len("min("))
    if len(arguments) != 2 or len(inner) != 2 or end != len(arguments[0]):
        return None
    low, high = (arguments[1], inner[1]) if arguments[0].startswith("min") else (inner[1], arguments[1])
    return formulas.limit(memory, inner[0], low, high)


def _choice(memory: str, arguments: list[str]) -> formulas.Stepped | None:
    """Of an IF whose comparisons are all joined by AND, or all by OR."""
    condition, *branches = arguments
    joint, decisive = ("||", "max") if "||" in condition else ("&&", "min")
    tests = [_COMPARISON.fullmatch(test) for test in condition.split(joint)]
    if len(branches) != 2 or not all(tests):
        return None
    margins = (f"{'-' * (test[2] == '<')}({test[1]}-({test[3]}))" for test in tests if test)
    margin = reduce(lambda a, b: f"{decisive}({a},{b})", margins)
    levels = [level for branch in branches if (level := number(branch.strip("() "))) is not None]
    if len(levels) == 2:
        return formulas.comparator(memory, margin, *levels)
    return formulas.choice(memory, margin, *branches)


def _arguments(line: str, start: int) -> tuple[list[str], int]:
    """Return the arguments of the call that opens before `start`, and where it ends."""
    depth, found = 0, []
    for mark in re.compile(r"[(),]").finditer(line, start):
        if not depth and mark[0] != "(":
            found.append(line[start : mark.start()].strip())
            start = mark.end()
        if (depth := depth + (mark[0] == "(") - (mark[0] == ")")) < 0:
            break
    return found, start


def _joined(lines: list[str]) -> Iterator[str]:
    """ngspice makes two parts of each source that has a formula. One is quicker, and converges better."""
    uses = Counter(re.findall(r"[^\s(),]+", " ".join(lines)))
    inner = {found[1]: found[2] for line in lines if (found := _INNER_SOURCE.fullmatch(line))}
    joined = {}
    for line in lines:
        match line.split():
            case [name, a, b, node, "0", "1"] if name[0] in "eg" and node in inner:
                if (uses[name], uses[node]) == (1, 2):
                    joined[line] = f"b{name} {a} {b} {'v' if name[0] == 'e' else 'i'}={inner[node]}"
    idle = {line.split()[3] for line in joined}
    return (joined.get(line, line) for line in lines if line[0] != "b" or line.split()[1] not in idle)
