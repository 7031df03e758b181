"""What `search` does once its arguments are read."""

from __future__ import annotations

from . import views
from .session import Session, joined
from .terminal import remark

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


def search(run: Session, words: Iterable[str], **options: Any) -> None:
    text = joined(words)
    hits = run.memory.search(text, **options)
    run.reply(hits, lambda: views.hits(hits, text) if hits else nothing("matches", options))


def nothing(what: str, filters: dict[str, Any]) -> list[str]:
    """On standard error, so that a pipe gets no line that is not an entry."""
    remark(f"No {what}." + ("" if filters.get("all") else " --all includes ended ones.") + "\n")
    return []
