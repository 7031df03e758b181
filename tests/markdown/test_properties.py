"""What must hold for any text, any file and any run of edits."""

import contextlib
import re
import shutil
from collections import Counter

from hypothesis import assume, given
from hypothesis import strategies as st

from memroute import MemrouteError
from memroute.actions.arguments import checked_text
from memroute.markdown.blocks import Outline, plain_blocks
from memroute.markdown.comment import split_comment
from memroute.markdown.text_file import TextFile, UnwritableError
from support import Project

AWKWARD = [
    *("-->", "<!--", "<!-- id=a1 -->", "---", "# x", "[x] ", "[ ]", "```", "{{ x }}", "- ", "1. "),
    *("\n", "\r\n", "\r", "\n\n", " ", "\t", "\0", "\ufeff", "\u2028", "|", "**Why:** ", "word"),
    *("`make db`", "$PORT", "\\", '"', "é", "备份", "<<<<<<< a\n", ">>>>>>> b\n", "id: x", ":"),
]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), min_size=1, max_size=6).map(
    "".join
)

# Each @ becomes a word that stands nowhere else in the file.
LINES = [
    *(
        "- @ @",
        "* @",
        "- [ ] @",
        "- [x] @",
        "1. @",
        "2) @",
        "  - @",
        "  @",
        "    @",
        "\t- @",
        "• @",
    ),
    *("", "", "", "@ @.", "@:", "**@**", "**Why:** @", "- **Fix**: @", "**Problem:** @", "> @"),
    *("# Title", "## General", "## Database", "### Decision", "### Reason", "---", "```", "-"),
    *("| h | h |\n|---|---|\n| @ | @ |", "<!-- remark -->", "- @ <!-- id=@ -->", "<b>@</b>"),
]


@st.composite
def files(draw):
    lines = "\n".join(draw(st.lists(st.sampled_from(LINES), min_size=1, max_size=14))).split("\n")
    count = iter(range(100))
    lines = [re.sub("@", lambda _: f"w{next(count)}z", line) for line in lines]
    ending = draw(st.sampled_from(["\n", "\r\n"]))
    return (ending.join(lines) + draw(st.sampled_from([ending, ""]))).encode()


names = st.sampled_from(["notes.md", "active-work.md", "dropped.md"])


def unique_words(text):
    return Counter(re.findall(r"(?<!id=)\bw\d+z", text))


def words_held(project):
    entries = project.memory.list(all=True)
    in_texts = unique_words(" ".join(entry.text for entry in entries))
    return set(in_texts) | set(unique_words(" ".join(entry.heading or "" for entry in entries)))


def acceptable(text):
    try:
        return checked_text(text) == text
    except MemrouteError:
        return False


@given(text=texts, category=st.sampled_from(["notes", "active-work"]))
def test_any_text_round_trips_through_save_move_and_archive(tmp_path, text, category):
    assume(acceptable(text))
    project = Project.fresh(tmp_path)
    project.memory.remember("A neighbour", category=category)

    entry = project.memory.remember(text, category=category).entry
    assert entry.text == text
    assert project.memory.move(entry.id, category="lesson").text == text
    assert project.memory.forget(entry.id, reason=text).reason == text.strip()
    assert sorted(project.texts(all=True)) == sorted(["A neighbour", text])
    assert [problem for problem in project.memory.check() if problem.kind != "encoding"] == []


@given(raw=files(), name=names)
def test_no_word_is_dropped_and_none_is_read_twice(tmp_path, raw, name):
    assume(not re.match(rb"\s*---", raw))  # that may be frontmatter
    project = Project.fresh(tmp_path)
    project.write(name, raw)

    assert words_held(project) == set(unique_words(raw.decode()))
    assert max(unique_words(" ".join(project.texts(all=True))).values(), default=1) == 1


@given(raw=files(), text=texts)
def test_a_save_only_inserts_and_leaves_other_entries_as_they_read(tmp_path, raw, text):
    assume(acceptable(text))
    project = Project.fresh(tmp_path)
    path = project.write("notes.md", raw)
    before = {entry.id: entry.text for entry in project.memory.list()}

    result = project.memory.remember(text, category="notes")

    assume(result.action == "saved")
    after = path.read_bytes()
    assert any(
        after.startswith(raw[:at]) and after.endswith(raw[at:]) for at in range(len(raw) + 1)
    )
    assert {e.id: e.text for e in project.memory.list()} == {**before, result.entry.id: text}


