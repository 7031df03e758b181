"""The benchmarks build the stores that they describe, and score what they measure rightly."""

import json
from importlib import import_module

import pytest

from memroute import Memory
from support import ROOT


@pytest.fixture
def bench(monkeypatch):
    """Import a module of bench/ by its name."""
    monkeypatch.syspath_prepend(ROOT / "bench")
    return import_module


@pytest.fixture
def sandbox(bench, tmp_path, monkeypatch):
    monkeypatch.delenv("MEMROUTE_TODAY")  # its memories are dated by the clock
    return bench("speed.sandbox").Sandbox(tmp_path / "speed", cap=60)


def test_each_typed_memory_reads_as_one_entry_with_the_peers_sentences(bench, sandbox):
    facts = bench("speed.corpus").facts(400)
    bench("speed.store").write_project(sandbox, facts)
    files = "".join(path.read_text() for path in (sandbox.project / ".memory").glob("*.md"))
    entries = [" ".join(entry.text.split()) for entry in Memory(sandbox.project).list()]

    for layout in ("\n  - ", "\n| ", "\n```", "\n2. ", "\n- **", "\n**Fix:**", "\n- [ ] "):
        assert layout in files
    assert 0 < files.count("<!-- id=") == sum(bool(fact.file) for fact in facts) < 40
    assert len(entries) == len(facts)
    for fact in facts:
        assert any(fact.statement in text and fact.detail in text for text in entries)


def test_a_hand_edit_changes_one_typed_line(bench, sandbox):
    store = bench("speed.store")
    store.write_project(sandbox, bench("speed.corpus").facts(200))
    path = sandbox.project / ".memory" / "lessons.md"
    before = path.read_text().splitlines()

    store.edit_line(path, 0, "Drain it first")

    pairs = zip(before, path.read_text().splitlines(), strict=True)
    [(old, new)] = [(old, new) for old, new in pairs if old != new]
    assert new == f"- Drain it first. {old[2:]}"
    assert "<!--" not in new


def test_saves_are_judged_by_bare_starts_by_growth_and_beside_a_peer(bench):
    results = bench("speed.run").Results(100, "typed", ["save"], is_scaled=True)
    peer = results.peers["server-memory"] = bench("speed.figures").Figures("server-memory")
    for figures, samples in (
        (
            results.own,
            {"save": 2, "save yardstick": 1, "shell save": 16, "shell save yardstick": 1},
        ),
        (results.large, {"save": 40, "save yardstick": 2}),  # the machine ran at half its speed
        (peer, {"save": 3, "save beside": 4}),
    ):
        for name, sample in samples.items():
            figures.add(name, sample)

    rows = {(row.what, row.against): row for row in bench("speed.targets").rows(results)}

    python = "`python -c pass`"
    assert rows["save over MCP", python].verdict == "met"
    assert rows["save from the shell", python].verdict == "missed"
    assert rows["save over MCP", "server-memory"].verdict == "missed"
    assert rows["at 1,000: save over MCP", python].growth == 10
    assert rows["at 1,000: save from the shell", ""].verdict == "failed"


def test_locomo_scores_the_share_of_the_evidence_turns_that_exist(bench, tmp_path):
    said = ["I adopted a greyhound", "My kiln cracked", "We sailed to Malta"]
    session = [{"dia_id": f"D1:{n}", "speaker": "Ann", "text": s} for n, s in enumerate(said, 1)]
    asked = [
        {"question": "greyhound", "category": 1, "evidence": ["D1:1; D:1:2", "D1:1"]},
        {"question": "Malta", "category": 4, "evidence": ["D1:03", "D9:9", "D"]},
        {"question": "kiln", "category": 4, "evidence": []},
        {"question": "kiln", "category": 5, "evidence": ["D1:1"]},
    ]
    path = tmp_path / "locomo.json"
    path.write_text(json.dumps([{"conversation": {"session_1": session}, "qa": asked}]))

    assert list(bench("locomo").report(path)) == [
        "LoCoMo: 2 questions; 3 of 3 turns were saved",
        "keywords: evidence recall@10 0.750, @5 0.750",
        "  multi-hop, 1 questions: recall@10 0.500, @5 0.500",
        "  single-hop, 1 questions: recall@10 1.000, @5 1.000",
    ]
