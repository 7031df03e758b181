"""Loading the shipped jinja2 templates. A user's own go through brief/own_template.py."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Template


@lru_cache(maxsize=8)
def load_template(path: str) -> Template:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(
        trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined
    )
    with open(path, encoding="utf-8") as file:
        return environment.from_string(file.read())
