"""Coverage-guided fuzzing of the Markdown reader, the comment parser and the query builder.

    pip install atheris
    PYTHONPATH=router python bench/fuzz.py reader|comment|query --seconds 600

A run carries on past a finding, keeps the shortest input for each distinct one, and exits 1 if it
had any. `--replay FILE` runs a kept input again, with a traceback and without atheris.
"""

from __future__ import annotations

import argparse
import importlib
import os
import pkgutil
import shutil
import signal
import sys
import time
import traceback
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import NoReturn
from zlib import crc32

from common import scratch_home

# memroute is imported inside the targets, since atheris can only instrument what comes after it.
Check = Callable[[bytes], None]

LONGEST_INPUT = 4096
CPU_SECONDS = 1.0
FILES = ("architecture-decisions.md", "active-work.md", "dropped.md", "lessons/note-k3x9qa7m.md")
TOKENS = (
    *("\n", "\r\n", "\n\n", "\t", "    ", "---\n", "===\n", "# ", "## ", "###### ", "> ", "```\n"),
    *("- ", "* ", "1. ", "  - ", "• ", "- [ ] ", "- [x] ", "- [-] ", "~~", "**", "`", "|", "\\"),
    *("|---|---|\n", "[a](b.md)", "[a]: b\n", "<div>", "<details>", "<!--", "-->", "#tag", '"'),
    *("<<<<<<< a\n", "=======\n", "||||||| b\n", ">>>>>>> c\n", "**Why:** ", "Fix: ", "Date: "),
    *("Status: superseded", "Decision", "Completed", "Next steps", "DONE", "2026-12-01", "1 May"),
    *("id=", "rev=", "seen=", "status=", "valid_from=", "valid_until=", "ended=", "reason="),
    *("tags=", "files=", "outcome=", "none", "\\u002c", "\\ud800", "9999-12-31", "0001-01-01"),
    *("id: ", "name: ", "description: ", "category: ", "type: ", "handoff: ", "verbatim: true"),
    *("tags: [", "&a ", "*a", "!!", ": |\n", "? ", "{", "}", "'", "“", "”", ",", "=", "*", "^"),
    *(" AND ", " NOT ", "NEAR(", "text:", "C++", "--", "\0", "\ufeff", "\u2028", "\xa0", "\x85"),
    *("备份", "é", "e\u0301", "İ", "ß", "²", "٣", "ﷺ", "😀", "\u200d"),
)
PAGES = (
    "---\nvalid_from: 2026-12-01\ncategory: architecture\ntags: [a, b]\n---\n\n# Decisions\n\n"
    "## Database\n\n- Use WAL <!-- id=k3x9qa7m rev=2 seen=3 files=src/a.ts -->\n- By hand,\n  on\n",
    "# Work\n\n- [ ] Ship it (2026-11-30)\n- [x] Old\n- ~~Gone~~\n\n## Completed\n\n1. DONE: x\n",
    "# Log\n\n## 2026-11-02: Use queues\n\n**Status:** superseded\n\n### Context\n\nSlow.\n\n"
    "### Decision\n\nQueues.\n\n```sh\nmake db\n```\n\n**Why:** load\n",
    "Rules:\n\n- one\n  - two\n\n| Error | Fix |\n|---|---|\n| E1 | retry |\n\n> quoted\n\nT\n=\n",
    "---\nid: k3x9qa7m\nheading: API\nverbatim: true\n---\n\nA note\non two lines\n",
    "---\nname: tabs\ndescription: a: b\nmetadata:\n  type: feedback\n---\nUse tabs. #style\n",
    "---\nhandoff: auth\ntimestamp: 2026-12-01T10:00:00Z\n---\n## Goal\n\nx\n\n## Next\n\n- y\n",
    "<<<<<<< a\n- ours <!-- id=a1 -->\n=======\n- theirs <!-- id=a1 status=done -->\n>>>>>>> b\n",
    "- 先备份 the café's PostgreSQL in C++ 😀\n- `max_age_days` is v2.1 of --force, see src/a.ts\n",
)
# A line, and after it the values to write into its comment.
COMMENTS = (
    "- text <!-- id=k3x9qa7m rev=2 tags=a,b -->\nplain\na,b",
    '- text <!-- id=a reason="too \\"slow\\"" files="a b",c x-y=1 --> after\n-->\n"',
    "- `<!-- id=a -->` <!-- Valid-From = 2026-12-01 tags=[a, b] reason=too slow -->\n\n[x]",
    "no comment  \n a=b \n'q'",
)
QUERIES = ("use wal", 'queue* "ship it" OR NOT (x)', "postgers databse", "备份 C++ src/a.ts", "-->")
SEEDS = {
    "reader": [*(page.encode() for page in PAGES), PAGES[0].encode("utf-16"), b"- caf\xe9\r\n"],
    "comment": [line.encode() for line in COMMENTS],
    "query": [query.encode() for query in QUERIES],
}


