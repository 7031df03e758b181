"""Saving and reading handoffs. Each save is a note file of its own, so none replaces another."""

import json
import re
from datetime import UTC, datetime
from typing import Any

from memroute.actions import arguments
from memroute.markdown import handoff as body
from memroute.markdown.frontmatter import key_line
from memroute.model import limits
from memroute.model.entry import StoredEntry, random_id
from memroute.model.errors import MemrouteError, NotFoundError, UsageError
from memroute.model.results import Handoff
from memroute.model.shipped import load_template, shipped
from memroute.model.store import HANDOFFS, SHARED, Store
from memroute.project.identity import current_branch, origin
from memroute.rules import handoffs
from memroute.rules.status import is_current
from memroute.store.workspace import Workspace
from memroute.store.writer import writing
from memroute.text.credentials import mask
from memroute.text.words import file_stem

_LASTING = ("blockers", "decisions", "key_findings", "remaining")
_MOST_CHARACTERS = limits.ENTRY_CHARACTERS // 2
_JSON_ESCAPE = re.compile(r"\\(?:u....|.)")


def handoff_save(
    workspace: Workspace, name: str | None, given: dict[str, Any], scope: str | None
) -> Handoff:
    named = " ".join(str(name or given.get("project") or given.get("name") or "").split())
    if not named:
        raise UsageError("name the work: memroute handoff save NAME, or `project` in the JSON")
    if scope not in (None, "private", "project"):
        raise UsageError("a handoff belongs to a project; its scope is private or project")
    fields = _checked(named, given)
    store = workspace.project.store(scope or "private")
    entry_id = random_id()
    file = f"{HANDOFFS}/{file_stem(named) or 'work'}-{workspace.today}-{entry_id}.md"
    raw = note_bytes(workspace, store, entry_id, named, fields)
    with writing(workspace, store, create=True) as writer:
        _warn_of_dropped(workspace, named, fields)
        writer.write_file(store, file, lambda _: raw)
        writer.merge_by_union(store)
        return _handoff(workspace.find(entry_id))


def _warn_of_dropped(workspace: Workspace, name: str, fields: dict[str, Any]) -> None:
    """Warn if the last handoff of this name had blockers or the like that the new one lacks."""
    earlier = _named(_all(workspace), name)
    if not earlier or body.is_finished(fields):
        return
    last = _handoff(earlier[0])
    if dropped := [key for key in _LASTING if getattr(last, key) and key not in fields]:
        workspace.warn(
            f"the brief now shows this handoff alone, without the {' and '.join(dropped)} "
            f"of the last one ({last.id}). Save again with any that still hold."
        )


def _checked(name: str, given: dict[str, Any]) -> dict[str, Any]:
    """Check the fields, and give them as they will read back from JSON."""
    fields = {key: value for key, value in given.items() if value is not None}
    for key in body.LISTS:
        if isinstance(fields.get(key), str):
            fields[key] = [fields[key]]
    if not fields.keys() - {"project", "name"}:
        raise UsageError("there is nothing to hand off; give a field, such as remaining")
    try:
        text = json.dumps([name, fields], ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise UsageError(f"a handoff's fields must be JSON values: {error}") from None
    if len(text) > _MOST_CHARACTERS:
        raise MemrouteError(f"the handoff is over the limit of {_MOST_CHARACTERS:,} characters")
    # An escape, such as that of a tab, would run into the credential after it.
    arguments.storable(_JSON_ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), text))
    return dict(json.loads(text)[1])


def note_bytes(
    workspace: Workspace,
    store: Store,
    entry_id: str,
    name: str,
    fields: dict[str, Any],
    session: str | None = None,
) -> bytes:
    """Write a handoff's file. An automatic one has the `session` that it came from."""
    tree = workspace.project.root or ""
    fields = dict(fields)
    branch = fields.pop("branch") if isinstance(fields.get("branch"), str) else current_branch(tree)
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    keys = {
        "id": entry_id,
        "valid_from": workspace.today,
        "handoff": name,
        "timestamp": workspace.today + now[10:] if workspace.today_is_set else now,
        "branch": branch,
        "worktree": tree if branch is None and not store.committed else None,
        "session": session,
    }
    front = "\n".join(key_line(key, value) for key, value in keys.items() if value)
    return f"---\n{front}\n---\n\n{_body(name, fields, _links(fields, origin(tree)))}".encode()


