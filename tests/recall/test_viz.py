"""Mermaid, checked by its own parser in a real browser."""

import pytest

from memroute import UsageError
from memroute.model.results import Entity, Graph, Relation
from memroute.recall.views.mermaid import mermaid
from memroute.text.graph.entities import TYPES
from rig.browser import in_browser, needs_browser

AWKWARD = [
    *('say "hi"', "a[0](b){c}", "end", "graph", "%% note", "%%{init: {}}%%", "`code`", "#35;"),
    *("認証サービス", "two\nlines", "a --> b", "a|b", "<b>x</b>", "direction LR", "style a:#f00;"),
    *("**bold** _it_", "1. one", "- two", "back\\slash", "fa:fa-car", "🙂", "a@{b}", "---"),
]


def test_mermaid_and_its_filters(project):
    project.memory.remember("auth-service uses Redis")
    project.memory.link("auth-service", "USES", "redis")
    project.memory.link("mailer", "REPLACES", "cron")
    around = 'graph LR\n  n0["auth-service"]\n  n1(["Redis"])\n  n0 -->|"USES"| n1\n'

    assert project.run("viz", "--entity", "auth service").stdout == around
    assert project.json("viz", "--type", "technology") == {"text": around}
    assert project.memory.viz(type="uses") == around
    assert project.memory.viz().count("-->") == 2
    with pytest.raises(UsageError, match="unknown type 'Gadget'"):
        project.memory.viz(type="Gadget")


def test_entities_with_no_relation_are_drawn(project):
    project.memory.remember("Offset pagination caused timeouts", failed=True)
    project.memory.remember("Batching the inserts halved the import time", success=True)
    approaches = 'graph LR\n  n0>"offset-pagination"]\n  n1("Batching the inserts")\n'

    assert project.memory.viz() == approaches

    project.write("a.md", "".join(f"- See [[part {n}]]\n" for n in range(200)))
    assert project.memory.viz().startswith(approaches)
    assert "only 100 of the 202 entities" in project.warnings[-1]


@pytest.mark.browser
@needs_browser
def test_mermaid_draws_any_name_as_it_is(project):
    awkward = Graph(
        entities=[Entity(name=name, type=TYPES[n % 5]) for n, name in enumerate(AWKWARD)],
        relations=[Relation(source="end", relation=n, target=n, entry="a1") for n in AWKWARD],
    )
    project.write("relations.md", "".join(f"- [[hub]] USES [[part {n}]]\n" for n in range(600)))
    steps = """
    await page.addScriptTag({ path: "node_modules/mermaid/dist/mermaid.min.js" });
    out.parsed = await page.evaluate(async (diagrams) => {
      const parsed = [];
      for (const text of [...diagrams, "graph LR\\n  a[(]"]) {
        parsed.push(Boolean(await mermaid.parse(text, { suppressErrors: true })));
      }
      document.body.innerHTML = (await mermaid.render("drawn", diagrams[0])).svg;
      return parsed;
    }, input.diagrams);
    out.labels = await texts(".node");
    """
    empty = mermaid(Graph(entities=[], relations=[]))

    out = in_browser("about:blank", steps, diagrams=[mermaid(awkward), empty, project.memory.viz()])

    assert out["parsed"] == [True, True, True, False]
    assert sorted(out["labels"]) == sorted(name.replace("\n", " ") for name in AWKWARD)
    assert "can't draw all 600 relations" in project.warnings[-1]
