"""An item as a row of the `entries` table."""

from __future__ import annotations

from ..item import Item
from ..lean import dumps, loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SELECT = "SELECT data, line, merged FROM entries CROSS JOIN facts USING (row)"


def encode(item: Item) -> str:
    """Without the line, so that a row stays the same while lines come and go above it."""
    fields = vars(item).copy()
    del fields["line"]
    return dumps(fields, ensure_ascii=False)


def decode(row: tuple[Any, ...]) -> Item:
    data, line, merged = row[:3]
    fields = loads(data)
    if merged:
        fields.update(loads(merged))
    fields["line"] = line
    return Item.of(fields)
