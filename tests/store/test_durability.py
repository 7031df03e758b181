"""Nothing is lost among many writers, an editor, kills, failing writes and a failing disk.

MEMROUTE_LONG_TESTS=1 runs the trials at full size, and `pytest -s` shows their figures.
"""

import errno
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from memroute.frontends import background
from memroute.frontends.hooks import log
from support import COMMAND, ROOT
from trials.processes import STEPS, Worker, attempt, intercept
from trials.scene import CHANGES, Scene, harmed, marks

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the workers are forks")

LONG = bool(os.environ.get("MEMROUTE_LONG_TESTS"))
SAVES_EACH = 100 if LONG else 2
KILLS = 500 if LONG else 30
# Between them, these few take every kind of step and cross files, folders and scopes.
SOME_CHANGES = list(CHANGES) if LONG else ["close", "forget a note", "move to global"]


@pytest.fixture
def scene(tmp_path):
    return Scene(tmp_path / "shop")


def rehearse(scene, name):
    """What the memory holds before and after a change, and the steps that the change takes."""
    before = scene.held()
    CHANGES[name](scene.memory)  # here, so that the forks inherit what it imports
    after = scene.held()
    scene.reset()
    steps = attempt(scene.change(name)).told("step")
    scene.reset()
    assert {"open", "write", "fsync"} <= set(steps)
    return before, after, steps


def at_step(wanted, act):
    return lambda number, _: act() if number == wanted else None


# Many writers


def save_by_command(project, texts, start):
    start.wait()
    for text in texts:
        done = project.run("--json", "remember", text, "--category", "notes")
        assert done.stderr == ""
        yield json.loads(done.stdout)["action"]


def save_by_library(project, texts, start):
    script = (
        "import sys, memroute\nprint(flush=True)\nfor text in sys.stdin:\n"
        "    print(memroute.Memory().remember(text.strip(), category='notes').action)"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], cwd=project.root, **pipes) as process:
        process.stdout.readline()
        start.wait()
        actions, errors = process.communicate("\n".join(texts).encode())
    assert errors == b""
    return actions.decode().split()


def save_by_server(project, texts, start):
    async def run():
        server = StdioServerParameters(
            command=COMMAND[0], args=[*COMMAND[1:], "serve"], cwd=project.root, env={**os.environ}
        )
        async with Client(server) as client:
            start.wait()
            saves = ({"text": text, "category": "notes"} for text in texts)
            return [await client.call_tool("memory_save", save) for save in saves]

    for result in anyio.run(run):
        assert not result.is_error, result.content
        yield result.structured_content["action"]


def save_by_hook(project, texts, start):
    """A hook that runs out of time leaves the save to the model, for which a retry stands in."""
    start.wait()
    for text in texts:
        given = {
            "cwd": str(project.root),
            "command_name": "memroute:remember",
            "command_source": "plugin",
            "command_args": f'"{text}" --category notes',
        }
        for tries in range(1, 200):
            done = project.run("hook", "UserPromptExpansion", stdin=json.dumps(given).encode())
            assert done.stderr == ""
            if reason := json.loads(done.stdout or "{}").get("stopReason"):
                # The time may run out between a save and its answer.
                assert reason.startswith(("Saved", "Already known") if tries > 1 else "Saved")
                yield from ["saved", *["saved unanswered"] * reason.startswith("Already")]
                break
            yield "retried"
            time.sleep(min(tries / 2, 5))


def test_sixteen_writers_starting_from_no_store_lose_nothing(project):
    ways = [save_by_command, save_by_server, save_by_hook, save_by_library] * 4
    texts = [[f"Writer {w} knows fact {n}" for n in range(SAVES_EACH)] for w in range(len(ways))]
    start = threading.Barrier(len(ways), timeout=120)

    with ThreadPoolExecutor(len(ways)) as pool:
        outcomes = pool.map(lambda way, own: list(way(project, own, start)), ways, texts)
        counts = Counter(outcome for some in outcomes for outcome in some)
    while background.is_building(str(project.root)):  # a late hook starts a process of its own
        time.sleep(0.1)

    print(dict(counts))
    expected = sorted(text for own in texts for text in own)
    assert counts["saved"] == len(expected)
    assert sorted(project.texts(all=True)) == expected
    lines = [line for line in project.read("notes.md").splitlines() if line.startswith("- ")]
    assert sorted(line[2:].partition(" <!--")[0] for line in lines) == expected
    assert "database is locked" not in str(log.recent())
    assert project.memory.check() == []


# An editor that takes no lock

TYPED = b"- Typed meanwhile k100z\n"


