"""The page, opened from a `file:` address in Chromium."""

from pathlib import Path

import pytest

from rig.browser import in_browser, needs_browser

pytestmark = [pytest.mark.browser, needs_browser]


def page_of(project):
    path = project.root.parent / "view.html"
    project.run("viz", "--html", str(path))
    return path.as_uri()


@pytest.fixture
def succession(memory, on):
    on("2026-10-01")
    old = memory.remember("The cart uses Memcached", category="architecture").entry
    on("2026-11-01")
    memory.remember("The cart uses Redis", supersedes=old.id)
    memory.remember("Prices are whole cents", category="constraint")
    on("2026-12-01")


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


def test_a_memorys_text_stays_text(project):
    texts = [
        "</script><script>document.title = 'ran'</script>",
        "<img src=x onerror=\"document.title = 'ran'\"> {{ 7 * 7 }} &amp; <!--<script>",
        "![a](pixel.png) [b](javascript:alert(1)) <link rel=stylesheet href=a.css>",
        "[[<img src=x>]] USES [[__proto__]]",
        "[[__proto__]] USES [[<img src=x>]]",
    ]
    for text in texts:
        project.memory.remember(text, category="notes")
    steps = """
    out.texts = (await texts(".text")).sort();
    out.nodes = (await texts(".node text")).sort();
    out.title = await page.title();
    out.elements = await page.locator("img, script, link, a:not([href^='#'])").count();
    """

    assert in_browser(page_of(project), steps) == {
        "texts": sorted(texts),
        "nodes": ["<img src=x>", "__proto__"],
        "title": "shop: memory",
        "elements": 2,
    }


def test_the_page_builds_few_rows_of_5000_and_finds_any(project):
    bullets = (f"- [[part {n}]] USES [[tool {n % 90}]]\n" for n in range(5000))
    project.write("relations.md", "---\nvalid_from: 2026-01-01\n---\n" + "".join(bullets))
    steps = """
    out.count = await texts("#entries small");
    out.rows = [(await texts(".entry")).length];
    await page.click("#entries-more");
    out.rows.push((await texts(".entry")).length);
    out.focus = await page.locator(":focus .text").textContent();
    await page.fill("#filter", "part 4999]");
    out.nodes = await texts(".node text");
    """

    assert in_browser(page_of(project), steps) == {
        "count": ["5,000"],
        "rows": [50, 250],
        "focus": "[[part 50]] USES [[tool 50]]",
        "nodes": ["part 4999", "tool 49"],
    }


def test_what_the_agent_is_told_and_when(project):
    rule = "---\nglobs: web/**\n---\n# Web\n\n- Colours come from the **theme**\n"
    project.put({"CLAUDE.md": "- Never skip review\n", ".cursor/rules/web.mdc": rule})
    project.put({"retry.py": "MAX_RETRIES = 10\n", "web/a.ts": ""})
    project.memory.adopt()
    pin = project.memory.remember("Prices are whole cents", always=True).entry
    project.memory.remember("Installs go through pnpm", on="npm install", guard="deny")
    project.memory.remember("MAX_RETRIES is 3 in retry.py", category="constraint")
    steps = """
    const press = (name) => page.getByRole("button", { name }).click();
    out.brief = await texts(".brief li");
    for (const mark of ["Pinned 1", "Guards 1", "Outdated 1"]) {
      await press(mark);
      out[mark] = await texts("#entries .remark");
    }
    await press("Outdated 1");
    await press("web.mdc");
    out.adopted = await texts("#entries :is(h3, .text strong, .told, .place)");
    await page.goBack();
    await press("CLAUDE.md");
    out.loaded = await texts("#entries .told");
    await page.selectOption("#reader", "codex");
    out.forCodex = await texts("#entries .told");
    await page.getByRole("link", { name: input.pin }).click();
    out.opened = await texts("dialog :is(.text, .place)");
    """

    out = in_browser(page_of(project), steps, pin=pin.id)

    assert out.pop("brief")[0] == f"Prices are whole cents [id {pin.id}]"
    place = f".memory/{Path(pin.path).name}:{pin.line}"
    assert out == {
        "Pinned 1": ["Told: at session start"],
        "Guards 1": [
            "Guard: denies npm install",
            "Told: at the command npm install; when a prompt bears on it",
        ],
        "Outdated 1": [
            "Outdated: MAX_RETRIES is 10 in retry.py:1",
            "Told: at session start; at the files retry.py",
        ],
        "adopted": [
            *("Web", "theme", "Told: at the files web/**; when a prompt bears on it"),
            ".cursor/rules/web.mdc:6",
        ],
        "loaded": ["Told: by Claude Code itself"],
        "forCodex": ["Told: at session start"],
        "opened": ["Prices are whole cents", place],
    }


