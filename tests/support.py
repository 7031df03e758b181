"""A real project on disk, and the real command run in it."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

from memroute import Memory

ROOT = Path(__file__).resolve().parent.parent
TODAY = "2026-12-01"
COMMAND = [sys.executable, "-m", "memroute"]

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX")


class Project:
    def __init__(self, root, git=True):
        self.root = root
        self.store = root / ".memory"
        self.warnings = []
        self.memory = Memory(root, on_warning=self.warnings.append)
        root.mkdir(parents=True, exist_ok=True)
        if git:
            self.git("init", "-q")

    @classmethod
    def fresh(cls, parent):
        """A project of its own for each example of a property test."""
        return cls(Path(tempfile.mkdtemp(dir=parent)), git=False)

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.decode()

    def commit(self, author=None, day=None):
        """Commit everything, and give the commit's id."""
        options = [f"--author={author} <{author.lower()}@example.com>"] if author else []
        options += [f"--date={day}T12:00:00"] if day else []
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "memory", *options)
        return self.git("rev-parse", "HEAD").strip()

    def clone(self, root):
        self.git("clone", "-q", str(self.root), str(root))
        return Project(root, git=False)

    def write(self, file, content):
        path = self.store / file
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            content = json.dumps(content, indent=2)
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").encode()
        path.write_bytes(content)
        return path

    def put(self, files):
        """Write files of the project itself, by their paths from its root."""
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def read(self, file):
        return (self.store / file).read_bytes().decode()

    def replace(self, file, old, new):
        assert old in self.read(file)
        self.write(file, self.read(file).replace(old, new).encode())

    def snapshot(self):
        """Every memory file's bytes. The brief and the files for git are not memory."""
        return {
            path.relative_to(self.store).as_posix(): path.read_bytes()
            for path in sorted(self.store.rglob("*"))
            if path.is_file() and path.name not in ("MEMORY.md", ".gitignore", ".gitattributes")
        }

    def texts(self, **filters):
        return [entry.text for entry in self.memory.list(**filters)]

    def found(self, query, **filters):
        return [hit.text for hit in self.memory.search(query, **filters)]

    def brief(self):
        return Path(self.memory.compile().path).read_text(encoding="utf-8")

    def run(self, *arguments, stdin=b"", status=0, **environment):
        done = subprocess.run(
            [*COMMAND, *arguments],
            cwd=self.root,
            input=stdin,
            capture_output=True,
            env={**os.environ, **environment},
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run("--json", *arguments, **options).stdout)


def open_terminal():
    """Both ends of a new terminal. Skips the test on Windows."""
    if os.name == "nt":
        pytest.skip("needs a POSIX terminal")
    return os.openpty()


def line_with(text, words):
    lines = [line for line in text.splitlines() if words in line]
    assert len(lines) == 1, text
    return lines[0]
