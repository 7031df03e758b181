"""A store's .gitattributes: which of its files git merges by keeping both sides' lines.

That suits the lists at the store's top, which every branch appends to. It would weave two wordings
of a note into one, so the folders, where notes lie, are left to conflict like any other text.
"""

import re

_RULES = b"/*.md merge=union\n/archive/*.md merge=union"
_NEW_FILE = b"# Keep both sides' lines in a merge; memroute sorts out the copies.\n%b\n" % _RULES
_EVERY_FILE = re.compile(rb"(?m)^\*\.md[ \t]+merge=union[ \t]*(?=(\r?)$)")


def brought_up_to_date(raw: bytes | None) -> bytes:
    """Give a new file's text, or narrow the rule of earlier releases. Other lines are a user's."""
    if raw is None:
        return _NEW_FILE
    return _EVERY_FILE.sub(lambda rule: _RULES.replace(b"\n", rule[1] + b"\n"), raw)


def unites_notes(raw: bytes | None) -> bool:
    """Tell whether a .gitattributes has the rule of earlier releases, which covers notes too."""
    return _EVERY_FILE.search(raw or b"") is not None
