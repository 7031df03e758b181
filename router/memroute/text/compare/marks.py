"""The completion marks, such as `DONE`, that people type on a work item in a file."""

import re

SIGNALS = "DONE|COMPLETED?|RESOLVED|FIXED|SHIPPED|CLOSED"

# When, where or by whom: "2026-12-01", "in abc123", "by Sam".
_DETAIL = r"(?:,? (?:(?:in|on|by|via|as of) [^()\[\]]{1,40}?|\(?[#v]?\d[\w./-]{0,20}\)?|today))?"
_WORD = rf"[*_]{{0,2}}(?:{SIGNALS})[*_]{{0,2}}"
_BRACKETED = rf"[*_]{{0,2}}[(\[]{_WORD}{_DETAIL}[)\]][*_]{{0,2}}"
_TICK = r"(?:[✅✔✓☑]\ufe0f? ?)?"
_TICKS = r"(?:[✅✔✓☑☒🗹]\ufe0f?|:(?:white_|heavy_)check_mark:)"
_SEPARATOR = r"(?:[:：,;.，。]| ?[—–→]| -{1,2}>?| =>| \|)"
# A mark is short, so only this much of a line's end is searched for one.
_TAIL = 160
_MAX_MARKS = 8

_LEADING = (
    rf"{_TICK}(?:{_BRACKETED}:?|{_WORD}(?: \(?\d{{4}}-\d\d-\d\d\)?)?{_SEPARATOR}[*_]{{0,2}}(?=\s)"
    rf"|{_WORD}[:：]|{_WORD}(?=\s)(?P<bare>))\s*(?:[-—–]\s+)?"
)
_AFTER_SEPARATOR = (
    rf"(?:{_SEPARATOR}? ?{_TICK}{_BRACKETED}|(?:{_SEPARATOR}|~~) ?{_TICK}{_WORD}"
    rf"(?:{_DETAIL}|(?:[:,]| [-—–]) .+| \(.+\)))[.!]? ?{_TICK}$"
)
_AFTER_SPACE = rf"(?: {_TICK}|(?<=[^\x00-\u2e7f])){_WORD}{_DETAIL}[.!]? ?{_TICK}$"

# With these before it, a signal is part of the sentence: "NOT DONE", "get login FIXED".
_IN_SENTENCE = (
    r"(?i)(?:n['’]t|%|[没未不]|\b(?:not|never|almost|nearly|half|partly|partially|mostly|be|being|to"
    r"|as|the|a|an|of|or|and|for|from|in|on|into|with|than|status|state|when|if|once|until|after"
    r"|before|returns?|shows?|says?|handle))(?: (?:yet|quite|fully|really|been))*$"
    r"|\b(?:get|getting|have|wants?|mark|ensure|make sure) \S"
    r"|\b(?:when|if|once|until|unless|whether|after|before|check|verify|confirm)\b"
    r".*(?:\b(?:is|are|was|been|gets)|['’]s)$"
)
# After a signal these take it back, or make it a deadline.
_RETRACTION = r"\b(?:but|except|not|only|partly|by (?:\w+day|tomorrow|tonight|EOD|the end|next))\b"
# A state's name, not a mark: "CLOSED state is not handled", "OPEN, CLOSED".
_STATE_FOLLOWS = r"(?:state|status|column|tickets?|is|are|means|should|must|vs|or|and|when|if)\b"
_STATE_PRECEDES = (
    r"\b[A-Z_]{4,} ?(?:,|→|->|=>|\|)$"
    r"|\b(?:with|in|of|has|have|to|on|for|whose)(?: the| a)? (?:status|state)[:：]$"
)


def without_mark(line: str) -> str | None:
    """Remove the completion marks from a work item's first line. Return None if it has none."""
    return without_signal(line) or _without_tick(line.strip())


def without_signal(line: str) -> str | None:
    """Remove only the marks that are words: on what may be no task, a tick can mean "good"."""
    if not re.search(SIGNALS, line):
        return None
    rest = line.strip()
    for removed in range(_MAX_MARKS):
        shorter = _without_leading(rest) or _without_trailing(rest)
        if not shorter or not shorter.strip("*_~:.- "):
            return rest if removed else None
        rest = shorter
    return None  # a line of nothing but signals marks nothing


def _without_tick(line: str) -> str | None:
    """Remove a tick that opens or ends a line, unless it is a word of it: "show a ✅"."""
    rest = re.sub(rf"^{_TICKS} *|{_TICKS}$", "", line).strip()
    is_word = line.startswith(rest) and re.search(_IN_SENTENCE, rest[-_TAIL:])
    return rest if rest not in ("", line) and not is_word else None


def _without_leading(line: str) -> str | None:
    mark = re.match(_LEADING, line)
    if not mark:
        return None
    rest = line[mark.end() :]
    if mark["bare"] is not None and re.match(_STATE_FOLLOWS, rest):
        return None
    return rest


def _without_trailing(line: str) -> str | None:
    tail = max(0, len(line) - _TAIL)
    if mark := re.compile(_AFTER_SEPARATOR).search(line, tail):
        cut = mark.start() + (2 if mark[0].startswith("~~") else 0)
        lead_up = re.split(SIGNALS, mark[0])[0].rstrip()
        if re.search(_STATE_PRECEDES, line[tail : mark.start()] + lead_up):
            return None
    elif mark := re.compile(_AFTER_SPACE).search(line, tail):
        cut = mark.start()
        if re.search(_IN_SENTENCE, line[tail:cut].rstrip()):
            return None
    else:
        return None
    in_code = line.count("`", 0, cut) % 2
    return None if in_code or re.search(_RETRACTION, mark[0]) else line[:cut].rstrip()
