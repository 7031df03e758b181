"""A small memory, each kind of change to it, and what it holds afterwards."""

import os
import re
import shutil
from pathlib import Path

from memroute import Memory
from memroute.store.walk import TEMPORARY_SUFFIX

# A word such as k1z marks each memory, wherever it goes and however it is reworded.
FILES = {
    ".gitattributes": "/*.md merge=union\n",
    "notes.md": "# Notes\n\n## General\n\n- Fact k1z <!-- id=fact0001 valid_from=2026-11-30 -->\n"
    "- Neighbour k2z <!-- id=fact0002 valid_from=2026-11-30 -->\n",
    "lessons.md": "# Lessons\n\n- Typed k3z\n"
    "- Expired k4z <!-- id=fact0004 valid_from=2026-11-01 valid_until=2026-11-02 -->\n",
    "active-work.md": "# Work\n\n- [ ] Task k5z <!-- id=task0005 valid_from=2026-11-30 -->\n"
    "- [ ] Chore k6z <!-- id=task0006 valid_from=2026-11-30 -->\n",
    "notes/long-note0007.md": "---\nid: note0007\nvalid_from: 2026-11-30\n---\n\nLong k7z\nnote\n",
    "archive/notes.md": "# Notes\n\n- Old k8z <!-- id=fact0008 status=invalid -->\n",
}
CHANGES = {
    "save": lambda memory: memory.remember("New k9z", category="notes"),
    "save to a new file": lambda memory: memory.remember("New k9z", category="convention"),
    "save a note": lambda memory: memory.remember("New k9z\nnote", category="notes"),
    "supersede": lambda memory: memory.remember("New k9z", supersedes="fact0001"),
    "edit": lambda memory: memory.edit("fact0001", "Reworded k1z"),
    "close": lambda memory: memory.done("task0005"),
    "forget": lambda memory: memory.forget("fact0001"),
    "forget a note": lambda memory: memory.forget("note0007"),
    "move": lambda memory: memory.move("fact0001", category="convention"),
    "move to global": lambda memory: memory.move("fact0001", scope="global"),
    "tidy": lambda memory: memory.tidy(),
}


def marks(text):
    return re.findall(r"\bk\d+z\b", text)


class Scene:
    def __init__(self, root):
        self.root = root
        self.store = root / ".memory"
        self.folders = [self.store, Path(os.environ["MEMROUTE_HOME"])]
        self.memory = Memory(root, timeout=10)
        self.reset()

    def reset(self):
        for folder in self.folders:
            shutil.rmtree(folder, ignore_errors=True)
        for file, text in FILES.items():
            (self.store / file).parent.mkdir(parents=True, exist_ok=True)
            (self.store / file).write_text(text)

    def change(self, name):
        return lambda warn: CHANGES[name](Memory(self.root, on_warning=warn))

    def _paths(self):
        return [path for folder in self.folders for path in folder.rglob("*") if path.is_file()]

    def files(self):
        """Every memory file's bytes. The brief is no memory."""
        paths = (path for path in self._paths() if path.suffix == ".md")
        return {str(path): path.read_bytes() for path in paths if path.name != "MEMORY.md"}

    def leftovers(self):
        return [path for path in self._paths() if path.name.endswith(TEMPORARY_SUFFIX)]

    def held(self):
        """Each entry's state under its mark. A torn line would show as an entry with none."""
        held = {}
        for entry in self.memory.list(all=True):
            (mark,) = marks(entry.text)
            held.setdefault(mark, []).append(
                (entry.text, entry.category, entry.scope, entry.status)
            )
        return held


def harmed(held, before, after):
    """The memories that are neither as they were nor as the change would have left them.

    A change that was cut short may leave both.
    """
    return {
        mark: held.get(mark, "lost")
        for mark in {*before, *held}
        if mark not in held or not set(held[mark]) <= {*before.get(mark, ()), *after.get(mark, ())}
    }
