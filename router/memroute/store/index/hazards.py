"""What `check` says of a file that reads well: credentials, hidden text and unusable globs."""

from collections.abc import Iterator
from itertools import compress

from memroute.markdown.document import Document
from memroute.model.results import Problem
from memroute.text import globs
from memroute.text.credentials import find_credentials
from memroute.text.display import first_hidden


def hazards(document: Document) -> Iterator[Problem]:
    path = document.store.path(document.file)
    lines = document.outline.lines if document.is_partial else document.source.lines
    # Line by line, so that the cheap test that clears most text can do so.
    for number, line in compress(enumerate(lines), lines if document.items else ()):
        text = "\n".join(lines[number : number + 6]) if "PRIVATE KEY" in line else line
        for kind, cause in _in_line(text):
            at = document.source.number(number) + 1
            yield Problem(path=path, line=at, kind=kind, message=cause)
    yield from _refused_globs(document)


def _in_line(text: str) -> Iterator[tuple[str, str]]:
    # The key and its date would be one long word, which calls for a closer look.
    for credential in find_credentials(text.replace(" valid_from=", " ")):
        yield "credential", f"holds a credential ({credential.kind}); remove it and revoke it"
    if hidden := first_hidden(text):
        cause = f"holds invisible characters, such as U+{ord(hidden):04X}, which no agent is shown"
        yield "invisible", f"{cause}; remove them"


def _refused_globs(document: Document) -> Iterator[Problem]:
    """Report each glob that can't be used, at the first entry that has it."""
    first = {name: item for item in reversed(document.items) for name in item.files}
    for name, item in first.items():
        if cause := globs.refusal(name):
            yield Problem(path=item.path, line=item.line, kind="glob", message=cause)
