"""Running the rules over a text."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from memroute.text.credential_rules import passwords, places
from memroute.text.credential_rules.rule import Rule, Span

# A line break within a sentence, and an entry's comment if it stands there.
_WRAP = r"(?<=[a-z,])(?: <!--[^\n>]{0,999}>)? ?\r?\n[ \t]*(?=[\w`\"'])"


def spans(text: str, may_hold_key: bool) -> list[Span]:
    """Find each credential once, in order."""
    rules = [*places.RULES, *passwords.RULES]
    if may_hold_key:
        from memroute.text.credential_rules import formats, keys

        rules = [*formats.RULES, *rules, *keys.RULES]
    is_there = text.lower().__contains__
    rules = [rule for rule in rules if not rule.hints or any(map(is_there, rule.hints))]
    hits = [hit for rule in rules for hit in rule.spans(text)]
    if "\n" in text:
        hits += _across_lines(text, [rule for rule in rules if rule in passwords.RULES])
    found: list[Span] = []
    # The sort is stable, so the earlier, more exact rule names a value that two rules find.
    for start, end, kind in sorted(hits, key=lambda hit: hit[0]):
        if not found or start >= found[-1][1]:
            found.append((start, end, kind))
        elif end > found[-1][1]:
            found[-1] = (found[-1][0], end, found[-1][2])
    return found


def _across_lines(text: str, rules: list[Rule]) -> Iterator[Span]:
    """Find what these rules would, had the text's sentences not been wrapped."""
    places_joined, dropped = [0], [0]
    for wrap in re.finditer(_WRAP, text):
        dropped.append(dropped[-1] + len(wrap[0]) - 1)
        places_joined.append(wrap.end() - dropped[-1])

    def in_text(at: int) -> int:
        return at + dropped[bisect_right(places_joined, at) - 1]

    joined = re.sub(_WRAP, " ", text)
    for rule in rules if joined != text else ():
        yield from ((in_text(a), in_text(b), kind) for a, b, kind in rule.spans(joined))
