"""The `@path` mentions by which one rule file includes another."""

import codecs
import os
import re
from collections.abc import Iterator

from memroute.model import limits

_CODE = r"(?ms)^[ \t]*(```+|~~~+).*?(?:^[ \t]*\1|\Z)|`[^`\n]+`|<!--.*?-->"
_MENTION = r"(?i)(?<![^\s(*])@((?:\\ |[^\s@])+?\.(?:mdc?|markdown|txt|rst))(?![\w/-]|\.\w)"


def read_text(path: str) -> str:
    """Read a rule file. Raise `ValueError`, with the cause, if it is no text of a sane size."""
    try:
        if not os.path.isfile(path):  # a FIFO would never answer
            raise ValueError("is not a regular file" if os.path.exists(path) else "is a dead link")
        if os.path.getsize(path) > limits.SOURCE_BYTES:
            raise ValueError(f"is over the limit of {limits.SOURCE_BYTES:,} bytes")
        with open(path, "rb") as file:
            raw = file.read()
    except OSError as error:
        raise ValueError(f"can't be opened ({error.strerror})") from error
    is_utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = raw.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    if "\0" in text:
        raise ValueError("is not a text file")
    return text.replace("\r\n", "\n")


def included_paths(path: str, text: str, root: str | None = None) -> Iterator[tuple[int, str, str]]:
    """Yield the line, the spelling and the absolute path of each document that a file includes.

    A path starts from the file's own folder. With a `root`, one that is not there may also start
    from that, as Cursor's do.
    """
    if "@" not in text:
        return
    prose = re.sub(_CODE, lambda code: " " + "\n" * code[0].count("\n"), text)
    for mention in re.finditer(_MENTION, prose):
        name = os.path.expanduser(mention[1].replace("\\ ", " "))
        places = [os.path.join(folder, name) for folder in (os.path.dirname(path), root) if folder]
        target = next(filter(os.path.lexists, places), places[0])
        yield prose.count("\n", 0, mention.start()) + 1, mention[1], os.path.normpath(target)
