"""Three people in two time zones change one store at random, through real git.

Each change is a commit and a `Deed`. What a clone must hold follows from the deeds that have
reached it, and is compared with what it does hold after every pull, revert and cherry-pick.
"""

import random
import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from textwrap import TextWrapper

from support import Project

FILES = {"notes": "notes.md", "lesson": "lessons.md", "active-work": "active-work.md"}
DAYS = ("2026-12-01", "2026-12-02", "2026-12-01")
SHAPES = {
    "line": "Service {mark} keeps its {word} data {topic}, for {own}",
    "steps": "Before {mark} gets its {word} change, for {own}:\n"
    "- take a snapshot\n- tell the on-call",
    "note": "Runbook for {mark}\n\nRestart the {word} worker\nWatch the queue",
}
ENDINGS = ("end", "purge", "delete")


@dataclass(eq=False)
class Deed:
    """One commit's change to the memory that has `mark` in its words."""

    kind: str
    mark: str
    old: str | None = None  # the wording that it replaces
    new: str | None = None
    undoes: "Deed | None" = None
    commit: str = ""
    is_copied: bool = False  # it was reverted or cherry-picked


def flat(text):
    return " ".join(text.split())


def mark_of(text):
    return re.search(r"\bk\d+z\b", text)[0]


class Clone(Project):
    def __init__(self, root, day):
        super().__init__(root, git=False)
        self.day = day
        self.known = set()  # the deeds that have reached it

    def attempt(self, *arguments):
        """Run git, and tell whether it got through with no conflict."""
        subprocess.run(["git", *arguments], cwd=self.root, capture_output=True)
        return not self.git("ls-files", "-u")

    def held(self):
        held = {}
        for entry in self.memory.list():
            held.setdefault(mark_of(entry.text), []).append(flat(entry.text))
        return held

    def named(self):
        """The marks of the memories at the lines that `check` names, with each problem."""
        named = {}
        for problem in self.memory.check():
            with open(problem.path, encoding="utf-8") as file:
                named[mark_of("".join(file.readlines()[problem.line - 1 :]))] = problem
        return named


