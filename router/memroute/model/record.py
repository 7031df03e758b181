"""`Record`: a frozen, typed value class.

It stands in for `dataclasses`, whose import and generated code would double the time of a hook.
"""

from collections.abc import Callable

from memroute.model.hints import Any, ClassVar, Self, T, dataclass_transform


@dataclass_transform(kw_only_default=True)
class Record:
    """Declare fields as annotations, with optional defaults, and pass them by keyword."""

    _fields: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls) -> None:
        cls._fields = {**cls._fields, **cls.__annotations__}

    def __init__(self, **values: Any) -> None:
        self.__dict__.update(self._checked(values))

    def _checked(self, values: dict[str, Any]) -> dict[str, Any]:
        if not values.keys() <= self._fields.keys():
            unknown = min(values.keys() - self._fields.keys())
            raise TypeError(f"{type(self).__name__} has no field {unknown!r}")
        return values

    @classmethod
    def _of(cls, values: dict[str, Any]) -> Self:
        """Wrap a dictionary without copying or checking it, for code that makes thousands."""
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
        """Make a copy with some fields changed."""
        return self._of({**self.__dict__, **self._checked(changes)})

    def to_dict(self) -> dict[str, Any]:
        """Give the fields as JSON values."""
        return {name: to_json(getattr(self, name)) for name in self._fields}


def to_json(value: object) -> object:
    if isinstance(value, Record):
        return value.to_dict()
    if isinstance(value, (list, tuple)):
        return [to_json(element) for element in value]
    return value


def map_strings(
    value: T,
    change: Callable[[str], str],
    within: Callable[[Any], Callable[[str], str] | None] = lambda part: None,
) -> T:
    """Copy a result with `change` applied to each string in it, at any depth.

    `within` is asked about each record and dictionary, and may give another change for its fields.
    """

    def mapped(part: Any, own: Callable[[str], str]) -> Any:
        if isinstance(part, str):
            return own(part)
        if isinstance(part, Record):
            own = within(part) or own
            return part._of({name: mapped(field, own) for name, field in vars(part).items()})
        if isinstance(part, dict):
            own = within(part) or own
            return {mapped(key, own): mapped(element, own) for key, element in part.items()}
        if isinstance(part, list | tuple):
            return type(part)([mapped(element, own) for element in part])
        return part

    copy: T = mapped(value, change)
    return copy
