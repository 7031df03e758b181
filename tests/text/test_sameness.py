import pytest

from memroute.text.capture.sameness import says_the_same


@pytest.mark.parametrize(
    ("said", "saved"),
    [
        ("we never use npm here, always pnpm", "Use pnpm instead of npm in this project"),
        ("From now on run the linter before committing", "Run the linter before every commit"),
        ("we don't use floats for money", "Money is in integer cents, never floats"),
        ("stop adding comments to every line", "Don't add a comment to each line"),
        ("I prefer short answers", "The user prefers short answers."),
    ],
)
def test_a_proper_wording_says_the_same(said, saved):
    assert says_the_same(said, saved)


@pytest.mark.parametrize(
    ("said", "saved"),
    [
        ("always use pnpm, not npm", "Use npm, not pnpm"),
        ("never squash commits", "Always squash commits"),
        ("always run ruff before committing", "Run mypy before committing in CI"),
        ("from now on use tabs for indentation in Python", "Use spaces for indentation in Python"),
        ("always wrap Python lines at 100", "Python lines wrap at 80 columns"),
        ("never push to main", "Pushing a tag starts the release"),
    ],
)
def test_another_value_or_the_opposite_does_not(said, saved):
    assert not says_the_same(said, saved)