@given(
    raw=files(),
    name=st.sampled_from(["notes.md", "dropped.md"]),
    pick=st.integers(0, 20),
    text=texts,
)
def test_an_edit_leaves_all_other_bytes_alone(tmp_path, raw, name, pick, text):
    assume(acceptable(text))
    project = Project.fresh(tmp_path)
    path = project.write(name, raw)
    entries = project.memory.list()
    assume(entries)
    entry = entries[pick % len(entries)]
    following = [other.line for other in entries if other.line > entry.line]
    lines = raw.splitlines(keepends=True)

    assert project.memory.edit(entry.id, text).text == text

    others = lines[: entry.line - 1] + (lines[following[0] - 1 :] if following else [])
    remaining = iter(path.read_bytes().splitlines(keepends=True))
    assert all(any(line.startswith(other) for line in remaining) for other in others)


actions = st.lists(
    st.tuples(st.sampled_from(["forget", "move", "repeat", "tidy", "double"]), st.integers(0, 20)),
    max_size=4,
)


@given(raw=files(), name=names, steps=actions)
def test_changes_lose_no_word_and_the_index_equals_a_new_one(tmp_path, raw, name, steps):
    project = Project.fresh(tmp_path)
    path = project.write(name, raw)
    memory, words = project.memory, words_held(project)

    for action, pick in steps:
        entries = memory.list()
        if action == "tidy":
            memory.tidy()
        elif action == "double":  # as a union merge does
            stamped = re.findall(rb"(?m)^- .*<!-- id=.*-->", path.read_bytes())
            path.write_bytes(path.read_bytes() + b"\n\n" + b"\n".join(stamped) + b"\n")
        elif entries and (entry := entries[pick % len(entries)]):
            if action == "forget":
                memory.forget(entry.id)
            elif action == "move":
                memory.move(entry.id, category="lesson")
            else:
                memory.remember(entry.text)

    assert words_held(project) >= words
    kept_up = (
        memory.list(all=True),
        memory.search(" ".join(sorted(words)), all=True),
        memory.check(),
    )
    shutil.rmtree(tmp_path / "cache")
    assert (
        memory.list(all=True),
        memory.search(" ".join(sorted(words)), all=True),
        memory.check(),
    ) == kept_up


NEARLY_PLAIN = [
    *("", "## h", "#x", "- a", "* ```", "+ <!--", "- | a |", "- # b", "- > q", "- 1. x"),
    *("  wrapped", "      code", "  - b", "  ```", "  # h", "  ---", "  --|--", "\tx"),
    *("  • b", "  - b <!-- id=a1 -->", "\t- b", "  <div>", "  ==="),
]


@given(st.lists(st.sampled_from(NEARLY_PLAIN), max_size=6).map(lambda lines: ["- a", *lines]))
def test_the_fast_path_agrees_with_the_markdown_parser(lines):
    fast = plain_blocks(lines, 0)
    assume(fast is not None)

    def spans(blocks):
        return [(block.kind, block.start, block.end, block.level) for block in blocks]

    assert spans(fast) == spans(Outline(lines, 0).parsed_blocks(0))


@given(st.binary() | st.text().map(lambda text: text.encode("utf-16")))
def test_any_bytes_survive_decoding_or_are_not_written(raw):
    with contextlib.suppress(UnwritableError):
        assert TextFile(raw).spliced([]) == raw


@given(reason=texts, tags=st.lists(texts.map(str.strip).filter(bool), min_size=1))
def test_any_value_survives_a_comment(reason, tags):
    line = split_comment("- text").changed({"id": "a1", "reason": reason, "tags": tags})

    assert line.isprintable()
    assert line.count("--") == 2
    assert split_comment(line).values() == {"id": "a1", "reason": reason, "tags": tags}


@given(query=texts)
def test_any_query_finds_the_text_that_it_is(tmp_path, query):
    assume(acceptable(query) and re.search(r"[A-Za-z0-9]", query))
    project = Project.fresh(tmp_path)
    project.memory.remember(query, category="notes")

    assert project.found(query) == [query]
