"""Keeping the project's brief in a marked block of AGENTS.md, for those who have no memroute."""

import os

from memroute.markdown.blocks import MARKER
from memroute.markdown.markers import BEGIN, END, OPENING, split_tag
from memroute.markdown.rewrapped import unwrapped_brief
from memroute.markdown.text_file import Splice, TextFile
from memroute.model.errors import MemrouteError
from memroute.model.store import Store, is_within
from memroute.store.journal import read_file
from memroute.store.workspace import Workspace
from memroute.store.writer import Writer
from memroute.text.wrapping import joined, normal_form, runs

# A block in one of these is refreshed after each change. Others need `compile --into` again.
INSTRUCTION_FILES = (
    *("AGENTS.md", "CLAUDE.md", "GEMINI.md"),
    *(".claude/CLAUDE.md", ".github/copilot-instructions.md"),
)


class Block:
    """The block in one file of the project, or the place for it at the file's end."""

    def __init__(self, workspace: Workspace, file: str) -> None:
        store = workspace.project.store("project")
        self.root = Store(
            scope="project", folder=os.path.dirname(store.folder), boundary=store.boundary
        )
        self.file = file
        self.path = os.path.abspath(self.root.path(file))
        if not self.root.allows(self.path) or is_within(os.path.realpath(self.path), store.folder):
            raise MemrouteError(f"{self.path} must be in the project, and outside .memory/")

    def exists(self) -> bool:
        return self._span(TextFile(read_file(self.root, self.file) or b"")) is not None

    def typed_lines(self, text: str) -> list[str]:
        """List the block's lines that memroute did not write. `text` is the brief as it is now."""
        source = TextFile(read_file(self.root, self.file) or b"")
        lines = text.split("\n")
        paragraphs = [joined(lines[run.start : run.stop]) for run, _ in runs(lines)]
        ours = {normal_form(line) for line in (*lines, *paragraphs, "", "=======")}
        typed: list[str] = []
        in_bullet = False
        for line in unwrapped_brief(self._body(source), lambda line: normal_form(line) in ours):
            is_ours = normal_form(line) in ours or split_tag(line)[1] or "`memroute " in line
            if in_bullet and line[:1].isspace() and line.strip() and not MARKER.match(line):
                typed[-1] = joined([typed[-1], line])
            elif is_ours or line.startswith(("#", "<<<<<<< ", ">>>>>>> ", "||||||| ")):
                in_bullet = False
            else:
                typed.append(line)
                in_bullet = MARKER.match(line) is not None
        return typed

    def _body(self, source: TextFile) -> list[str]:
        """Give the lines between the two markers, of which the first may be wrapped."""
        start, end = self._span(source) or (0, 0)
        closing = next((at for at in range(start, end) if "-->" in source.lines[at]), start)
        return source.lines[closing + 1 : end]

    def write(self, writer: Writer, text: str) -> None:
        body = [line for line in text.splitlines() if not line.startswith("<!-- memroute:")]

        def plan(raw: bytes | None) -> bytes:
            source = TextFile(raw or b"")
            lines = [BEGIN, *body, END]
            if span := self._span(source):
                if normal_form("\n".join(self._body(source))) == normal_form("\n".join(body)):
                    return source.raw  # in whatever layout a formatter has given it
                return source.spliced([Splice(start=span[0], end=span[1] + 1, lines=lines)])
            gap = [""] if source.lines and source.lines[-1].strip() else []
            end = len(source.lines)
            return source.spliced([Splice(start=end, end=end, lines=[*gap, *lines])])

        writer.write_file(self.root, self.file, plan)

    def _span(self, source: TextFile) -> tuple[int, int] | None:
        begins = [n for n, line in enumerate(source.lines) if line.startswith(OPENING)]
        ends = [n for n, line in enumerate(source.lines) if line.strip() == END]
        if not begins and not ends:
            return None
        if len(begins) != 1 or len(ends) != 1 or ends < begins:
            raise MemrouteError(
                f"{self.path}:{min(begins + ends) + 1}: memroute's begin and end markers don't "
                "make one pair, so the file was left alone. Mend or delete them."
            )
        return begins[0], ends[0]
