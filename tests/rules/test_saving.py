"""What a save decides, from records alone: no file is read or written."""

import pytest

from memroute.model.entry import StoredEntry
from memroute.project.config import load_config
from memroute.rules.saving import Known, Request, plan_save
from support import TODAY

CONFIG = load_config([])


def stored(id, text, category, **fields):
    return StoredEntry(
        **{"key": id, "id": id, "text": text, "category": category, "store": "team", **fields},
        file=CONFIG.categories[category].file,
        work=category == "active-work",
        has_id=True,
    )


RULE = stored("rule", "Always lint before a commit", "convention")
DECISION = stored("jwt", "We use JWT tokens for auth", "architecture")
TASK = stored("task", "Migrate the billing cron", "active-work", store="mine")
FIXED = "FIXED the billing cron migration"
OPAQUE = "We use opaque tokens for auth"
REPLACING = {"replaced": DECISION, "predecessors": [DECISION]}

# name: the request, what is known, then the action, each write, and the stores to lock
CASES = {
    "new": ({"text": RULE.text}, {}, "saved", [("new", "active")], {"team"}),
    "said again": (
        {"text": RULE.text.lower()},
        {"same_text": [RULE]},
        "repeated",
        [("rule", "active")],
        {"team"},
    ),
    "the same words from a later day": (
        {"text": RULE.text, "valid_from": "2030-01-01"},
        {"same_text": [RULE]},
        "saved",
        [("new", "active")],
        {"team"},
    ),
    "a line of the brief": (
        {"text": RULE.text},
        {"quoted": RULE, "is_echo": True},
        "repeated",
        [],
        set(),
    ),
    "finished": ({"text": FIXED}, {"open_work": [TASK]}, "closed", [("task", "done")], {"mine"}),
    "finished twice": ({"text": FIXED}, {"closed_before": TASK}, "closed", [], set()),
    "finished, with how": (
        {"text": FIXED, "outcome": "success"},
        {"open_work": [TASK]},
        "saved",
        [("task", "done"), ("new", "active")],
        {"mine", "team"},
    ),
    "a failure closes nothing": (
        {"text": FIXED, "outcome": "failed"},
        {"open_work": [TASK]},
        "saved",
        [("new", "active")],
        {"team"},
    ),
    "a person replaces a decision": (
        {"text": OPAQUE},
        REPLACING,
        "saved",
        [("new", "active"), ("jwt", "superseded")],
        {"team"},
    ),
    "an agent replaces a decision": (
        {"text": OPAQUE, "by_agent": True},
        REPLACING,
        "proposed",
        [("new", "proposed")],
        {"team"},
    ),
    "a person confirms a proposal by saying it": (
        {"text": OPAQUE},
        {
            "same_text": [stored("p", OPAQUE, "architecture", status="proposed", supersedes="jwt")],
            "predecessors": [DECISION],
        },
        "repeated",
        [("p", "active"), ("jwt", "superseded")],
        {"team"},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_what_a_save_writes(name):
    request, known, action, writes, stores = CASES[name]

    plan = plan_save(Request(**request), Known(store="team", new_id="new", **known), CONFIG, TODAY)

    assert plan.action == action
    assert [(step.new.id, step.new.status) for step in plan.steps] == writes
    assert plan.stores == stores


def test_a_contradiction_is_saved_and_reported():
    known = Known(store="team", new_id="new", similar=[RULE, DECISION])

    plan = plan_save(Request(text="We never use JWT tokens for auth"), known, CONFIG, TODAY)

    assert (plan.action, plan.conflicts) == ("saved", [DECISION])
