"""A graph as a Mermaid flowchart."""

import re

from memroute.model.results import Graph
from memroute.text.display import clip, printable

_WIDTH = 60
_SHAPES = {
    "Technology": ("([", "])"),
    "Agent": ("{{", "}}"),
    "Pattern": ("(", ")"),
    "AntiPattern": (">", "]"),
    "Component": ("[", "]"),
}
# Even inside quotes, Mermaid reads Markdown, HTML, comments, icons and "direction LR".
_SPECIAL = re.compile(r"[^\w ./+-]|(?<![^\W_])_|_(?![^\W_])|(?<=direction) |^[+-]|\.(?= )")


def mermaid(graph: Graph) -> str:
    """Draw a graph. Nodes get made-up ids, so that a name is only ever a label."""
    ids = {entity.name: f"n{number}" for number, entity in enumerate(graph.entities)}
    lines = ["graph LR"]
    for entity in graph.entities:
        opening, closing = _SHAPES[entity.type]
        lines.append(f"  {ids[entity.name]}{opening}{_label(entity.name)}{closing}")
    lines += [
        f"  {ids[r.source]} -->|{_label(r.relation)}| {ids[r.target]}" for r in graph.relations
    ]
    if not graph.entities:
        lines.append('  none["No relations"]')
    return "\n".join(lines) + "\n"


def _label(text: str) -> str:
    line = clip(printable(" ".join(text.split())), _WIDTH) or "?"
    return '"' + _SPECIAL.sub(lambda found: f"#{ord(found[0])};", line) + '"'