def test_proposals_stand_apart_and_their_commands_work(project):
    project.write(
        "relations.md",
        "- [[cart]] USES [[Redis]] <!-- id=a1 -->\n"
        "- [[cart]] USES [[Kafka]] <!-- id=b2 status=proposed supersedes=a1 -->\n"
        "- [[cart]] USES [[NATS]] <!-- id=c3 status=proposed -->\n",
    )
    project.memory.reject("c3")
    project.memory.remember("Offset pagination caused timeouts", failed=True)
    steps = """
    out.proposed = await texts("#proposals :is(.text, a)");
    out.facts = await texts("#entries .text");
    await page.check("#ended");
    out.rejected = await texts("#entries .over .mark");
    out.nodes = (await texts(".node title")).sort();
    await page.locator(".command").first().click();
    await page.locator(".command", { hasText: "Copied" }).waitFor();
    await page.focus("#filter");
    await page.keyboard.press("ControlOrMeta+V");
    out.command = await page.inputValue("#filter");
    """

    out = in_browser(page_of(project), steps)

    assert out == {
        "proposed": ["[[cart]] USES [[Kafka]]", "[[cart]] USES [[Redis]]"],
        "facts": ["Offset pagination caused timeouts", "[[cart]] USES [[Redis]]"],
        "rejected": ["rejected"],
        "nodes": ["Redis (Technology)", "cart (Component)", "offset-pagination (AntiPattern)"],
        "command": "memroute approve b2",
    }
    project.run(*out["command"].split()[1:])
    assert [relation.target for relation in project.memory.graph("cart").relations] == ["Kafka"]


def test_open_work_has_the_handoffs_to_resume(project, on):
    on("2026-11-01")
    project.memory.handoff_save("cart", remaining=["Draw the basket"])
    project.memory.handoff_save("mail", remaining=["Write the footer"])
    on("2026-12-01")
    project.memory.handoff_save("cart", remaining=["Add coupons"])
    project.memory.handoff_save("mail", status="done")
    steps = """
    out.today = await texts("#work .text li");
    out.memories = await texts("#entries .text");
    await page.fill("#day", "2026-11-15");
    out.then = (await texts("#work .text li")).sort();
    """

    assert in_browser(page_of(project), steps) == {
        "today": ["[ ] Add coupons"],
        "memories": [],
        "then": ["[ ] Draw the basket", "[ ] Write the footer"],
    }


def test_looking_back_leads_to_the_successor(project, succession):
    steps = """
    await page.fill("#day", "2026-10-15");
    out.then = await texts("#entries :is(.text, .remark)");
    out.nodes = (await texts(".node text")).sort();
    await page.locator("#entries a").click();
    out.opened = await texts("dialog[open] .text");
    await page.goBack();
    out.back = [await page.locator("dialog").isVisible(), await focus()];
    await page.reload();
    out.reloaded = [await page.inputValue("#day"), await focus()];
    """

    assert in_browser(page_of(project), steps) == {
        "then": ["The cart uses Memcached", "Replaced by: The cart uses Redis"],
        "nodes": ["Memcached", "cart"],
        "opened": ["The cart uses Redis"],
        "back": [False, "The cart uses Redis"],
        "reloaded": ["2026-10-15", "The cart uses Redis"],
    }


def test_the_keyboard_reaches_everything_and_back_undoes_each_step(project, succession):
    steps = """
    const press = (key) => page.keyboard.press(key);
    const tabTo = async (words) => {
      for (let tabs = 0; tabs < 60; tabs++) {
        await press("Tab");
        if ((await texts(":focus")).some((text) => text.startsWith(words))) return;
      }
      throw new Error(`the keyboard does not reach ${words}`);
    };
    const state = async () => [
      await page.inputValue("#filter"),
      await texts("[aria-pressed=true]:not(.node)"),
      await page.evaluate(() => document.activeElement.id),
    ];
    await press("/");
    await page.keyboard.type("cart");
    await tabTo("Architecture");
    await press("Enter");
    await tabTo("The cart uses Memcached");
    await press("Enter");
    await press("Escape");
    out.closed = [await page.locator("dialog").isVisible(), await focus()];
    await tabTo("Redis");
    await press("Space");
    out.steps = [await state()];
    await page.goto("about:blank");
    await page.goBack();
    out.steps.push(await state());
    for (const times of [4, 1]) {
      for (let done = 0; done < times; done++) await page.goBack();
      out.steps.push(await state());
    }
    """

    assert in_browser(page_of(project), steps) == {
        "closed": [False, "The cart uses Memcached"],
        "steps": [
            ["cart", ["Architecture decisions 1", "Redis ×"], "entity-Redis"],
            ["cart", ["Architecture decisions 1", "Redis ×"], "entity-Redis"],
            ["cart", ["All 1"], "category-architecture"],
            ["", ["All 2"], "filter"],
        ],
    }


def test_a_phone_never_scrolls_sideways(project):
    table = f"|{' column |' * 12}\n|{'---|' * 12}\n|{' cell |' * 12}"
    project.memory.remember(f"{'x' * 800}\n\n```\n{'y' * 200}\n```\n\n{table}", category="notes")
    project.write("a.md", "".join(f"- [[part {n}]] CALLS [[part {n + 1}]]\n" for n in range(8)))
    steps = """
    const width = () => page.evaluate(() => document.documentElement.scrollWidth);
    await page.locator("#entries .fold").tap();
    out.widths = [await width()];
    await page.locator("#to-graph").tap();
    out.heading = Math.round((await page.locator("#graph h2").boundingBox()).y) < 640;
    out.isLegible = (await page.locator(".node").first().boundingBox()).height > 20;
    await page.locator("#timeline a").first().tap();
    out.widths.push(await width());
    """
    phone = {"viewport": {"width": 320, "height": 640}, "isMobile": True, "hasTouch": True}

    out = in_browser(page_of(project), steps, device=phone)

    assert out == {"widths": [320, 320], "heading": True, "isLegible": True}
