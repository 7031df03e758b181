import json
import time

import pytest

from memroute.project.config import load_config
from memroute.text.routing.guess import guess_category
from memroute.text.routing.layout import LAYOUTS, layouts, opening
from memroute.text.routing.phrases import PhraseTable, stems, tokens
from memroute.text.routing.router import route
from memroute.text.routing.shapes import RULES, shapes
from memroute.text.routing.topics import detect_topics
from memroute.text.words import split_identifiers, words
from support import ROOT

CONFIG = load_config()


@pytest.fixture
def configure(tmp_path):
    def load(**settings):
        path = tmp_path / "config.json"
        path.write_text(json.dumps(settings))
        config = load_config([str(path)])
        assert config.problems == []
        return config

    return load


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("Always use prisma singleton", "convention"),
        ("We use JWT tokens for auth, not session cookies", "architecture"),
        ("Our moat is the network effect between sellers", "moat"),
        ("Decision: Use step-graph pattern", "architecture"),
        ("Blocked on API integration", "active-work"),
        ("Offset pagination caused timeouts on big tables", "lesson"),
        ("I prefer tabs to spaces", "preference"),
        ("The vendor allows at most 40 requests per second", "constraint"),
        ("**Lesson**: always use the pool", "lesson"),
        ("TODO: always use the helper", "active-work"),
        ("[blocker] the database", "active-work"),
        ("Pattern - one store per page", "convention"),
    ],
)
def test_clear_sentences_are_routed_with_confidence(text, category):
    verdict = route(text, CONFIG)
    assert verdict.category == category
    assert verdict.confidence > 80


PATTERNS = {
    "moat": ["moat", "competitive advantage", "network effect"],
    "architecture": ["architecture", "design decision", "DAG", "gate"],
    "agents": ["agent", "bounty agent", "skill agent"],
    "skills": ["skill", "/skill", "skill design"],
    "active-work": ["pending", "blocker", "TODO", "in progress"],
}


@pytest.mark.parametrize(
    "frame",
    ["{}", "The {} matters here", "This is about the {}", "We have a {} for imports", "X is {}"],
)
@pytest.mark.parametrize(
    ("category", "pattern"), [(name, p) for name, own in PATTERNS.items() for p in own]
)
def test_each_default_pattern_routes_a_plain_sentence(frame, category, pattern):
    assert route(frame.format(pattern), CONFIG).category == category


@pytest.mark.parametrize(
    "text",
    [
        "The price varies depending on the region",
        "The server is running on port 8080",
        "The cache is still in Redis",
        "The firewall blocks outbound mail",
        "Invoices need to be kept for ten years",
        "The worker waits for the lock",
        "The frontend is built with Next.js",
        "Update checks run hourly",
        "FIXED the API integration",
    ],
)
def test_a_plain_fact_is_not_work(text):
    assert route(text, CONFIG).category != "active-work"


@pytest.mark.parametrize("text", ["", "   ", "zxqv blorp", "?!", "これは何", "\x00\ud800"])
def test_no_evidence_gives_an_unsure_note(text):
    verdict = route(text, CONFIG)
    assert (verdict.category, verdict.cues, verdict.runner_up) == ("notes", [], None)
    assert verdict.confidence < 30


def test_the_verdict_names_its_cues():
    assert set(route("Our moat is the network effect", CONFIG).cues[:2]) == {
        "moat",
        "network effect",
    }
    assert "starts with always or never" in route("Never import from tests", CONFIG).cues


