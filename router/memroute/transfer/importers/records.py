"""Other tools' JSON: the MCP memory server's graph, and flat records such as OpenCode's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from memroute.markdown.keys import status_word
from memroute.model.config import FALLBACK
from memroute.model.dates import parse_date
from memroute.model.entry import StoredEntry
from memroute.transfer.importers.candidates import (
    PERSONAL_KINDS,
    Account,
    Found,
    Origin,
    draft,
    relation,
    with_keys,
)
from memroute.transfer.importers.json_rows import Row

_OPENCODE_FILE = re.compile(r"memory-([\w-]+)\.json", re.I)
_TEXT = ("content", "text", "memory", "body", "value", "observation", "description", "summary")
_DATE = ("createdat", "created", "timestamp", "ts", "date", "time", "updatedat")
# Other tools' words for a category, beyond its own name and aliases.
_KINDS = {
    **dict.fromkeys(("todo", "task"), "active-work"),
    **dict.fromkeys(("learning", "insight", "gotcha", "bug", "bugfix", "pitfall"), "lesson"),
    **dict.fromkeys(PERSONAL_KINDS, "preference"),
    **dict.fromkeys(("rule", "guideline", "standard"), "convention"),
}


def as_kind(found: Found, kind: str, account: Account) -> Found:
    """In the category that the source's kind means. A kind that means none becomes a tag."""
    kind, config = kind.lower(), account.config
    category = config.category(_KINDS.get(kind, kind)) if kind else None
    if category is None or category.name == FALLBACK:
        tags = [*found.item.tags, *(["-".join(kind.split())] if kind and not category else [])]
        return found.replace(item=found.item.replace(category=FALLBACK, tags=tags))
    item = found.item.replace(category=category.name, work=category.carries_work)
    scope = "private" if kind in PERSONAL_KINDS else found.scope
    return found.replace(item=item, stated=True, scope=scope)


def is_graph(_: Origin, row: Row) -> bool:
    kind = row.text("type").lower()
    has_shape = row.get("entitytype", "observations") or (row.get("from") and row.get("to"))
    return kind in ("entity", "relation") or kind.startswith("_") or bool(has_shape)


def read_graph(origin: Origin, row: Row, account: Account) -> Iterator[Found]:
    kind, name = row.text("type").lower(), row.text("name", "entityname")
    ends = row.text("from", "source"), row.text("to", "target")
    verb = row.text("relationtype", "relation")
    dated = draft("", valid_from=_date(origin, row, account))
    if kind.startswith("_"):
        account.skip(origin.path, row.line, "marker", "marks the file, and is no memory")
    elif all(ends) and (verb or kind not in ("", "relation")):
        yield relation(origin, row.line, ends[0], verb or kind, ends[1], dated)
    elif name and kind != "relation":
        yield from _observations(origin, row, dated.replace(heading=name), account)
    else:
        needs = "an entity needs a `name`; a relation `from`, `to` and `relationType`"
        account.skip(origin.path, row.line, "malformed", needs)


def _observations(
    origin: Origin, row: Row, entity: StoredEntry, account: Account
) -> Iterator[Found]:
    kind, given = row.text("entitytype"), row.get("observations", "contents")
    observations = given if isinstance(given, list) else [] if given is None else [given]
    typed = f"{entity.heading} ({kind or 'entity'})"
    if account.config.topic(entity.heading):  # a summary leaves out a heading that is only a topic
        entity = entity.replace(heading=typed)
    for said in observations or [typed]:
        text = Row(said, row.line).text(*_TEXT) if isinstance(said, dict) else said
        if isinstance(text, str) and text.strip():
            item = entity.replace(text=text.strip())
            found = as_kind(
                Found(origin=origin, line=row.line, item=item, named=True), kind, account
            )
            # What is known about a task is not itself a list of tasks.
            yield found.replace(item=item, stated=False) if found.item.work else found
        else:
            cause = f"an observation of {entity.heading} has no text"
            account.skip(origin.path, row.line, "malformed", cause)


def is_record(_: Origin, row: Row) -> bool:
    return bool(row.text(*_TEXT))


def is_opencode(origin: Origin, row: Row) -> bool:
    return is_record(origin, row) and _OPENCODE_FILE.fullmatch(origin.base) is not None


def read_record(origin: Origin, row: Row, account: Account) -> Iterator[Found]:
    """An agent writes these files freehand, so each field goes by several names."""
    named = _OPENCODE_FILE.fullmatch(origin.base)
    text, why = row.text(*_TEXT), row.text("rationale", "why", "reason")
    outcome = row.text("outcome").lower()
    item = draft(
        f"{text}\n\n**Why:** {why}" if why else text,
        heading=row.text("title", "name", "topic"),
        valid_from=_date(origin, row, account),
        tags=[tag.lstrip("#") for tag in _names(row.get("tags", "concepts", "keywords"))],
        files=_names(row.get("files")),
        outcome=outcome if outcome in ("success", "failed") else None,
    )
    if (gist := row.text("description", "summary")) != text:
        item = with_keys(item, description=" ".join(gist.split()))
    scope = "private" if row.text("scope").lower() in ("user", "personal", "global") else None
    found = Found(origin=origin, line=row.line, item=item, scope=scope, named=bool(item.heading))
    kind = row.text("type", "category", "kind") or (named[1] if named else "")
    found = as_kind(found, kind, account)
    status = status_word(row.text("status"), found.item.work) or "active"
    if status == "done" and not found.item.work:
        status = "active"  # what a finished piece of work taught still holds
    yield found.replace(item=found.item.replace(status=status))


def _names(given: object) -> list[str]:
    several = re.split("[,;]", given) if isinstance(given, str) else given
    names = several if isinstance(several, list) else []
    return [" ".join(str(n).split()) for n in names if type(n) in (str, int) and str(n).strip()]


def _date(origin: Origin, row: Row, account: Account) -> str | None:
    given = row.get(*_DATE)
    try:
        if epoch := re.fullmatch(r"(\d{10})(?:\d{3})?(?:\.\d+)?", str(given)):
            return datetime.fromtimestamp(int(epoch[1]), UTC).date().isoformat()
        return None if given is None else parse_date(str(given))
    except ValueError as error:
        account.workspace.warn(f"{origin.path}:{row.line}: the date is ignored: {error}")
        return None
