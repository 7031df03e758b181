"""The keys that tie a memory to a moment, and recall at a command by `on`."""

import pytest

from memroute import UsageError

KEYS = {
    "on": ["npm install", "make -j 2 a,b"],
    "on_error": ["ERR_PNPM_OUTDATED, frozen"],
    "guard": "ask",
    "holds_while": "package.json:pnpm@",
}


def keys_of(entry):
    return {name: getattr(entry, name) for name in KEYS}


@pytest.mark.parametrize("text", ["Use pnpm here", "Use pnpm here.\n\n```sh\npnpm install\n```"])
def test_the_keys_are_saved_changed_and_cleared(project, text):
    project.put({"package.json": "pnpm@9"})
    entry = project.memory.remember(text, **KEYS).entry
    assert keys_of(project.memory.show(entry.id)) == KEYS

    assert project.memory.edit(entry.id, on="yarn").on == ["yarn"]
    cleared = project.memory.edit(entry.id, **dict.fromkeys(KEYS, ""))
    assert not any(keys_of(cleared).values())


def test_a_repeat_adds_its_commands(project):
    project.memory.remember("Use pnpm here", on="npm install")

    assert project.memory.remember("Use pnpm here", on="yarn").entry.on == ["npm install", "yarn"]


def test_an_unknown_guard_is_refused(project):
    with pytest.raises(UsageError, match="'block' is not one of ask, deny"):
        project.memory.remember("Use pnpm here", on="npm install", guard="block")


@pytest.mark.parametrize(
    "file",
    [
        '- Use pnpm here <!-- on="npm install" -->\n',
        "- Use pnpm here <!-- On=npm install, yarn -->\r\n",
        "---\non: npm install\n---\n- Use pnpm here\n",
        "---\non:\n  - yarn\n  - npm install\n---\n- Use pnpm here\n",
    ],
)
def test_on_can_be_typed_by_hand(project, file):
    project.write("notes.md", file.encode())

    (found,) = project.json("recall", "--command", "cd web && npm install -D vite")

    assert (found["text"], found["why"]) == ("Use pnpm here", "it is on `npm install`")
    assert project.memory.recall_command("npm run install") == []


def test_what_is_for_a_command_waits_for_it_unless_it_is_a_hard_rule(project):
    project.memory.remember("The first run takes ten minutes", on="make e2e")
    project.memory.remember("Never deploy on a Friday", on="make deploy")

    brief = project.memory.load().text

    assert ("ten minutes" in brief, "Friday" in brief, "`make e2e`" in brief) == (False, True, True)
