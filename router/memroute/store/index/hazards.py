"""What `check` says of a file that reads well: credentials, hidden text and unusable globs."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress

from memroute.markdown.document import Document
from memroute.model.entry import StoredEntry
from memroute.model.results import Problem
from memroute.text import globs
from memroute.text.credentials import cleared_text, find_credentials, is_cleared
from memroute.text.display import first_hidden

_NEXT_BLOCK = r"\n(?=[ \t]*(?:[-*+] |[#|]))"


def problems_of(document: Document) -> list[Problem]:
    """List the parser's problems, and then the hazards."""
    return [*document.problems, *_in_lines(document), *_refused_globs(document)]


def _in_lines(document: Document) -> Iterator[Problem]:
    path, lines = document.store.path(document.file), document.source.lines
    if document.items:
        for number, kind, cause in sorted([*_credentials(document, lines), *_hidden(lines)]):
            at = document.source.number(number) + 1
            yield Problem(path=path, line=at, kind=kind, message=cause)


def _credentials(document: Document, lines: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    """Look block by block: a sentence may be wrapped, and most blocks are cleared at a glance."""
    has_cleared = any(item.not_secret for item in document.items)
    sessions = {item.handoff["session"] for item in document.items if item.handoff}  # hosts' ids
    start = 0
    for block in re.split(_NEXT_BLOCK, "\n".join(lines)):
        for found in find_credentials(block):
            if (value := block[found.start : found.end]) in sessions:
                continue
            number = start + block.count("\n", 0, found.start)
            own = _entry_at(document, number) if has_cleared else None
            if not (own and is_cleared(value, cleared_text(own))):
                cause = f"holds a credential ({found.kind}); remove it and revoke it"
                yield number, "credential", f"{cause}. If it is none, mark the entry not_secret"
        start += block.count("\n") + 1


def _entry_at(document: Document, number: int) -> StoredEntry | None:
    line = document.source.number(number) + 1
    above = (item for item in document.items if item.line <= line)
    return max(above, key=lambda item: item.line, default=None)


def _hidden(lines: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    for number, line in compress(enumerate(lines), lines):
        if hidden := first_hidden(line):
            code = f"U+{ord(hidden):04X}"
            cause = f"holds invisible characters, such as {code}, which no agent is shown"
            yield number, "invisible", f"{cause}; remove them"


def _refused_globs(document: Document) -> Iterator[Problem]:
    """Report each glob that can't be used, at the first entry that has it."""
    first = {name: item for item in reversed(document.items) for name in item.files}
    for name, item in first.items():
        if cause := globs.refusal(name):
            yield Problem(path=item.path, line=item.line, kind="glob", message=cause)
