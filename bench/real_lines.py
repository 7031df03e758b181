"""Labelled bullets from public memory files, read from clones of their repositories.

The text belongs to its authors, so data/routing-sources.jsonl holds only where it is: a file's
`repo`, `commit` and `path`, and under `lines` the line numbers for each label. A label is a
category and then any other fair answers. All are model-labelled, with the file's name and the
heading in view. `tasks` are more lines, which count as open work only because they stand in a to-do
list and start with a verb. All repositories of one owner are on the same side of `held_out`.
"""

from __future__ import annotations

import re
import subprocess
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from common import read_jsonl
from memroute.model.config import WORK
from routing import Row

SOURCES = Path(__file__).resolve().parent / "data" / "routing-sources.jsonl"
_CHECKBOX = re.compile(r"\[[ xX]\] ")


def read_real_rows(clones: Path, *, held_out: bool) -> list[Row]:
    """Read one side of the split. `clones` has a clone of each repository, named `owner+name`."""
    rows = []
    for source in read_jsonl(SOURCES):
        if source["held_out"] != held_out:
            continue
        clone = clones / source["repo"].replace("/", "+")
        bullets = _bullets(_read_file(clone, source["commit"], source["path"]))
        owner = source["repo"].partition("/")[0]
        for label, lines in source["lines"].items():
            category, *also = label.split()
            rows += [Row(bullets[line], category, tuple(also), owner) for line in lines]
        rows += [Row(bullets[line], WORK, (), owner) for line in source.get("tasks", ())]
    return rows


def _read_file(clone: Path, commit: str, path: str) -> str:
    shown = subprocess.run(["git", "-C", clone, "show", f"{commit}:{path}"], capture_output=True)
    if shown.returncode:
        raise SystemExit(f"Can't read {path} at {commit} in {clone}: {shown.stderr.decode()}")
    return shown.stdout.decode(errors="replace")


def _bullets(markdown: str) -> dict[int, str]:
    """Map line numbers to the list items that start there, unwrapped and without a checkbox."""
    blocks = [token for token in MarkdownIt().parse(markdown) if token.type != "paragraph_open"]
    found = {}
    for opener, content in pairwise(blocks):
        if opener.type == "list_item_open" and content.type == "inline" and content.map:
            text = " ".join(content.content.split())
            found[content.map[0] + 1] = text[4:] if _CHECKBOX.match(text) else text
    return found
