"""`typing`'s names for the code that a hook loads: importing it would add a tenth to the time.

A type checker sees the real ones. At run time they are placeholders, as nothing reads them there.
"""

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import (
        Any,
        ClassVar,
        Literal,
        NoReturn,
        Protocol,
        Self,
        TypeVar,
        dataclass_transform,
    )

    T = TypeVar("T")
else:
    Any = NoReturn = Protocol = Self = T = object
    ClassVar = Literal = list  # any class that takes [brackets]

    def dataclass_transform(**_):
        return lambda cls: cls


__all__ = [
    "TYPE_CHECKING",
    "Any",
    "ClassVar",
    "Literal",
    "NoReturn",
    "Protocol",
    "Self",
    "T",
    "dataclass_transform",
]
