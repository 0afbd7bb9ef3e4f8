"""A page as plain text."""

import sys
from collections.abc import Iterator

lazy from rich.console import Console
lazy from rich.table import Table as Columns

from hopfield_vlsi.pages.page import Page, Section, Table, printable


def show(page: Page) -> None:
    """Print a page's title and sections, without tiles or pictures, and with all their notes last."""
    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200)
    for line in filter(None, [page.title, page.caution and f"but {page.caution}"]):
        console.print(printable(line), style="bold", soft_wrap=True)
    for section in page.sections:
        for k, table in enumerate(_tables(section)):
            if title := table.title or section.title * (k == 0):
                console.print(f"\n{printable(title)}", style="bold", soft_wrap=True)
            _show_table(console, table)
    for section in page.sections:
        for text in filter(None, [section.listing, *section.notes]):
            print(printable(text))


def _tables(section: Section) -> Iterator[Table]:
    if facts := [(label, value) for label, value in section.facts.items() if value is not None]:
        yield Table([], facts)
    if section.picture and section.picture.text_art:
        yield section.picture.text_art
    yield from section.tables


def _show_table(console: Console, table: Table) -> None:
    columns = Columns(*map(printable, table.header), box=None, show_header=bool(table.header), pad_edge=False)
    for row in table.rows:
        columns.add_row(*map(printable, row))
    for column in columns.columns:
        column.overflow = "fold"
    with console.capture() as padded:
        console.print(columns)
    for line in padded.get().splitlines():
        print(line.rstrip())
