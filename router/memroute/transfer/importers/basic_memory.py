"""basic-memory's notes: `- [kind] observation #tag` and `- relation [[Other note]]`."""

import re
from collections.abc import Iterator

from memroute.transfer.importers import markdown
from memroute.transfer.importers.candidate import Candidate, ImportFile, ImportLog
from memroute.transfer.importers.records import relation_candidate, with_kind

_OBSERVATION = re.compile(r"\[([^\W\d][\w -]{1,30})\]\s+(?=\S)")
# A verb, perhaps in quotes, then the other note, then any tags and a context in brackets.
_RELATION = re.compile(
    r"""((?:[\w-]+ ){0,3}|"[^"\n]+" |'[^'\n]+' )\[\[([^\[\]|\n]+)(?:\|[^\]]*)?\]\]"""
    r"((?: +#[\w/-]+)*(?: +\(.*\))?(?: +#[\w/-]+)*)"
)
_FINAL_TAGS = re.compile(r"(?: +#[^\W\d][\w/-]*)+(?=(?: \(.*\))?$)")
_SECTION = re.compile(r"^## (?:Observations\s+- \[|Relations\s+- .*\[\[)", re.M)


def recognises(origin: ImportFile) -> bool:
    return bool(origin.front.text("permalink") or _SECTION.search(origin.source.text))


def read(origin: ImportFile, log: ImportLog) -> Iterator[Candidate]:
    document = markdown.parse(origin, log)
    top = next((line[2:].strip() for line in origin.source.lines if line.startswith("# ")), "")
    title = origin.front.text("title") or top or origin.stem
    for chunk, item in markdown.useful_entries(origin, document, log):
        candidate = markdown.to_candidate(origin, document, chunk, item, log)
        text = candidate.item.text if chunk.shape == "bullet" else ""
        if link := _RELATION.fullmatch(text):
            relation = relation_candidate(origin, item.line, title, link[1], link[2], item)
            context = " ".join(re.sub(r" #[\w/-]+", "", link[3]).split())
            worded = f"{relation.item.text} {context}".rstrip()
            yield relation.with_item(text=worded, tags=re.findall(r" #([\w/-]+)", link[3]))
        elif kind := _OBSERVATION.match(text):
            words = text[kind.end() :]
            tags = [tag[1:] for run in _FINAL_TAGS.findall(words) for tag in run.split()]
            item = candidate.item.replace(
                text=_FINAL_TAGS.sub("", words), heading=title, tags=[*item.tags, *tags]
            )
            candidate = candidate.replace(item=item, has_category=False, has_subject=True)
            yield _with_type(with_kind(candidate, kind[1], log), log)
        else:
            yield _with_type(candidate, log)


def _with_type(candidate: Candidate, log: ImportLog) -> Candidate:
    """Keep the note's `type`: as the category if the entry has none of its own, or as a tag."""
    kind = markdown.note_type(candidate.origin)
    category = log.config.category(kind)
    is_kept = candidate.has_category and category and category.name == candidate.item.category
    if kind in ("", "note") or is_kept:
        return candidate
    if category and not (candidate.has_category or category.carries_work):
        return with_kind(candidate, kind, log)
    return candidate.with_item(tags=[*candidate.item.tags, "-".join(kind.split())])
