import pytest

from hopfield_vlsi import netlist, verify


@pytest.fixture
def check(tmp_path):
    def run(design, edit, **options):
        original = netlist(design).text
        (tmp_path / "edited.cir").write_text(edit(original))
        assert edit(original) != original
        return verify(design, tmp_path / "edited.cir", **options)

    return run
