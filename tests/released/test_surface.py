"""Programs written against a release keep working: its commands, library, tools and hooks.

Each file in `surface/` maps a subject, such as a flag or a method, to the facts that held of it in
the release. New subjects and new facts pass. A lost one fails, and so does a new "requires ..."
on a released subject.

To pin another release, check it out, copy this folder into its `tests/`, and run there:

    MEMROUTE_WRITE_SURFACE=1 python3 scripts/run_tests.py tests/released/test_surface.py
"""

import inspect
import json
import os
import tomllib
from pathlib import Path
from unittest import mock

import anyio
import click
import pytest
from mcp import Client, StdioServerParameters

import memroute
from memroute.__main__ import main
from support import COMMAND, ROOT

SNAPSHOTS = Path(__file__).parent / "surface"
WRITING = bool(os.environ.get("MEMROUTE_WRITE_SURFACE"))  # read before the fixtures clear it


def commands(_project):
    """Describe every command, argument and flag, from the group that `memroute --help` runs."""
    with (
        mock.patch.object(click.Command, "main", autospec=True) as run,
        mock.patch("sys.argv", ["memroute", "--help"]),
        mock.patch("gc.freeze"),  # `main` tunes the collector for a process that soon ends
        mock.patch("gc.set_threshold"),
    ):
        main()
    return command_facts("memroute", run.call_args.args[0], None)


def command_facts(name, command, parent):
    context = click.Context(command, parent, **command.context_settings)
    arguments = [p for p in command.params if isinstance(p, click.Argument)]
    yield name, []
    for parameter in command.get_params(context):
        if parameter in arguments:
            spellings = [f"argument {arguments.index(parameter) + 1}"]
            facts = [f"named {parameter.human_readable_name}"]
        else:
            spellings, facts = [*parameter.opts, *parameter.secondary_opts], []
        info = parameter.to_info_dict()
        facts += ["flag" if info.get("is_flag") else info["type"]["name"]]
        facts += [f"may be {choice}" for choice in info["type"].get("choices", ())]
        facts += ["any case"] if info["type"].get("case_sensitive") is False else []
        facts += ["repeats"] if parameter.multiple or parameter.nargs == -1 else []
        facts += [] if parameter.required else [f"default {info['default']!r}"]
        yield name, [f"requires {spellings[0]}"] if parameter.required else []
        yield from ((f"{name} {spelling}", facts) for spelling in spellings)
    for word in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from command_facts(f"{name} {word}", command.get_command(context, word), context)


def library(_project):
    """Describe `__all__`, each class's public bases, fields and methods, and `Memory`'s calls."""
    yield "__all__", memroute.__all__
    classes = [c for name in memroute.__all__ if inspect.isclass(c := getattr(memroute, name))]
    for cls in classes:
        name, bases = cls.__name__, cls.__mro__[1:-1]
        yield (
            name,
            [f"is {b.__name__}" for b in bases if b in classes or b.__module__ == "builtins"],
        )
        fields = [field for base in cls.__mro__[::-1] for field in inspect.get_annotations(base)]
        yield name, [field for field in fields if not field.startswith("_")]
        for method, function in inspect.getmembers(cls, inspect.isfunction):
            if not method.startswith("_") or (cls is memroute.Memory and method == "__init__"):
                yield f"{name}.{method}", signature_facts(function)


def signature_facts(function):
    _self, *parameters = inspect.signature(function).parameters.values()
    for position, p in enumerate(parameters, 1):
        if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            yield f"any {p.kind.description}"
            continue
        if p.kind != p.KEYWORD_ONLY:
            yield f"position {position}: {p.name}"
        if p.kind != p.POSITIONAL_ONLY:
            yield f"keyword {p.name}"
        yield f"requires {p.name}" if p.default is p.empty else f"{p.name}={p.default!r}"


