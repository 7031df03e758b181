"""A credential that stands in any field of a file is masked in all that memroute gives out."""

import json
from pathlib import Path

import pytest

from memroute import MemrouteError
from memroute.model.record import to_json

SECRET = ("q7zk2lmv9xtb4rwn8chd" * 2)[:36]
TOKEN = "gh" + "p_" + SECRET  # made up, and joined here so that no scanner takes it for a leak
BULLET = "- Deploys use Redis for caching in app.py"
PLANTED = {
    "text": ("lessons.md", f"{BULLET} {TOKEN} <!-- id=a1 -->"),
    "clipped text": ("lessons.md", f"{BULLET} {'word ' * 3}{TOKEN} {'word ' * 99}<!-- id=a1 -->"),
    "inline tag": ("lessons.md", f"{BULLET} #{TOKEN} <!-- id=a1 -->"),
    "heading": ("lessons.md", f"## {TOKEN}\n\n{BULLET} <!-- id=a1 -->"),
    **{
        key: ("lessons.md", f"{BULLET} <!-- id=a1 {key}={TOKEN} -->")
        for key in ("tags", "files", "agent", "reason", "supersedes", "ticket", "status", "seen")
    },
    "frontmatter": ("lessons.md", f"---\ntags: [{TOKEN}]\n---\n{BULLET} <!-- id=a1 -->"),
    "file name": (f"{TOKEN}.md", f"{BULLET} <!-- id=a1 -->"),
    "open work": ("active-work.md", f"- [ ] Deploy {'word ' * 8}{TOKEN} <!-- id=a1 -->"),
    "handoff": (
        "handoffs/a.md",
        f"---\nid: a1\nhandoff: {TOKEN}\nbranch: main\n---\nStage: {TOKEN}",
    ),
    "handoff's branch": (
        "handoffs/a.md",
        f"---\nid: a1\nhandoff: x\nbranch: {TOKEN}\n---\nDeploys",
    ),
}


def everything_given_out(project):
    memory = project.memory
    yield from (memory.list(all=True), memory.show("a1"), memory.history("a1"), memory.export())
    yield from (memory.search("deploys", expand=True), memory.route(BULLET), memory.handoff_list())
    yield from (memory.recall("deploys use Redis for caching"), memory.recall_file("app.py"))
    yield from (memory.graph("Redis"), memory.viz(), memory.viz_html())
    yield from (memory.status(), memory.check(), memory.audit(), memory.load())
    yield Path(memory.compile().path).read_text(encoding="utf-8")
    with pytest.raises(MemrouteError) as unmatched:
        memory.done("deploy the frontend tonight")
    yield from (str(unmatched.value), memory.remember("Deploys never use Redis for caching"))
    yield from (memory.forget("a1"), memory.tidy(), project.warnings)


@pytest.mark.parametrize("field", PLANTED)
def test_no_part_of_a_token_leaves_through_any_field(project, field):
    project.write(*PLANTED[field])
    project.write("templates/MEMORY.md.j2", "{% for s in sections %}{{ s.entries }}{% endfor %}")

    outputs = [json.dumps(to_json(result)).lower() for result in everything_given_out(project)]

    assert [output[:300] for output in outputs if SECRET[:8] in output] == []
    assert any("[masked github token]" in output for output in outputs)
