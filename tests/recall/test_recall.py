"""What a prompt or a file brings up unasked."""

import subprocess
import sys

import pytest

from memroute.store.index.postings import Postings
from support import ROOT

LESSON = "Offset pagination caused timeouts on big tables"


def recalled(project, prompt, **options):
    return [entry.text for entry in project.memory.recall(prompt, **options)]


@pytest.fixture
def small(project):
    project.memory.remember(LESSON, failed=True)
    project.memory.remember("We use JWT tokens for auth, not session cookies")
    project.memory.remember("Keep each function short, and each file too")
    return project


def test_a_lesson_comes_up_in_a_store_of_three(small):
    assert recalled(small, "add offset pagination") == [LESSON]


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "ok, continue",
        "move this function to the other file",
        "put the results in a table",
        "what's the capital of Peru?",
        '" OR NEAR( * \0 \udc80',
    ],
)
def test_most_prompts_get_nothing(small, prompt):
    assert recalled(small, prompt) == []


def test_small_words_of_another_language_are_no_evidence(project):
    project.write("lessons.md", "- Der Import ist nicht mit dem Proxy und der Firewall getestet\n")

    assert recalled(project, "der Knopf ist nicht mit dem Rand bündig und zu klein") == []


def test_a_synonym_or_another_spelling_of_a_name_is_evidence(project):
    texts = ["Kubernetes ingress drops idle sockets", "get_order_summary is slow"]
    project.write("lessons.md", "".join(f"- {text}\n" for text in texts))

    assert recalled(project, "set up k8s for the sockets") == texts[:1]
    assert recalled(project, "call getOrderSummary here") == texts[1:]


def test_at_most_three_and_failed_approaches_first(project):
    for n in range(5):
        project.memory.remember(f"Offset pagination has quirk number {n}", category="lesson")
    project.memory.remember(LESSON, failed=True)

    found = recalled(project, "add offset pagination")

    assert (len(found), found[0]) == (3, LESSON)


def test_nothing_moves_up_for_what_is_already_known(project):
    for n in range(5):
        project.memory.remember(f"Offset pagination has quirk number {n}", category="lesson")
    first = project.memory.recall("add offset pagination")

    again = project.memory.recall("add offset pagination", exclude={e.id for e in first[:2]})

    assert again == first[2:]


def test_a_weak_match_stays_out_when_the_good_one_is_known(small):
    small.memory.remember("The timezone offset is stored in minutes", category="lesson")
    (good,) = small.memory.recall("add offset pagination")

    assert (good.text, recalled(small, "add offset pagination", exclude=[good.id])) == (LESSON, [])


def test_a_file_brings_eight_entries_and_then_the_rest(project):
    lines = [f"- Rule {n} <!-- files=src/cart.py -->\n" for n in range(9)]
    project.write("notes.md", "".join(lines))
    project.memory.remember(LESSON, failed=True, file="src/cart.py")

    first = project.memory.recall_file("src/cart.py")
    rest = project.memory.recall_file("src/cart.py", exclude={entry.id for entry in first})

    assert (first[0].text, len(first), len(rest)) == (LESSON, 8, 2)


def test_only_current_entries_for_the_main_agent_come_up(project, on):
    project.memory.forget(project.memory.remember(LESSON).entry.id)
    project.memory.remember("Offset pagination is checked twice", agent="reviewer")
    project.memory.remember("Offset pagination is allowed for now", valid_until="2026-12-02")
    on("2026-12-03")

    assert recalled(project, "add offset pagination") == []


def test_a_word_that_many_entries_hold_singles_out_none(project):
    project.write("lessons.md", "".join(f"- Zephyr has quirk {n}\n" for n in range(40)))

    assert recalled(project, "tidy up Zephyr") == []


def test_a_pasted_log_costs_no_more_and_hides_no_request(small, monkeypatch):
    log = "".join(f"12:00:{n % 60:02} INFO worker finished batch\n" for n in range(1500))
    noise = " ".join(f"w{n}x" for n in range(10_000))
    asked, doc_counts = [], Postings.doc_counts
    monkeypatch.setattr(
        Postings, "doc_counts", lambda s, t: asked.append(doc_counts(s, t)) or asked[-1]
    )

    assert recalled(small, f"{log}\nSo add offset pagination") == [LESSON]
    assert recalled(small, f"add offset pagination\n{log}") == [LESSON]
    assert recalled(small, noise) == []
    assert max(map(len, asked)) < 100


def test_recall_imports_nothing_heavy(small):
    code = (
        "import sys, memroute; print(len(memroute.Memory().recall('add offset pagination')));"
        "print(*sys.modules)"
    )

    printed = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=small.root, text=True)

    heavy = {"dataclasses", "pathlib", "yaml", "click", "numpy", "onnxruntime"}
    assert (printed.split()[0], heavy.intersection(printed.split())) == ("1", set())


@pytest.mark.parametrize("name", ["shop", "fleet"])
def test_the_model_labelled_sets_meet_their_targets(name, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "bench")
    from search import evaluate

    result = evaluate(ROOT / "bench" / "data" / name)

    assert result.hook.relevant >= 10
    assert result.hook.silent >= 18
    assert result.keywords.recall >= 0.8