def key_facts(path, value):
    """List the keys of each object in a JSON value, under a path such as `search[]`."""
    if isinstance(value, dict):
        yield path, list(value)
        for key, inner in value.items():
            yield from key_facts(f"{path}.{key}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from key_facts(f"{path}[]", inner)


def json_results(project):
    """Run each command that answers `--json`, with memory enough to fill the nested results."""
    found = []

    def play(command, *arguments, **options):
        result = project.json(*command.split(), *arguments, **options)
        found.extend(key_facts(command, result))
        return result

    def save(text, *flags):
        return play("remember", text, "--category=architecture", *flags)["entry"]["id"]

    project.write("active-work.md", "- [ ] Rename the menu\n- [x] Pay the invoice\n")
    project.write("broken.md", "<<<<<<< HEAD\n- Ours\n=======\n- Theirs\n>>>>>>> other\n")
    play("check", status=1)
    (project.store / "broken.md").unlink()
    play("tidy")
    old = save("We use Redis for caching")
    new = save("We use Memcached for caching", f"--supersedes={old}")
    play("approve", save("Queues carry all mail", "--propose"))
    proposal = save("Logs are kept for a year", "--propose")
    play("audit")
    play("reject", proposal)
    play("edit", new, "--tag=cache")
    play("move", new, "--category=lesson")
    play("reopen", play("done", "Rename the menu")["id"])
    play("link", "checkout", "USES", "Stripe")
    play("graph", "Stripe")
    play("viz")
    play("viz --html", "page.html")
    play("search", "caching")
    play("route", "We use Postgres")
    play("show", new)
    play("history", new)
    play("handoff save", "checkout", "--remaining=Retry", "--focus=pay.py:3 Retry on 502")
    play("handoff show", "checkout")
    play("handoff list")
    (project.root / "CLAUDE.md").write_text("# Rules\n\n- Never push to main\n\n@gone.md\n")
    play("import", "CLAUDE.md")
    for command in ("list", "load", "compile", "status", "export", "backup", "backup --list"):
        play(command)
    play("forget", new)
    play("restore")
    play("forget --purge", old, "--yes")
    project.git("init", "-q", "--bare", str(project.root.parent / "remote.git"))
    play("sync", str(project.root.parent / "remote.git"))
    for command in ("doctor", "init", "uninstall", "completion bash"):
        play(command)
    return found


def tools(project):
    """Describe each MCP tool's arguments, then call it for the keys of its replies."""
    found = []

    async def play(client, tool, variant="", **arguments):
        result = await client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        found.extend(key_facts(f"{tool}({variant})", result.structured_content))
        return result.structured_content

    async def scenario():
        server = StdioServerParameters(
            command=COMMAND[0], args=[*COMMAND[1:], "serve"], cwd=project.root, env=dict(os.environ)
        )
        async with Client(server) as client:
            for tool in (await client.list_tools()).tools:
                found.extend(schema_facts(tool.name, tool.input_schema))
            about = {"tags": ["cache"], "files": ["cache.py"], "agent": "ops", "outcome": "failed"}
            saved = await play(
                client, "memory_save", text="Redis broke", category="lesson", **about
            )
            replacing = {"supersedes": saved["entry"]["id"], "valid_until": "2030-01-01"}
            saved = await play(
                client, "memory_save", text="Redis is fine", category="lesson", **replacing
            )
            await play(client, "memory_get", id=saved["entry"]["id"])
            await play(
                client, "memory_change", id=saved["entry"]["id"], action="forget", text="Old"
            )
            await play(client, "memory_save", text="[[checkout]] USES [[Stripe]]", user_asked=True)
            long = await play(client, "memory_save", text="Stripe log. " * 900, category="lesson")
            await play(client, "memory_get", id=long["entry"]["id"])
            await play(client, "memory_search", query="Stripe")
            await play(client, "memory_search", "no query", limit=1)
            await play(client, "memory_graph", entity="Stripe")
            await play(client, "memory_graph", "mermaid", entity="Stripe", mermaid=True)
            own = await play(
                client, "memory_save", text="Queues carry mail", category="architecture"
            )
            # Five entries so far. Of more, `status` would choose the latest by their files' times.
            for view in ("brief", "status", "review", "audit"):
                await play(client, "memory_load", view, view=view)
            await play(client, "memory_review", id=own["entry"]["id"], decision="approve")
            fields = {"status": "blocked", "stage": "tests", "remaining": ["Retry"]}
            await play(client, "memory_handoff", name="checkout", fields=fields)
            for view in ("handoff", "handoffs"):
                await play(client, "memory_load", view, view=view)

    anyio.run(scenario)
    return found


def schema_facts(tool, schema):
    yield tool, [f"requires {name}" for name in schema.get("required", ())]
    for name, about in schema["properties"].items():
        yield f"{tool} {name}", [about["type"], *(f"may be {v}" for v in about.get("enum", ()))]
        if "items" in about:
            yield f"{tool} {name}", [f"of {about['items']['type']}"]


def hooks(project):
    """Describe what users' settings run, and the keys with which `memroute hook` answers."""
    scripts = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["scripts"]
    yield "scripts", [f"{name} = {target}" for name, target in scripts.items()]
    for event, groups in json.loads((ROOT / "hooks/hooks.json").read_bytes())["hooks"].items():
        for group in groups:
            lines = [" ".join([hook["command"], *hook.get("args", ())]) for hook in group["hooks"]]
            yield event, [f"{line} on {group.get('matcher', 'all')}" for line in lines]

    lesson = "Offset pagination caused timeouts on big tables"
    project.memory.remember(lesson, category="lesson", failed=True, file="pages.py")
    project.memory.backup()  # or SessionStart leaves a process behind that makes one
    inputs = {
        "SessionStart": {"source": "startup"},
        "SubagentStart": {"agent_id": "a1", "agent_type": "reviewer"},
        "UserPromptSubmit": {"prompt": "Add offset pagination to the big tables"},
        "PreToolUse": {"tool_name": "mcp__memroute__memory_search"},
        "PostToolUse": {"tool_name": "Read", "tool_input": {"file_path": "pages.py"}},
        "UserPromptExpansion": {"command_name": "remember", "command_args": '"Tabs are banned"'},
    }
    for event, fields in inputs.items():
        given = json.dumps({"session_id": event, "cwd": str(project.root), **fields})
        reply = project.run("hook", event, stdin=given.encode()).stdout
        yield from key_facts(f"hook {event}", json.loads(reply or "{}"))


def breaks(released, present):
    """Name each difference that would break a program written against the release."""
    for subject, old in released.items():
        if subject not in present:
            yield f"{subject}: gone"
            continue
        new = present[subject]
        yield from (f"{subject}: lost {f!r}" for f in old if f not in new and not is_demand(f))
        yield from (f"{subject}: now {f}" for f in new if f not in old and is_demand(f))


def is_demand(fact):
    return fact.startswith("requires ")


@pytest.mark.parametrize("collect", [commands, library, json_results, tools, hooks])
def test_what_a_release_offered_is_still_there(project, collect):
    present = {}
    for subject, facts in collect(project):
        present[subject] = list(dict.fromkeys([*present.get(subject, ()), *facts]))
    snapshot = SNAPSHOTS / f"{collect.__name__}.json"
    if WRITING:
        lines = [
            f"{json.dumps(subject)}: {json.dumps(facts)}" for subject, facts in present.items()
        ]
        snapshot.write_text("{\n" + ",\n".join(lines) + "\n}\n", newline="\n")

    broken = list(breaks(json.loads(snapshot.read_bytes()), present))

    assert not broken, "\n".join(broken)


def test_only_losses_and_new_demands_count_as_breaks():
    released = {"show": ["id", "requires id"], "list": ["all"], "load": []}
    grown = {"show": ["id", "short"], "list": ["all"], "load": [], "pin": ["requires id"]}
    shrunk = {"show": ["requires id"], "list": ["all", "requires scope"]}

    assert list(breaks(released, grown)) == []
    assert list(breaks(released, shrunk)) == [
        "show: lost 'id'",
        "list: now requires scope",
        "load: gone",
    ]
