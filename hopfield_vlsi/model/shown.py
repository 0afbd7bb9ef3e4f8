"""How a result shows itself at a prompt and in a notebook."""

from pkgutil import resolve_name


class Shown:
    """Gives a result a one-line ``repr``, and its report as its view in a notebook.

    Both are found by name when first needed, so that no result depends on how it is drawn.
    """

    def __init_subclass__(cls) -> None:
        # A dataclass writes its own repr, with every array in it, unless the class itself has one.
        cls.__repr__ = Shown.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        return resolve_name("hopfield_vlsi.report.kinds:one_line")(self)

    def _repr_html_(self) -> str:
        return resolve_name("hopfield_vlsi.report.page:notebook_view")(self)