class Finding(BaseException):
    """No `Exception`, so that none of memroute's own handlers can swallow it."""


def require(holds: bool, rule: str) -> None:
    if not holds:
        raise Finding(rule)


def reader(scratch: Path) -> Check:
    from memroute.markdown.document import Document
    from memroute.markdown.text_file import TextFile
    from memroute.model.store import Store
    from memroute.project.config import load_config
    from memroute.store.index import rows
    from memroute.text.compare.repeats import repeat_hash

    config, store = load_config(), Store(scope="project", folder=str(scratch))

    def check(raw: bytes) -> None:
        require(TextFile(raw).spliced([]) == raw, "no splice changes no byte")
        for file in FILES:
            document = Document(raw, store, file, config)
            spans = sorted((chunk.start, chunk.end) for chunk in document.chunks)
            require(all(a[1] <= b[0] for a, b in pairwise(spans)), "chunks don't overlap")
            for item in document.items:
                row = rows.encode(item)
                row.encode()  # as SQLite will, which refuses a lone surrogate
                repeat_hash(item.text)
                require(rows.encode(rows.decode((row, 1, None))) == row, "a row reads back")

    return check


def comment(_: Path) -> Check:
    from memroute.markdown.comment import split_comment

    def check(raw: bytes) -> None:
        line, *values = raw.decode(errors="replace").split("\n")
        found = split_comment(line)
        before = found.values()
        changes: dict[str, str | list[str]] = {"id": "k3x9qa7m"}
        if values:
            changes["reason"] = values[0]
        # Callers trim the elements of a list, and drop the empty ones.
        if elements := [value.strip() for value in values[1:] if value.strip()]:
            changes["tags"] = elements
        written = found.changed(changes)
        again = split_comment(written)
        after = again.values()
        kind = "a typed comment" if found.pairs else "a new comment"
        require("\n" not in written, f"{kind} stays on its line")
        for key, value in changes.items():
            require(after.get(key) == value, f"{key} reads back from {kind}")
        require(after == {**before, **changes}, f"the other keys of {kind} stay")
        require(again.bare_line == found.bare_line, f"the text around {kind} stays")

    return check


def query(scratch: Path) -> Check:
    from memroute.recall.search import keywords
    from memroute.store.index import database
    from memroute.store.workspace import Workspace

    store = scratch / "project" / ".memory"
    store.mkdir(parents=True)
    for number, page in enumerate(PAGES):
        (store / f"page-{number}.md").write_text(page, encoding="utf-8")
    index = Workspace(str(store.parent)).index
    if not index.has_fts5():
        sys.exit("this SQLite has no FTS5")

    def refuse(path: str) -> None:
        cause = sys.exception()
        raise Finding(f"a query rebuilds no index ({type(cause).__name__})") from cause

    database.discard = refuse

    def check(raw: bytes) -> None:
        text = raw.decode(errors="surrogateescape")  # as a command's arguments are decoded
        keywords.search(index, text, 10, lambda item: item, corrections={})
        keywords.relevant_to(index, text, lambda item: item)

    return check


TARGETS = {"reader": reader, "comment": comment, "query": query}


