"""Recall at an edit that adds a name which a rule bans: "never call `localStorage` directly"."""

import re

from memroute.model.entry import StoredEntry
from memroute.model.record import Record
from memroute.model.ties import identifiers, name_key
from memroute.recall.triggers import Accept, Match
from memroute.store.workspace import Workspace
from memroute.text.display import encodable

_MAX_CHARACTERS = 100_000
_MOST = 4
_PROSE_FILES = (".md", ".mdx", ".mdc", ".rst", ".txt", ".adoc")
_COMMENTS = ("#", "//", "/*", "* ", "--", "<!--")


class EditTrigger(Record):
    """An edit of a file, with the text that it puts in and the text that it takes out."""

    path: str
    added: str
    removed: str = ""

    def matches(self, workspace: Workspace, accept: Accept) -> list[Match]:
        if self.path.lower().endswith(_PROSE_FILES):
            return []
        added, removed = (encodable(text[:_MAX_CHARACTERS]) for text in (self.added, self.removed))
        found = workspace.index.filed_under(
            set(map(name_key, set(identifiers(added)))),
            lambda tie: _uses(tie.name, added) > _uses(tie.name, removed),
        )
        path = workspace.project_path(encodable(self.path))
        return [
            Match(item=item, why=f"it bans `{tie.name}`", score=6, sought=[tie.literal])
            for item, tie in found
            if accept(item) and _holds_for(workspace, item, path)
        ][:_MOST]


def _uses(name: str, code: str) -> int:
    """Count a name in code, but not in a comment, nor as a word in a sentence."""
    use = r"(?<!\w)" * name[0].isalnum() + re.escape(name) + r"(?!\w)" * name[-1].isalnum()
    in_sentence = rf"[a-z] {re.escape(name)} [a-z]+ [a-z]"
    return sum(
        len(re.findall(use, line))
        for line in code.splitlines()
        if name in line and not re.search(in_sentence, line)
        if name[0] == "@" or not line.lstrip().startswith(_COMMENTS)  # as in `// @ts-ignore`
    )


def _holds_for(workspace: Workspace, item: StoredEntry, path: str) -> bool:
    """Test a path against an entry's scope, and against the language that its headings name."""
    from memroute.rules.ranking import is_scoped
    from memroute.text.subjects import is_for_other_files, path_subjects

    if is_scoped(item):
        return any(tied.id == item.id for tied, _ in workspace.index.tied_to(path))
    return not is_for_other_files(item.headings, path_subjects(path))
