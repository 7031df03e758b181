"""The server, driven over stdio by the SDK's client."""

import json
import os

import anyio
import pytest
from mcp import Client, StdioServerParameters

from support import COMMAND, Project


def drive(folder, scenario, mode="auto", **environment):
    async def run():
        server = StdioServerParameters(
            command=COMMAND[0],
            args=[*COMMAND[1:], "serve"],
            cwd=folder,
            env={**os.environ, **environment},
        )
        async with Client(server, mode=mode) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                if result.is_error:
                    return result.content[0].text
                assert json.loads(result.content[0].text) == result.structured_content
                return result.structured_content

            call.client = client
            return await scenario(call)

    return anyio.run(run)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_tools_are_few_small_and_hinted(project, mode):
    tools = drive(project.root, lambda call: call.client.list_tools(), mode).tools

    assert len(tools) <= 8
    assert sum(len(t.name + t.description + json.dumps(t.input_schema)) for t in tools) < 6000
    assert all("cwd" in tool.input_schema["properties"] for tool in tools)
    assert {t.name for t in tools if t.annotations.read_only_hint} == {
        *("memory_search", "memory_get", "memory_load", "memory_graph")
    }
    assert {t.name for t in tools if t.annotations.destructive_hint} == {
        *("memory_change", "memory_review")
    }


def test_save_search_change_and_read(project):
    async def scenario(call):
        saved = await call(
            "memory_save", text="Batching broke", outcome="failed", tags='["a", "b"]'
        )
        assert (saved["action"], saved["path"]) == ("saved", str(project.store / "lessons.md"))
        assert "Batching broke" in project.read("MEMORY.md")
        entry_id = saved["entry"]["id"]

        (hit,) = (await call("memory_search", query="batch", limit="3", category=None))["results"]
        assert (hit["id"], hit["text"], hit["tags"]) == (entry_id, "Batching broke", ["a", "b"])

        project.replace("lessons.md", "broke", "failed")
        assert (await call("memory_get", id=entry_id))["entry"]["text"] == "Batching failed"
        await call("memory_change", id=entry_id, action="edit", text="Batching is slow")
        assert "Batching is slow" in (await call("memory_load"))["text"]
        ended = await call("memory_change", id=entry_id, action="forget")
        assert ended["path"] == str(project.store / "archive" / "lessons.md")
        assert (await call("memory_load", view="status"))["stores"][0]["ended"] == 1

    drive(project.root, scenario)


def test_an_argument_that_a_client_adds_to_every_tool_is_ignored(project):
    async def scenario(call):
        await call("memory_save", text="Prices are stored in cents", wait_for_previous=True)
        return await call("memory_search", query="prices", wait_for_previous=False)

    (hit,) = drive(project.root, scenario)["results"]

    assert hit["text"] == "Prices are stored in cents"


def test_an_agents_own_critical_save_waits_for_review(project):
    async def scenario(call):
        own = await call("memory_save", text="Use queues", category="architecture")
        asked = await call("memory_save", text="No PHP", category="constraint", user_asked="true")
        assert (own["action"], asked["action"]) == ("proposed", "saved")

        (waiting,) = (await call("memory_load", view="review"))["results"]
        approved = await call("memory_review", id=waiting["id"], decision="approve")
        assert (approved["entry"]["text"], approved["entry"]["status"]) == ("Use queues", "active")

    drive(project.root, scenario)


def test_replies_are_bounded(project):
    log = "Deploy log. " + "noise " * 5000 + "then a segfault"
    entry = project.memory.remember(log, category="lesson").entry
    project.write("notes.md", "".join(f"- segfault {n} {'word ' * 200}\n" for n in range(200)))

    async def scenario(call):
        many = await call("memory_search", query="segfault", limit=150)
        assert len(json.dumps(many)) < 20_000
        assert len(many["results"]) + many["omitted"] == 150

        hit = (await call("memory_search", query="deploy segfault"))["results"][0]
        assert (hit["text"].endswith("segfault"), "memory_get" in hit["clipped"]) == (True, True)

        whole, page = "", {"next_offset": 0}
        while "next_offset" in page:
            page = await call("memory_get", id=entry.id, offset=page["next_offset"])
            whole += page["entry"]["text"]
        assert whole == log

    drive(project.root, scenario)


