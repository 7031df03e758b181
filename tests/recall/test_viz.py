"""The views, checked by Mermaid's own parser and in a real browser."""

import json
import os
import runpy
import subprocess

import pytest

from memroute import UsageError
from memroute.model.results import Entity, Graph, Relation
from memroute.recall.views.mermaid import mermaid
from memroute.text.graph.entities import TYPES
from support import ROOT

TOOLS = runpy.run_path(str(ROOT / "scripts" / "install_viz_tools.py"))
needs_browser = pytest.mark.skipif(
    bool(TOOLS["missing"]()),
    reason=f"missing {', '.join(TOOLS['missing']())}; run scripts/install_viz_tools.py",
)
DRIVER = """
(async () => {
  const input = JSON.parse(require("fs").readFileSync(0, "utf8"));
  const browser = await require("playwright-core").chromium.launch({
    executablePath: input.chromium, args: ["--disable-gpu", "--disable-quic"],
  });
  const page = await browser.newPage({ offline: true });
  const out = { problems: [] };
  const texts = (selector) => page.locator(selector).allTextContents();
  page.on("pageerror", (error) => out.problems.push(String(error)));
  page.on("console", (line) => line.type() === "error" && out.problems.push(line.text()));
  page.on("request", (sent) => sent.url() === input.url || out.problems.push(sent.url()));
  try {
    await page.goto(input.url);
    STEPS
  } finally {
    await browser.close();
  }
  console.log(JSON.stringify(out));
})();
"""
AWKWARD = [
    *('say "hi"', "a[0](b){c}", "end", "graph", "%% note", "%%{init: {}}%%", "`code`", "#35;"),
    *("認証サービス", "two\nlines", "a --> b", "a|b", "<b>x</b>", "direction LR", "style a:#f00;"),
    *("**bold** _it_", "1. one", "- two", "back\\slash", "fa:fa-car", "🙂", "a@{b}", "---"),
]


def in_browser(url, steps, **values):
    done = subprocess.run(
        ["node", "-e", DRIVER.replace("STEPS", steps)],
        cwd=TOOLS["FOLDER"],
        input=json.dumps({"url": url, "chromium": TOOLS["chromium"](), **values}),
        capture_output=True,
        encoding="utf-8",
        timeout=180,
    )
    assert done.returncode == 0, done.stderr
    out = json.loads(done.stdout)
    assert out.pop("problems") == []
    return out


def page_of(project):
    path = project.root.parent / "view.html"
    project.run("viz", "--html", str(path))
    return path.as_uri()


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


def test_a_page_in_the_project_holds_project_memory_only(project, tmp_path):
    project.memory.remember("The cart uses Redis")
    project.memory.remember("The cart uses Kafka", private=True)
    project.memory.remember("I prefer Neovim", global_=True)

    inside = project.run("viz", "--html", "docs/memory.html")
    outside = project.json("viz", "--html", str(tmp_path / "all.html"))

    def held(path):
        text = path.read_text(encoding="utf-8")
        return [word for word in ("Redis", "Kafka", "Neovim", str(tmp_path)) if word in text]

    assert "project memory only" in inside.stdout
    assert held(project.root / "docs" / "memory.html") == ["Redis"]
    assert outside == {"path": str(tmp_path / "all.html"), "project_only": False}
    assert held(tmp_path / "all.html") == ["Redis", "Kafka", "Neovim"]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_the_page_overwrites_no_other_kind_of_file(project):
    notes = project.write("notes.md", "- Keep me\n")
    (project.root / "view.html").symlink_to(notes)

    project.run("viz", "--html", ".memory/notes.md", status=2)
    project.run("viz", "--html", "view.html", status=1)

    assert project.read("notes.md") == "- Keep me\n"


@pytest.mark.browser
@needs_browser
def test_browsing_the_page(project):
    old = project.memory.remember("The cart uses Memcached", category="architecture").entry
    project.memory.remember("The cart uses Redis", supersedes=old.id)
    project.memory.remember("The mailer uses Kafka", category="notes")
    project.memory.remember("Renew the café's certificate", active_work=True)
    steps = """
    out.work = await texts("#work .text");
    out.nodes = (await texts(".node text")).sort();
    out.over = await texts("#timeline .over");
    await page.locator(".node", { hasText: "Kafka" }).click();
    out.related = await texts(".text");
    await page.getByRole("button", { name: "Kafka ×" }).click();
    await page.fill("#filter", "CAFE renew");
    out.filtered = await texts(".text");
    await page.fill("#filter", "");
    await page.getByRole("button", { name: "Architecture" }).click();
    await page.check("#ended");
    out.category = (await texts(".text")).sort();
    const ground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await ground();
    await page.emulateMedia({ colorScheme: "dark" });
    out.darkens = light !== await ground();
    """

    assert in_browser(page_of(project), steps) == {
        "work": ["Renew the café's certificate"],
        "nodes": ["Kafka", "Redis", "cart", "mailer"],
        "over": ["The cart uses Memcached"],
        "related": ["The mailer uses Kafka"],
        "filtered": ["Renew the café's certificate"],
        "category": ["The cart uses Memcached", "The cart uses Redis"],
        "darkens": True,
    }


@pytest.mark.browser
@needs_browser
def test_a_memorys_text_stays_text(project):
    texts = [
        "</script><script>document.title = 'ran'</script>",
        "<img src=x onerror=\"document.title = 'ran'\"> {{ 7 * 7 }} &amp; <!--<script>",
        "[[<img src=x>]] USES [[__proto__]]",
        "[[__proto__]] USES [[<img src=x>]]",
    ]
    for text in texts:
        project.memory.remember(text, category="notes")
    steps = """
    out.texts = (await texts(".text")).sort();
    out.nodes = (await texts(".node text")).sort();
    out.title = await page.title();
    out.elements = await page.locator("img, script").count();
    """

    assert in_browser(page_of(project), steps) == {
        "texts": sorted(texts),
        "nodes": ["<img src=x>", "__proto__"],
        "title": "shop: memory",
        "elements": 2,
    }


@pytest.mark.browser
@needs_browser
def test_the_page_builds_few_rows_of_5000_and_finds_any(project):
    bullets = (f"- [[part {n}]] USES [[tool {n % 90}]]\n" for n in range(5000))
    project.write("relations.md", "---\nvalid_from: 2026-01-01\n---\n" + "".join(bullets))
    steps = """
    out.count = await texts("#entries small");
    out.rows = [(await texts(".entry")).length];
    await page.click("#entries button");
    out.rows.push((await texts(".entry")).length);
    await page.fill("#filter", "part 4999]");
    out.nodes = await texts(".node text");
    """

    assert in_browser(page_of(project), steps) == {
        "count": ["5,000"],
        "rows": [50, 250],
        "nodes": ["part 4999", "tool 49"],
    }