class History:
    def __init__(self, folder, seed, on, has_driver):
        self.random, self.on, self.has_driver = random.Random(seed), on, has_driver
        self.numbers = iter(range(1, 9999))
        self.deeds = []
        self.on_hub = set()
        self.crossed = set()  # marks of memories that two people changed, unknown to each other
        self.reported = set()  # marks of those that `check` has named, and are left to a person
        self.picked = set()
        self.counts = Counter()
        first = Project(folder / "first")
        for category in FILES:
            first.memory.forget(first.memory.remember("Setting up k0z", category=category).entry.id)
        first.commit()
        first.git("clone", "-q", "--bare", ".", str(folder / "hub"))
        self.clones = [Clone(folder / name, day) for name, day in zip("abc", DAYS, strict=True)]
        for clone in self.clones:
            first.git("clone", "-q", str(folder / "hub"), str(clone.root))
            if has_driver:
                clone.run("init", "--git")

    def run(self, steps):
        starts = [self.save, self.type_in]
        changes = [self.edit, self.edit_by_hand, self.end, self.end_by_hand, self.purge, self.move]
        others = [self.repeat, self.tidy, self.rewrap, *[self.revert, self.pick] * 2]
        for _ in range(6):
            self.act(self.clones[0], self.random.choice(starts))
        for clone in self.clones:
            self.act(clone, self.sync)
        for _ in range(steps):
            action = self.random.choice([*starts * 2, *changes, *others, *[self.sync] * 5])
            self.act(self.random.choice(self.clones), action)
        for clone in self.clones * 2:
            self.act(clone, self.sync)
        held = clone.held()
        clone.memory.tidy()
        tidied = clone.held()
        changed = {mark for mark in held | tidied if held.get(mark) != tidied.get(mark)}
        assert changed <= self.reported

    def act(self, clone, action):
        self.on(clone.day)
        action(clone)

    # What people do

    def save(self, clone):
        text = self.new_text(self.random.choice(["line", "line", "note"]))
        clone.memory.remember(text, category=self.random.choice([*FILES]))
        self.record(clone, Deed("add", mark_of(text), new=flat(text)))

    def type_in(self, clone):
        file = self.random.choice([*FILES.values()])
        is_task = file == FILES["active-work"]
        text = self.new_text("line" if is_task else self.random.choice(["line", "steps"]))
        heading = self.random.choice(["", "", f"\n## Area {next(self.numbers)}\n\n"])
        bullet = f"- {'[ ] ' * is_task}{text}".replace("\n", "\n  ")
        clone.write(file, f"{clone.read(file)}{heading}{bullet}\n".encode())
        self.record(clone, Deed("add", mark_of(text), new=flat(text)))

    def edit(self, clone):
        if entry := self.some_entry(clone):
            text = self.reworded(entry.text)
            clone.memory.edit(entry.id, text)
            self.record(clone, Deed("reword", mark_of(text), flat(entry.text), flat(text)))

    def edit_by_hand(self, clone):
        if entry := self.some_entry(clone, by_hand=True):
            text = self.reworded(entry.text)
            old, new = (re.search(r"\bw\d+q\b", words)[0] for words in (entry.text, text))
            self.by_hand(entry, lambda lines: re.sub(rf"\b{old}\b", new, lines, count=1))
            self.record(clone, Deed("reword", mark_of(text), flat(entry.text), flat(text)))

    def end(self, clone):
        if entry := self.some_entry(clone):
            clone.memory.forget(entry.id)
            self.record(clone, Deed("end", mark_of(entry.text)))

    def end_by_hand(self, clone):
        """Tick a task, or delete any other bullet."""
        entry = self.some_entry(clone, by_hand=True)
        if entry and entry.path.endswith(FILES["active-work"]):
            self.by_hand(entry, lambda lines: lines.replace("[ ]", "[x]", 1))
            self.record(clone, Deed("end", mark_of(entry.text)))
        elif entry and entry.path.endswith(tuple(FILES.values())):
            clone.memory.tidy()  # or an older copy of the line might take its place
            entry = clone.memory.show(entry.id)
            self.by_hand(entry, lambda lines: re.sub(r".*\n(?:  .*\n)*", "", lines, count=1))
            self.record(clone, Deed("delete", mark_of(entry.text)))

    def purge(self, clone):
        if entry := self.some_entry(clone):
            clone.memory.forget(entry.id, purge=True)
            self.record(clone, Deed("purge", mark_of(entry.text)))

    def move(self, clone):
        if entry := self.some_entry(clone):
            others = [category for category in FILES if category != entry.category]
            clone.memory.move(entry.id, category=self.random.choice(others))
            self.record(clone, Deed("move", mark_of(entry.text)))

    def repeat(self, clone):
        if entry := self.some_entry(clone):
            clone.memory.remember(entry.text)
            self.record(clone, Deed("repeat", mark_of(entry.text)))

    def tidy(self, clone):
        clone.memory.tidy()
        clone.commit()

    def rewrap(self, clone):
        """Wrap each bullet of a list anew, comment and all, as a formatter does."""
        file = self.random.choice([*FILES.values()])
        width = self.random.choice([40, 72, 500])
        wrapper = TextWrapper(width, subsequent_indent="  ", break_on_hyphens=False)
        bullet = r"(?m)^- .*(?:\n  (?!- ).+)*"
        wrapped = re.sub(bullet, lambda found: wrapper.fill(flat(found[0])), clone.read(file))
        clone.write(file, wrapped.encode())
        clone.commit()

    def sync(self, clone):
        way = self.random.choice(["--rebase", "--no-rebase"])
        if self.combine(clone, "pull", "--no-edit", way):
            clone.known |= self.on_hub
            self.compare(clone)
            clone.git("push", "-q")
            self.on_hub = set(clone.known)
        else:  # whoever meets a conflict gives up their own changes
            clone.git("reset", "-q", "--hard", "origin/main")
            clone.known = set(self.on_hub)

    def revert(self, clone):
        if deed := self.some_deed(lambda deed: deed in clone.known, clone):
            found = clone.git("log", "--format=%H", f"--grep=^deed {self.deeds.index(deed)}$")
            if found and self.combine(clone, "revert", "--no-edit", found.split()[0]):
                deed.is_copied = True
                self.deeds.append(Deed("revert", deed.mark, undoes=deed, is_copied=True))
                clone.known.add(self.deeds[-1])
                self.compare(clone)

    def pick(self, clone):
        if deed := self.some_deed(lambda deed: deed not in clone.known, clone):
            for other in self.clones:
                clone.attempt("fetch", "-q", str(other.root), f"{deed.commit}:refs/d/{deed.commit}")
            if self.combine(clone, "cherry-pick", "--keep-redundant-commits", deed.commit):
                deed.is_copied = True
                self.picked.add(deed.mark)
                clone.known.add(deed)
                self.compare(clone)

    # Their means

    def new_text(self, shape):
        topic = self.random.choice(["on disk", "behind OAuth", "in Postgres"])
        number = next(self.numbers)
        own = " ".join(f"{letter}{number}" for letter in "abcdefghijlm")  # no two are much alike
        return SHAPES[shape].format(mark=f"k{number}z", word=f"w{number}q", topic=topic, own=own)

    def reworded(self, text):
        return re.sub(r"\bw\d+q\b", f"w{next(self.numbers)}q", text)

    def by_hand(self, entry, change):
        """Change a file's text from the entry's first line on."""
        with open(entry.path, encoding="utf-8") as file:
            lines = file.readlines()
        above, rest = "".join(lines[: entry.line - 1]), "".join(lines[entry.line - 1 :])
        with open(entry.path, "w", encoding="utf-8") as file:
            file.write(above + change(rest))

    def of(self, mark):
        return [deed for deed in self.deeds if deed.mark == mark]

    def some_entry(self, clone, by_hand=False):
        """Choose a memory that stands once, and that nobody else has reverted meanwhile.

        Nobody changes by hand what was cherry-picked: the later merge has no base to tell that by.
        """
        held = clone.held()
        entries = [
            entry
            for entry in sorted(clone.memory.list(), key=lambda entry: flat(entry.text))
            if len(held[mark := mark_of(entry.text)]) == 1 and mark not in self.reported
            if not (by_hand and mark in self.picked)
            if all(deed in clone.known for deed in self.of(mark) if deed.undoes)
        ]
        return self.random.choice(entries) if entries else None

    def some_deed(self, fits, clone):
        """Choose the latest change to some memory, whose earlier ones the clone has."""
        deeds = [
            deed
            for deed in self.deeds
            if fits(deed) and not deed.is_copied and deed.mark not in self.crossed | self.reported
            if deed is self.of(deed.mark)[-1] and clone.known.issuperset(self.of(deed.mark)[:-1])
        ]
        return self.random.choice(deeds) if deeds else None

    def record(self, clone, deed):
        if not clone.known.issuperset(self.of(deed.mark)):
            self.crossed.add(deed.mark)
        clone.git("add", "-A")
        clone.git("commit", "-q", "-m", f"deed {len(self.deeds)}")
        deed.commit = clone.git("rev-parse", "HEAD").strip()
        self.deeds.append(deed)
        clone.known.add(deed)

    def combine(self, clone, command, *arguments):
        """Run a git command that merges. Back out of a conflict, and tell if there was none."""
        self.counts[command] += 1
        if clone.attempt(command, *arguments):
            return True
        self.counts["conflicts"] += 1
        for way in ("merge", "rebase", "revert", "cherry-pick"):
            clone.attempt(way, "--abort")
        return False

    # What must be true

    def allowed(self, deeds):
        """List the sets of current wordings that these deeds on one memory may leave."""
        undone = [deed.undoes for deed in deeds]
        deeds = [deed for deed in deeds if deed not in undone]
        replaced = {deed.old for deed in deeds}
        latest = sorted(deed.new for deed in deeds if deed.new and deed.new not in replaced)
        endings = {deed.kind for deed in deeds if deed.kind in ENDINGS}
        if endings == {"delete"} and deeds[0].mark in self.crossed:
            # What one person changed or moved outlives another's deletion.
            return [[], latest, *([deed.new] for deed in deeds if deed.new)]
        return [[]] if endings else [latest]

    def compare(self, clone):
        held, named = clone.held(), clone.named()
        for mark in {deed.mark for deed in clone.known} | {*held}:
            if mark in self.reported:
                continue
            self.counts["compared"] += 1
            allowed = self.allowed([deed for deed in self.of(mark) if deed in clone.known])
            is_right = sorted(held.get(mark, [])) in allowed
            story = (clone.root, held.get(mark), allowed, named.get(mark), self.of(mark))
            if mark in named and not (self.has_driver and is_right):
                self.reported.add(mark)
                self.counts["named, and right" if is_right else "named, and wrong"] += 1
            else:
                assert is_right, story
                assert mark not in named or mark in self.crossed | self.picked, story
