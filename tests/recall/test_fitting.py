"""Fitting the brief to its budget, over many more entries than it can show."""

import pytest

from memroute.model.entry import StoredEntry
from memroute.project.config import load_config
from memroute.recall.brief.budget import TEMPLATE, Audience, Budget
from memroute.recall.brief.render import Renderer
from support import ROOT, TODAY


def renderer(padding="", exists=lambda path: True):
    config = load_config()
    items = [
        StoredEntry(
            key=f"{name}{number}",
            id=f"{name}{number}",
            text=f"{name} fact {number}{padding}",
            category=name,
            priority=category.priority,
            files=[f"{name}/{number}.py"],
        )
        for name, category in config.categories.items()
        for number in range(60)
    ]
    return Renderer(items, Audience(title="Memory", in_file=True), TODAY, config, exists)


@pytest.mark.parametrize("padding", ["", " 😀" * 40])
def test_a_copy_of_the_shipped_template_gives_the_same_brief(padding):
    budget = Budget(lines=150, characters=9000)

    shipped = renderer(padding).render(None, budget)
    copied = renderer(padding).render(str(ROOT / "templates" / TEMPLATE), budget)

    assert copied.template_fault is None
    assert (shipped.text, shipped.ids) == (copied.text, copied.ids)


def test_entries_far_beyond_the_budget_are_not_looked_at():
    looked_for = []

    renderer(exists=looked_for.append).render(None, Budget(lines=150, characters=9000))

    assert 50 < len(looked_for) <= 151
