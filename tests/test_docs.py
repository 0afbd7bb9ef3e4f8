"""Every example in the README, the manual and the notebooks runs."""

import re
import shlex
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from hopfield_vlsi import load
from hopfield_vlsi.cli.app import COMMANDS, run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "circuits", tmp_path / "circuits")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def pdk(request, monkeypatch):
    """Name the sky130 library for a text that asks for it."""

    def provide(text):
        if "SKY130_LIB" in text:
            monkeypatch.setenv("SKY130_LIB", str(request.getfixturevalue("data") / "sky130/sky130_01v8.lib"))

    return provide


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```" in page.read_text()], ids=lambda page: page.name
)
def test_examples_run(page, scratch, pdk):
    names = {}
    for language, block in BLOCK.findall(page.read_text()):
        pdk(block)
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
        elif language == "toml" and re.search(r"^\[(network|circuit|problem)\]", block, re.MULTILINE):
            (scratch / "example.toml").write_text(block)
            assert load(scratch / "example.toml").model.size
        elif language == "console":
            for command, status in re.findall(
                r"^\$ hopfield-vlsi (.*?)(?:# exit (\d))?$", block, re.MULTILINE
            ):
                assert run(shlex.split(command, comments=True)) == int(status or 0), command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


def test_the_manual_lists_every_page_and_command():
    readme, commands = (ROOT / "README.md").read_text(), (ROOT / "docs/commands.md").read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    assert [name for name in COMMANDS if f"| `{name}" not in commands] == []


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").rglob("*.ipynb")), ids=lambda path: path.name)
def test_notebook_runs(path, scratch, pdk):
    pdk(path.read_text())
    folder = scratch / path.parent.relative_to(ROOT)
    folder.mkdir(parents=True)
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    assert any(cell.get("outputs") for cell in notebook.cells)
