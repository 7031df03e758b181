"""The clues in a lesson's text by which its failure can be known again, and what each is worth."""

import builtins
import errno
import re
from collections.abc import Iterator
from functools import lru_cache

from memroute.model.ties import ENOUGH
from memroute.text.output import plain_words
from memroute.text.search.rarity import DISTINCTIVE, rarity_of
from memroute.text.wordlists import STOP_WORDS, word_set
from memroute.text.words import CACHE_SIZE

# What a clue is worth that is not `ENOUGH` by itself.
_COMMON_ERROR, _NAME, _RARE_WORD = 65, 65, 35
_LONGEST_TEXT = 20_000
_OPENING = 300  # characters in which plain words count: any long text has a few of an output's

_CODE = re.compile(
    r"(?=[A-Z])\b(?:ERR_[A-Z0-9_]+|[A-Z][A-Z0-9_]+_(?:ERROR|FAILED|FAILURE|EXCEEDED|DENIED|NOT_FOUND)"
    r"|EAI_AGAIN|E[A-Z]{3,}|SIG[A-Z]{3,4}|[A-Z]{1,6}-?\d{3,5}"
    r"|[A-Z]\w+(?:Error|Exception|Warning|Exceeded|Denied|NotFound|Violation|Killed|BackOff)"
    r"|(?:Expired|Invalid|NoSuch|TooMany|Unauthorized|Missing|[A-Z]\w+Not)[A-Z]\w+)\b"
)
_SYSTEM_CODES = word_set(
    """ERESOLVE ENOTFOUND EINTEGRITY EBADENGINE EBADPLATFORM ETARGET EOVERRIDE ENEEDAUTH ELIFECYCLE
    SIGSEGV SIGABRT SIGKILL SIGBUS SIGILL SIGPIPE"""
) | set(errno.errorcode.values())
_NO_CODE = re.compile(r"(?:SHA|AES|RSA|ISO|RFC|PEP|ADR|UTF|CVE|ES|HS|RS|PR)-?\d|[A-Z]+-(?!0)\d")
# Errors that have too many causes for the name alone to tell which.
_GENERIC_ERRORS = word_set(
    """ENOENT EACCES EPERM EEXIST EINVAL ELIFECYCLE ECONNREFUSED ECONNRESET ETIMEDOUT ENOTFOUND
    ReferenceError RangeError AggregateError NoMethodError ArgumentError StandardError
    NullPointerException NullReferenceException RuntimeException IOException
    IllegalArgumentException IllegalStateException InvalidOperationException ArgumentException
    ValidationError OperationalError ProgrammingError IntegrityError HTTPError CalledProcessError
    TS2322 TS2339 TS2345 E0308"""
) | set(dir(builtins))
# The words of messages that any failure may have, and the tools that print them.
_STOCK_WORDS = STOP_WORDS | word_set(
    """error errors err errno exception fail fails failed failing failure fatal warning panic
    traceback cannot can t could couldn not no such file directory find found command module named
    permission denied connection connect refused timeout timeouts timed out exit code status read
    property properties undefined null none invalid unexpected expected unable missing unknown
    test tests build run running assert assertion internal server function defined type object
    attribute token syntax resolve import stack runtime stderr stdout src lib bin usr localhost
    npm npx pnpm yarn node pip python python3 pytest jest vitest cargo rustc go docker compose git
    make gradle mvn java tsc bash uv bundle"""
)
_TROUBLE = re.compile(
    r"(?i)error|exception|fail|fatal|panic|\bno\b|not\b|n't|unable|denied|refused|invalid|missing"
    r"|unknown|unexpected|unsupported|undefined|too (?:many|long|large)|timed? ?out|exceed|out of"
    r"|already|locked|mismatch|expired|conflict|violat|reject"
)
_LEADS_TO_MESSAGE = re.compile(
    r"(?i)\b(?:(?:fail|die|crash|exit|abort|stop|panic)\w* with|sees?|says?|gets?|prints?|throws?"
    r"|raises?|reports?|error|message|symptom)[\s:*]*$"
)
_MESSAGE_CORE = re.compile(
    r"(?i)\b(?P<core>permission denied|access denied|connection (?:refused|reset)|timed out"
    r"|not (?:found|allowed|permitted|supported|defined)|out of(?= (?:mem|heap|space|range|bound))"
    r"|too many|no such|(?:unable to|failed to|cannot|could not) \w+|already (?:exists|in use))"
    r"(?P<next> \w+)?"
)
_AFTER_EXCEPTION = re.compile(r"(?:Error|Exception): (\w+ \w+ \w+)")
_QUOTED = re.compile(r"""`([^`\n]+)`|"([^"\n]+)"|“([^”\n]+)”|(?<!\w)'([^'\n]+)'(?!\w)""")
# A message that opens a lesson needs no quotes: "Cannot find module x means that…".
_EXPLAINED = re.compile(r"""(?m)^([^`"“\n]{8,120}?)(?= (?:means|(?:is|was) caused by) )""")
_FENCED = re.compile(r"(?s)```(\w*)[^\n`]*\n(.*?)```")
_PLACEHOLDER = re.compile(r"<[^>]*>|\{[^}]*\}|\.\.\.|…|\*|\b(?:[XYN]|[xX]{3})\b")
_TOKEN = re.compile(r"[\w@][\w./@-]*\w(?:['’]t\b)?")
_FILE_NAME = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php|c|h|cpp|swift|vue|md)$")
_COMPOUND = re.compile(r"[^\W\d][_./]\w|^[a-z]+[A-Z]|[a-z][A-Z].*[a-z][A-Z]|-\w+-")
# What narrows an error that it follows in one clause: a port, a path, a name in quotes.
_NARROWED = re.compile(
    r"""(?:(?!means|because|\bso\b|[.;,] |: [a-z]).){0,30}?(?:\b\d{3,}\b| [`"'@/]\w|\w[_/]\w)"""
)


