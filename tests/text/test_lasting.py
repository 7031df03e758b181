"""Which sentences of a prompt are worth keeping. Most are not."""

import pytest

from memroute.text.capture.lasting import lasting_statements

LASTING = [
    "From now on, write commit messages in the imperative.",
    "going forward put new endpoints under /v2",
    "In the future, ask before adding a dependency",
    "Next time run the migrations first",
    "Always run the linter before you commit.",
    "never push to main",
    "Don't ever edit the lock file by hand",
    "you should always activate the venv first",
    "We never mock the database in tests.",
    "we use pnpm here, not npm",
    "We don't use default exports",
    "This project uses uv, not pip",
    "I'm on Windows, so give me PowerShell commands",
    "I prefer short answers",
    "I hate it when you add emojis",
    "Remember that staging shares its database with QA.",
    "keep in mind the invoices table is append-only",
    "I told you not to touch the vendor folder",
    "How many times do I have to tell you to use tabs?",
    "Stop adding comments to every line",
    "Before committing, run the type checker",
    "whenever you add a migration, update the schema dump",
    "All API responses must be in camelCase",
    "Don't use `any` in TypeScript",
    "Use pytest instead of unittest",
    "No inline styles anywhere",
    "Files under gen/ should never be edited",
    "we shouldn't call the database from a view",
    "I don't want any third-party analytics",
    "Nothing should be hardcoded",
    "Copying a helper is never the answer",
    "Note that the sandbox has no network",
    "I prefer flat buttons",
    "Could you use tabs from now on?",
    "Ab jetzt bitte alle Kommentare auf Englisch",
]
PASSING = [
    "Fix the failing test in cart.py",
    "never mind, it works",
    "The spinner never stops",
    "it always returns null",
    "Always show the total at the bottom",
    "The save button should always be visible",
    "Why do we never close the connection?",
    "should we use pnpm instead of npm?",
    "Don't change any code yet, just tell me the plan",
    "don't commit for now",
    "Remember to update the README",
    "I don't remember which branch it was",
    "We might add a second currency in the future",
    "In the future we will need an admin role",
    "Next time I'll try it myself",
    "Use blue instead of green",
    "I prefer the first one",
    "No errors in the console",
    "There must be a bug in the query",
    "Stop the server",
    "if the list is empty, always return zero",
    "The option is parsed but never read",
    "the label shouldn't be selectable",
    "You shouldn't need a token for that",
    "no, that's wrong",
    "Don't do that again",
    'Change the banner to "Never share your password"',
]
RULE = "Always run the linter before you commit."
PASTED = [
    f"What does this mean?\n```\n{RULE}\n```",
    f"Fix this\n```\n{RULE}",
    f"> {RULE}\n\nIs that so?",
    f"It printed\n\n    {RULE}",
    f"The README says: {RULE}",
    f"Here is the mail from Dana:\n\nHi!\n{RULE}\nBye",
    f"Translate this into French: {RULE}",
    f"<ide_selection>\n{RULE}\n</ide_selection>\nTidy it",
    f"Is this any good?\n\n# Guide\n\n- {RULE}\n- Be kind",
    f"it broke\nnpm ERR! {RULE}\nhint: {RULE}\nsrc/a.py:3: {RULE}",
    f"// {RULE}\nlet a = 1;",
    "Shorten it\n\n" + f"Some long text. {RULE}\n" * 100,
]


@pytest.mark.parametrize("prompt", LASTING)
def test_a_standing_instruction_is_kept_word_for_word(prompt):
    assert lasting_statements(prompt) == [prompt]
    assert lasting_statements(prompt.upper()) == [prompt.upper()]
    curly = prompt.replace("'", "’")
    assert lasting_statements(f"Fix the cart.\r\n{curly}\r\n") == [curly]


@pytest.mark.parametrize("prompt", PASSING + PASTED)
def test_a_task_a_complaint_a_question_or_a_paste_is_not(prompt):
    assert lasting_statements(prompt) == []


@pytest.mark.parametrize(
    ("prompt", "kept"),
    [
        ("No, we never use floats for money. Fix it.", ["we never use floats for money."]),
        ("- never log tokens\n- always type hooks", ["never log tokens", "always type hooks"]),
        ("From now on:\nsquash before merging", ["From now on: squash before merging"]),
        ("You amended my commit. Never do that again!", None),
        ("Always ask me before you delete a branch on the remote, even if it\nis merged", None),
        ("Traceback\n" + "  line\n" * 900 + f"\n{RULE}", [RULE]),
        (f"{RULE}\n\n" + "x = 1\n" * 900, [RULE]),
    ],
)
def test_what_is_kept_makes_sense_alone(prompt, kept):
    assert lasting_statements(prompt) == (kept or [" ".join(prompt.split())])


@pytest.mark.parametrize("tool", ["cargo", "terraform", "gradle"])
def test_words_of_one_kind_count_alike(tool):
    assert lasting_statements(f"we use {tool}") == [f"we use {tool}"]
    assert lasting_statements(f"why does {tool} fail?") == []


@pytest.mark.parametrize("prompt", ["", " \n", "...", "- - -", "_ __ _", "from", "never\0\ud800"])
def test_a_prompt_that_is_no_sentence_keeps_nothing(prompt):
    assert lasting_statements(prompt) == []


def test_a_sentence_with_a_credential_is_left_out():
    token = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF1hI3"
    assert lasting_statements(f"From now on use {token} to push. {RULE}") == [RULE]
    assert lasting_statements(f"The key is {token}. Always use it for pushing.") == []
