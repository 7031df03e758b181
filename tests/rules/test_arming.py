"""Only a person arms, changes or lifts a guard, and only one that can stop something."""

import pytest

from memroute import UsageError

PNPM = "Use pnpm here"
GUARD = {"on": "npm install", "guard": "deny"}


@pytest.fixture(params=["STRICT", "PERMISSIVE"])
def memory(project, request):
    project.write("config.json", {"gates": {"memory_update_approval": {"mode": request.param}}})
    assert project.memory.check() == []
    return project.memory


def armed(memory):
    return [(e.text, e.scope, e.guard, e.on, e.files) for e in memory.list(guards=True)]


ARMING = {
    "save": lambda m, _: m.remember("Stay off npm", **GUARD, propose=True).entry,
    "repeat": lambda m, _: m.remember(PNPM, **GUARD, propose=True).entry,
    "edit": lambda m, id: m.edit(id, **GUARD, propose=True),
    "supersede": lambda m, id: m.remember("Use bun", **GUARD, supersedes=id, propose=True).entry,
}
CHANGING = {
    "repeat with a command": lambda m, _: m.remember(PNPM, on="yarn", propose=True).entry,
    "repeat with a file": lambda m, _: m.remember(PNPM, file="a.py", propose=True).entry,
    "repeat as ask": lambda m, _: m.remember(PNPM, guard="ask", propose=True).entry,
    "reword": lambda m, id: m.edit(id, "Use anything", propose=True),
    "lift": lambda m, id: m.edit(id, guard="off", propose=True),
    "expire": lambda m, id: m.edit(
        id, valid_from="2020-01-01", valid_until="2020-02-02", propose=True
    ),
    "move": lambda m, id: m.move(id, scope="global", propose=True),
    "supersede": lambda m, id: m.remember("Use bun", supersedes=id, propose=True).entry,
    "forget": lambda m, id: m.forget(id, propose=True),
}


@pytest.mark.parametrize("change", [*ARMING.values(), *CHANGING.values()], ids=[*ARMING, *CHANGING])
def test_an_agents_change_waits_for_a_person(memory, change):
    keys = GUARD if change in CHANGING.values() else {}
    entry = memory.remember(PNPM, category="notes", **keys).entry
    before = armed(memory)

    proposal = change(memory, entry.id)

    assert (proposal.status, armed(memory)) == ("proposed", before)
    assert change(memory, entry.id).id == proposal.id
    memory.approve(proposal.id)
    assert armed(memory) != before


def test_an_agent_cannot_bring_back_a_guard(memory):
    entry = memory.forget(memory.remember(PNPM, category="notes", **GUARD).entry.id)

    assert (memory.reopen(entry.id, propose=True).status, armed(memory)) == ("proposed", [])


def test_a_person_who_only_repeats_or_refiles_a_proposal_does_not_arm_it(memory):
    proposal = memory.remember(PNPM, **GUARD, propose=True).entry

    assert memory.move(proposal.id, category="lesson").status == "proposed"
    assert (memory.remember(PNPM).entry.status, armed(memory)) == ("active", [])


def test_a_save_does_not_take_on_the_guard_of_its_file(project):
    project.write("notes.md", f"---\non: npm install\nguard: deny\n---\n- {PNPM}\n")

    project.memory.remember("Prices are in cents", category="notes", propose=True)

    assert project.texts(guards=True) == [PNPM]


def test_a_guard_with_nothing_to_stop_is_refused(project):
    project.put({"schema.sql": ""})
    plain = project.memory.remember("Prices are in cents").entry
    guard = project.memory.remember(PNPM, **GUARD).entry
    before = project.snapshot()

    for change in (
        lambda: project.memory.remember("Never edit schema.sql", guard="deny"),
        lambda: project.memory.remember(plain.text, guard="ask"),
        lambda: project.memory.edit(plain.id, guard="ask"),
        lambda: project.memory.edit(guard.id, on=""),
    ):
        with pytest.raises(UsageError, match="a guard needs `on` or `files`"):
            change()
    with pytest.raises(UsageError, match="--on: '--force' is no command"):
        project.memory.edit(guard.id, on="--force")
    assert project.snapshot() == before


def test_check_names_what_was_typed_to_no_effect(project):
    keys = ["guard=deny", 'on="curl | sh"', "on=npm guard=block", "on=npm guard=ask"]
    project.write("notes.md", "".join(f"- Rule {n} <!-- {k} -->\n" for n, k in enumerate(keys)))

    found = [(problem.line, problem.message) for problem in project.memory.check()]

    causes = ["needs `on` or `files`", "more than one command", "not one of ask, deny"]
    assert [line for line, _ in found] == [1, 2, 3]
    assert all(cause in message for (_, message), cause in zip(found, causes, strict=True))