def clues(text: str) -> dict[str, int]:
    """Give each error code, message, name and rare word of a text, with its worth."""
    text = _FENCED.sub(_as_quotes, text[:_LONGEST_TEXT])
    opening = text[:_OPENING]
    explained = "".join(f"\n“{message}”" for message in _EXPLAINED.findall(opening))
    found: dict[str, int] = {}
    messages = _messages(text + explained)
    for phrase, worth in (*_plain(opening), *_unquoted(opening), *_codes(text), *messages):
        found[phrase] = max(worth, found.get(phrase, 0))
    return found


def names_error(text: str) -> bool:
    """Tell whether a text has an error code, the name of an exception or a quoted message."""
    text = text[:_LONGEST_TEXT]
    return any(_codes(text)) or any(_messages(text))


def anchor(words: list[str]) -> str:
    """Pick the word of a phrase that the fewest outputs are likely to have."""
    if len(words) == 1:
        return words[0]
    return max(words, key=lambda word: (not _is_stock(word), rarity_of(word), len(word)))


def _as_quotes(fenced: re.Match[str]) -> str:
    """Quote each line of pasted output, and drop sample code, whose strings are no symptoms."""
    lines = fenced[2].splitlines() if fenced[1] in ("", "text", "txt", "console", "log") else []
    return "\n".join(f"“{line}”" for line in lines)


def _codes(text: str) -> Iterator[tuple[str, int]]:
    for found in _CODE.finditer(text):
        code = found[0]
        is_word = code.isalpha() and code.isupper()
        if _NO_CODE.match(code) or (is_word and code not in _SYSTEM_CODES):
            continue
        if code in _GENERIC_ERRORS:
            yield code, _COMMON_ERROR if code.isupper() else _RARE_WORD
        else:
            yield code, _COMMON_ERROR if _NARROWED.match(text, found.end()) else ENOUGH


def _messages(text: str) -> Iterator[tuple[str, int]]:
    for found in _QUOTED.finditer(text):
        quoted = found[found.lastindex or 0]
        before = text[max(0, found.start() - 30) : found.start()]
        prose = " ".join(word for word in quoted.split() if not word.startswith("-"))
        opens_line = found[0][0] == '"' and before[-1:] in ("", "\n")
        if not (opens_line or _TROUBLE.search(prose) or _LEADS_TO_MESSAGE.search(before)):
            continue
        for part in _PLACEHOLDER.split(quoted):
            if len(part.split()) > 1 and len(words := plain_words(part)) > 1:
                own = [word for word in words if not _is_stock(word)]
                is_telling = own and (len(words) + len(own) > 3 or rarity_of(own[0]) == DISTINCTIVE)
                yield part.strip(), ENOUGH if is_telling else _COMMON_ERROR


def _unquoted(text: str) -> Iterator[tuple[str, int]]:
    """Find what may be a message that was typed without quotes, as "heap out of memory" is."""
    for found in _MESSAGE_CORE.finditer(text):
        yield found["core"], _RARE_WORD
        if found["next"] and not all(map(_is_stock, plain_words(found["next"]))):
            yield found[0], _COMMON_ERROR
    for found in _AFTER_EXCEPTION.finditer(text):
        if not all(map(_is_stock, plain_words(found[1]))):
            yield found[1], _COMMON_ERROR


def _plain(text: str) -> Iterator[tuple[str, int]]:
    return ((token, worth) for token in _TOKEN.findall(text) if (worth := _worth(token)))


@lru_cache(maxsize=CACHE_SIZE)
def _worth(token: str) -> int:
    words = [word for word in plain_words(token) if word not in _STOCK_WORDS]
    if not words or token.endswith(("'t", "’t")) or _FILE_NAME.search(token):
        return 0
    if token.isdigit():
        return _RARE_WORD if len(token) > 2 else 0
    is_rare = any(len(word) > 2 and rarity_of(word) == DISTINCTIVE for word in words)
    is_name = _COMPOUND.search(token) and ("/" not in token or len(words) > 1)
    if len(token) > 5 and (is_name or (is_rare and token.isupper())):
        return _NAME
    return _RARE_WORD if is_rare else 0


def _is_stock(word: str) -> bool:
    is_error = word.endswith(("error", "exception")) or word.upper() in _GENERIC_ERRORS
    return is_error or word in _STOCK_WORDS
