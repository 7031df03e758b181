import pytest

from memroute.text.graph.entities import key
from memroute.text.stemming import root, singular, stem


@pytest.mark.parametrize(
    ("one", "other", "equal_from"),
    [
        ("prs", "pr", singular),
        ("caches", "cache", singular),
        ("cookies", "cookie", singular),
        ("queries", "query", singular),
        ("statuses", "status", singular),
        ("ties", "tie", singular),
        ("gated", "gates", stem),
        ("aliased", "aliases", stem),
        ("added", "adds", stem),
        ("bought", "buys", root),
        ("failures", "failed", root),
        ("deployment", "deploys", root),
        ("news", "new", None),
        ("note", "not", None),
        ("production", "product", None),
    ],
)
def test_words_that_are_equal_in_one_form_stay_equal_in_the_looser_ones(one, other, equal_from):
    ladder = [singular, stem, root, None]
    equal = [form for form in ladder[:-1] if form(one) == form(other)]
    assert equal == ladder[ladder.index(equal_from) : -1]


@pytest.mark.parametrize("word", ["windows", "https"])
def test_a_strict_singular_leaves_what_may_be_a_name(word):
    assert (singular(word, strict=True), singular(word)) == (word, word[:-1])


@pytest.mark.parametrize(
    ("one", "other"),
    [("PaymentAPIs", "payment api"), ("session-cookies", "SessionCookie"), ("cafés", "cafe")],
)
def test_an_entity_is_the_same_in_the_plural(one, other):
    assert key(one) == key(other)


@pytest.mark.parametrize(
    ("saved", "asked"),
    [("Review the PRs", "PR"), ("Document the APIs", "API"), ("Drop the indices", "index")],
)
def test_done_and_search_know_the_same_plurals(project, saved, asked):
    project.run("remember", saved, "--active-work")
    assert project.found(asked) == [saved]

    project.run("done", asked)

    assert project.texts() == []
