"""Writing a store's brief to disk, without losing what someone typed into the old one."""

import contextlib
import os
from zlib import crc32

from memroute.actions import arguments
from memroute.actions.into import INSTRUCTION_FILES, Block
from memroute.actions.remember import remember
from memroute.markdown import checksum
from memroute.markdown.blocks import MARKER
from memroute.markdown.chunks import BOX
from memroute.model.errors import MemrouteError
from memroute.model.results import Compiled, Entry
from memroute.model.store import BRIEF_NAMES, SET_ASIDE, Store
from memroute.project.paths import relative
from memroute.recall.brief import briefs
from memroute.recall.brief.budget import Rendered
from memroute.rules.saving import Request
from memroute.store.journal import read_file, spelling
from memroute.store.lock import WINDOWS_LOCK
from memroute.store.walk import TEMPORARY_SUFFIX
from memroute.store.workspace import Workspace
from memroute.store.writer import Writer, writing
from memroute.text.display import units

_IGNORE_HEAD = "# Kept by memroute in each clone."


def brief_file(store: Store) -> tuple[str, bytes | None]:
    """Give the name of a store's brief and its bytes. A person's own MEMORY.md keeps its name."""
    vacant = []
    for name in BRIEF_NAMES:
        file = spelling(store, name)
        with contextlib.suppress(MemrouteError):
            raw = read_file(store, file)
            if raw is None:
                vacant.append(file)
            elif checksum.is_brief(file, raw):
                return file, raw
    if not vacant:
        raise MemrouteError(
            f"{' and '.join(BRIEF_NAMES)} in {store.folder} were not written by memroute, "
            "so the brief has nowhere to go. Rename one."
        )
    return vacant[0], None


def compile_scope(workspace: Workspace, scope: str) -> Compiled:
    return compile_brief(workspace, workspace.project.store(scope))


def compile_brief(workspace: Workspace, store: Store) -> Compiled:
    """Write the brief, after saving whatever was typed into the old one."""
    if not store.exists:
        return _compiled(None, briefs.of_store(workspace, store), [], None)
    file, old = brief_file(store)
    edits = checksum.find_edits(old) if old else None
    saved = [_save_bullet(workspace, store, text) for text in edits.bullets] if edits else []
    with writing(workspace, store) as writer:
        is_left = edits and (edits.other or None in saved)
        aside = _set_aside(writer, store, old) if old and is_left else None
        brief = briefs.of_store(workspace, store)
        if not _write_brief(writer, store, file, brief.text, handled=old):
            raise MemrouteError(f"{store.path(file)} was edited just now; compile again")
    return _compiled(store.path(file), brief, saved, aside)


def compile_into(workspace: Workspace, given: str) -> Compiled:
    """Write the project's brief into a marked block, after saving what was typed into it."""
    store = workspace.project.store("project")
    root = os.path.dirname(store.folder)
    path = os.path.join(root if given in INSTRUCTION_FILES else workspace.start, given)
    block = Block(workspace, relative(os.path.realpath(path), root))
    typed = block.typed_lines(briefs.of_store(workspace, store, committed=True).text)
    markers = [MARKER.match(line) for line in typed]
    saved = [m and _save_bullet(workspace, store, m.string[m.end() :].strip()) for m in markers]
    left = "".join(f"{line}\n" for line, entry in zip(typed, saved, strict=True) if not entry)
    with writing(workspace, store, create=bool(left)) as writer:
        aside = _set_aside(writer, store, left.encode()) if left else None
        brief = briefs.of_store(workspace, store, committed=True)
        block.write(writer, brief.text)
    return _compiled(block.path, brief, saved, aside)


def _compiled(
    path: str | None, brief: Rendered, saved: list[Entry | None], set_aside: str | None
) -> Compiled:
    return Compiled(
        path=path,
        lines=len(brief.text.splitlines()),
        characters=units(brief.text),
        included=len(brief.ids),
        omitted=brief.omitted,
        routed=[entry for entry in saved if entry],
        set_aside=set_aside,
    )


def _set_aside(writer: Writer, store: Store, text: bytes) -> str:
    """Keep edits to a brief that could not be saved as entries, and give the path of the copy."""
    # Not a .md file, or it would be read as memory.
    copy = f"{SET_ASIDE}/MEMORY-{writer.workspace.today}-{crc32(text):08x}.txt"
    writer.write_file(store, copy, lambda _: text)
    return store.path(copy)


