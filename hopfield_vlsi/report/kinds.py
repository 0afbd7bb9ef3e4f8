"""Which function describes or draws each kind of result."""

from typing import Any


def one_line(result: Any) -> str:
    return f"<{type(result).__name__}>"