def save_in_place(path):
    path.write_bytes(path.read_bytes() + TYPED)


def save_by_rename(path):
    swap = path.with_name(f".{path.name}.swap")
    swap.write_bytes(path.read_bytes() + TYPED)
    swap.rename(path)


def edit_during(scene, name, save, wanted):
    """For each wanted step, have another process save notes.md just ahead of it."""
    before, after, steps = rehearse(scene, name)
    for number in (number for number, step in enumerate(steps) if step in wanted):
        scene.reset()
        editor = at_step(number, lambda: Worker(lambda _: save(scene.store / "notes.md")).finish())

        worker = attempt(scene.change(name), editor)

        held = scene.held()
        assert held.pop("k100z", None), f"the editor's line is lost at step {number} of {steps}"
        assert (worker.told("done"), held) == ([True], after)
        assert set(before) <= set(held)


@pytest.mark.parametrize("save", [save_in_place, save_by_rename])
@pytest.mark.parametrize("name", ["save", "edit", "forget", "move"] if LONG else ["forget"])
def test_an_editors_save_during_a_write_is_noticed_and_the_write_redone(scene, name, save):
    edit_during(scene, name, save, set(STEPS) - {"replace"})


@pytest.mark.xfail(strict=True, reason="nothing looks at the old file after the last check")
@pytest.mark.parametrize("save", [save_in_place, save_by_rename])
def test_an_editors_save_just_before_the_rename_is_kept(scene, save):
    edit_during(scene, "save", save, {"replace"})


@pytest.mark.xfail(strict=True, reason="the emptied file is replaced, so its text goes nowhere")
def test_a_save_while_an_editor_has_emptied_the_file_keeps_the_files_entries(scene):
    path = scene.store / "notes.md"
    text = path.read_bytes()

    with path.open("wb") as editor:
        attempt(scene.change("save"))
        editor.write(text)

    assert {"k1z", "k2z"} <= set(scene.held())


# Kills


class History:
    """Seeded saves, closes, moves and tidies, and the entries that they should leave."""

    def __init__(self, scene, seed):
        self.scene = scene
        self.random = random.Random(seed)
        self.next_mark = 100

    def plan(self):
        """Some changes to different entries: each a name, a call, and the states that it sets."""
        memory = self.scene.memory
        entries = memory.list()
        self.random.shuffle(entries)
        work = [entry for entry in entries if entry.category == "active-work"]
        facts = [entry for entry in entries if entry.category != "active-work"]
        plan = []
        for kind in self.random.choices(["save", "close", "move", "tidy"], k=4):
            if kind == "tidy":
                self._type_what_has_ended()
                plan.append((kind, memory.tidy, {}))
            elif kind == "close" and work:
                plan.append(self._close(work.pop()))
            elif kind == "move" and facts:
                plan.append(self._move(facts.pop()))
            else:
                plan.append(self._save())
        return plan

    def _mark(self):
        self.next_mark += 1
        return f"k{self.next_mark}z"

    def _type_what_has_ended(self):
        with (self.scene.store / "active-work.md").open("a") as file:
            file.write(f"- [x] Ticked {self._mark()}\n")

    def _save(self):
        category = self.random.choice(["active-work", "active-work", "notes"])
        text = f"Memory {self._mark()}" + self.random.choice(["", "", "", "\nin a note"])
        state = {marks(text)[0]: [(text, category, "project", "active")]}
        return "save", lambda: self.scene.memory.remember(text, category=category), state

    def _close(self, entry):
        state = {marks(entry.text)[0]: [(entry.text, entry.category, "project", "done")]}
        return "close", lambda: self.scene.memory.done(entry.id), state

    def _move(self, entry):
        category = "lesson" if entry.category == "notes" else "notes"
        state = {marks(entry.text)[0]: [(entry.text, category, "project", "active")]}
        return "move", lambda: self.scene.memory.move(entry.id, category=category), state

    def run_until_killed(self, plan):
        def job(say):
            intercept(lambda step: say("step", step))
            for kind, call, _ in plan:
                call()
                say("done", kind)

        worker = Worker(job)
        # Writing is a small part of a change's time, so most kills wait for some step of it.
        if self.random.random() < 0.7:
            for _ in range(self.random.randint(1, 24)):
                worker.listen()
            time.sleep(self.random.uniform(0, 0.0005))
        else:
            time.sleep(self.random.uniform(0, 0.08))
        worker.kill()
        return len(worker.finish().told("done"))


