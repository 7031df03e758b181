"""$EDITOR, and formatters that are run over what memroute writes beside the store."""

import hashlib
import shlex
import sys
import textwrap

import pytest

from memroute import MemrouteError
from support import COMMAND

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
LONG = (
    "Refunds go to the ledger first - and to the provider in __init__.py afterwards, never before"
)


def editor(old, new, meanwhile=()):
    script = (
        f"import pathlib, subprocess, sys; {bool(meanwhile)} and subprocess.run({meanwhile!r}); "
        f"p = pathlib.Path(sys.argv[1]); p.write_text(p.read_text().replace({old!r}, {new!r}))"
    )
    return shlex.join([sys.executable, "-c", script])


def reformat(path, width):
    """Wrap a file's body, and respell it as prettier and mdformat do."""
    front, fence, body = path.read_text(encoding="utf-8").partition("\n---\n")
    front, body = (front + fence, body) if fence else ("", front)
    body = body.replace("__init__", "**init**").replace("[id ", "\\[id ")
    options = {"break_long_words": False, "break_on_hyphens": False}
    lines = (
        textwrap.fill(line, width, subsequent_indent="  " * (line[:2] == "- "), **options)
        if not line.startswith(("#", "|", "<!-- memroute:end"))
        else line
        for line in body.split("\n")
    )
    path.write_text(front + "\n".join(lines), encoding="utf-8")


def test_an_edit_is_refused_if_the_entry_was_reworded_meanwhile(project):
    entry = project.memory.remember("Retry three times").entry
    meanwhile = [*COMMAND, "edit", entry.id, "Retry three times, but never a payment"]

    done = project.run("edit", entry.id, status=1, EDITOR=editor("three", "five", meanwhile))

    assert project.texts() == ["Retry three times, but never a payment"]
    assert "never a payment\nYour text was:\nRetry five times" in done.stderr


def test_a_key_that_changed_meanwhile_stays_and_stops_no_edit(project):
    entry = project.memory.remember("Retry three times").entry
    meanwhile = [*COMMAND, "edit", entry.id, "--tag", "net"]

    project.run("edit", entry.id, EDITOR=editor("three", "five", meanwhile))

    assert [(e.text, "net" in e.tags) for e in project.memory.list()] == [
        ("Retry five times", True)
    ]


def test_a_mask_never_replaces_a_value(project):
    project.write("notes.md", f"- The bot uses {TOKEN} on staging <!-- id=k1 agent={TOKEN} -->\n")
    before = project.snapshot()

    done = project.run("edit", "k1", status=1, EDITOR=editor("staging", "production"))
    with pytest.raises(MemrouteError, match="the new agent has a mask"):
        project.memory.edit("k1", agent=project.memory.show("k1").agent)

    assert ("has a mask" in done.stderr, TOKEN in done.stderr) == (True, False)
    assert project.snapshot() == before
    assert project.memory.edit("k1", "The bot's token is in the vault").text.endswith("vault")


@pytest.mark.parametrize("width", [33, 50, 80])
@pytest.mark.parametrize("into", ["AGENTS.md", None])
def test_a_formatted_brief_is_not_edited_but_a_typed_bullet_is_saved(project, into, width):
    project.memory.remember(LONG, category="architecture")
    project.memory.compile(into=into)
    path = project.root / (into or ".memory/MEMORY.md")
    reformat(path, width)

    assert project.run("remember", "Prices are in cents").stderr == ""
    assert "Prices are in cents" in path.read_text(encoding="utf-8")

    typed = "- Weights are in grams, and lengths are in millimetres, in every table and in the API"
    text = path.read_text(encoding="utf-8").replace("\n- Refunds", f"\n{typed}\n- Refunds")
    path.write_text(text, encoding="utf-8")
    reformat(path, width)
    result = project.memory.compile(into=into)

    assert [entry.text.split() for entry in result.routed] == [typed[2:].split()]
    assert result.set_aside is None


def test_a_block_that_is_up_to_date_keeps_its_layout(project):
    project.memory.remember(LONG, category="architecture")
    project.memory.compile(into="AGENTS.md")
    reformat(project.root / "AGENTS.md", 60)
    formatted = (project.root / "AGENTS.md").read_bytes()

    project.memory.refresh()

    assert (project.root / "AGENTS.md").read_bytes() == formatted


def test_formatted_skills_stay_as_they_are_until_uninstall_removes_them(project):
    project.run("init")
    edited, formatted, released = sorted(project.root.glob(".claude/skills/*/SKILL.md"))
    edited.write_bytes(edited.read_bytes().replace(b"Keeping", b"Losing"))
    reformat(formatted, 60)
    wrapped = formatted.read_bytes()

    project.run("init")
    assert formatted.read_bytes() == wrapped

    checksum = hashlib.sha256(b"Older words.\n").hexdigest()[:12]  # as release 0.1.0 took it
    comment = f"Written by `memroute init`, which replaces it unless it is edited: {checksum}"
    released.write_bytes(f"Older words.\n\n<!-- {comment} -->\n".encode())
    project.run("uninstall")
    assert list(project.root.glob(".claude/skills/*/SKILL.md")) == [edited]