def too_slow(*_: object) -> NoReturn:
    raise Finding(f"an input takes under {CPU_SECONDS:g} s")


def timed(check: Check, raw: bytes) -> None:
    """By processor time, so that a busy machine makes no finding."""
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        check(raw)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def describe(error: BaseException) -> str:
    """What tells one finding from another: the rule or the error, and memroute's last function."""
    what = str(error) if isinstance(error, Finding) else type(error).__name__
    frames = traceback.extract_tb((error.__cause__ or error).__traceback__)
    own = [frame for frame in frames if "memroute" in Path(frame.filename).parts]
    return f"{what}, in {Path(own[-1].filename).name}:{own[-1].name}" if own else what


class Run:
    def __init__(self, check: Check, seconds: float, kept: Path, scratch: Path) -> None:
        self.check = check
        self.deadline = time.monotonic() + seconds
        self.kept = kept
        self.scratch = scratch
        self.inputs = 0
        self.shortest: dict[str, bytes] = {}

    def __call__(self, raw: bytes) -> None:
        self.inputs += 1
        try:
            timed(self.check, raw)
        except (Exception, Finding) as error:
            self.keep(describe(error), raw)
        if time.monotonic() > self.deadline:
            self.finish()

    def path(self, finding: str) -> Path:
        return self.kept / f"{crc32(finding.encode()):08x}"

    def keep(self, finding: str, raw: bytes) -> None:
        if finding not in self.shortest:
            print(f"found: {finding}: {self.path(finding)}", flush=True)
        elif len(raw) >= len(self.shortest[finding]):
            return
        self.shortest[finding] = raw
        self.kept.mkdir(parents=True, exist_ok=True)
        self.path(finding).write_bytes(raw)

    def finish(self) -> NoReturn:
        """libFuzzer never returns, and has no exit status for findings that it was not told of."""
        for finding, raw in self.shortest.items():
            print(f"{finding}\n  {self.path(finding)}: {raw[:200]!r}")
        summary = f"{self.inputs} inputs in {time.process_time():.0f} s of processor time"
        print(f"{summary}, {len(self.shortest)} findings", flush=True)
        shutil.rmtree(self.scratch)
        os._exit(1 if self.shortest else 0)


def fuzz(target: str, seconds: float, kept: Path, scratch: Path) -> None:
    try:
        atheris = importlib.import_module("atheris")
    except ImportError:
        sys.exit("fuzzing needs atheris: pip install atheris")
    with atheris.instrument_imports(include=["memroute"]):
        for name in ("files", "routing", "index"):
            package = importlib.import_module(f"memroute.{name}")
            for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
                importlib.import_module(module.name)
    check = TARGETS[target](scratch)
    corpus, tokens = scratch / "corpus", scratch / "tokens"
    corpus.mkdir()
    for number, seed in enumerate(SEEDS[target]):
        (corpus / f"seed-{number}").write_bytes(seed)
        check(seed)  # lazy imports happen here, off the clock
    spelt = ("".join(f"\\x{byte:02x}" for byte in token.encode()) for token in TOKENS)
    tokens.write_text("".join(f'"{token}"\n' for token in spelt))
    flags = [f"-dict={tokens}", f"-max_len={LONGEST_INPUT}", f"-artifact_prefix={kept}-"]
    flags.append("-len_control=0")  # or inputs stay under a few hundred bytes for ten minutes
    atheris.Setup([sys.argv[0], str(corpus), *flags], Run(check, seconds, kept, scratch))
    atheris.Fuzz()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--keep", type=Path, help="the folder for the inputs that fail")
    parser.add_argument("--replay", type=Path, metavar="FILE")
    options = parser.parse_args()
    signal.signal(signal.SIGVTALRM, too_slow)
    with scratch_home() as scratch:
        if options.replay:
            timed(TARGETS[options.target](scratch), options.replay.read_bytes())
        else:
            kept = options.keep or Path(f"{scratch}-{options.target}-findings")
            fuzz(options.target, options.seconds, kept, scratch)


if __name__ == "__main__":
    main()
