"""Search by meaning, with the real model."""

import json
import subprocess
import sys

import pytest

from memroute import Memory
from memroute.model.config import EMBEDDING_MODEL

ERASURE = "GDPR erasure requests must be completed within 30 days"
YEN = "JPY has no minor unit, multiplying by 100 overcharged a customer"
TEXTS = [ERASURE, YEN, "Icons come from lucide-react only", "Standup is at 9:45 on Tuesdays"]


@pytest.fixture(scope="session")
def hub_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("hub")


def switch_on(tmp_path, **search):
    (tmp_path / "global").mkdir(exist_ok=True)
    settings = {"search": {"semantic": True, **search}}
    (tmp_path / "global" / "config.json").write_text(json.dumps(settings))


@pytest.fixture
def stocked(project):
    project.write("notes.md", "".join(f"- {text}\n" for text in TEXTS))
    return project


@pytest.fixture
def embedder(stocked, tmp_path, hub_cache, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(hub_cache))
    module = pytest.importorskip("memroute.recall.search.embedder", exc_type=ImportError)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(hub_cache))
    switch_on(tmp_path)
    try:
        return module.load(EMBEDDING_MODEL, lambda _: None)
    except module.ModelError as error:
        pytest.skip(str(error))


def test_a_paraphrase_is_found_and_nonsense_is_not(stocked, embedder):
    assert stocked.found("japanese yen") == [YEN]
    assert stocked.found("xqzv wkrrp") == stocked.found("") == []
    assert stocked.found("lucide-react")[0] == TEXTS[2]
    assert stocked.warnings == []


def test_the_command_uses_the_cached_model_and_mends_its_vectors(stocked, embedder, tmp_path):
    stocked.found("japanese yen")
    (vectors,) = (tmp_path / "cache").rglob("*.vectors")
    vectors.write_bytes(b"not a database" * 999)

    hits = stocked.json("search", "japanese yen", HF_HUB_OFFLINE="1")

    assert hits == [hit.to_dict() for hit in stocked.memory.search("japanese yen")]
    assert vectors.read_bytes().startswith(b"SQLite")


def test_filters_apply_before_the_limit_and_ended_entries_stay_out(stocked, embedder):
    stocked.write("lessons.md", "- Prices in Tokyo have no decimals <!-- agent=qa -->\n")

    for only in ({"category": "lesson"}, {"agent": "qa"}):
        assert stocked.found("japanese yen", limit=1, **only) == [
            "Prices in Tokyo have no decimals"
        ]
    stocked.memory.forget(stocked.memory.search("JPY")[0].id)
    assert YEN not in stocked.found("japanese yen")
    assert YEN in stocked.found("japanese yen", all=True)


def test_only_new_text_is_embedded_with_progress(stocked, embedder, monkeypatch):
    from memroute.recall.search import meaning

    progress, embedded, embed = [], [], embedder.embed
    Memory(stocked.root, on_progress=lambda *step: progress.append(step)).search("yen")
    assert progress[-1] == (sum(map(len, TEXTS)),) * 2
    meaning._cache.cache_clear()  # as in a new process
    monkeypatch.setattr(embedder, "embed", lambda texts: embedded.extend(texts) or embed(texts))
    stocked.replace("notes.md", "Tuesdays", "Fridays")

    stocked.found("yen")

    assert embedded == ["Standup is at 9:45 on Fridays", "yen"]


def test_a_missing_model_is_named_and_keywords_answer(stocked, tmp_path):
    switch_on(tmp_path, model=str(tmp_path / "nowhere"))

    assert stocked.found("GDPR") == [ERASURE]
    assert stocked.warnings[0].startswith("searched by keywords only")


def run(project, code):
    return subprocess.check_output([sys.executable, "-c", code], cwd=project.root, text=True)


def test_a_missing_extra_is_named_and_keywords_answer(stocked, tmp_path):
    switch_on(tmp_path)
    code = (
        "import sys, memroute; sys.modules['onnxruntime'] = None;"
        "print(memroute.Memory(on_warning=print).search('GDPR')[0].text)"
    )

    warning, hit = run(stocked, code).splitlines()

    assert ("the `semantic` extra is missing" in warning, hit) == (True, ERASURE)


def test_recall_saves_and_the_brief_never_load_the_model(stocked, tmp_path):
    switch_on(tmp_path)
    code = (
        "import sys, memroute; m = memroute.Memory();"
        "m.recall('handle JPY'); m.remember('JPY has a minor unit'); m.load();"
        "print('memroute.recall.search.embedder' in sys.modules)"
    )

    assert run(stocked, code) == "False\n"


def test_a_project_can_neither_switch_it_on_nor_choose_the_model(stocked):
    stocked.write("config.json", {"search": {"semantic": True, "model": "someone/else"}})

    assert stocked.found("japanese yen") == []
    assert [problem.message for problem in stocked.memory.check()] == [
        f"search.{key} is ignored here; only the global config.json can set it"
        for key in ("semantic", "model")
    ]
