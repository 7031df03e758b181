"""`forget` by words: only when they clearly mean one entry."""

import pytest

from memroute import MemrouteError, NotFoundError

LONG = "The launch went well. " + " ".join(f"Step{n} passed." for n in range(40)) + " Kafka lagged."
ENTRIES = (
    "We use Redis for caching",
    "Redis runs on port 6380",
    "Never deploy on Fridays",
    "Indent with tabs",
    "Indent with tabs in Makefiles",
    "支付服务使用微信",
    LONG,
)


@pytest.fixture(autouse=True)
def _entries(project):
    project.write("notes.md", "".join(f"- {text}\n" for text in ENTRIES))


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("redis caching", 0),
        ("REDIS cache", 0),
        ("the rule about Fridays", 2),
        ("never deploy on friday", 2),
        ("6380", 1),
        ("indent with tabs", 3),
        ("makefile", 4),
        ("支付服务使用微信", 5),
    ],
)
def test_words_that_one_entry_has_forget_it(project, memory, words, meant):
    assert memory.forget(words).text == ENTRIES[meant]
    assert project.texts() == [text for text in ENTRIES if text != ENTRIES[meant]]


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("redis", [0, 1]),
        ("tabs", [3, 4]),
        ("redis port 6379", [1]),
        ("never use redis for caching", [0]),
        ("kafka", [6]),
        ("deploy on Mondays", [2]),
    ],
)
def test_other_words_list_the_candidates_and_end_nothing(project, memory, words, offered):
    ids = [entry.id for entry in memory.list()]

    with pytest.raises(NotFoundError) as error:
        memory.forget(words)

    assert all(f"memroute forget {ids[at]}  # " in str(error.value) for at in offered)
    assert project.texts() == list(ENTRIES)


@pytest.mark.parametrize("given", ["walrus", "the", "a1b2c3d4"])
def test_words_that_no_entry_has_and_an_id_that_is_only_quoted_end_nothing(memory, given):
    memory.remember("See a1b2c3d4", category="notes")

    with pytest.raises(NotFoundError):
        memory.forget(given)

    assert len(memory.list()) == len(ENTRIES) + 1


def test_the_command_takes_words_unquoted_but_a_purge_takes_an_id(project):
    for flags in (["--purge"], ["--purge", "--yes"]):
        refusal = project.run("forget", "fridays", *flags, stdin=b"y\n", status=1).stderr
        assert "memroute forget --purge " in refusal

    entry = project.json("forget", "redis", "caching", "--reason", "we dropped it")

    assert (entry["text"], entry["reason"]) == (ENTRIES[0], "we dropped it")


def test_words_of_a_source_name_its_line(project, memory):
    project.put({"AGENTS.md": "- Squash before merging\n"})
    memory.adopt()

    with pytest.raises(MemrouteError, match=r"AGENTS\.md:1 is in one of the `sources`"):
        memory.forget("squash")