def test_kills_at_random_moments_lose_nothing(scene):
    for name in ("save", "close", "move", "tidy"):
        CHANGES[name](scene.memory)
    history, counts = History(scene, seed=1), Counter()

    while counts["kills"] < KILLS:
        plan = history.plan()
        acknowledged = scene.held()
        finished = history.run_until_killed(plan)

        for _, _, states in plan[:finished]:
            acknowledged.update(states)
        kind, _, under_way = plan[finished] if plan[finished:] else (None, None, {})
        assert harmed(scene.held(), acknowledged, under_way) == {}, (kind, counts)
        counts.update({"acknowledged": finished, "leftovers": len(scene.leftovers())})
        counts.update(["kills", f"in a {kind}"] if kind else ["too late"])
        scene.memory.forget("fact0008")  # changes nothing, but needs the lock and sweeps up
        assert scene.leftovers() == []

    held = scene.held()
    scene.memory.tidy()
    print(dict(counts), len(held), "entries")
    assert harmed(scene.held(), held, {}) == {}
    doubled = [states[0][0] for states in scene.held().values() if len(states) > 1]
    assert doubled == []
    assert scene.memory.check() == []


def die():
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize("name", SOME_CHANGES)
def test_a_kill_at_each_step_loses_nothing_and_leaves_no_litter_for_long(scene, name):
    before, after, steps = rehearse(scene, name)
    for number, step in enumerate(steps):
        scene.reset()

        assert not attempt(scene.change(name), at_step(number, die)).told("done")

        assert harmed(scene.held(), before, after) == {}, (number, steps)
        assert len(scene.leftovers()) == (step in ("write", "fsync", "replace"))
        scene.memory.forget("fact0008")  # a write sweeps the store that it locks
        if scene.leftovers():
            scene.memory.remember("Prefer short answers", global_=True)
        assert scene.leftovers() == []


def test_a_move_to_another_scope_that_was_killed_can_be_finished(scene):
    _, after, steps = rehearse(scene, "move to global")
    attempt(scene.change("move to global"), at_step(steps.index("replace") + 1, die))

    CHANGES["move to global"](scene.memory)
    scene.memory.tidy()

    assert scene.held() == after


def test_a_killed_tidy_of_a_ticked_item_can_be_finished(scene):
    (scene.store / "lessons.md").unlink()
    (scene.store / "active-work.md").write_text("- [x] Ticked k5z\n")
    archive = scene.store / "archive" / "active-work.md"
    attempt(scene.change("tidy"), lambda *_: archive.exists() and die())

    scene.memory.tidy()

    assert scene.held()["k5z"] == [("Ticked k5z", "active-work", "project", "done")]
    assert archive.read_text().count("Ticked k5z") == 1


# Failing writes


def fail():
    raise OSError(errno.EIO, "Input/output error")


def interrupt():
    raise KeyboardInterrupt  # not by a signal, which a background job ignores


def fail_once_at(scene, name, wanted):
    before, after, steps = rehearse(scene, name)
    files = scene.files()
    for number in (number for number, step in enumerate(steps) if step in wanted):
        scene.reset()

        worker = attempt(scene.change(name), at_step(number, fail))

        (message,) = worker.told("error") or worker.told("warning")
        assert "Input/output error" in message
        assert str(scene.root.parent) in message
        assert harmed(scene.held(), before, after) == {}, (number, steps)
        # Tidying keeps each file that it has finished.
        assert scene.files() == files or name == "tidy", (number, steps)
        assert scene.leftovers() == []


@pytest.mark.parametrize("name", CHANGES)
def test_a_failure_at_each_step_is_named_and_undone(scene, name):
    fail_once_at(scene, name, set(STEPS) - {"folder sync"})


@pytest.mark.parametrize("name", SOME_CHANGES)
def test_a_failure_to_sync_a_folder_is_named_and_undone(scene, name):
    fail_once_at(scene, name, {"folder sync"})


@pytest.mark.parametrize("act", [fail, interrupt])
def test_a_failure_or_ctrl_c_in_the_last_step_of_a_close_loses_nothing(scene, act):
    before, after, steps = rehearse(scene, "close")

    attempt(scene.change("close"), at_step(len(steps) - 1, act))

    assert harmed(scene.held(), before, after) == {}


@pytest.mark.parametrize("name", SOME_CHANGES)
def test_a_disk_that_fails_for_good_at_each_step_loses_nothing(scene, name):
    before, after, steps = rehearse(scene, name)
    for first in range(len(steps)):
        scene.reset()

        worker = attempt(scene.change(name), lambda n, _, first=first: n >= first and fail())

        assert "Input/output error" in (worker.told("error") or worker.told("warning"))[0]
        assert harmed(scene.held(), before, after) == {}, (first, steps)


# A full disk, a read-only folder, a damaged index


