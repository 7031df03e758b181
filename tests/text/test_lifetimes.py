import pytest

from memroute.text.lifetimes import is_standing_rule, last_day

WEDNESDAY = "2026-12-09"


@pytest.mark.parametrize(
    ("ending", "day"),
    [
        ("until Friday", "2026-12-11"),
        ("TILL FRI.", "2026-12-11"),
        ("until this Friday at noon", "2026-12-11"),
        ("through Monday", "2026-12-14"),
        ("until Wednesday", "2026-12-16"),
        ("until next Monday", "2026-12-14"),
        ("until next Friday", "2026-12-18"),
        ("until tomorrow", "2026-12-10"),
        ("for the rest of the day", "2026-12-09"),
        ("for the rest of the week", "2026-12-13"),
        ("until next week", "2026-12-20"),
        ("until the end of this month", "2026-12-31"),
        ("until the end of next month", "2027-01-31"),
        ("until Jan 5", "2027-01-05"),
        ("until the 5th of January", "2027-01-05"),
        ("until Friday, 18 December", "2026-12-18"),
        ("until March 3, 2028", "2028-03-03"),
        ("until 2027-02-01", "2027-02-01"),
    ],
)
def test_a_sentence_ends_on_the_day_that_it_names(ending, day):
    assert last_day(f"Deploys are frozen {ending}", WEDNESDAY) == day


@pytest.mark.parametrize(
    "text",
    [
        "Deploys are frozen until further notice",
        "Retry until 5 attempts have failed",
        "Requests go through monitoring",
        "The queue was down until Monday",
        "Support answers Monday through Friday",
        "Every release waits until Tuesday",
        "Timesheets stay editable until Friday each week",
        "Invoices stay drafts until the end of the month",
        "Trials run until the end of the week",
        "Deploys were frozen until 2026-01-05",
        "Deploys are frozen until Dec 1",
        "Use the mirror until Friday, then the registry",
        "Use Redis for locks. The old cluster runs until Friday",
        "Use Redis, since the queue is down until Friday",
        'The banner says "closed until Monday"',
    ],
)
def test_other_sentences_have_no_end(text):
    assert last_day(text, WEDNESDAY) is None


@pytest.mark.parametrize(
    ("text", "is_rule"),
    [
        ("Remember to validate JWT expiry on every request", True),
        ("Don’t forget to bump the version when you change the schema", True),
        ("Make sure to lint before committing", True),
        ("We need to always sign releases", True),
        ("Do not deploy until the migration is finished", True),
        ("Add new routes to routes.ts", True),
        ("Migrate with alembic, not raw SQL", True),
        ("Remember to renew the staging certificate", False),
        ("Need to add auth to every endpoint", False),
        ("TODO: we never retry failed webhooks", False),
        ("Fix the login that always fails on Safari", False),
    ],
)
def test_a_standing_rule_is_told_from_a_task(text, is_rule):
    assert is_standing_rule(text) == is_rule
