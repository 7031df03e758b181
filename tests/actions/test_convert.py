"""Files in a code page: named and kept out of the brief, until `tidy --encoding` converts them."""

import json
import zipfile

import pytest

from memroute import MemrouteError

SOUND = "- Deploys go out on Tuesdays\n"
CODE_PAGES = {
    "cp1252": "The café in Zürich closes at six",
    "cp1251": "Цены хранятся в копейках. Её не округляют",
    "shift_jis": "金曜日にはデプロイしないこと、表も同じ",
    "gbk": "价格以分为单位保存",
}
# Each file, with the ids and texts that release 0.1.0 gave for it.
READ_BY_RELEASE = [
    (
        b"## Caf\xe9\r\n\r\n- Say \x93cr\xe8me\x94 \x96 twice\r\n- Plain line\r\n",
        [("r6ztppxp", "Say “crème” – twice"), ("f3957e7v", "Plain line")],
    ),
    (
        "- Ünïcode — ".encode() + b"and a \x93stray\x94 quote\n- na\xefve\n",
        [("e99x3gev", "Ünïcode — and a “stray” quote"), ("y5abr9rv", "naïve")],
    ),
    (b"\xef\xbb\xbf- Marked, with one stray \xe9\n", [("t83ms6wd", "Marked, with one stray é")]),
    (
        b"- No letter has \x81, but \xe9 is one\n",
        [("p527vs5c", "No letter has \ufffd, but é is one")],
    ),
    (
        b"- kept\n" + "- appended café\r\n".encode("utf-16-le"),
        [("s711htcy", "kept"), ("b19nh9qk", "appended café")],
    ),
]


def write_lessons(project, encoding):
    return project.write("lessons.md", f"{SOUND}- {CODE_PAGES[encoding]}\n".encode(encoding))


@pytest.mark.parametrize("encoding", CODE_PAGES)
def test_garbled_lines_stay_out_of_the_brief_and_the_command_is_named(project, encoding):
    path = write_lessons(project, encoding)
    event = json.dumps({"cwd": str(project.root), "session_id": "s", "source": "startup"})

    reply = json.loads(project.run("hook", "SessionStart", stdin=event.encode()).stdout)

    brief = reply["hookSpecificOutput"]["additionalContext"]
    assert ("Tuesdays" in brief, len([x for x in brief.split("\n") if x[:2] == "- "])) == (True, 1)
    (problem,) = project.memory.check()
    assert (problem.path, problem.line, problem.kind) == (str(path), 2, "encoding")
    for message in (problem.message, reply["systemMessage"]):
        assert "memroute tidy --encoding" in message
    assert "\ufffd" in project.texts()[1]


def test_a_garbled_heading_or_handoff_reaches_no_agent(project):
    project.write("lessons.md", b"## \xcd\xe5\xeb\xfc\xe7\xff\n\n- Restart Kafka from app.py\n")
    project.write("handoffs/a.md", b"---\nid: a1\nhandoff: pay\n---\nStage: \xc6\xe4\xb8\xec\n")
    memory = project.memory

    assert memory.load().ids == memory.recall("restart Kafka") == memory.recall_file("app.py") == []
    assert project.found("kafka") == ["Restart Kafka from app.py"]


def test_a_replacement_character_that_was_typed_is_ordinary_text(project):
    project.write("lessons.md", "- The parser prints \ufffd for a bad byte\n")

    assert "prints \ufffd for" in project.memory.load().text


@pytest.mark.parametrize("encoding", CODE_PAGES)
def test_tidy_converts_a_code_page_after_a_backup(project, encoding):
    path = write_lessons(project, encoding)
    project.memory.remember("Bücher 本 are saved meanwhile", category="lesson")
    project.commit()  # even what git holds is backed up
    before = path.read_bytes()

    result = project.json("tidy", "--encoding", encoding)

    assert result["converted"] == [str(path)]
    assert project.texts() == [SOUND[2:-1], CODE_PAGES[encoding], "Bücher 本 are saved meanwhile"]
    assert CODE_PAGES[encoding] in project.brief()
    assert project.memory.check() == []
    with zipfile.ZipFile(project.memory.backups()[0].path) as archive:
        assert before in map(archive.read, archive.namelist())
    project.memory.restore()
    assert path.read_bytes() == before


