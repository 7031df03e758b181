"""The part of `audit` that holds entries against the code.

It runs the checks that every shown entry gets, over all of git's history, and adds those that are
too slow for that: bare file names, scripts and identifiers.
"""

import re
import shlex
from collections.abc import Iterator
from functools import cache

from memroute.model.claims import Claims, Outdated, split_condition
from memroute.model.entry import StoredEntry
from memroute.model.errors import MemrouteError
from memroute.model.results import Problem
from memroute.model.store import IN_ANY_PROJECT
from memroute.project.codebase import Codebase, is_path_suffix
from memroute.project.git import GitError
from memroute.project.history import History
from memroute.project.work_tree import contains
from memroute.recall.brief.lines import quoted
from memroute.store.checking.claims import start_folders, tells_of_the_past
from memroute.store.workspace import Workspace
from memroute.text.constants.defined import definitions
from memroute.text.credentials import is_quotable
from memroute.text.mentions import declares, named_files, named_identifiers
from memroute.text.reliance import relied_names, relies_on, without_samples
from memroute.text.scripts import Runner, defines, may_define, named_scripts

Found = tuple[StoredEntry, Outdated]


def outdated(workspace: Workspace, items: list[StoredEntry], since: str | None) -> list[Problem]:
    """Report what the code says against these entries, or only what it has said `since` a ref."""
    # A global entry serves other projects too, so this one can't outdate it.
    items = [item for item in items if item.scope not in IN_ANY_PROJECT]
    try:
        found = _findings(workspace, items, _history(workspace, since))
    except GitError as error:
        if since is not None:
            raise
        workspace.warn(f"the code's history is not checked: {error}")
        found = _findings(workspace, items, None)
    problems: dict[tuple[object, ...], Problem] = {}
    for item, each in found:
        if workspace.is_stored(item):
            problems[item.id, each.sentence] = _in_a_store(item, each)
        elif (item.path, each.sentence) not in problems:  # once for a file, at its first line
            problems[item.path, each.sentence] = _in_a_source(workspace, item, each)
    return list(problems.values())


def _findings(
    workspace: Workspace, items: list[StoredEntry], history: History | None
) -> list[Found]:
    found = list(_as_when_shown(workspace, items, history))
    if not history:
        return found
    current = [item for item in items if _speaks_of_today(item) and workspace.holds(item)]
    found += _lost_scripts(workspace, current, history)
    found += _lost_identifiers(workspace, current, history)
    return [(item, each) for item, each in found if _is_new(workspace, each, history)]


def _history(workspace: Workspace, since: str | None) -> History | None:
    tree = workspace.checker.tree
    if not (tree.root and tree.exists(".git")):
        if since is not None:
            raise MemrouteError("--since needs git, and this project is no git repository")
        return None
    history = History(tree.root, since=since)
    if since is None and history.is_shallow():
        workspace.warn(
            "this clone is shallow, so what its missing commits removed goes unnoticed. "
            "`git fetch --unshallow` gets them"
        )
    return history


def _speaks_of_today(item: StoredEntry) -> bool:
    return not (item.handoff or item.work or tells_of_the_past(item))


def _as_when_shown(
    workspace: Workspace, items: list[StoredEntry], history: History | None
) -> Iterator[Found]:
    checker = workspace.checker
    claimed = [(item, _claims(workspace, item)) for item in items]
    if history:
        missing = {
            path
            for _, claims in claimed
            for name in (*claims.files, *claims.paths, *claims.places)
            for path in claims.spellings(name)
            if not checker.tree.exists(path)
        }
        checker.fates.settle(history.fates(missing, by_ending=True))
    for item, claims in claimed:
        for found in checker.findings(claims):
            if not _is_a_namesake(workspace, item, found, history):
                yield item, found


def _is_a_namesake(
    workspace: Workspace, item: StoredEntry, found: Outdated, history: History | None
) -> bool:
    """Tell whether a rule file's bare name may only happen to be that of something removed.

    It meant that thing if it had the name already while the thing was there.
    """
    if not item.document or found.subject not in _bare_names(workspace, item):
        return False
    return not history or found.subject not in history.beside(found.path, item.document)


def _claims(workspace: Workspace, item: StoredEntry) -> Claims:
    claims = workspace.index.claims(item) or Claims(folders=start_folders(item))
    return claims.replace(paths=[*claims.paths, *_bare_names(workspace, item)])


def _bare_names(workspace: Workspace, item: StoredEntry) -> list[str]:
    """List the files and folders that an entry calls by one name, and its claims leave out."""
    claims = workspace.index.claims(item) or Claims()
    return [
        name
        for name in (relied_names(item.text) if _speaks_of_today(item) else ())
        if not any(is_path_suffix(name, path) for path in (*item.files, *claims.paths))
    ]


