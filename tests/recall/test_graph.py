"""Entities and relations: what is read from a text, and what the commands make of it."""

import time
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memroute import MemrouteError, UsageError
from memroute.recall.expansion import expand
from memroute.store.workspace import Workspace
from memroute.text.graph.entities import key
from memroute.text.graph.relations import extract


def stated(text, **options):
    found = extract(text, **options).relations
    return [f"{fact.source.text} {fact.relation} {fact.target.text}" for fact in found]


def arrows(graph):
    return sorted(f"{r.source} {r.relation} {r.target}" for r in graph.relations)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "We use JWT tokens for auth, not session cookies",
            ["JWT CHOSE_OVER session-cookies", "JWT USED_FOR auth"],
        ),
        (
            "auth-service uses Redis and requires Postgres",
            ["auth-service USES Redis", "auth-service REQUIRES Postgres"],
        ),
        (
            "The billing worker uses redis, Kafka and `libpq`",
            ["billing-worker USES Redis", "billing-worker USES Kafka", "billing-worker USES libpq"],
        ),
        ("The API uses Redis and billing uses Kafka", ["API USES Redis", "billing USES Kafka"]),
        ("auth-service uses Redis and calls Stripe", ["auth-service USES Redis"]),
        ("auth-service uses Redis but doesn't require Postgres", ["auth-service USES Redis"]),
        (
            "We use Postgres 16 for orders and Redis only as a cache",
            ["Postgres USED_FOR orders", "Redis USED_FOR cache"],
        ),
        ("I prefer pnpm over npm", ["user PREFERS pnpm", "pnpm CHOSE_OVER npm"]),
        ("We use Redis", ["team USES Redis"]),
        ("Always use pnpm", ["team USES pnpm"]),
        ("picked Celery instead of RQ, we need retries", ["Celery CHOSE_OVER RQ"]),
        ("Vitest in place of Jest", ["Vitest CHOSE_OVER Jest"]),
        ("We switched from Jest to Vitest", ["Vitest CHOSE_OVER Jest"]),
        ("We replaced Moment with Luxon", ["Luxon CHOSE_OVER Moment"]),
        ("The gateway uses gRPC over TLS", ["gateway USES gRPC"]),
        ("Redis is used for rate limiting", ["Redis USED_FOR rate-limiting"]),
        ("Retries are handled by Celery", ["Celery USED_FOR retries"]),
        ("**Database**: PostgreSQL", ["PostgreSQL USED_FOR database"]),
        ("[[Order flow]] requires [[Stock check|the check]]", ["Order flow REQUIRES Stock check"]),
        ("[[A]] depends on [[B]]", ["A DEPENDS_ON B"]),
        ("Note that [[認証]] BLOCKS [[C#]] for now", ["認証 BLOCKS C#"]),
    ],
)
def test_what_a_sentence_states(text, expected):
    assert stated(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "We don't use Redis for sessions",
        "Never use Redis for sessions",
        "Do not use Redis for sessions",
        "auth-service does not use Redis",
        "auth-service no longer uses Redis",
        "No service uses Redis",
        "Redis is not used for caching",
        "We used to use Redis for sessions",
        "We stopped using Redis for sessions",
        "Should we use Redis for sessions?",
        "auth-service uses Redis?",
        "If auth-service uses Redis, restart it",
        "We could use Kafka for events",
        "It uses Redis",
        "This requires Postgres",
        "The code uses a different approach",
        "We use it for everything",
        "Refresh tokens are single use",
        "~~We use Redis for sessions~~",
        "```\nauth-service uses Redis\n[[A]] USES [[B]]\n```",
        "Type `[[A]] USES [[B]]` to link",
        "[[A]] and [[B]]",
        "Postgres requires PostgreSQL",
    ],
)
def test_none_is_better_than_nonsense(text):
    assert stated(text) == []


def test_types():
    names = extract("The review agent uses Redis, auth-service and cursor pagination").names

    assert {name.text: name.type for name in names} == {
        "review-agent": "Agent",
        "Redis": "Technology",
        "auth-service": "Component",
        "cursor-pagination": "Pattern",
    }


def test_what_failed_is_an_anti_pattern_and_not_in_use():
    (name,) = extract("Offset pagination caused timeouts", failed=True).names

    assert (name.text, name.type) == ("offset-pagination", "AntiPattern")
    assert stated("Used Redis for locks, and lost writes", failed=True) == []


def test_spellings():
    same = [
        ("Postgres", "PostgreSQL", "postgres"),
        ("auth-service", "auth service", "AuthService", "auth_services"),
        ("session cookie", "session-cookies"),
        ("cache", "caches"),
        ("Node.js", "nodejs"),
        ("JWT", "JWTs", "JSON Web Tokens"),
    ]
    different = ["C", "C#", "C++", "HTTP", "HTTPS", "v1.2", "v12"]

    assert [len(set(map(key, names))) for names in same] == [1] * len(same)
    assert len(set(map(key, different))) == len(different)


@pytest.mark.parametrize("piece", ["[[", "[[a[b]", "`", "A uses B, ", "(", "a-", "~~", " ", "a: "])
def test_long_text_takes_linear_time(piece):
    started = time.process_time()

    extract(f"use [[x]] {piece * (100_000 // len(piece))}x", title="Note", failed=True)

    assert time.process_time() - started < 3


