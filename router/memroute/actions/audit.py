"""`audit`: entries that may no longer be true or useful, each with its fix. It changes nothing."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator

from memroute.model.dates import days_between
from memroute.model.entry import ASIDE, FILLER, StoredEntry
from memroute.model.results import Problem
from memroute.project.codebase import Codebase, is_path_suffix
from memroute.recall.brief.lines import masked_summary
from memroute.rules import status
from memroute.store.workspace import Workspace
from memroute.text.compare.conflicts import classify_pair
from memroute.text.compare.terms import plain_words, terms
from memroute.text.credentials import mask
from memroute.text.display import clip, counted
from memroute.text.mentions import named_files, named_identifiers

_EXPIRES_WITHIN_DAYS = 14
_COMPARED_WITH = 3  # the earlier entries that each one is compared with
_COMMON_TERM = 60  # a term in more entries than this says little about which are alike


def audit(workspace: Workspace) -> list[Problem]:
    dated = map(
        workspace.with_status, filter(workspace.is_stored, workspace.index.items(ended=False))
    )
    items = [item for item in dated if status.is_current(item) and item.weight > FILLER]
    findings = [
        *_pair_findings(items),
        *(found for item in items for found in _date_findings(workspace, item)),
    ]
    if root := workspace.project.root:
        about_code = [item for item in items if item.scope != "global"]
        findings += _code_findings(Codebase(root), about_code)
    return sorted(findings, key=lambda found: (found.path, found.line, found.kind))


def _finding(item: StoredEntry, kind: str, what: str, fix: str) -> Problem:
    message = f"{_quoted(item)} {what}. {fix}"
    return Problem(path=item.path, line=item.line, kind=kind, message=message)


def _quoted(item: StoredEntry) -> str:
    return f'"{clip(masked_summary(item), 70)}"'


def _date_findings(workspace: Workspace, item: StoredEntry) -> Iterator[Problem]:
    """Report an entry that waits for approval, expires soon or has gone stale."""
    today = workspace.today
    if item.status == "proposed":
        fix = f"`memroute approve {item.id}` or `memroute reject {item.id}`"
        yield _finding(item, "proposed", "waits for approval", fix)
    if item.valid_until and days_between(today, item.valid_until) <= _EXPIRES_WITHIN_DAYS:
        fix = f"To keep it: `memroute edit {item.id} --valid-until ''`"
        yield _finding(item, "expiring", f"expires after {item.valid_until}", fix)
    if status.is_stale(item, today, workspace.config):
        days = counted(days_between(status.last_mention(item) or today, today), "day")
        fix = f"Say it again to keep it open, or `memroute done {item.id}`"
        yield _finding(item, "stale", f"has not been mentioned for {days}", fix)


def _pair_findings(items: list[StoredEntry]) -> Iterator[Problem]:
    """Report duplicates and contradictions, comparing each entry with a few similar older ones."""
    ordered = sorted(
        (i for i in items if i.weight > ASIDE and not i.text.startswith("[[")),
        key=lambda i: i.valid_from or "",
    )
    by_term: dict[str, list[int]] = {}
    for at, item in enumerate(ordered):
        own = set(terms(plain_words(item.text)))
        shared = Counter(
            old for term in sorted(own) for old in by_term.get(term, ())[-_COMMON_TERM:]
        )
        for old in (ordered[other] for other, _ in shared.most_common(_COMPARED_WITH)):
            if found := _compare(old, item):
                yield found
                break
        for term in own:
            by_term.setdefault(term, []).append(at)


def _compare(old: StoredEntry, new: StoredEntry) -> Problem | None:
    if old.agent != new.agent or old.id in (new.supersedes, new.id):
        return None
    # Lines of one document are meant to stand together, however alike they look.
    is_one_text = _origin(old) is not None and _origin(old) == _origin(new)
    kind = classify_pair(old.text, new.text, strict=is_one_text)
    where = f"{_quoted(old)} ({old.id})"
    if kind == "duplicate" and old.outcome == new.outcome:
        return _finding(new, kind, f"says much the same as {where}", f"`memroute forget {new.id}`")
    if kind:
        fix = f"If the older is outdated: `memroute forget {old.id} --reason 'by {new.id}'`"
        return _finding(new, "contradiction", f"may contradict {where}", fix)
    return None


def _origin(item: StoredEntry) -> str | None:
    """Name the document that an entry was typed in or imported from."""
    for key, source in item.unknown:
        if key == "source":
            return source
    return None if item.has_id else item.path


def _code_findings(code: Codebase, items: list[StoredEntry]) -> Iterator[Problem]:
    """Report entries that name a file or an identifier which the code no longer has."""
    removed = code.removed(name for item in items for name in named_identifiers(item.text))
    for item in items:
        fix = f"`memroute edit {item.id}` or `memroute forget {item.id}`"
        # A bare name counts as the tied file that it ends, which says more.
        in_text = [
            n for n in named_files(item.text) if not any(is_path_suffix(n, f) for f in item.files)
        ]
        for named in (*item.files, *in_text):
            if code.matches(named) or named.startswith(("/", "~")) or code.is_ignored(named):
                continue
            if new := code.renamed(named):
                what = f"names {named}, which is now {new}"
                yield _finding(item, "renamed-file", what, _rename_command(item, named, new))
            elif named in item.files or not item.work:  # a task may name what it has yet to make
                yield _finding(item, "missing-file", f"names {named}, which is gone", fix)
        for name in sorted(removed.intersection(named_identifiers(item.text))):
            what = f"names {name}, which the code no longer has"
            yield _finding(item, "missing-identifier", what, fix)


def _rename_command(item: StoredEntry, old: str, new: str) -> str:
    """Make the command that gives an entry a file's new name, in its text and its `files`."""
    text = item.text
    for named in named_files(text):
        if is_path_suffix(named, old):
            text = _with_name(text, named, new if "/" in named else new.rpartition("/")[2])
    is_quotable = len(text) < 300 and text.isprintable() and text == mask(text)
    arguments = [text] if text != item.text and is_quotable else []
    for file in dict.fromkeys([*(new if file == old else file for file in item.files), new]):
        arguments += ["--file", file]
    return f"`memroute edit {item.id} {shlex.join(arguments)}`"


def _with_name(text: str, old: str, new: str) -> str:
    """Replace `old` where it stands whole, and is no part of a longer name or path."""
    whole = rf"(?<![\w/.@-])(\./)?{re.escape(old)}(?!\.?[\w-])"
    return re.sub(whole, lambda found: (found[1] or "") + new, text)