def _lost_scripts(
    workspace: Workspace, items: list[StoredEntry], history: History
) -> Iterator[Found]:
    """Find the scripts that the project once defined, and that none of its files defines now."""
    tree = workspace.checker.tree
    code = Codebase(tree.root or "")

    @cache
    def present(runner: Runner) -> list[tuple[str, str]]:
        paths = [path for pattern in runner.files for path in code.named_like(pattern)]
        return [(path, tree.read(path) or "") for path in paths]

    @cache
    def former(runner: Runner) -> list[tuple[str, str]]:
        return history.former_versions(runner.files)

    @cache
    def lost_from(runner: Runner, name: str) -> str | None:
        if any(may_define(runner, *file, name) for file in present(runner)):
            return None
        return next((file[0] for file in former(runner) if defines(runner, *file, name)), None)

    for item in items:
        for runner, name, spelling in named_scripts(item.text):
            if relies_on(item.text, spelling) and (path := lost_from(runner, name)):
                sentence = f"the {runner.noun} {name} is gone from {path}"
                yield item, Outdated(kind="missing-script", subject=spelling, sentence=sentence)


def _lost_identifiers(
    workspace: Workspace, items: list[StoredEntry], history: History
) -> Iterator[Found]:
    """Find the names that the code once had.

    A rule file also teaches libraries, so its names count only if the code defined them at a base.
    """
    named = [
        (item, name)
        for item in items
        if not item.document or history.base
        for name in named_identifiers(without_samples(item.text))
        if relies_on(item.text, name) and (not item.document or f"`{name}" in item.text)
    ]
    removed = history.removed_names({name for _, name in named})
    for item, name in named:
        if any(not item.document or declares(line, name) for line in removed.get(name, ())):
            sentence = f"it names {name}, which the code no longer has"
            yield item, Outdated(kind="missing-identifier", subject=name, sentence=sentence)


def _is_new(workspace: Workspace, found: Outdated, history: History) -> bool:
    """Tell whether a finding is due to the changes since the history's base, if it has one."""
    if not history.base:
        return True
    path = found.path
    if found.kind == "holds-while":
        text, before = split_condition(found.subject)[1], history.at_base(path)
        return before is not None and contains(before, text)
    if found.kind == "changed-constant":
        texts = history.at_base(history.name_at_base(path)), workspace.checker.tree.read(path)
        then, now = (definitions(found.subject, path, text or "") for text in texts)
        return [each.value for each in then] != [each.value for each in now]
    return bool(path) or found.kind != "missing-file"  # the rest was found in those changes


def _in_a_source(workspace: Workspace, item: StoredEntry, found: Outdated) -> Problem:
    """Point at the line that has the subject: in the entry, or else in the file's frontmatter."""
    lines = (workspace.checker.tree.read(workspace.project_path(item.path)) or "").split("\n")
    name = found.subject
    if name not in item.text and not any(file.startswith(name) for file in item.files):
        name = name.rpartition("/")[2]  # a link spells it from another folder
    numbers = [at for at, line in enumerate(lines, 1) if name in line]
    in_entry = [at for at in numbers if at >= item.line and name in item.text]
    line = next(iter([*in_entry, *numbers, item.line]))
    return Problem(path=item.path, line=line, kind=found.kind, message=found.sentence)


def _in_a_store(item: StoredEntry, found: Outdated) -> Problem:
    fix = f"`memroute edit {item.id}` or `memroute forget {item.id}`"
    if found.now:
        fix = _rename_command(item, found.subject, found.now)
    message = f"{quoted(item)}: {found.sentence}. {fix}"
    return Problem(path=item.path, line=item.line, kind=found.kind, message=message)


def _rename_command(item: StoredEntry, old: str, new: str) -> str:
    """Make the command that gives an entry a path's new name, in its text and its `files`."""
    text = _with_name(item.text, old, new) if "/" in old else item.text
    for named in named_files(text):
        if is_path_suffix(named, old):
            text = _with_name(text, named, new if "/" in named else new.rpartition("/")[2])
    arguments = [text] if text != item.text and is_quotable(text) else []
    files = [new + f[len(old) :] if f"{f}/".startswith(f"{old}/") else f for f in item.files]
    for file in dict.fromkeys([*files, new] if files == list(item.files) else files):
        arguments += ["--file", file]
    return f"`memroute edit {item.id} {shlex.join(arguments)}`"


def _with_name(text: str, old: str, new: str) -> str:
    """Replace `old` where it stands whole, and is no part of a longer name or path."""
    whole = rf"(?<![\w/.@-])(\./)?{re.escape(old)}(?!\.?[\w-])"
    return re.sub(whole, lambda found: (found[1] or "") + new, text)