def test_an_excluded_category_cannot_win():
    text = "Blocker: the flaky test broke the build"
    assert route(text, CONFIG).runner_up == "lesson"
    assert route(text, CONFIG, exclude={"active-work"}).category == "lesson"
    assert route(text, CONFIG, exclude=CONFIG.categories).category == "notes"
    assert route("zxqv", CONFIG, exclude={"notes", "moat"}).category == "architecture"


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("gate", "two GATES", True),
        ("gate", "the gateway", False),
        ("pending", "depending on it", False),
        ("in progress", "work in-progress", True),
        ("in progress", "log in. Progress is saved", False),
        ("C++", "written in c++17 or C++.", True),
        ("C++", "plan C", False),
        ("C#", "a C# client", True),
        (".NET", "on .net 8", True),
        (".NET", "the net result", False),
        ("/skill", "run /skill now", True),
        ("/skill", "a skill", False),
        ("a.*b", "a long b", False),
        ("数据库", "我们的数据库很慢", True),
        ("数据库", "数据很多", False),
        ("café", "the CAFE menu", True),
        ("don't", "dont do it", True),
        ("🔥", "this is 🔥", True),
        ("", "anything", False),
    ],
)
def test_phrases_match_whole_words(phrase, text, found):
    assert bool(PhraseTable({"x": {phrase: 1}}).find(stems(tokens(text)))) == found


@pytest.mark.parametrize("pattern", ["invoice", "C++", ".NET", "发票"])
def test_a_users_pattern_outweighs_shipped_cues(configure, pattern):
    config = configure(categories={"billing": {"detection_patterns": [pattern]}})
    verdict = route(f"We chose Postgres over MySQL for the {pattern} architecture", config)
    assert (verdict.category, verdict.runner_up) == ("billing", "architecture")
    assert verdict.confidence > 80
    assert verdict.cues == [pattern.casefold()]
    assert route("Billing: net 30", config).category == "billing"
    assert guess_category("docs/billing.md", "", [], config) == "billing"


def test_weight_zero_switches_a_cue_off_in_any_inflection(configure):
    config = configure(categories={"architecture": {"cues": {"gates": 0}}})
    assert route("gate", CONFIG).category == "architecture"
    assert route("gate", config).category == "notes"


def test_every_weighted_shape_is_a_rule():
    weighted = {cue for own in CONFIG.categories.values() for cue in own.cues if cue[0] == "<"}
    others = weighted - {f"<{name}>" for name, _ in (*RULES, *LAYOUTS)}
    assert [cue for cue in others if cue not in layouts(cue[:-1].split()[-1])] == []


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("`make docs` - Build the manual", "notes"),
        ("Renamed the exporter and updated its two callers", "notes"),
        ("**Database**: PostgreSQL 16 with Drizzle ORM", "architecture"),
        ("**Symptom**: the thumbnail job hung on an empty file", "lesson"),
        ("**Solution**: passed the encoding to `open()`", "lesson"),
        ("Implement CSV export for the orders page", "active-work"),
        ("Add a test whenever you fix a bug", "convention"),
        ("Keep disk I/O out of `render()`", "convention"),
        ("Ask before guessing, and push back on a bad idea", "preference"),
    ],
)
def test_bullets_are_routed_as_memory_files_write_them(text, category):
    assert route(text, CONFIG).category == category


@pytest.mark.parametrize(
    ("text", "openings"),
    [
        ("ADD a limit", ["add"]),
        ("Don’t guess", ["dont"]),
        ("**Cache**: add a limit", ["cache", "add"]),
        ("**Cache:**\r\n  add a limit", ["cache", "add"]),
        ("`cache.py` — holds the pages", ["holds"]),
        ("build/out is ignored", []),
        ("build.sh is ignored", []),
    ],
)
def test_layout_names_the_opening_words(text, openings):
    known = {f"<{name}>" for name, _ in LAYOUTS}
    assert [cue for cue in layouts(text) if cue not in known] == list(map(opening, openings))


def test_an_opening_word_is_named_once():
    cues = route("Implement CSV export for the orders page", CONFIG).cues
    assert "starts with implement" in cues
    assert "implement" not in cues


def test_a_users_pattern_stays_sure_in_a_long_bullet(configure):
    config = configure(categories={"billing": {"detection_patterns": ["invoice"]}})
    text = "**Rule**: always use `Money` for an invoice, and never a float. " + "It rounds. " * 30
    verdict = route(text, config)
    assert (verdict.category, verdict.cues) == ("billing", ["invoice"])
    assert verdict.confidence > 80


def test_shapes_see_inflection():
    assert "<unfinished work>" in shapes(tokens("blocked by the proxy"))
    assert "<unfinished work>" not in shapes(tokens("the proxy blocks it"))


