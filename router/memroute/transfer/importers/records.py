"""Other tools' JSON: the MCP memory server's graph, and flat records such as OpenCode's."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from memroute.model.config import FALLBACK
from memroute.model.dates import parse_date
from memroute.model.entry import StoredEntry
from memroute.model.keys import status_word
from memroute.model.store import RELATIONS_FILE
from memroute.text.words import split_identifiers
from memroute.transfer.importers.candidate import Candidate, ImportFile, ImportLog, draft, with_keys
from memroute.transfer.importers.json_rows import Row
from memroute.transfer.importers.markdown import PERSONAL_KINDS

_OPENCODE_FILE = re.compile(r"memory-([\w-]+)\.json", re.I)
_TEXT_KEYS = ("content", "text", "memory", "body", "value", "observation", "description", "summary")
_DATE_KEYS = ("createdat", "created", "timestamp", "ts", "date", "time", "updatedat")
# Other tools' words for a category, beyond its own name and aliases.
_KINDS = {
    **dict.fromkeys(("todo", "task"), "active-work"),
    **dict.fromkeys(("learning", "insight", "gotcha", "bug", "bugfix", "pitfall"), "lesson"),
    **dict.fromkeys(PERSONAL_KINDS, "preference"),
    **dict.fromkeys(("rule", "guideline", "standard"), "convention"),
}


def with_kind(candidate: Candidate, kind: str, log: ImportLog) -> Candidate:
    """Set the category that the source's `kind` means. A kind that means none becomes a tag."""
    kind, config = kind.lower(), log.config
    category = config.category(_KINDS.get(kind, kind)) if kind else None
    category = None if category and category.latest_only else category
    if category is None or category.name == FALLBACK:
        tags = [*candidate.item.tags, *(["-".join(kind.split())] if kind and not category else [])]
        return candidate.with_item(category=FALLBACK, tags=tags)
    item = candidate.item.replace(category=category.name, work=category.carries_work)
    scope = "private" if kind in PERSONAL_KINDS else candidate.scope
    return candidate.replace(item=item, has_category=True, scope=scope)


def relation_candidate(
    origin: ImportFile, line: int, source: str, verb: str, target: str, like: StoredEntry
) -> Candidate:
    """Make a `[[source]] VERB [[target]]` line for the relations file, dated as `like` is."""
    name = "_".join(re.findall(r"[^\W_]+", split_identifiers(verb))).upper() or "RELATES_TO"
    first, second = (
        " ".join(end.replace("[", "(").replace("]", ")").split()) for end in (source, target)
    )
    item = draft(f"[[{first}]] {name} [[{second}]]", valid_from=like.valid_from)
    return Candidate(origin=origin, line=line, item=item, has_category=True, file=RELATIONS_FILE)


def is_graph(_: ImportFile, row: Row) -> bool:
    kind = row.text("type").lower()
    has_shape = row.get("entitytype", "observations") or (row.get("from") and row.get("to"))
    return kind in ("entity", "relation") or kind.startswith("_") or bool(has_shape)


def read_graph(origin: ImportFile, row: Row, log: ImportLog) -> Iterator[Candidate]:
    kind, name = row.text("type").lower(), row.text("name", "entityname")
    ends = row.text("from", "source"), row.text("to", "target")
    verb = row.text("relationtype", "relation")
    dated = draft("", valid_from=_date(origin, row, log))
    if kind.startswith("_"):
        log.skip(origin.path, row.line, "marker", "marks the file, and is no memory")
    elif all(ends) and (verb or kind not in ("", "relation")):
        yield relation_candidate(origin, row.line, ends[0], verb or kind, ends[1], dated)
    elif name and kind != "relation":
        yield from _observations(origin, row, dated.replace(heading=name), log)
    else:
        needs = "an entity needs a `name`; a relation `from`, `to` and `relationType`"
        log.skip(origin.path, row.line, "malformed", needs)


def _observations(
    origin: ImportFile, row: Row, entity: StoredEntry, log: ImportLog
) -> Iterator[Candidate]:
    kind, given = row.text("entitytype"), row.get("observations", "contents")
    observations = given if isinstance(given, list) else [] if given is None else [given]
    typed = f"{entity.heading} ({kind or 'entity'})"
    if log.config.topic(entity.heading):  # a summary leaves out a heading that is only a topic
        entity = entity.replace(heading=typed)
    for value in observations or [typed]:
        text = Row(value, row.line).text(*_TEXT_KEYS) if isinstance(value, dict) else value
        if isinstance(text, str) and text.strip():
            item = entity.replace(text=text.strip())
            plain = Candidate(origin=origin, line=row.line, item=item, has_subject=True)
            filed = with_kind(plain, kind, log)
            # What is known about a task is not itself a list of tasks.
            yield plain.replace(scope=filed.scope) if filed.item.work else filed
        else:
            cause = f"an observation of {entity.heading} has no text"
            log.skip(origin.path, row.line, "malformed", cause)


def is_record(_: ImportFile, row: Row) -> bool:
    return bool(row.text(*_TEXT_KEYS))


def is_opencode(origin: ImportFile, row: Row) -> bool:
    return is_record(origin, row) and _OPENCODE_FILE.fullmatch(origin.basename) is not None


def read_record(origin: ImportFile, row: Row, log: ImportLog) -> Iterator[Candidate]:
    """Read a flat record. Agents write these freehand, so each field has several names."""
    opencode_file = _OPENCODE_FILE.fullmatch(origin.basename)
    text, why = row.text(*_TEXT_KEYS), row.text("rationale", "why", "reason")
    outcome = row.text("outcome").lower()
    item = draft(
        f"{text}\n\n**Why:** {why}" if why else text,
        heading=row.text("title", "name", "topic"),
        valid_from=_date(origin, row, log),
        tags=[tag.lstrip("#") for tag in _names(row.get("tags", "concepts", "keywords"))],
        files=_names(row.get("files")),
        outcome=outcome if outcome in ("success", "failed") else None,
    )
    if (description := row.text("description", "summary")) != text:
        item = with_keys(item, description=" ".join(description.split()))
    scope = "private" if row.text("scope").lower() in ("user", "personal", "global") else None
    candidate = Candidate(
        origin=origin, line=row.line, item=item, scope=scope, has_subject=bool(item.heading)
    )
    kind = row.text("type", "category", "kind") or (opencode_file[1] if opencode_file else "")
    candidate = with_kind(candidate, kind, log)
    status = status_word(row.text("status"), candidate.item.work) or "active"
    if status == "done" and not candidate.item.work:
        status = "active"  # what a finished piece of work taught still holds
    yield candidate.with_item(status=status)


def _names(given: object) -> list[str]:
    several = re.split("[,;]", given) if isinstance(given, str) else given
    names = several if isinstance(several, list) else []
    return [" ".join(str(n).split()) for n in names if type(n) in (str, int) and str(n).strip()]


def _date(origin: ImportFile, row: Row, log: ImportLog) -> str | None:
    given = row.get(*_DATE_KEYS)
    try:
        if epoch := re.fullmatch(r"(\d{10})(?:\d{3})?(?:\.\d+)?", str(given)):
            return datetime.fromtimestamp(int(epoch[1]), UTC).date().isoformat()
        return None if given is None else parse_date(str(given))
    except ValueError as error:
        log.workspace.warn(f"{origin.path}:{row.line}: the date is ignored: {error}")
        return None
