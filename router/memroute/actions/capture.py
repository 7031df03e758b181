"""Keeping what was said in passing as private proposals: from a prompt, or from past sessions."""

from collections.abc import Collection

from memroute.model.entry import StoredEntry
from memroute.model.results import Entry
from memroute.recall.find import neighbours
from memroute.recall.search import keywords
from memroute.rules import changes, status
from memroute.rules.captured import Finding, as_proposal, has_said, is_same
from memroute.store.workspace import Workspace
from memroute.store.writer import writing

_COMPARED = 20  # entries with words like a finding's
_MOST_PROPOSED = 100  # at a time: a person has to read them


def capture(workspace: Workspace, statements: list[str], heard: Collection[str]) -> list[Entry]:
    """Propose a prompt's statements, or count them as said again, and give those proposals.

    `heard` has the ids of the proposals that this session has made or counted already.
    """
    if not workspace.config.capture or workspace.project.folder is None:
        return []
    today, store = workspace.today, workspace.project.store("private")
    findings = [Finding(text=text, day=today, last_day=today) for text in statements]
    with writing(workspace, store, create=True) as writer:
        new, known = sort_out(workspace, findings)
        waiting = {i.id: i for i in known if i.store == store.folder and status.is_captured(i)}
        again = [item for item in waiting.values() if item.id not in heard]
        writer.update([(item, changes.repeated(item, item, today)) for item in again])
        writer.add_all(store, new)
        return workspace.entries((store.folder, item.id) for item in (*new, *again))


def sort_out(
    workspace: Workspace, findings: list[Finding]
) -> tuple[list[StoredEntry], list[StoredEntry]]:
    """Give a proposal for each finding that is news, and for each other the entry that has it."""
    store, config = workspace.project.store("private"), workspace.config
    refused = [item for item in workspace.index.items([store.folder]) if item.status == "invalid"]
    news: list[Finding] = []
    known: list[StoredEntry] = []
    for finding in findings:
        twin = next((at for at, other in enumerate(news) if is_same(finding, other)), None)
        if item := _known_as(workspace, store.folder, finding, refused):
            known.append(item)
        elif twin is not None:
            news[twin] = news[twin].joined(finding)
        elif len(news) < _MOST_PROPOSED:
            news.append(finding)
        else:
            workspace.warn(f"stopped at {_MOST_PROPOSED} proposals; `memroute learn` finds more")
            break
    return [as_proposal(f, store, neighbours(workspace, f.text), config) for f in news], known


def _known_as(
    workspace: Workspace, folder: str, finding: Finding, refused: list[StoredEntry]
) -> StoredEntry | None:
    """Find the entry that makes a finding no news. One that is decided comes before a proposal."""

    def accept(item: StoredEntry) -> StoredEntry | None:
        if item.handoff:  # it quotes a session's prompts, and makes no rule of them
            return None
        is_current = status.is_current(workspace.with_status(item))
        return item if is_current and has_said(item, finding) else None

    found = workspace.index.with_id(finding.id) or workspace.index.copies(folder, finding.id)
    found += keywords.alike(workspace.index, finding.text, _COMPARED, accept)
    found += (item for item in refused if has_said(item, finding))
    return min(found, key=status.is_captured, default=None)
