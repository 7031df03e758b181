"""What a chunk takes from those before it: the labels and lead-ins above it, and its number."""

import re
from itertools import zip_longest
from typing import TYPE_CHECKING

from memroute.markdown import labels
from memroute.text.force import DESCRIBES, force_of
from memroute.text.wrapping import first_line as unwrapped_line

if TYPE_CHECKING:
    from memroute.markdown.chunks import Chunk

LONGEST = 120  # characters; a longer lead-in stays an entry of its own too
_BOLD_LINE = re.compile(r"[^\w*]{0,4}(\*\*\*?|__)((?:(?!\1).)+)\1(?: \([^()]*\))?[:：]?")
_PLAIN_LABEL = re.compile(r"([*_])[^\W_][\w -]{1,40}(?<![ _])\1|[A-Z]{3,15}(?: [A-Z]{2,15}){0,2}")
_SENTENCE_END = re.compile(r"(?<=[^\s.\d]{2}[.!?])(?<!\bvs\.)[*_]*\s+(?=[A-Z*`])|(?<=。)")
_LISTED = ("bullet", "row")


def bold_label(line: str) -> bool:
    """Tell whether a line is all emphasis and serves as a heading, as opposed to stating a rule."""
    if _PLAIN_LABEL.fullmatch(line):  # a few words in italics or capitals
        return len(line.split()) < 5 and force_of(line.strip("*_").lower()) == DESCRIBES
    bold = _BOLD_LINE.fullmatch(line)
    if not bold or len(line) > LONGEST:
        return False
    return ends_with_colon(line) or not labels.is_statement(bold[2])


def ends_with_colon(line: str) -> bool:
    return line.rstrip(" *_").endswith((":", "："))


def last_sentence(text: str) -> str:
    paragraph = text[-1000:].rpartition("\n\n")[2]
    return " ".join(_SENTENCE_END.split(paragraph)[-1].split())


def is_only_lead_in(text: str) -> bool:
    """Tell whether the entries that a text introduces will carry all of it."""
    return len(text) <= LONGEST and last_sentence(text) == " ".join(text.split())


def attach_lead_ins(run: "list[Chunk]", path: tuple[str, ...]) -> None:
    """Set the `trail` of each of a section's chunks, and give bare labels the shape `lead`.

    A bold label holds until the next one, or to the end of a list that directly follows it.
    A line that ends in a colon holds for the list or the paragraph that follows.
    """
    label = intro = ""
    for chunk, following in zip_longest(run, run[1:]):
        is_listed = chunk.shape in _LISTED
        first_line = chunk.text.partition("\n")[0]
        if not is_listed and not bold_label(first_line):
            first_line = unwrapped_line(chunk.text)
        opens_list = following is not None and following.shape in _LISTED
        is_label = not is_listed and bold_label(first_line)
        if is_label and not ends_with_colon(first_line):
            label = intro = ""
        columns = chunk.headings[-1:] if chunk.shape == "row" else ()
        chunk.lead_ins = tuple(filter(None, (label, intro)))
        chunk.trail = (*path, *chunk.lead_ins, *columns)
        if is_listed:
            intro = intro if opens_list else ""
            continue
        intro = ""
        if following is None or "id" in chunk.comment.pairs:
            continue
        is_bare = is_label and chunk.text.split() == first_line.split()
        if is_bare and not opens_list and not ends_with_colon(first_line):
            label = _bare(first_line)
        elif is_bare or chunk.shape == "lead" or ends_with_colon(chunk.text):
            intro = _bare(last_sentence(chunk.text))
        if is_bare or (intro and is_only_lead_in(chunk.text)):
            chunk.shape = "lead"


def _bare(line: str) -> str:
    if bold := _BOLD_LINE.fullmatch(line):
        line = line.replace(bold[1], "")
    elif _PLAIN_LABEL.fullmatch(line):
        line = line.strip("*_")
    return re.sub(r"[:：](?=[*_]*$)", "", line).strip()


def number_steps(run: "list[Chunk]") -> None:
    """Give each item of a numbered list its `step`, counting on where all are typed as `1.`."""
    step, last_typed = 0, None
    for chunk in run:
        digits = chunk.marker.strip().rstrip(".)")
        typed = int(digits) if digits.isdecimal() else None
        if typed is not None:
            step = step + 1 if typed == last_typed else typed
            chunk.step = step
        last_typed = typed
