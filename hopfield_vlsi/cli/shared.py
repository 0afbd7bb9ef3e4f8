"""Options that the commands share, and the checks on the files that they write."""

from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from hopfield_vlsi.cli.app import COMMAND_LINE
from hopfield_vlsi.core.finding import EXIT_STATUS
from hopfield_vlsi.engines.registry import ENGINES
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.output import check_writable
from hopfield_vlsi.files.results import to_json
from hopfield_vlsi.pages.page import Section
from hopfield_vlsi.pages.result import Result
from hopfield_vlsi.pages.terminal import show
lazy from hopfield_vlsi.report.writing import save_figure, write_report

DesignPath = Annotated[Path, Parameter(help="The design file (TOML).")]
Json = Annotated[bool, Parameter(help="Print one JSON object and nothing else.")]
Seed = Annotated[int, Parameter(help="Seed of everything random.")]
Chip = Annotated[int, Parameter(help="Which chip: its parts, and its random start, cues and noise.")]
Trials = Annotated[int, Parameter(help="Runs, each from its own random start.")]
Engine = Annotated[str, Parameter(help=f"One of {', '.join(ENGINES)}.")]
CircuitEngine = Annotated[
    Literal["ode", "fast", "ngspice"], Parameter(help="SciPy, the batched engine, or ngspice on the netlist.")
]


@Parameter(name="*")
@dataclass(frozen=True)
class Output:
    """Where a command's result goes.

    Parameters
    ----------
    json
        Print one JSON object and nothing else.
    figure
        Write a picture (.png, .svg or .pdf).
    report
        Write a self-contained HTML page.
    """

    json: bool = False
    figure: Path | None = None
    report: Path | None = None

    def __post_init__(self) -> None:
        check_suffix(self.figure, ".png", ".svg", ".pdf")
        check_suffix(self.report, ".html", ".htm")

    def emit(
        self,
        result: Result,
        seed: int | None,
        summary: dict[str, Any] | None = None,
        *also: Section,
        title: str = "",
    ) -> int:
        """Write the files asked for, print the result, and return the exit status of its verdict.

        A command may give its own `summary` and `title`, and sections that the page `also` shows.
        """
        page = result.page()
        page = replace(page, sections=chain(page.sections, also), title=title or page.title)
        if self.figure:
            save_figure(page, self.figure)
        if self.report:
            write_report(page, self.report, COMMAND_LINE.get())
        if self.json:
            print(to_json(summary or result.summary(), seed))
        else:
            show(page)
        return EXIT_STATUS[page.verdict or "pass"]


def check_suffix(path: Path | None, *suffixes: str) -> None:
    """Refuse a file name before the work that would fill it is done."""
    if path is None:
        return
    if path.suffix.lower() not in suffixes:
        raise InputError(f"cannot write {path}; end its name in {' or '.join(suffixes)}")
    check_writable(path)


def check_outputs(*paths: Path | None) -> None:
    """Refuse files of any suffix likewise, and two that are the same."""
    named = [path for path in paths if path]
    for k, path in enumerate(named):
        check_writable(path)
        if path.resolve() in map(Path.resolve, named[:k]):
            raise InputError(f"{path} is named for two outputs; give each a file of its own")


DEFAULT_OUTPUT = Output()
