"""Problems as frozen dataclasses, on which `dataclasses.replace` equals a fresh call of the constructor."""

from dataclasses import dataclass, field, fields
from functools import wraps
from inspect import signature
from itertools import takewhile
from typing import Any, dataclass_transform

from hopfield_vlsi.core.arrays import Sign, assign, numbers
from hopfield_vlsi.core.problem import Problem


@dataclass(frozen=True, eq=False)
class Posed(Problem):
    """A problem whose attributes hold the values in effect, such as a default that other arguments decide."""

    _stated: dict[str, Any] = field(default_factory=dict, kw_only=True, repr=False)

    def _resolve(self, **values: object) -> None:
        """Put these values in place of the arguments, which `replace` passes on as they were stated."""
        assign(self, _stated=self._stated | {name: getattr(self, name) for name in values}, **values)


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def posed[P: Posed](cls: type[P]) -> type[P]:
    """Declare a subclass of `Posed`."""
    construct: Any = dataclass(frozen=True, eq=False)(cls).__init__

    @wraps(construct)
    def __init__(self: P, *args: Any, **given: Any) -> None:
        # `replace` passes the caller's changes, then the other fields, of which `_stated` is the first.
        changed = set(takewhile(lambda name: name != "_stated", given))
        stated = {k: v for k, v in given.pop("_stated", {}).items() if k in given.keys() - changed}
        construct(self, *args, **given | stated)

    public = [each for each in signature(construct).parameters.values() if each.name != "_stated"]
    vars(__init__)["__signature__"] = signature(construct).replace(parameters=public)
    cls.__init__ = __init__  # type: ignore[method-assign, assignment]
    for name in vars(cls).keys() & {key.name for key in fields(cls)}:
        delattr(cls, name)  # A page tells a problem's settings from its class's constants by this.
    return cls


def optional(name: str, value: float | None, sign: Sign = "any") -> float | None:
    """Check one number that may be left out."""
    return None if value is None else float(numbers(name, value, sign))
