"""Finding memroute's own lines after an editor or a formatter has wrapped them."""

import re
from collections.abc import Callable, Iterator

from memroute.markdown.comment import split_comment
from memroute.markdown.frontmatter import Frontmatter
from memroute.text.spelling import plain_marks
from memroute.text.wrapping import CODE, ITEM, PROSE, joined, runs

_LAST_WORDS = re.compile(r"(?:\[id [^\[\]]*\]|^[^-].*`memroute [^`]*`\)?\.?)$")
_MOST_LINES = 100  # that one line of a brief is wrapped to


def wrapped_lines(lines: list[str]) -> Iterator[range]:
    """Yield each run of lines from an entry's first to the one on which its comment ends."""
    with_comments = (line for line in lines if "<!--" in line)
    if all(line[:2] == "- " and line.endswith("-->") for line in with_comments):
        return
    body = Frontmatter(lines).body
    above, above_kind = range(0), CODE  # the last run that has words and no comment
    for run, kind in runs([""] * body + lines[body:]):
        end = _end_of_comment(lines, run) if kind != CODE and run.start >= body else None
        if end is None:
            if run.start >= body and lines[run.start].strip():
                above, above_kind = run, kind
            continue
        # A comment that was wrapped onto a line of its own may since have been set apart too.
        first = lines[run.start]
        is_apart = first.lstrip().startswith("<!--") and above.stop == run.start - 1
        is_its = above_kind == PROSE or (above_kind == ITEM and first[0].isspace())
        start = above.start if is_apart and is_its else run.start
        if end - start > 1:
            yield range(start, end)


def _end_of_comment(lines: list[str], run: range) -> int | None:
    """Find the line after the one that closes memroute's comment, if the run has one."""
    opening = None
    for number in run:
        opening = number if "<!--" in lines[number] else opening
        if opening is not None and "-->" in lines[number].rpartition("<!--")[2]:
            if split_comment(joined(lines[opening : number + 1])).pairs:
                return number + 1
            opening = None
    return None


def unwrapped_brief(lines: list[str], is_known: Callable[[str], bool]) -> list[str]:
    """Join each line of a compiled brief that was wrapped, and leave those that were typed in.

    A line of ours ends in an id or a command, or else `is_known` knows it.
    """
    found = []
    start = 0
    while start < len(lines):
        stop = start + 1
        for end in range(stop, min(start + _MOST_LINES, len(lines)) + 1):
            last = lines[end - 1]
            if not last.strip() or (end > start + 1 and last.startswith(("- ", "* ", "#", "<!--"))):
                break
            line = plain_marks(joined(lines[start:end]).strip())
            if _LAST_WORDS.search(line) or is_known(line):
                stop = end
                break
        found.append(joined(lines[start:stop]) if stop > start + 1 else lines[start])
        start = stop
    return found