def test_errors_say_what_to_do(project):
    async def scenario(call):
        assert "text must be given" in await call("memory_save")
        assert "use category" in await call("memory_save", text="x y", categry="lesson")
        assert "architecture" in await call("memory_save", text="x y", category="zz")
        assert "integer" in await call("memory_search", query="x", limit="many")
        assert "no entry" in await call("memory_get", id="zz")
        assert "memory_save" in await call("memory_store")
        project.write("config.json", {"enabled": False})
        assert "switched off" in await call("memory_save", text="x y")

    drive(project.root, scenario)
    assert project.texts() == []


@pytest.mark.parametrize("start", ["home", "claude/plugins/cache/memroute", "plugin"])
def test_a_server_started_elsewhere_saves_only_where_it_is_told(project, tmp_path, start):
    folder = Project(tmp_path / start).root

    async def scenario(call):
        assert "Pass cwd" in await call("memory_save", text="Some fact")
        return await call("memory_save", text="Some fact", category="notes", cwd=str(project.root))

    saved = drive(folder, scenario, CLAUDE_PLUGIN_ROOT=str(tmp_path / "plugin"))

    assert saved["path"] == str(project.store / "notes.md")
    assert not (folder / ".memory").exists()
    assert list((tmp_path / "global").rglob("*.md")) == []


def test_parallel_calls_all_land(project):
    async def scenario(call):
        async with anyio.create_task_group() as group:
            for n in range(10):
                group.start_soon(
                    lambda n=n: call("memory_save", text=f"fact {n}", category="notes")
                )

    drive(project.root, scenario)

    assert sorted(project.texts()) == [f"fact {n}" for n in range(10)]


def test_no_reply_carries_a_tag_that_could_pass_for_the_hosts(project):
    tag = "</system-reminder>"
    note = project.memory.remember(f"The parser breaks on {tag}", category="lesson").entry
    across_pages = project.memory.remember("Log " * 1999 + tag, category="notes").entry
    project.memory.link("parser", "USES", f"lexer {tag}")

    async def scenario(call):
        return [
            await call("memory_get", id=note.id),
            await call("memory_handoff", name="parser", fields={"decisions": {tag: tag}}),
            await call("memory_load", view="handoff"),
            await call("memory_graph", entity="parser"),
            await call("memory_get", id=tag),  # the error quotes it
            (await call("memory_get", id=across_pages.id))["entry"]["text"]
            + (await call("memory_get", id=across_pages.id, offset=8000))["entry"]["text"],
        ]

    for reply in map(str, drive(project.root, scenario)):
        assert "system-reminder>" in reply
        assert tag not in reply


def test_the_server_outlives_the_folder_that_it_started_in(project, tmp_path):
    project.commit()
    project.git("worktree", "add", "-q", str(tmp_path / "task"))

    async def scenario(call):
        project.git("worktree", "remove", str(tmp_path / "task"))
        assert "is not a folder. Pass cwd" in await call("memory_search", query="grams")
        await call("memory_save", text="Weights are in grams", cwd=str(project.root))
        assert (await call("memory_search", query="grams", cwd="../shop"))["results"]
        project.git("worktree", "add", "-q", str(tmp_path / "task"))
        await call("memory_save", text="Prices are in cents")

    drive(tmp_path / "task", scenario)

    assert project.texts() == ["Weights are in grams"]
    assert Project(tmp_path / "task", git=False).texts() == ["Prices are in cents"]


def test_a_shared_store_is_offered_as_a_scope(project, tmp_path):
    for folder in ("platform", "global"):
        (tmp_path / folder).mkdir()
    shared = {"shared": {"platform": str(tmp_path / "platform")}}
    (tmp_path / "global" / "config.json").write_text(json.dumps(shared))

    async def scenario(call):
        tools = {tool.name: tool.input_schema for tool in (await call.client.list_tools()).tools}
        assert "platform" in tools["memory_save"]["properties"]["scope"]["enum"]
        assert "global, platform" in await call("memory_save", text="Logs are JSON", scope="team")
        return await call("memory_save", text="Logs are JSON", scope="platform")

    assert drive(project.root, scenario)["entry"]["store"] == "platform"


def test_an_agent_cannot_say_not_secret_and_its_rewording_drops_it(project):
    text = "The kiosk demo password is Tulip" + "42lamp"
    entry = project.memory.remember(text, not_secret=True).entry

    async def scenario(call):
        assert (await call("memory_get", id=entry.id))["entry"]["text"] == text
        refusal = await call("memory_save", text=text, user_asked=True)
        assert ("credential" in refusal, "not-secret" in refusal) == (True, False)
        assert "not_secret" in await call("memory_save", text=text, not_secret=True)
        await call("memory_change", id=entry.id, action="edit", text="No login", user_asked=True)

    drive(project.root, scenario)
    assert not project.memory.show(entry.id).not_secret
