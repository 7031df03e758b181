"""Which pairs of sentences clearly contradict each other."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memroute.text.compare.contradictions import contradicts, signatures

CONTRADICTING = """
    We use Postgres for orders / We use CockroachDB for orders
    We use Stripe for payments. / we use Adyen for payments
    Use RabbitMQ as the job queue / Use Amazon SQS as the job queue
    The billing service uses MySQL / The billing service uses PostgreSQL
    CI runs on Jenkins / CI runs on GitHub Actions now
    The frontend is deployed to Vercel / The frontend is deployed to Netlify
    Our message broker is Kafka / Our message broker is NATS
    Marta owns the billing module / Deniz owns the billing module
    The default branch is master / The default branch is main
    Releases go out on Tuesdays / Releases go out on Thursdays
    Always indent with tabs / Indent with 4 spaces
    I prefer tabs / I prefer spaces over tabs
    Use npm / Use `pnpm`, not npm
    Use yarn instead of bun / Use bun instead of yarn
    Install packages with npm / Install packages with pnpm
    Use single quotes in TypeScript / Use double quotes in TypeScript
    The API timeout is 30 seconds / The API timeout is 60 seconds because exports are slow
    Backups are kept for 30 days / Backups are kept for 90 days
    Never exceed 80 columns / Never exceed 100 columns
    PRs need one approval / PRs need two approvals
    Always squash commits / Don’t squash commits
    Telemetry is on by default / Telemetry is off by default
    Totals are cached in Redis / Totals are no longer cached in Redis
"""
COMPATIBLE = """
    We use Postgres for orders / We use Postgres for billing
    Use Ruff for Python / Use Ruff for Jupyter
    We use Redis / We use Sentry
    The backend uses Redis / The backend uses Postgres
    The API supports JSON / The API supports XML
    The Orders service is written in Go / The Billing service is written in Go
    The cluster in Dublin is slow / The cluster in Tokyo is slow
    VAT in Germany is 19% / VAT in France is 20%
    Never use npm / Never use yarn
    Never force-push / Do not force-push
    Use pnpm, not npm / Use pnpm instead of npm
    Never commit without asking / Ask before you commit
    Never commit unless asked / Only commit when asked
    Migration 42 must run first / Migration 43 must run first
    PR #482 needs review / PR #491 needs review
    Node 18 is slow to start / Node 20 is slow to start
    Run `make lint` before pushing / Run `make test` before pushing
    Use `Result` for errors / Use `Option` for absent values
    Use Daisy UI for styling / Use DaisyUI for styling
    We use Postgres for orders / We use PostgreSQL for orders
    The task format is in `tasks.mdc` / The task format is in `tasks.md`
    Reviews are written by Claude Code / Reviews are written by Codex
    I prefer small PRs / I prefer small functions
"""


def pairs(listing):
    return [line.strip().split(" / ") for line in listing.strip().splitlines()]


@pytest.mark.parametrize(("first", "second"), pairs(CONTRADICTING))
def test_another_value_or_a_denial_is_a_contradiction(first, second):
    assert contradicts(first, second)
    assert contradicts(second, first)
    assert signatures(first) & signatures(second)
    assert not signatures(first) & signatures("Invoices are rendered by a worker")


@pytest.mark.parametrize(("first", "second"), pairs(COMPATIBLE))
def test_sentences_that_can_both_hold_are_no_contradiction(first, second):
    assert not contradicts(first, second)
    assert not contradicts(second, first)


def test_the_rows_of_a_long_list_are_not_compared(project):
    def disputed(ports):
        project.write("notes.md", "".join(f"- The worker listens on port {n}\n" for n in ports))
        return sum(bool(entry.disagrees_with) for entry in project.memory.list())

    assert [disputed(range(8000, 8000 + rows)) for rows in (2, 6, 60)] == [2, 0, 0]


WORDS = st.lists(st.sampled_from(CONTRADICTING.split() + COMPATIBLE.split()), max_size=4)


@given(WORDS, WORDS, WORDS)
def test_the_order_of_a_pair_makes_no_difference(start, one, other):
    first, second = " ".join(start + one), " ".join(start + other)

    assert contradicts(first, second) == contradicts(second, first)
