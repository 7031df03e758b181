"""The offline page. Memories reach it as JSON, and its script only ever sets them as text."""

import os
from base64 import b64encode
from hashlib import sha256

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from memroute.model.entry import StoredEntry
from memroute.model.results import Entry, Graph
from memroute.model.shipped import shipped
from memroute.store.workspace import Workspace
from memroute.text.credentials import masked
from memroute.text.display import encodable, printable

_HERE = os.path.dirname(os.path.abspath(__file__))
_SHOWN = ("id", "category", "scope", "status", "outcome", "tags", "stale", "recurring")
_DATES = ("valid_from", "valid_until", "ended")


def page(workspace: Workspace, items: list[StoredEntry], graph: Graph, project_only: bool) -> str:
    """Render one HTML page that holds these entries and their graph, with credentials masked."""
    today, categories = workspace.today, workspace.config.categories.values()
    used = {item.category for item in items}
    style = _read(os.path.join(_HERE, "page.css"))
    script = "".join(_read(os.path.join(_HERE, name)) for name in ("layout.js", "page.js"))
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.from_string(_read(shipped("templates", "view.html.j2"))).render(
        name=encodable(os.path.basename(workspace.project.folder or "global")),
        today=today,
        project_only=project_only,
        style=Markup(style),
        script=Markup(script),
        style_hash=_hash(style),
        script_hash=_hash(script),
        data=masked(
            {
                "today": today,
                "categories": [(c.name, c.title) for c in categories if c.name in used],
                "entries": [_row(item, workspace.entry(item)) for item in items],
                **graph.to_dict(),
            }
        ),
    )


def _row(item: StoredEntry, entry: Entry) -> dict[str, object]:
    """Build an entry's data. The page may be passed on, so its file is named from the store."""
    row = {
        **{field: getattr(entry, field) for field in (*_SHOWN, *_DATES)},
        "text": printable(entry.text),
        "heading": printable(entry.heading or ""),
        "reason": printable(entry.reason or ""),
        "place": f"{item.file}:{item.line}",
        "work": item.work,
    }
    return {field: value for field, value in row.items() if value}


def _read(path: str) -> str:
    with open(path, encoding="utf-8") as file:
        return file.read()


def _hash(source: str) -> str:
    return "sha256-" + b64encode(sha256(source.encode()).digest()).decode()
