"""The name of the approach that an entry saved as a success or a failure is about."""

import re

from memroute.text.display import clip
from memroute.text.graph.clauses import clauses
from memroute.text.graph.entities import ANTI_PATTERN, PATTERN, Name, link_name, technology

_READ = 300  # characters
_WIDTH = 50
_OPENER = (
    r"(?i)^(?:(?:lesson|note|gotcha|tip|failed|worked|success): )?"
    r"(?:(?:in|on|at|for|with|when|if|after|during|under) [^,.\n]+, )?"
    r"(?:(?:we|i|always) )?(?:(?:tried(?: to)?|use[ds]?|using|chose|prefer) )?(?:(?:the|an?) )?"
)
# What a failure warns against is the approach. In a success, the negation is part of it.
_WARNING = r"(?i)^\W*(?:never|don['’]?t|do not|avoid) "
_CLAUSE_END = r"[,;:.!?](?:\s|$)|\s[-–]\s|\s\(|[—\n，。；：]|(?i: (?:because|but|so|since|which) )"
_NOT_AN_ADJECTIVE = "".join(
    rf"(?<!\b{word} )" for word in ("the", "a", "an", "of", "on", "in", "for", "with", "to")
)
# The verdict on an approach opens with one of these, or with a past tense.
_VERDICT = (
    r" (?:is|are|was|were|has|have|had|does|did|can|will|(?:ca|wo|do|did|does|is|was)n['’]?t"
    r"|cannot|never|always|causes|fails|breaks|broke|led|leads|makes|made|lost|loses|froze|ran"
    r"|took|takes|gave|gives|got|kept|keeps|cut|cuts|works|scales|stays|helps|fixes|solves"
    r"|prevents|means|avoids|times out|instead of|rather than"
    rf"|{_NOT_AN_ADJECTIVE}[a-z]{{2,}}[^\We]ed)(?![\w-])"
)


def approach(text: str, outcome: str) -> Name | None:
    """Name what worked as a Pattern, or what failed as an AntiPattern, in the author's words.

    A technology or a component is not bad because one use of it was, so the name is then that use.
    """
    kind = ANTI_PATTERN if outcome == "failed" else PATTERN
    text = text.strip()[:_READ].replace("**", "")
    text = re.sub(_OPENER, "", re.sub(_WARNING, "", text) if kind == ANTI_PATTERN else text)
    clause = re.split(_CLAUSE_END, text)[0]
    subject = re.split(_VERDICT, clause)[0]
    if known := _pattern(subject):
        return known.replace(type=kind)
    words = subject if _says_what_was_done(subject) else clause
    name = clip(" ".join(re.sub(r"\[\[|\]\]|`", "", words).split()), _WIDTH)
    return Name(text=name, type=kind) if re.search(r"\w", name) else None


def _pattern(subject: str) -> Name | None:
    """Read a name such as `offset-pagination`, which other entries' relations may have too."""
    if link := re.fullmatch(r"\[\[([^\[\]]+)\]\]", subject):
        return None if technology(link[1]) else link_name(link[1])
    opening = next(clauses(subject), None)
    if opening is None or not opening.shape.startswith("N"):
        return None
    name, first = opening.name(0), opening.phrases[0][0]
    if name is None or name.type != PATTERN or (opening.shape != "N" and not name.is_sure):
        return None
    # "Polling" and "sticky headers" are names. "Batching inserts" is a deed, and "build" a victim.
    return name if first.endswith("ing") != ("-" in name.text) else None


def _says_what_was_done(subject: str) -> bool:
    """Tell "Redis for locks" from a bare "Redis", "it" or "payment service"."""
    opening = next(clauses(subject), None)
    is_name = (
        opening and opening.shape == "N" and (name := opening.name(0)) and name.type != PATTERN
    )
    return " " in subject and not is_name
