"""The sentences of a prompt that its writer typed, without what was pasted or quoted.

No host marks a paste, so its shape must tell. Typed text that looks pasted is passed over too.
"""

import re

_LONGEST_PROMPT = 2000  # characters; of a longer one, only a short first and last paragraph count
_LONGEST_PARAGRAPH = 400
_FENCE_OR_ELEMENT = r'(?s)(```|~~~|""").*?(?:\1|\Z)|<([A-Za-z][\w-]*)[^<>\n]*>.*?</\2>|<!--.*?-->'
# A quotation, indented code, a table, a comment, a diff, a shell's prompt or a log's line.
_PASTED_LINE = (
    r"\t| {4}|.*[;{}]\s*$|\s*(?:[>|#$+{}\[<⎿●⏺│]|//|/\*|--|\d\d:\d\d|\d{4}-\d\d-\d\d|[\w./-]+:\d"
    r"|(?i:npm (?:warn|err)|(?:\w*error|\w*warning|warn|hint|help|info|debug|fatal|remote)[:\[]))"
)
# What follows "the README says:" or "translate this:" is someone else's.
_ANNOUNCES_PASTE = (
    r"(?i)\b(?:says?|saying|wrote|reads|(?<!\bi )said|errors?|output|logs?|traceback|message|text"
    r"|e-?mail|from|pasted?|summari[sz]e|translate|proofread|explain|review|rewrite|here(?: is|'s)"
    r"|(?:got|get|getting|see) this)\b(?! now on)[^:.!?\n]{0,40}:(?:\s|$)"
)
_SENTENCE_END = r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!\s\.)\s+|(?<=\s\.)\s+(?=[A-Z])"
_LIST_MARK = r"^\s*(?:[-*•]|\d+[.)])\s+"


def typed_text(prompt: str) -> str:
    """Leave out the parts of a prompt that look pasted. What remains is short."""
    text = prompt.replace("\r\n", "\n").replace("\r", "\n").strip()
    if len(text) > _LONGEST_PROMPT or "\n#" in f"\n{text}":  # long, or a document with headings
        ends = dict.fromkeys((text.partition("\n\n")[0], text.rpartition("\n\n")[2]))
        text = "\n\n".join(end for end in ends if _is_plain_paragraph(end))
    if any(sign in text for sign in ("``", "~~", '""', "<")):
        text = re.sub(_FENCE_OR_ELEMENT, "\n\n", text)
    if ":" in text and (announced := re.search(_ANNOUNCES_PASTE, text)):
        text = text[: announced.end()]
    return "\n".join("" if re.match(_PASTED_LINE, line) else line for line in text.split("\n"))


def _is_plain_paragraph(text: str) -> bool:
    lines = text.split("\n")
    return len(text) <= _LONGEST_PARAGRAPH and not any(line[:1] in "#-*" for line in lines)


def sentences_of(text: str) -> list[str]:
    """Split typed text at full stops and line ends. People start sentences in lower case too."""
    lines: list[str] = []
    for line in text.split("\n"):
        if lines and _is_wrapped(lines[-1], line):
            lines[-1] += f" {line}"
        else:
            lines.append(re.sub(_LIST_MARK, "", line))
    parts = (part for line in lines for part in re.split(_SENTENCE_END, line))
    return [" ".join(part.split()) for part in parts if part.strip()]


def _is_wrapped(before: str, line: str) -> bool:
    """Tell whether a line goes on with the sentence of the one before."""
    return line[:1].islower() and (before.endswith(",") or (len(before) > 60 and before[-1] != " "))
