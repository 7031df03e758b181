"""The graph of the current entries, and the commands that use it."""

import pytest

from memroute import MemrouteError, UsageError


def arrows(graph):
    return sorted(f"{r.source} {r.relation} {r.target}" for r in graph.relations)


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


@pytest.mark.parametrize(
    "text",
    [
        "# Log\n\n## Rejected\n\n- [[cart]] USES [[Redis]]\n",
        "# Log\n\n## Alternatives considered\n\n### Queues\n\n- We use Redis for queues\n",
        "# Log\r\n\r\n## PROPOSED CHANGES\r\n\r\n- The cart uses Redis\r\n",
        "- Proposed: use Redis for queues\n- **Rejected:** [[cart]] USES [[Redis]]\n",
        "# ADR 1: Queue\n\n## Status\n\nProposed\n\n## Decision\n\nWe use Redis for queues.\n",
        "# ADR 1: Queue\n\nStatus: Rejected\n\n## Decision\n\nWe use Redis for queues.\n",
    ],
)
def test_what_a_file_only_proposes_or_rejects_is_no_fact(project, text):
    project.write("log.md", text.encode())

    assert project.memory.list(all=True)
    assert project.memory.graph("Redis").relations == []


def test_a_notes_rejected_section_states_nothing_and_the_rest_does(memory):
    rejected = "## Rejected\n\n### First\n\nThe cart uses Redis"
    memory.remember(f"Queues\n\n{rejected}\n\n## Chosen\n\nThe cart uses Kafka")

    assert arrows(memory.graph("cart")) == ["cart USES Kafka"]


def test_a_proposal_is_no_fact_until_it_is_approved(project):
    def steps():
        return {hit.via for hit in project.memory.search("Postgres", expand=True, all=True)[1:]}

    project.memory.remember("The cart uses Postgres")
    project.write(
        "relations.md",
        "- [[cart]] USES [[Redis]] <!-- id=a1 status=proposed -->\n"
        "- [[cart]] USES [[Kafka]] <!-- id=b2 status=proposed -->\n",
    )

    assert arrows(project.memory.graph("cart")) == ["cart USES Postgres"]
    assert project.warnings[-1].startswith("left out until approved: a1, b2")
    assert "Redis" not in project.memory.viz()
    assert steps() == {"cart USES Postgres"}

    project.memory.approve("a1")
    project.memory.reject("b2")
    assert arrows(project.memory.graph("cart")) == ["cart USES Postgres", "cart USES Redis"]
    assert steps() == {"cart USES Postgres", "cart USES Redis"}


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

    assert project.found("checkout", scope="project", expand=True) == [
        "The checkout worker uses Redis",
        "Redis loses its keys on restart",
    ]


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
