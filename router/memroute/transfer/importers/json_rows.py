"""The records of a JSON or JSON Lines file, each with its line, whatever the file is named."""

import json
import re
from collections.abc import Iterator
from typing import Any

from memroute.transfer.importers.candidate import ImportFile, ImportLog

_GAP = re.compile(r"[\s,\x1a\x1e]*")
_NEXT_OBJECT = re.compile(r"\n(?=[ \t]*(?:\[\s*)?\{)")
_BRACE = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}\n]')
# Keys under which a file keeps its list of records.
_LIST_KEYS = ("entities", "relations", "memories", "entries", "items", "records", "data", "results")


class Row:
    """A JSON object whose keys match in any spelling: `entityType` is `entity_type`."""

    def __init__(self, values: dict[str, Any], line: int) -> None:
        self.values = values
        self.line = line
        self._by_key = {re.sub(r"[\W_]", "", key).lower(): value for key, value in values.items()}

    def get(self, *keys: str) -> Any:
        """Return the first value under these keys that is not empty."""
        return next((v for key in keys if (v := self._by_key.get(key)) not in (None, "")), None)

    def text(self, *keys: str) -> str:
        values = (self._by_key.get(key) for key in keys)
        return next(filter(None, (str(v).strip() for v in values if type(v) in (str, int))), "")


def looks_like_json(origin: ImportFile) -> bool:
    name = origin.basename.lower()
    opens = re.match(r'\s*(?:\[\s*)?\{\s*"', origin.source.text) is not None
    return name.endswith((".json", ".jsonl", ".ndjson")) or (opens and not name.endswith(".md"))


def read_rows(origin: ImportFile, log: ImportLog) -> Iterator[Row]:
    """Yield each record. After invalid JSON, go on from the next line that opens an object."""
    text = "\n".join(origin.source.lines)
    closed: list[dict[str, Any]] = []

    def keep(value: dict[str, Any]) -> dict[str, Any]:
        closed.append(value)
        return value

    decoder = json.JSONDecoder(object_hook=keep, strict=False)
    at, line = 0, 1
    while (gap := _GAP.match(text, at)) and (start := gap.end()) < len(text):
        line += text.count("\n", at, start)
        closed.clear()
        try:
            value, at = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            resume = _NEXT_OBJECT.search(text, start)
            at = resume.start() if resume else len(text)
            more = text[start:at].rstrip().count("\n")
            lost = f"; lines {line} to {line + more} are not read" if more else ""
            cause = getattr(error, "msg", "it is nested too deeply, or a number is too long")
            log.skip(origin.path, line, "malformed", f"is not valid JSON ({cause}){lost}")
        else:
            opened = zip(map(id, closed), _opening_lines(text[start:at], line), strict=False)
            yield from _records(value, line, dict(opened), origin, log)
        line += text.count("\n", start, at)


def _opening_lines(text: str, line: int) -> Iterator[int]:
    """Yield each object's first line, in the order in which the decoder closes the objects."""
    unclosed = []
    for token in _BRACE.findall(text) if "\n" in text else ():
        line += token.count("\n")
        if token == "{":
            unclosed.append(line)
        elif token == "}":
            yield unclosed.pop()


def _records(
    value: Any, line: int, lines: dict[int, int], origin: ImportFile, log: ImportLog
) -> Iterator[Row]:
    """Yield the records in a value, also from a wrapper such as `{"memories": [...]}`."""
    for element in value if isinstance(value, list) else [value]:
        if isinstance(element, str) and isinstance(value, list):
            yield Row({"content": element}, line)
        elif not isinstance(element, dict):
            log.skip(origin.path, line, "malformed", "is not a JSON object")
        else:
            row = Row(element, lines.get(id(element), line))
            lists = [row.get(key) for key in _LIST_KEYS if isinstance(row.get(key), list)]
            if not lists or row.get("content", "text", "observations"):
                yield row
            else:
                for inner in lists:
                    yield from _records(inner, row.line, lines, origin, log)
