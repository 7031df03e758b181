"""Search, and the index behind it."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from memroute import Memory, UsageError
from memroute.store.index import freshness
from support import ROOT

MEMORIES = [
    "We use JWT tokens, not session cookies",
    "The renderer is written in C++",
    "The installer is written in C#",
    "The driver is written in C",
    "The foo-bar package is vendored",
    "A bar with foo on it",
    "The crash is at src/a.ts:42",
    "Sources in src are ts files, a few are js",
    "Call getUserById to load an account",
    "The café is closed in August",
    "Responses are cached for an hour",
    "数据库迁移必须先备份",
    "デプロイの前にテストを実行する",
    "배포하기 전에 테스트를 실행한다",
    "ข้อมูลต้องสำรองก่อน",
    "Перед релизом нужен бэкап",
    "ADR-007 chose queues",
    "ADR-0071 and ADR-008 cite agent 007",
    "Set max_age_days to 7",
    "The max age in days is a max, in days of age",
    "Pinned to v2.1",
    "Pinned to v2.10, after v2 and 1",
    "Never push with --force",
    "Force nobody; force is force",
    "Arrow functions => are preferred",
    "Don't mock the database",
    "A 🚀 in the title triggers a release",
]


@pytest.fixture(params=["fts5", "scan"])
def stocked(request, project, monkeypatch):
    if request.param == "scan":
        connect = sqlite3.connect

        def without_fts5(*arguments, **options):
            db = connect(*arguments, **options)
            db.set_authorizer(lambda action, *_: int(action == sqlite3.SQLITE_CREATE_VTABLE))
            return db

        monkeypatch.setattr(sqlite3, "connect", without_fts5)
    project.write("notes.md", "".join(f"- {text}\n" for text in MEMORIES))
    lacks = any("no FTS5" in warning for warning in project.memory.status().warnings)
    assert lacks == (request.param == "scan")
    return project


FIRST_HITS = {
    "authentication": "JWT",
    "what do we use instead of a session cookie?": "JWT",
    "C++": "C++",
    "c#": "C#",
    "foo-bar": "foo-bar",
    "src/a.ts:42": "a.ts:42",
    "src/a.ts": "a.ts:42",
    '"half a cookie': "JWT",
    "NOT": "JWT",
    "user id": "getUserById",
    "getuserbyid": "getUserById",
    "cafe": "café",
    "CAFÉ": "café",
    "caching": "cached",
    "备份": "备份",
    "份": "备份",
    "テスト": "テスト",
    "배포": "배포",
    "สำรอง": "สำรอง",
    "БЭКАП": "бэкап",
    "ADR-007": "ADR-007 chose",
    "max_age_days": "max_age_days",
    "v2.1": "Pinned to v2.1",
    "--force": "--force",
    "=>": "=>",
    "don’t": "Don't",
    "🚀": "🚀",
    "rend*": "renderer",
}


def test_the_right_memory_is_first(stocked):
    first = {query: "".join(stocked.found(query)[:1]) for query in FIRST_HITS}

    assert {q: hit for q, hit in first.items() if FIRST_HITS[q] not in hit} == {}
    assert first["v2.1"] == "Pinned to v2.1"


def test_no_text_is_a_syntax_error(stocked):
    for query in ('"', "*", "x:y", "NEAR(", "^", "", " ", "\0", "{text}: z", "zz OR", "\udc80"):
        assert stocked.found(query) == [], query


def test_a_filter_applies_before_the_limit(project):
    project.write("notes.md", "".join(f"- cache cache {n}\n" for n in range(300)))
    project.write("lessons.md", "- A long lesson in which the cache appears <!-- agent=qa -->\n")

    for only in ({"category": "lesson"}, {"agent": "qa"}):
        assert project.found("cache", limit=1, **only) == [
            "A long lesson in which the cache appears"
        ]
    assert len(project.found("cache", limit=200)) == 200


def test_ended_entries_need_all(project):
    project.memory.forget(project.memory.remember("Purple is banned").entry.id)

    assert (project.found("purple"), project.found("purple", all=True)) == (
        [],
        ["Purple is banned"],
    )


def test_hand_edits_show_in_the_very_next_call(project):
    project.memory.remember("Paint the shed", active_work=True)
    steps = [
        ("\n- [ ] Paint the shed", "\n- [ ] Mow the lawn\n- [ ] Paint the shed", ["Mow", "Paint"]),
        ("Paint the shed", "Stain the shed", ["Mow", "Stain"]),
        ("[ ] Stain", "[x] Stain", ["Mow"]),
        ("- [ ] Mow the lawn\n", "", []),
    ]
    for old, new, expected in steps:
        project.replace("active-work.md", old, new)

        assert sorted(text.split()[0] for text in project.found("mow paint stain")) == expected
        assert [word for word in ("Mow", "Paint", "Stain") if word in project.brief()] == expected


def test_an_edit_in_the_same_clock_tick_is_seen(project, monkeypatch):
    monkeypatch.setattr(
        "memroute.store.index.freshness.stamp", lambda found: "a clock that stands still"
    )
    path = project.write("notes.md", "- alpha\n")
    assert project.found("alpha") == ["alpha"]

    path.write_text("- omega\n")

    assert project.found("omega") == ["omega"]


def test_an_edit_in_the_tick_of_a_save_is_seen(project, monkeypatch):
    monkeypatch.setattr(freshness, "stamp", lambda found: f"{found.st_size} {found.st_mtime_ns}")
    path = Path(project.memory.remember("alpha").entry.path)
    tick = path.stat().st_mtime_ns // 1_000_000 * 1_000_000
    assert project.found("alpha") == ["alpha"]

    for old, new in [("alpha", "omega"), ("omega", "delta")]:
        path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
        os.utime(path, ns=(tick, tick))

        assert project.found(new) == [new]


def test_an_edit_that_restores_the_old_time_is_seen(project, monkeypatch):
    monkeypatch.setattr("memroute.store.index.changes._SETTLES_AFTER_NS", 0)
    path = project.write("notes.md", "- alpha\n")
    found = path.stat()
    assert project.found("alpha") == ["alpha"]

    while path.stat().st_ctime_ns == found.st_ctime_ns:
        path.write_text("- omega\n")
        os.utime(path, ns=(found.st_atime_ns, found.st_mtime_ns))

    assert project.found("omega") == ["omega"]


def execute(database, statement):
    with closing(sqlite3.connect(database, isolation_level=None)) as db:
        db.execute(statement)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: shutil.rmtree(path.parent),
        lambda path: path.write_bytes(b"not a database" * 999),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: path.write_bytes(path.read_bytes()[:8192].ljust(path.stat().st_size, b"\xff")),
        lambda path: execute(path, "UPDATE facts SET data = substr(data, 5)"),
        lambda path: execute(path, "UPDATE facts SET data = NULL"),
        lambda path: (shutil.rmtree(path.parent), path.parent.write_text("a file in the way")),
    ],
)
def test_a_lost_or_damaged_cache_changes_no_answer(project, damage):
    for text in MEMORIES[:8]:
        project.memory.remember(text)
    project.memory.forget(project.memory.list()[0].id)
    before = project.memory.search("written in C"), project.brief()

    damage(Path(project.memory.status().index))
    (project.store / "MEMORY.md").unlink()

    assert (project.memory.search("written in C"), project.brief()) == before
    assert project.memory.remember("Still saving").action == "saved"


def notes(project, *texts):
    project.write("notes.md", "".join(f"- {text}\n" for text in texts))


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("k8s", "Kubernetes runs the workers"),
        ("kubernetes", "The k8s bill is high"),
        ("db", "The database is small"),
        ("config", "Settings are read once"),
        ("pull request", "Keep each PR small"),
        ("PRs", "A pull request needs two reviews"),
        ("throttling", "Rate limiting is per key"),
        ("cloud", "AWS is the only one we use"),
        ("deployment", "We deployed on Monday"),
        ("optimisation", "The optimizer is off"),
        ("colours", "One color per team"),
        ("what did we buy?", "Dana bought a licence"),
    ],
)
def test_other_forms_and_words_for_the_same_thing_match(project, query, text):
    notes(project, "What did the request say?" if "buy" in query else "Lunch is at noon", text)

    assert (project.found(query), project.warnings) == ([text], [])


def test_words_that_only_look_related_stay_apart(project):
    notes(project, "The product has an author", "A custom build")

    assert project.found("production authorization customers") == []


def test_the_word_itself_beats_its_synonym(project):
    notes(project, "We left k8s behind", "We left Kubernetes behind", "We left Kubernetes alone")

    assert project.found("kubernetes")[-1] == "We left k8s behind"


def test_users_add_synonyms_and_switch_shipped_ones_off(project):
    notes(project, "The till is offline", "Kubernetes is costly", "Mailpit runs locally")
    assert project.found("k8s") == ["Kubernetes is costly"]
    synonyms = {"Point of Sale": ["till", "POS"], "kubernetes": []}
    project.write(
        "config.json", {"search": {"synonyms": synonyms, "related": {"tooling": ["mailpit"]}}}
    )

    assert project.found("pos") == project.found("point of sale") == ["The till is offline"]
    assert project.found("tooling") == ["Mailpit runs locally"]
    assert (project.found("k8s"), project.memory.check()) == ([], [])


def test_the_shipped_synonyms_pass_the_rules_for_a_users(project):
    project.write("config.json", (ROOT / "synonyms.json").read_bytes())

    assert project.memory.check() == []


def test_a_typo_finds_near_matches_and_says_so(stocked):
    for typed, meant in {
        "cookeis": "cookies",
        "isntaller": "installer",
        "erndererr": "renderer",
        "vendorde": "vendored",
    }.items():
        assert meant in stocked.found(f"the {typed}")[0]
        assert stocked.warnings.pop() == (
            f"no memory has the word '{typed}', so '{meant}' was searched for instead"
        )


def test_a_number_or_just_another_word_is_not_corrected(project):
    notes(project, "The words in ticket 48213", "The cart is full and reads well")

    assert (project.found("world 48214 dart bread landing"), project.warnings) == ([], [])


def test_headings_tags_and_paths_find_an_entry(project):
    comment = "<!-- tags=zebra files=src/ledger/close.py -->"
    project.write("notes.md", f"## Quarterly\n\n- Run it twice {comment}\n")

    for query in ("quarterly", "zebra", "ledger", "src/ledger/close.py"):
        assert project.found(query) == ["Run it twice"]


def test_priority_and_repetition_decide_between_equals(project):
    project.write("active-work.md", "- The zebra is red\n\n- The zebra is tan <!-- seen=2 -->\n")
    project.write("constraints.md", "- The zebra is blue\n")

    assert [text.split()[-1] for text in project.found("zebra")] == ["blue", "tan", "red"]


def test_words_that_stand_together_rank_higher(project):
    notes(project, "One zebra ran far off from our herd", "Far off ran our one herd of zebra")

    assert project.found("zebra herd")[0].startswith("Far off")


def test_a_neighbour_supplies_the_words_that_an_entry_lacks(project):
    chatter = [f"Dana: remark {n}" for n in range(100)]
    notes(project, *chatter, "Lee: which zebra should we adopt?", "Dana: the small one, surely")

    assert project.found("Which zebra does Dana adopt?")[:2] == [
        "Lee: which zebra should we adopt?",
        "Dana: the small one, surely",
    ]


@pytest.mark.parametrize(
    ("query", "options", "text"),
    [
        ("order queue", {}, "Every order queue is drained"),
        ("OrderBook", {}, "The orderbook is sharded"),
        ("order queue", {"agent": "reviewer"}, "A queue, for the reviewer"),
    ],
)
def test_the_best_stays_first_among_very_many_matches(project, query, options, text):
    lines = [
        f"- {word} number {n}" for n in range(150) for word in ("An order", "A queue", "A book")
    ]
    lines += [f"- The queue, the book and order {n} of the rest" for n in range(20)]
    lines += ["- Every order queue is drained", "- The orderbook is sharded"]
    lines += ["- A queue, for the reviewer <!-- agent=reviewer -->"]
    project.write("notes.md", "\n".join(lines))

    assert project.found(query, **options)[0] == text


def test_names_keep_their_marks_wherever_they_stand(project):
    project.write("notes.md", "- Mail ops@eu.acme.io about C++17\n- Acme, in the EU, does C io\n")

    assert [project.found(query)[0][:4] for query in ("eu.acme.io", "c++")] == ["Mail"] * 2


def test_a_common_name_does_not_hide_the_entry_with_the_other_words(project):
    lines = [f"- Service {n} is on v2.1" for n in range(150)]
    project.write("notes.md", "\n".join([*lines, "- The ledger upgrade hit timeouts"]))

    assert project.found("ledger upgrade timeouts v2.1")[0] == "The ledger upgrade hit timeouts"


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("order queue", "Since the spring release, nobody may pause the order queue by hand"),
        ("queue", "Queue depth is on the wall screen"),
    ],
)
def test_a_phrase_and_an_opening_count_among_very_many_full_matches(project, query, text):
    lines = [f"- The queue, then order {n}" for n in range(150)]
    project.write("notes.md", "\n".join([*lines, f"- {text}"]))

    assert project.found(query)[0] == text


def test_a_callers_mistake_is_named_and_costs_no_index(project):
    project.memory.remember("Invoices are numbered per year")
    project.write("lessons.md", "- Deploys need two approvals\n")
    index = Path(project.memory.status().index)
    keeper = index.with_suffix(".link")
    keeper.hardlink_to(index)

    def broken_callback(done, total):
        raise TypeError("the caller's own")

    with pytest.raises(UsageError, match="whole number"):
        project.memory.search("invoices", limit=2.5)
    project.write("lessons.md", "- Deploys need three approvals\n")
    with pytest.raises(TypeError, match="the caller's own"):
        Memory(project.root, on_progress=broken_callback).search("deploys")

    assert index.samefile(keeper)


def test_no_index_is_trusted_after_any_change_to_an_installed_copy(project, tmp_path):
    package = shutil.copytree(ROOT / "router/memroute", tmp_path / "site-packages/memroute")
    (package / "_shipped").mkdir()
    for name in ("config.json", "cues.json", "synonyms.json"):
        shutil.copy(ROOT / name, package / "_shipped")
    shutil.copytree(ROOT / "templates", package / "_shipped/templates")
    project.write("notes.md", "- A fact\n")

    def index():
        return project.json("status", PYTHONPATH=str(package.parent))["index"]

    indexes = [index(), index()]
    for module in (max(package.glob("text/*.py")), max(package.glob("text/graph/*.py"))):
        module.write_bytes(module.read_bytes().replace(b'"""\n\n', b'""" \n', 1))  # the same size
        indexes.append(index())

    assert (indexes[0] == indexes[1], len(set(indexes))) == (True, 3)
