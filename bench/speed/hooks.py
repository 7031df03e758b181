"""The hooks, launched as the plugin's hooks.json says, in turns with a bare interpreter."""

from __future__ import annotations

import json
import random
from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from . import corpus, store
from .corpus import Fact
from .figures import FailedError, Figures, require, within
from .install import Build
from .sandbox import Run, Sandbox, last_words, remove, settle

UNCHANGED = (
    "session start",
    "pointed prompt",
    "ordinary prompt",
    "tied file",
    "untied file",
    "command",
    "failure",
)
_COMMANDS = Path(__file__).parents[1] / "data" / "everyday-commands.txt"
_SESSIONS = 41
_EDITS, _SLASH_SAVES, _COLD_STARTS = 15, 9, 5
_SERIES_SECONDS = 15
# A memory that the brief has shown is not shown again, so not every call can answer.
_LEAST_SHARE_ANSWERED = 0.5


class Hooks:
    def __init__(
        self, sandbox: Sandbox, build: Build, figures: Figures, asked: Sequence[Fact]
    ) -> None:
        sandbox.variables.update(
            CLAUDE_PLUGIN_ROOT=str(build.plugin),
            CLAUDE_PLUGIN_DATA=str(build.plugin_data),
            CLAUDE_PROJECT_DIR=str(sandbox.project),
            MEMROUTE_HOOK_SECONDS=str(sandbox.cap),  # time the whole job, and not its deadline
        )
        self.sandbox, self.build, self.figures = sandbox, build, figures
        self.wiring = json.loads((build.plugin / "hooks" / "hooks.json").read_text())["hooks"]
        self.failures = sandbox.cache / "memroute" / "hook-failures.jsonl"
        self.pointed = corpus.pointed_prompts(asked, _SESSIONS)
        self.ordinary = corpus.ordinary_prompts(_SESSIONS)
        self.commands = random.Random(0).sample(_COMMANDS.read_text().splitlines(), _SESSIONS)
        self.tied = [fact.file for fact in asked if fact.file]
        self.lessons = [fact for fact in asked if fact.category == "lesson"]
        self.answers: Counter[str] = Counter()
        self.sessions = count()
        self.session = ""

    def unchanged(self) -> None:
        with self.figures.measuring(*UNCHANGED):
            self._prepare()
            for n in range(_SESSIONS):
                self._record("session start", self._start())
                self._record("pointed prompt", self._prompt(self.pointed[n]))
                self._record("ordinary prompt", self._prompt(self.ordinary[n]))
                self._record("tied file", self._read(self.tied[n % len(self.tied)]))
                self._record("untied file", self._read(store.UNTIED_FILE))
                self._record("command", self._command(self.commands[n]))
                self._record("failure", self._fail(self.lessons[n % len(self.lessons)]))
            self._require_answers("pointed prompt")
            self._require_answers("tied file")

    def start_after_edit(self) -> None:
        """Edit one line of the largest file. The session must then get the new words."""
        path = self.sandbox.project / ".memory" / store.FILES["lesson"]
        edits = list(enumerate(corpus.new_sentences("edits", _EDITS)))
        with self.figures.measuring("start after edit"):
            self._prepare()
            for n, name in within(_SERIES_SECONDS, edits):
                code, setting = f"drain_{name}", f"{name.upper()}_WAIT"
                store.edit_line(path, n, f"{code} hangs unless {setting} is set")
                start = self._start()
                self._record("start after edit", start)
                prompt = self._prompt(f"Why does {code} ignore {setting}?")
                require(code in _context(start) + _context(prompt), "the edit was not recalled")

    def start_without_cache(self) -> None:
        """Delete the cache, so that the hook has to read and index every file."""
        with self.figures.measuring("start without cache"):
            for _ in within(_SERIES_SECONDS, range(_COLD_STARTS)):
                remove(self.sandbox.cache / "memroute")
                self._record("start without cache", self._start())

    def slash_remember(self) -> None:
        texts = list(corpus.new_sentences("changes", _SLASH_SAVES).values())
        with self.figures.measuring("slash remember"):
            self._prepare()
            for text in within(_SERIES_SECONDS, texts):
                typed = {"command_name": "memroute:remember", "command_args": f'"{text}"'}
                run = self._fire("UserPromptExpansion", **typed)
                require('"Saved' in run.output, f"not saved: {last_words(run.output)}")
                self._record("slash remember", run)
                self.figures["slash remember"].note = ""

    def with_notes(self) -> None:
        with self.figures.measuring("notes"):
            self._prepare()
            for prompt in self.pointed:
                self._start()
                self._record("notes", self._prompt(prompt))
            self._require_answers("notes")

    def with_guards(self) -> None:
        denied = store.write_guards(self.sandbox)
        with self.figures.measuring("command let through", "command denied"):
            self._prepare()
            for everyday, guarded in zip(self.commands, denied, strict=False):
                self._record("command let through", self._command(everyday))
                run = self._command(f"cd src && {guarded}")
                require('"deny"' in run.output, f"{guarded} was not denied")
                self._record("command denied", run)
                self.figures["command denied"].note = ""

    def _prepare(self) -> None:
        """Build the index as a first session does in the background, and let the files age."""
        launch = self.build.plugin / "hooks" / "launch"
        self.sandbox.run([launch, "hook", "--build-index", self.sandbox.project])
        settle(self.sandbox.project / ".memory")
        self._start()
        self._prompt(self.pointed[0])
        self._read(self.tied[0])

    def _start(self) -> Run:
        self.session = f"speed-{next(self.sessions)}"
        run = self._fire("SessionStart", source="startup")
        require(_context(run), f"the session got no brief: {last_words(run.output)}")
        return run

    def _prompt(self, prompt: str) -> Run:
        return self._fire("UserPromptSubmit", prompt=prompt)

    def _read(self, file: str) -> Run:
        path = str(self.sandbox.project / file)
        response = {"type": "text", "file": {"filePath": path, "content": "value = 1\n" * 400}}
        tool = {"tool_name": "Read", "tool_input": {"file_path": path}, "tool_response": response}
        return self._fire("PostToolUse", **tool)

    def _command(self, line: str) -> Run:
        return self._fire("PreToolUse", tool_name="Bash", tool_input={"command": line})

    def _fail(self, lesson: Fact) -> Run:
        """A test run of 60 lines, whose error has a lesson's names."""
        passed = "".join(f"  ✓ {prompt} (12 ms)\n" for prompt in self.ordinary)
        frames = "".join(f"    at run (src/steps/step{n}.ts:{n}:7)\n" for n in range(18))
        error = f"Exit code 1\n{passed}Error: {lesson.code} failed for {lesson.subject}\n{frames}"
        tool = {"tool_name": "Bash", "tool_input": {"command": "npm test"}, "error": error}
        return self._fire("PostToolUseFailure", **tool)

    def _fire(self, event: str, **fields: object) -> Run:
        hook = self.wiring[event][0]["hooks"][0]
        program = hook["command"].replace("${CLAUDE_PLUGIN_ROOT}", str(self.build.plugin))
        given = {
            "session_id": self.session,
            "transcript_path": str(self.sandbox.home / f"{self.session}.jsonl"),
            "cwd": str(self.sandbox.project),
            "hook_event_name": event,
            **fields,
        }
        run = self.sandbox.run([program, *hook["args"]], json.dumps(given))
        self.sandbox.wait_until_idle()
        # A hook exits 0 whatever happens, and leaves its failures here.
        if self.failures.exists():
            cause = last_words(self.failures.read_text())
            self.failures.unlink()
            raise FailedError(f"a hook logged {cause}")
        require(not run.errors, f"{event} wrote {last_words(run.errors)}")
        return run

    def _record(self, name: str, run: Run) -> None:
        self.figures.add(name, run.seconds)
        self.figures.add(f"{name} yardstick", self.build.time_bare_start(self.sandbox))
        self.figures.add(f"{name} memory", run.peak_bytes)
        self.answers[name] += bool(_context(run))
        self.figures[name].note = f"{self.answers[name]} recalled"

    def _require_answers(self, name: str) -> None:
        calls = len(self.figures[name].samples)
        if self.answers[name] < _LEAST_SHARE_ANSWERED * calls:
            self.figures.void(f"only {self.answers[name]} of {calls} calls recalled anything", name)


def _context(run: Run) -> str:
    reply = json.loads(run.output or "{}")
    return str(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))
