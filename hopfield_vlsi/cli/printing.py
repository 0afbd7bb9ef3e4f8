"""Tables and progress bars on the terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.progress import Progress
lazy from rich.table import Table


def show_facts(facts: Mapping[str, object], title: str | None = None) -> None:
    """Print labelled values, leaving out those that are None."""
    show_table([], [(label, value) for label, value in facts.items() if value is not None], title)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """Print a table. Its cells are text, never markup."""
    table = Table(*header, box=None, show_header=bool(header), pad_edge=False)
    for row in rows:
        table.add_row(*(f"{cell:.6g}" if isinstance(cell, float) else str(cell) for cell in row))
    for column in table.columns:
        column.overflow = "fold"
    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200)
    if title:
        console.print(title, style="bold")
    with console.capture() as padded:
        console.print(table)
    for line in padded.get().splitlines():
        print(line.rstrip())


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of (done, total) that draws a bar on standard error, on a terminal only."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
