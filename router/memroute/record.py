"""A frozen, typed value class that is cheap to import.

Importing `dataclasses` and `typing` doubles Python's start-up time, which every command would pay.
Modules on the reading path therefore use `Record`, and import typing names for the checker only.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Self, dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda cls: cls


@dataclass_transform(kw_only_default=True)
class Record:
    """Declare fields as annotations, with optional defaults, and pass them by keyword."""

    _fields: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        cls._fields = (*cls._fields, *cls.__annotations__)

    def __init__(self, **values: Any) -> None:
        self.__dict__.update(values)

    @classmethod
    def _of(cls, values: dict[str, Any]) -> Self:
        """Takes the dictionary over, which is faster than copying it through keywords."""
        record = object.__new__(cls)
        object.__setattr__(record, "__dict__", values)
        return record

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is read-only; use replace()")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            getattr(self, name) == getattr(other, name) for name in self._fields
        )

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self._fields)
        return f"{type(self).__name__}({fields})"

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return self._of({**self.__dict__, **changes})

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values."""
        return {name: to_json(getattr(self, name)) for name in self._fields}


def to_json(value: object) -> object:
    if isinstance(value, Record):
        return value.to_dict()
    if isinstance(value, (list, tuple)):
        return [to_json(element) for element in value]
    return value
