"""The page as one HTML file. Memories reach it as JSON, and never as markup."""

import os
from base64 import b64encode
from contextlib import closing
from hashlib import sha256

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from memroute.model.shipped import shipped
from memroute.recall.disagreements import marked
from memroute.recall.graph import graph_over_time
from memroute.recall.skipped import warn_of_skipped
from memroute.recall.views.page.moments import readers
from memroute.recall.views.page.rows import Rows
from memroute.store.workspace import Workspace
from memroute.text.credentials import cleared_text, masked
from memroute.text.display import encodable

_HERE = os.path.dirname(os.path.abspath(__file__))
_SCRIPTS = ("dom.js", "view.js", "entries.js", "layout.js", "graph.js", "timeline.js", "page.js")


def page(workspace: Workspace, project_only: bool) -> str:
    """Render the page of every scope, or of what a teammate's clone would have."""
    warn_of_skipped(workspace)
    if project_only:
        with closing(workspace.reopened({}, team_only=True)) as teams:
            data = _data(teams)
    else:
        data = _data(workspace)
    style, script = _read(_HERE, "page.css"), "".join(_read(_HERE, name) for name in _SCRIPTS)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.from_string(_read(shipped("templates"), "view.html.j2")).render(
        name=encodable(os.path.basename(workspace.project.folder or "global")),
        today=workspace.today,
        project_only=project_only,
        style=Markup(style),
        script=Markup(script),
        style_hash=_hash(style),
        script_hash=_hash(script),
        data=data,
    )


def _data(workspace: Workspace) -> dict[str, object]:
    items = [workspace.with_status(item) for item in workspace.index.items() if item.text]
    used, categories = {item.category for item in items}, workspace.config.categories.values()
    graph, named = graph_over_time(workspace, items)
    data = {
        "today": workspace.today,
        "categories": [(c.name, c.title) for c in categories if c.name in used],
        "entries": list(Rows(workspace, marked(workspace, items))),
        "readers": list(readers(workspace)),
        **graph.to_dict(),
        "named": named,
    }
    return masked(data, " ".join(map(cleared_text, items)))


def _read(folder: str, name: str) -> str:
    with open(os.path.join(folder, name), encoding="utf-8") as file:
        return file.read()


def _hash(source: str) -> str:
    return "sha256-" + b64encode(sha256(source.encode()).digest()).decode()
