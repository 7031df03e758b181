"""The entities and relations that are read from a text."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memroute.text.graph.entities import key
from memroute.text.graph.relations import extract


def stated(text, **options):
    found = extract(text, **options).relations
    return [f"{fact.source.text} {fact.relation} {fact.target.text}" for fact in found]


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
    (name,) = extract("Offset pagination caused timeouts", outcome="failed").names

    assert (name.text, name.type) == ("offset-pagination", "AntiPattern")
    assert stated("Used Redis for locks, and lost writes", outcome="failed") == []


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Cursor pagination on big tables stays quick", "cursor-pagination"),
        ("Use cursor pagination instead of offsets", "cursor-pagination"),
        ("Sticky headers lifted conversion", "sticky-headers"),
        ("We tried optimistic locking, and the numbers moved", "optimistic-locking"),
        ("Using prepared statements changed the load", "prepared-statements"),
        ("Lesson: **feature flags** made a difference", "feature-flags"),
        ("Retrying the payment gateway", "Retrying the payment gateway"),
        ("Batching inserts changed the import time", "Batching inserts"),
        ("Not pinning versions changed the build", "Not pinning versions"),
        ("Used Redis for locks, and it showed", "Redis for locks"),
        ("Redis kept its keys on restart", "Redis kept its keys on restart"),
        ("auth-service was slow under load", "auth-service was slow under load"),
        (
            "Running `make -j8` on the shared runner took an hour",
            "Running make -j8 on the shared runner",
        ),
        ("In CI, polling changed the bill", "polling"),
        ("The build changed when we upgraded Node", "build changed when we upgraded Node"),
        ("[[Outbox]] kept the order of events", "Outbox"),
        ("キャッシュを共有した。結果が変わった", "キャッシュを共有した"),
    ],
)
def test_an_outcome_names_its_approach(text, name):
    for outcome, kind in {"success": "Pattern", "failed": "AntiPattern"}.items():
        found = extract(text, outcome=outcome).names

        assert (name, kind) in [(each.text, each.type) for each in found]


def test_a_warning_is_the_pattern_and_what_it_warns_of_the_anti_pattern():
    text = "Never mock the database"

    assert extract(text, outcome="success").names[0].text == text
    assert extract(text, outcome="failed").names[0].text == "mock the database"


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

    extract(f"use [[x]] {piece * (100_000 // len(piece))}x", title="Note", outcome="failed")

    assert time.process_time() - started < 3


WORDS = "we use uses Redis for not , . : and over [[ ]] [[A]] ` `-` user a of _ database \n 認 -"


@given(st.lists(st.sampled_from(WORDS.split(" ")) | st.text(max_size=3), max_size=12))
def test_any_text_gives_relations_between_its_own_entities(words):
    facts = extract(
        " ".join(words), title="Note", outcome=[None, "failed", "success"][len(words) % 3]
    )

    assert all(f.source in facts.names and f.target in facts.names for f in facts.relations)
