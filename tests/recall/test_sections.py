"""Recall from rule files by what a section is about, and the passage that is shown."""

import pytest

RULES = """\
# Notes for contributors

## Go style
- Wrap errors with the name of the operation

## When things go wrong
- Read the log

## Python
- Annotate every public function

## Frontend
- Colours come from the theme

## Migrations
- Each one can be run twice

## Testing
- Clocks are frozen

## Releasing
1. Bump the version
2. Tag the commit
3. Publish the wheel
"""


@pytest.fixture(params=["source", "import"])
def ruled(project, request):
    project.put({"GUIDE.md": RULES})
    if request.param == "source":
        project.write("config.json", {"sources": ["GUIDE.md"]})
    else:
        project.memory.import_(project.root / "GUIDE.md")
    return project


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("cmd/serve.go", ["Wrap errors with the name of the operation"]),
        ("shop/cart.py", ["Annotate every public function"]),
        ("site/Cart.tsx", ["Colours come from the theme"]),
        ("db/migrate/001_carts.sql", ["Each one can be run twice"]),
        ("cmd/serve_test.go", ["Wrap errors with the name of the operation", "Clocks are frozen"]),
        ("LICENSE", []),
    ],
)
def test_a_section_applies_to_the_files_that_it_is_about(ruled, path, expected):
    assert [entry.text for entry in ruled.memory.recall_file(path)] == expected


def test_a_prompt_brings_its_section_with_the_steps_in_order(ruled):
    recalled = ruled.memory.recall("Get the next release out")

    assert [entry.summary for entry in recalled] == [
        "Releasing: 1. Bump the version",
        "Releasing: 2. Tag the commit",
        "Releasing: 3. Publish the wheel",
    ]
    assert recalled[0].why == "its section is about release"


@pytest.mark.parametrize("prompt", ["Thanks, go on", "What does this function return?"])
def test_an_everyday_prompt_brings_no_section(ruled, prompt):
    assert ruled.memory.recall(prompt) == []


def test_a_long_scope_gives_its_hard_rules_first_and_the_rest_later(project):
    notes = "".join(f"- Widget {n} is drawn by its own worker, once\n" for n in range(60))
    project.put({"web/AGENTS.md": f"{notes}- Never inline a style\n"})
    project.write("config.json", {"sources": ["web/AGENTS.md"]})

    first = project.memory.recall_file("web/app.ts")
    second = project.memory.recall_file("web/app.ts", exclude=[entry.id for entry in first])

    assert "Never inline a style" in [entry.text for entry in first]
    assert sum(len(entry.summary) for entry in first) < 1600
    assert second
    assert not {entry.id for entry in first} & {entry.id for entry in second}


def test_a_long_note_gives_the_passage_about_the_file(project):
    project.put({"src/tax.py": ""})
    filler = "\n\n".join(f"Part {n} of the shop has its own owner." for n in range(200))
    body = f"{filler}\n\n## Rounding\n\n`src/tax.py` rounds half to even.\n\n{filler}\n"
    project.write("shop.md", f"---\nname: shop\ndescription: Overview\n---\n\n{body}")

    (entry,) = project.memory.recall_file("src/tax.py")

    assert entry.summary.endswith("Rounding: `src/tax.py` rounds half to even.")


def test_a_note_with_code_is_not_shown_twice(project):
    project.put({"src/tax.py": ""})
    text = "Round in `src/tax.py` like this:\n\n```python\nround_even(tax)  # tax.py\n```"
    project.memory.remember(text)

    (entry,) = project.memory.recall_file("src/tax.py")

    assert entry.summary.count("round_even") == 1


def test_a_scoped_rule_names_its_scope_at_a_prompt(project):
    project.put({"web/AGENTS.md": "## Releasing\n\n- No changelog is kept here\n"})
    project.memory.adopt()

    (entry,) = project.memory.recall("Get the next release out")

    assert entry.summary == "In web > Releasing: No changelog is kept here"
