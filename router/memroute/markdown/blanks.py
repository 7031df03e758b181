"""Recognising what a template left to be filled in, such as "[Next step 1]"."""

import re

from memroute.markdown import labels
from memroute.markdown.blocks import MARKER
from memroute.markdown.chunks import BOX, Chunk, cells
from memroute.text.force import ADVISES, REQUIRES, force_of

_GAP = re.compile(
    r"\[[^\[\]\"`]+\]|<[^<>/=\"`]+>|\{\{[^{}]+\}\}|\{[^{}:\"`]+\}|YYYY-MM-DD(?: HH\S+)?"
)
_PROMPT = re.compile(
    r"\W*(?:describe|list|add|insert|enter|explain|fill|summari[sz]e|brief(?:ly)?|short|your|what"
    r"|why|how|who|e\.g|todo|tbd|placeholder|to be|yyyy)\b|.*\b(?:here|description|[a-z]+ \d)\W*$"
    r"|\{\{|\[(?:date|title|(?:\w+ )?name)\]",
    re.I,
)
_TITLED = re.compile(r"\[[A-Z][a-z][a-zA-Z /]*\]")
_UNMARKED = re.compile(
    r"(?:todo|tbd|tba|tbc|x{3,}|to be (?:determined|defined|decided|filled(?: in)?|added|written)"
    r"|(?:todo: )?fill (?:this |me )?(?:in|out)(?: later)?|\.{3}|…|placeholder|lorem ipsum.*)\.?",
    re.I,
)
# Only an aside, in italics or round brackets, asks to be replaced: "Add new routes here" is a rule.
_ASIDE = re.compile(
    r"([_*(])\(?(?:(?:describe|list|add|insert|enter|write|document)\b.* here|(?:describe|fill in"
    r"|to be (?:filled|added|populated))\b[^`]*?)\.?\)?(?:\1|\))",
    re.I,
)
_LONGEST = 2000  # characters


def is_blank(chunk: Chunk) -> bool:
    """Tell whether a chunk says nothing beyond its labels and blanks, or is a form to copy."""
    text = chunk.text
    if len(text) > _LONGEST:
        return False
    if any(map(labels.says_blank_form, chunk.headings)):
        return force_of(text) < (REQUIRES if _GAP.search(text) else ADVISES)
    if chunk.shape == "row":
        values = list(filter(None, cells(text)))
        blank = list(map(is_blank_line, values))
        return all(blank) or (len(blank) > 1 and all(blank[1:]) and bool(_PROMPT.match(values[1])))
    lines = [line for line in text.split("\n") if line.strip()]
    said = [line for line in lines if not is_blank_line(line)]
    return len(said) < len(lines) and all(map(_is_only_label, said))


def is_blank_line(line: str) -> bool:
    """Tell whether a line is a blank, with or without a label. A format to follow is none."""
    if len(line) > 300:
        return False
    if marker := MARKER.match(line):
        line = line[marker.end() :]
    line = line[box.end() :] if (box := BOX.match(line)) else line.lstrip("> ").rstrip()
    label = labels.field_label(line)
    value = re.split("[:：]", line, maxsplit=1)[1].removeprefix("**").strip() if label else line
    bare = value.strip("*_ ")
    if _ASIDE.fullmatch(value) or (not label and _UNMARKED.fullmatch(bare.strip("()"))):
        return True
    gaps = _GAP.findall(bare)
    if not gaps or "[[" in bare or re.search(r"[^\W_]|[/`]", _GAP.sub("", bare)):
        return False
    if any(map(_PROMPT.match, gaps)) and (len(gaps) == 1 or "<" not in bare):
        return True
    if not re.search(r"[^\W\d]{2}", bare):
        return False
    if len(gaps) > 1:
        return all(map(_TITLED.fullmatch, gaps))
    if label:
        is_named = label[0] in labels.FIELDS or labels.plain(bare) == label[0]
        return is_named or (" " in bare and bool(_TITLED.fullmatch(bare)))
    return bare[0] == "[" or " " in bare


def _is_only_label(line: str) -> bool:
    is_label = line.startswith("#") or line.rstrip(" *_").endswith((":", "："))
    is_bold = line.startswith("**") and line.endswith("**")
    label = labels.field_label(line)
    is_detail = label is not None and label[0] in labels.RECORD_DETAILS
    return is_detail or ((is_label or is_bold) and force_of(line) < REQUIRES)