WORDS = "we use uses Redis for not , . : and over [[ ]] [[A]] ` `-` user a of _ database \n 認 -"


@given(st.lists(st.sampled_from(WORDS.split(" ")) | st.text(max_size=3), max_size=12))
def test_any_text_gives_relations_between_its_own_entities(words):
    facts = extract(" ".join(words), title="Note", failed=len(words) % 2)

    assert all(f.source in facts.names and f.target in facts.names for f in facts.relations)


def test_graph_follows_both_directions_across_scopes_and_spellings(memory):
    first = memory.remember("auth-service uses Redis and requires Postgres").entry
    memory.remember("We use PostgreSQL for orders", private=True)
    memory.link("BillingService", "calls", "Auth Service", scope="global")

    near = memory.graph("AuthService")

    assert arrows(near) == [
        "BillingService CALLS auth-service",
        "auth-service REQUIRES Postgres",
        "auth-service USES Redis",
    ]
    assert near.relations[0].entry == first.id
    assert "Postgres USED_FOR orders" in arrows(memory.graph("auth service", depth=2))
    assert len(memory.graph("orders", depth=10**9).relations) == 4


def test_a_relation_ends_with_its_entry(memory, on):
    old = memory.remember("auth-service uses Redis").entry
    memory.remember("auth-service uses Kafka", valid_until="2026-12-05")
    assert len(memory.graph("auth-service").relations) == 2

    memory.forget(old.id)
    assert arrows(memory.graph("auth-service")) == ["auth-service USES Kafka"]
    on("2026-12-06")
    assert memory.graph("auth-service").entities == []


def test_tasks_and_rejected_options_state_nothing(project):
    project.memory.remember("Use Redis for sessions", active_work=True)
    project.write("log.md", "# Log\n\n## Rejected\n\n- Use Redis for queues\n")

    assert project.memory.graph("Redis").relations == []


def test_link_writes_one_bullet_once(project):
    entry = project.memory.link("auth-service", "depends on", "[[Redis]]")
    before = project.snapshot()

    assert project.memory.link("Auth Service", "DEPENDS_ON", "redis").id == entry.id
    assert project.snapshot() == before
    assert entry.category == "notes"
    assert "- [[auth-service]] DEPENDS_ON [[Redis]] <!-- id=" in project.read("relations.md")


@pytest.mark.parametrize(
    "words", [("", "USES", "B"), ("A", "", "B"), ("A]]", "USES", "B"), ("A", "USES", "a")]
)
def test_link_refuses_what_would_not_read_back(project, words):
    with pytest.raises(UsageError):
        project.memory.link(*words)

    assert not project.store.exists()


def test_credentials_stay_out_of_the_graph(project):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    with pytest.raises(MemrouteError, match="credential"):
        project.memory.link("CI", "USES", token)
    project.write("relations.md", f"- [[CI]] USES [[{token}]]\n")

    assert token not in project.memory.viz() + project.memory.viz_html()


def test_relations_typed_by_hand_show_at_once(project):
    project.write("relations.md", "- [[cart]] USES [[Redis]]\n")
    assert arrows(project.memory.graph("cart")) == ["cart USES Redis"]

    project.write("cart.md", "# Cart\n\nHolds items.\n\n## Relations\n\n- implements [[Spec 4]]\n")
    assert arrows(project.memory.graph("Spec 4")) == ["Cart IMPLEMENTS Spec 4"]


def test_an_unknown_entity_gets_near_names(project):
    project.memory.remember("auth-service uses Redis")

    assert project.memory.graph("auth-servce").entities == []
    assert project.warnings[-1].endswith("did you mean auth-service?")


def test_expand_adds_entries_one_hop_away_and_says_why(memory):
    memory.remember("The checkout worker uses Redis")
    memory.remember("Redis loses its keys on restart")
    memory.forget(memory.remember("Redis listens on port 7000").entry.id)
    memory.remember("The mailer uses Kafka")

    hits = memory.search("checkout", expand=True)

    assert [(hit.text, hit.via) for hit in hits] == [
        ("The checkout worker uses Redis", None),
        ("Redis loses its keys on restart", "checkout-worker USES Redis"),
    ]
    assert hits[0].score > hits[1].score


def test_expand_keeps_to_the_scope(project):
    project.memory.remember("The checkout worker uses Redis")
    project.memory.remember("Redis loses its keys on restart")
    project.memory.remember("The mailer uses Redis", private=True)
    hits = project.memory.search("checkout")

    with closing(Workspace(str(project.root))) as workspace:
        added = expand(workspace, hits, workspace.with_status, 10, workspace.folders("project"))

    assert [hit.text for hit in added] == ["Redis loses its keys on restart"]


def test_the_commands(project):
    entry = project.json("link", "cart", "USES", "Redis")

    assert project.json("graph", "cart") == {
        "entities": [
            {"name": "cart", "type": "Component"},
            {"name": "Redis", "type": "Technology"},
        ],
        "relations": [
            {"source": "cart", "relation": "USES", "target": "Redis", "entry": entry["id"]}
        ],
    }
    assert project.run("graph", "redis").stdout == (
        f"Redis (Technology)\n  cart USES Redis  {entry['id']}\n"
    )
    project.run("graph", "cart", "--depth", "0", status=2)