def refresh(workspace: Workspace, outdated: list[Store], blocks: bool) -> None:
    """Rewrite the briefs of these stores and, with `blocks`, those in AGENTS.md and the like."""
    for store in outdated:
        _refresh_brief(workspace, store)
    if blocks:
        refresh_blocks(workspace)


def _refresh_brief(workspace: Workspace, store: Store) -> None:
    """Replace an outdated brief, unless that would lose an edit or dirty the work tree."""
    try:
        with writing(workspace, store) as writer:
            file, _ = brief_file(store)
            ignored = read_file(store, ".gitignore")
            if not _is_ours(ignored) and _gitignore_for(ignored, file) != ignored:
                return  # only `compile` adds to someone's own .gitignore
            text = briefs.of_store(workspace, store).text
            if not _write_brief(writer, store, file, text, handled=None):
                workspace.warn(f"{store.path(file)} {edited_notice(store)}")
    except MemrouteError as error:
        workspace.warn(f"MEMORY.md was not refreshed: {error}")


def refresh_blocks(workspace: Workspace) -> None:
    store = workspace.project.stores[0]
    for file in INSTRUCTION_FILES if store.committed and store.exists else ():
        path = os.path.join(os.path.dirname(store.folder), file)
        if not os.path.isfile(path) or not store.allows(path):
            continue
        try:
            block = Block(workspace, file)
            if not block.exists():
                continue
            with writing(workspace, store) as writer:
                text = briefs.of_store(workspace, store, committed=True).text
                if block.typed_lines(text):
                    raise MemrouteError(f"it was edited; run `memroute compile --into {file}`")
                block.write(writer, text)
        except MemrouteError as error:
            workspace.warn(f"the block in {file} was not refreshed: {error}")


def edited_notice(store: Store) -> str:
    flag = "" if store.committed else f" --{store.scope}"
    return f"was edited, so it is not refreshed. `memroute compile{flag}` saves what was typed"


def _save_bullet(workspace: Workspace, store: Store, text: str) -> Entry | None:
    """Save a bullet that was typed into a brief. Give None if it is ticked or refused."""
    box = BOX.match(text)
    if box and box[1].strip():
        return None
    try:
        words = arguments.storable(arguments.checked_text(text[box.end() :] if box else text))
        request = Request(text=words, active_work=bool(box), scope=store.scope)
        return remember(workspace, request, store=store).entry
    except MemrouteError as error:
        workspace.warn(f"a bullet typed into the brief was not saved: {error}")
        return None


def _write_brief(writer: Writer, store: Store, file: str, text: str, handled: bytes | None) -> bool:
    """Write the brief, unless it holds edits other than those in `handled`. Tell if it was."""
    replaced = True

    def plan(old: bytes | None) -> bytes | None:
        nonlocal replaced
        replaced = old in (None, handled) or (
            checksum.is_brief(file, old or b"") and not checksum.find_edits(old or b"")
        )
        return text.encode() if replaced else old

    writer.write_file(store, ".gitignore", lambda old: _gitignore_for(old, file))
    writer.write_file(store, file, plan)
    writer.workspace.index.refresh()
    return replaced


def _is_ours(gitignore: bytes | None) -> bool:
    return gitignore is None or _IGNORE_HEAD.encode() in gitignore


def _gitignore_for(old: bytes | None, file: str) -> bytes:
    """Make a .gitignore that covers the brief. memroute's own covers itself too."""
    lines = (old or b"").decode(errors="surrogateescape").splitlines()
    if old is not None and not _is_ours(old):
        if {file, f"/{file}", "*", "*.md"}.isdisjoint(map(str.strip, lines)):
            newline = b"\r\n" if b"\r\n" in old else b"\n"
            gap = b"" if old.endswith(b"\n") or not old else newline
            return old + gap + f"/{file}".encode() + newline
        return old
    ours = [
        _IGNORE_HEAD,
        "/.gitignore",
        f"/{WINDOWS_LOCK}",
        f"*{TEMPORARY_SUFFIX}",
        f"/{SET_ASIDE}/",
    ]
    briefs = [f"/{name}" for name in BRIEF_NAMES]
    theirs = [line for line in lines if line not in (*ours, *briefs)]
    return "\n".join([*ours, f"/{file}", *theirs, ""]).encode(errors="surrogateescape")