@pytest.mark.parametrize(("raw", "entries"), READ_BY_RELEASE)
def test_windows_1252_gives_the_ids_and_texts_of_the_last_release(project, raw, entries):
    project.write("typed.md", raw)

    project.memory.tidy(encoding="Windows-1252")

    assert [(entry.id, entry.text) for entry in project.memory.list()] == entries


def test_sound_files_sources_and_data_are_not_converted(project):
    project.write("wide.md", "- Café\n".encode("utf-16"))
    project.write("cut.md", "- Café".encode("utf-16")[:-1])
    project.write("image.md", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\xfe")
    project.write("config.json", {"sources": ["docs.md"]})
    source = project.root / "docs.md"
    source.write_bytes(b"- caf\xe9\n")
    before = project.snapshot()

    assert project.memory.tidy(encoding="cp1252").converted == []
    assert (project.snapshot(), source.read_bytes()) == (before, b"- caf\xe9\n")
    (named,) = [problem for problem in project.memory.check() if problem.path == str(source)]
    assert "tidy" not in named.message


def test_a_template_and_a_bullet_typed_into_the_brief_are_converted_too(project):
    project.memory.remember("We use JWT for auth")
    project.brief()
    brief = project.store / "MEMORY.md"
    brief.write_bytes(brief.read_bytes() + b"- Always say caf\xe9\n")
    project.write("templates/MEMORY.md.j2", b"M\xe9moire\n")
    (problem,) = [p for p in project.memory.check() if p.kind == "template"]
    assert "tidy --encoding" in problem.message

    project.memory.tidy(encoding="cp1252")

    assert "Always say café" in project.texts()
    assert "Mémoire" in project.brief()


def test_a_garbled_bullet_typed_into_the_brief_is_set_aside_and_not_saved(project):
    project.memory.remember("We use JWT for auth")
    project.brief()
    brief = project.store / "MEMORY.md"
    brief.write_bytes(brief.read_bytes() + b"- Always say caf\xe9\n")

    with open(project.memory.compile().set_aside, "rb") as kept:
        assert b"caf\xe9" in kept.read()
    assert project.texts() == ["We use JWT for auth"]


def test_files_in_different_code_pages_are_converted_one_by_one(project):
    for encoding, text in CODE_PAGES.items():
        project.write(f"{encoding}.md", f"- {text}\n".encode(encoding))

    for encoding in CODE_PAGES:
        project.run("tidy", "--encoding", encoding, "--file", f".memory/{encoding}.md")

    assert sorted(project.texts()) == sorted(CODE_PAGES.values())
    with pytest.raises(MemrouteError, match="no memory file with bad bytes"):
        project.memory.tidy(encoding="gbk", file=".memory/gbk.md")


def test_a_file_that_is_not_in_the_named_encoding_is_left_and_named(project):
    path = write_lessons(project, "cp1251")

    assert project.memory.tidy(encoding="ascii").converted == []

    assert CODE_PAGES["cp1251"].encode("cp1251") in path.read_bytes()
    assert f"{path} is not valid ascii, and was not converted" in project.warnings


@pytest.mark.parametrize("name", ["klingon", "", "base64", "utf-16"])
def test_a_name_that_is_no_code_page_is_refused(project, name):
    with pytest.raises(MemrouteError, match="is not the name of a code page"):
        project.memory.tidy(encoding=name)


@pytest.mark.parametrize("name", ["rules.md", "rules.json"])
def test_import_refuses_a_code_page(project, name):
    path = project.root / name
    text = '{"text": "Используем Redis"}' if name.endswith("json") else "- Используем Redis\n"
    path.write_bytes(text.encode("cp1251"))

    done = project.run("import", name, status=1)

    assert "not valid UTF-8" in done.stdout + done.stderr
    assert project.texts() == []


def test_standard_input_in_a_code_page_is_refused(project):
    assert "UTF-8" in project.run("remember", "-", stdin=b"caf\xe9 rule", status=1).stderr
    assert project.texts() == []