def _body(name: str, fields: dict[str, Any], links: dict[str, str]) -> str:
    """Render as Markdown the fields that read back unchanged from it, and the rest as JSON."""
    template = load_template(shipped("templates", "handoff.md.j2"))

    def render(shown: dict[str, Any], other: dict[str, Any]) -> str:
        rest = json.dumps(other, indent=2, ensure_ascii=False) if other else ""
        return template.render(name=name, fields=shown, other=rest, links=links)

    def reads_back(key: str) -> bool:
        alone = {key: fields[key]}
        text = render(alone, {})
        return "\r" not in text and body.read_body(text) == alone

    shown = {k: v for k, v in fields.items() if body.fits_shape(k, v) and reads_back(k)}
    return render(shown, {key: value for key, value in fields.items() if key not in shown})


def _links(fields: dict[str, Any], remote: str | None) -> dict[str, str]:
    """Map each reference that is an issue number, a ticket or an address to a Markdown link."""
    links = {}
    for ref in fields["refs"] if body.fits_shape("refs", fields.get("refs")) else ():
        issue = re.fullmatch(r"([\w.-]+/[\w.-]+)?#?([0-9]+)", ref)
        home = f"github.com/{issue[1]}" if issue and issue[1] else remote or ""
        if issue and home.startswith("github.com/"):
            links[ref] = f"[{ref}](https://{home}/issues/{issue[2]})"
        elif re.fullmatch("[A-Z][A-Z0-9]*-[0-9]+", ref):
            links[ref] = f"[{ref}](https://linear.app/issue/{ref})"
        elif re.fullmatch(r"https?://[^\s\]]+", ref):
            links[ref] = f"[{ref}]({ref})"
    return links


def listing(workspace: Workspace, name: str | None) -> list[Handoff]:
    """List the latest handoff under each name, or with a name its history; newest first."""
    items = _all(workspace)
    if name is None:
        return [_handoff(item) for item in handoffs.latest_of_each(items)]
    return [_handoff(item) for item in _named(items, name)]


def show(workspace: Workspace, name: str | None) -> Handoff:
    items = _all(workspace)
    tree = workspace.project.root
    if name is None:
        branch = current_branch(tree)
        here = [item for item in items if handoffs.belongs_to(item, branch, tree)]
        found = handoffs.to_resume(items, branch, tree) or here
    else:
        found = _named(items, name)
    if not found:
        known = ", ".join(handoffs.mark(item).name for item in handoffs.latest_of_each(items)[:10])
        what = "for this branch" if name is None else f"named {name!r}"
        raise NotFoundError(
            f"there is no handoff {what}" + (f". There are: {known}" if known else "")
        )
    return _handoff(found[0])


def _all(workspace: Workspace) -> list[StoredEntry]:
    own = [item for item in workspace.index.items(ended=False) if item.scope != SHARED]
    items = handoffs.newest_first(own)
    return [item for item in items if is_current(workspace.with_status(item))]


def _named(items: list[StoredEntry], name: str) -> list[StoredEntry]:
    name = " ".join(name.split())
    exact = [item for item in items if name in (handoffs.mark(item).name, item.id)]
    return exact or [
        item for item in items if handoffs.mark(item).name.casefold() == name.casefold()
    ]


def _handoff(item: StoredEntry) -> Handoff:
    mark, fields = handoffs.mark(item), body.read_body(mask(item.text))
    empty: dict[str, Any] = {key: [] for key in body.LISTS} | {key: {} for key in body.MAPPINGS}
    return Handoff(
        name=mark.name,
        id=item.id,
        scope=item.scope,
        path=item.path,
        timestamp=fields.pop("timestamp", mark.saved),
        branch=mark.branch,
        automatic=bool(mark.session),
        **{key: fields.pop(key, empty.get(key)) for key in body.FIELDS},
        extra=fields,
    )
