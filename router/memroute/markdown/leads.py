"""Choosing the headings that an entry carries in front of its own words.

It carries each one that changes its meaning, and the nearest that names its subject if its text
does not.
"""

import re
from functools import lru_cache

from memroute.markdown import labels
from memroute.markdown.blanks import is_blank_line
from memroute.markdown.chunks import Chunk
from memroute.markdown.inline import plain_text
from memroute.markdown.lead_ins import LONGEST
from memroute.model.config import Config
from memroute.model.entry import HEADING_JOINT
from memroute.text.routing.topics import detect_topics

_SHORT_TEXT = 140  # characters; a longer text that touches its heading's subject stands alone
_CUT_LEAD_IN = 80  # a lead-in is cut to this length where it ends an entry's heading
_OWN_BAN = re.compile(r"\W*(?:never|do not|don['’]t|must not|avoid)\b", re.I)
_OWN_CONDITION = re.compile(r"(?:When|Before|After) [^.:`]{5,60}: ")
_NAMES_THE_FILE = re.compile(r"\.md\b|\b(?:development|claude|agents?|project|repository)\b", re.I)
_SHOUT = re.compile(r"^(?:CRITICAL|IMPORTANT)\b[:!]* +(?=\w)| +(?:CRITICAL|IMPORTANT)$")


def lead_of(
    chunk: Chunk, trail: tuple[str, ...], line: str, title: str, config: Config, *, is_named: bool
) -> str:
    """Join those of the headings in `trail` that must stand before `line`.

    With `is_named`, the nearest heading is the name of the record or procedure in `line`.
    """
    said = _words(line[:2000])
    opening = line[:_SHORT_TEXT] if is_named else line  # a long record is clipped
    kept = _verdicts(trail, line)
    telling = [at for at, heading in enumerate(trail) if _is_telling(heading, title, is_named)]
    for at, heading in enumerate(trail):
        if labels.is_verdict(heading) or _is_said(heading, opening):
            continue
        if (
            _qualifies(heading, said, heading == title)
            or (at in telling and heading in chunk.lead_ins)
            or ([at] == telling[-1:] and _is_needed(heading, line, config, is_named))
        ):
            kept.add(at)
    parts = [_shown(trail[at], is_outer=at < max(kept)) for at in sorted(kept)]
    return HEADING_JOINT.join(_without_repeats(parts))


def _is_said(heading: str, line: str) -> bool:
    """Tell whether a text has its heading's words. A status must open it, to be noticed."""
    if labels.says_not_current(heading):
        return labels.plain(line).startswith(labels.plain(heading))
    return bool(_words(heading)) and _words(heading) <= _words(line[:2000])


def _is_telling(heading: str, title: str, is_named: bool) -> bool:
    """Tell whether a heading names a subject, as "Guidelines" and a rule file's title do not."""
    if heading == title and not is_named and _NAMES_THE_FILE.search(heading):
        return False
    return bool(_words(heading)) and not labels.says_good(heading) and not is_blank_line(heading)


def _is_needed(heading: str, line: str, config: Config, is_named: bool) -> bool:
    """Tell whether a text leaves its subject, which the heading names, unclear."""
    if len(heading) < 60 and (topic := config.topic(heading)):
        is_short = is_named or len(line.split()) < 6
        return is_short and topic.name not in detect_topics(line, config)
    if is_named:
        return True
    if _OWN_CONDITION.match(line):
        return False
    return len(line) < _SHORT_TEXT or _words(heading).isdisjoint(_words(line[:2000]))


def _qualifies(heading: str, said: frozenset[str], is_title: bool) -> bool:
    """Tell whether a heading limits where or when a text holds, and the text does not say so."""
    if labels.says_not_current(heading) or labels.says_condition(heading):
        return not is_title or len(heading.split()) < 6
    area = labels.area(heading)
    return bool(area) and not _words(area) <= said and not (is_title and len(heading.split()) > 4)


def _verdicts(trail: tuple[str, ...], line: str) -> set[int]:
    """Find the headings that forbid what stands under them, or that lift such a ban."""
    places: set[int] = set()
    for at, heading in enumerate(trail):
        if labels.says_ban(heading):
            repeats = labels.is_bare_ban(heading) and _OWN_BAN.match(line)
            places |= set() if repeats or line.startswith(labels.GOOD_MARKS) else {at}
        elif labels.says_good(heading):
            places = {at}
    return places


@lru_cache(maxsize=1024)
def _words(text: str) -> frozenset[str]:
    """Return a text's telling words, roughly stemmed."""
    found = re.findall(r"[^\W\d_][^\W_]*[+#]*", text.casefold())
    return frozenset(_rough_stem(word) for word in found if word not in labels.EMPTY_WORDS)


@lru_cache(maxsize=16384)
def _rough_stem(word: str) -> str:
    return re.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", word)


@lru_cache(maxsize=1024)
def _shown(heading: str, is_outer: bool) -> str:
    """Put a heading in plain words, and shorten a long one between words and outside code."""
    shown = plain_text(heading).strip(" :：")
    if shown.count("**") == 1:  # the other half was stripped with a lead-in's colon
        shown = re.sub(r"(?<=[\w:)`])\*\*(?=[\s:]|$)|(?<!\S)\*\*(?=\w+(?: \w+)*$)", "", shown)
    shown = re.sub(r"^[\u2190-\u2bff\ufe0f\U0001f000-\U0001faff ]+", _kept_marks, shown)
    shown = _SHOUT.sub("", shown)
    name, bracket, remark = shown.rpartition(" (")
    if is_outer and bracket and remark.endswith(")") and labels.changes_meaning(name):
        shown = shown if labels.changes_meaning(remark[:-1]) else name
    was_cut = len(heading) == _CUT_LEAD_IN
    if not was_cut and (len(shown) <= LONGEST or labels.changes_meaning(heading)):
        return shown
    words = re.findall(r"(?:`[^`]*`?|\([^()]*\)?|\S)+", shown[:LONGEST])
    return " ".join(words[:-1]).rstrip(",;:") + "…" if len(words) > 1 else shown


def _kept_marks(symbols: re.Match[str]) -> str:
    return symbols[0] if symbols[0].startswith((*labels.GOOD_MARKS, *labels.BAD_MARKS)) else ""


def _without_repeats(parts: list[str]) -> list[str]:
    """Drop each heading that a later one says again."""
    return [
        part
        for at, part in enumerate(parts)
        if part and not any(_says_again(later, part) for later in parts[at + 1 :])
    ]


def _says_again(later: str, earlier: str) -> bool:
    if labels.is_bare_ban(earlier):
        return labels.says_ban(later)
    return _is_said(earlier, later)