@pytest.mark.parametrize("unit", ["a", "a ", "/", "'", "1", "é", "数", "error: failed at x.py:1\n"])
def test_long_text_takes_linear_time(unit):
    started = time.process_time()
    route(unit * (100_000 // len(unit)), CONFIG)
    assert time.process_time() - started < 2


def test_the_shipped_weights_fit_the_labelled_sentences():
    lines = (ROOT / "bench/data/routing.jsonl").read_text("utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    right = [route(r["text"], CONFIG).category in (r["category"], *r["also"]) for r in rows]
    assert sum(right) / len(right) > 0.9


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("We use JWT tokens for auth, not session cookies", ["authentication"]),
        ("Offset pagination caused timeouts on big tables", ["pagination"]),
        ("Slow Postgres database queries need pagination", ["pagination"]),
        ("Always use prisma singleton", ["database"]),
        ("Blocked on API integration", ["api"]),
        ("Error handling lives in one place", ["error-handling"]),
        ("Our moat is the network effect between sellers", []),
        ("The author booked a table", []),
    ],
)
def test_the_most_specific_topic_leads(text, first):
    assert detect_topics(text, CONFIG)[:1] == first
    assert route(text, CONFIG).topics[:1] == first


def test_a_users_topic_is_found_by_name_title_and_pattern(configure):
    config = configure(topics={"ml": {"title": "Machine learning", "detection_patterns": ["loss"]}})
    for text in ("the ML stack", "machine learning jobs", "losses in the database"):
        assert detect_topics(text, config)[0] == "ml"


def test_no_topic_is_named_like_a_category():
    assert [name for name in CONFIG.topics if CONFIG.category(name)] == []


@pytest.mark.parametrize(
    ("path", "title", "category"),
    [
        ("tasks/lessons.md", "", "lesson"),
        ("task_completion_checklist.md", "", "convention"),
        ("memory-bank/activeContext.md", "", "active-work"),
        ("memory-bank/systemPatterns.md", "", "architecture"),
        ("AGENTS.md", "", "convention"),
        ("skills/CLAUDE.md", "", "convention"),
        ("agent-patterns.md", "", "agents"),
        ("agent-memory/code-reviewer/MEMORY.md", "", "notes"),
        ("me--app--.claude__agent-memory__code-reviewer__MEMORY.md", "", "notes"),
        ("me--app--docs__ADRs__001-storage.md", "", "architecture"),
        ("me--task-runner--docs__overview.md", "", "notes"),
        ("task-queue-internals.md", "", "notes"),
        ("tasks/release.md", "", "active-work"),
        ("TODO-backend.md", "", "active-work"),
        ("misc.md", "Lessons learned", "lesson"),
        ("misc.md", "ADR 7: task queue", "architecture"),
        ("misc.md", "Task queue internals", "notes"),
        ("misc.md", "Open tasks", "active-work"),
    ],
)
def test_a_file_is_guessed_by_path_then_title(path, title, category):
    assert guess_category(path, title, [], CONFIG) == category


def test_content_decides_last_and_never_gives_work():
    taste = ["I prefer short answers", "I like small diffs", "Ask me first"]
    assert guess_category("misc.md", "", taste, CONFIG) == "preference"
    assert guess_category("lessons.md", "", taste, CONFIG) == "lesson"
    assert guess_category("misc.md", "", ["TODO: a", "Blocked on b"] * 5, CONFIG) == "notes"
    assert guess_category("misc.md", "", ["zxqv", *taste[:1], "blorp"], CONFIG) == "notes"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Don't say 'no'", ["don't", "say", "no"]),
        ("getUserById", ["get", "user", "by", "id"]),
        ("HTTPServer, utf8Name and URLs", ["http", "server", "utf8", "name", "and", "urls"]),
        ("src/max_age.py", ["src", "max", "age", "py"]),
        ("Café 数据库", ["cafe", "数据", "据库"]),
    ],
)
def test_text_is_split_into_words(text, found):
    assert words(split_identifiers(text)) == found