def test_a_full_disk_is_named_and_changes_nothing(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = 'mount -t tmpfs -o size=1m tmpfs "$0" && exec "$@"'
    inside = ["unshare", "-rm", "sh", "-c", mount, disk]
    if not shutil.which("unshare") or subprocess.run([*inside, "true"]).returncode:
        pytest.skip("can't mount a small disk here; the limit on file size stands in")

    trial = [*inside, sys.executable, "-m", "trials.full_disk", disk]
    done = subprocess.run(trial, cwd=ROOT / "tests", capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    outcomes = json.loads(done.stdout)
    print(sum(outcome["refused"] for outcome in outcomes), "of", len(outcomes), "refused")
    assert len(outcomes) == 3 * len(CHANGES)
    for outcome in outcomes:
        assert (outcome["lost"], outcome["leftovers"]) == ([], 0), outcome
        assert outcome["refused"] or not outcome["no room"], outcome
        if outcome["refused"]:
            assert "No space left on device" in outcome["said"][0], outcome
            assert outcome["unchanged"] or outcome["change"] == "tidy", outcome


@pytest.mark.parametrize("name", SOME_CHANGES)
def test_a_limit_on_file_size_is_named_and_changes_nothing(scene, name):
    import resource

    files = scene.files()

    worker = attempt(
        scene.change(name), setup=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))
    )

    assert "File too large" in worker.told("error")[0]
    assert (scene.files(), scene.leftovers()) == (files, [])


@pytest.fixture
def open_folder(monkeypatch):
    """A scratch home that another user can reach, which pytest's own folders are not."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("HOME", "XDG_CACHE_HOME", "MEMROUTE_HOME", "CLAUDE_CONFIG_DIR"):
            monkeypatch.setenv(name, os.path.join(folder, name.lower()))
        yield Path(folder).resolve()


@pytest.mark.parametrize(
    ("name", "closed"), [("save", "."), ("close", "."), ("forget", "archive"), ("edit", "notes.md")]
)
def test_what_is_read_only_is_named_and_left_as_it_was(open_folder, name, closed):
    scene = Scene(open_folder / "shop")
    rehearse(scene, name)  # the other user may not be able to import anything
    files = scene.files()
    (scene.store / closed).chmod(0o555)

    def stop_being_root():
        nobody = 65534
        if os.geteuid() == 0:
            for path in (open_folder, *open_folder.rglob("*")):
                os.chown(path, nobody, nobody)
            os.setgid(nobody)
            os.setuid(nobody)

    def can_run(say):
        stop_being_root()
        say("readable", os.access(ROOT / "templates", os.R_OK))

    if Worker(can_run).finish().told("readable") != [True]:
        pytest.skip("only root can read this checkout")

    (error,) = attempt(scene.change(name), setup=stop_being_root).told("error")

    assert error.startswith(f"can't write {scene.store}")
    assert error.endswith(("Permission denied", "the file is read-only"))
    assert (scene.files(), scene.leftovers()) == (files, [])


def damaged_copies(raw):
    page = int.from_bytes(raw[16:18])
    yield from (raw[:size] for size in (0, 50, page, len(raw) // 2, len(raw) - page))
    yield random.Random(1).randbytes(len(raw))
    for at in range(0, len(raw), page if LONG else 3 * page):
        for filling in (bytes(page), random.Random(at).randbytes(page)):
            yield raw[:at] + filling + raw[at + page :]


def test_a_corrupt_or_truncated_index_is_rebuilt(scene, tmp_path):
    before, after, _ = rehearse(scene, "forget")
    scene.held()
    (index,) = (tmp_path / "cache" / "memroute").glob("*.sqlite")
    files = scene.files()
    for damaged in damaged_copies(index.read_bytes()):
        index.write_bytes(damaged)
        assert [hit.text for hit in scene.memory.search("neighbour")] == ["Neighbour k2z"]
        assert (scene.held(), scene.files()) == (before, files)

        index.write_bytes(damaged)
        CHANGES["forget"](scene.memory)
        assert scene.held() == after
        scene.reset()


# What bench/fuzz.py has found


def test_a_record_under_an_empty_heading_is_read(project):
    project.write("lessons.md", "- Kept\n\n##\n\n**Problem:** slow\n\n**Fix:** cache\n")

    assert project.texts() == ["Kept", "**Problem:** slow\n\n**Fix:** cache"]


def test_an_edit_after_a_stray_quote_is_kept(project):
    project.write("notes.md", '- Screen size <!-- id=fact0001 size=15" -->\n')

    entry = project.memory.edit("fact0001", file=["my notes.txt"])

    assert entry.files == ["my notes.txt"]
