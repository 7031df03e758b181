"""Shortening a long entry to the sentences that matter, each whole so that it keeps its sense."""

from collections.abc import Collection

from memroute.text.display import clip, units
from memroute.text.force import ABSOLUTE, REQUIRES, force_of, sentences

_GAP = "…"
_MAX_CHARACTERS = 200_000
_MAX_SENTENCES = 30  # that are graded
# A sentence that opens so leans on the one before it, or narrows it.
_BACK_REFERENCES = (
    "It ",
    "Its ",
    "This ",
    "That ",
    "These ",
    "Those ",
    "They ",
    "So ",
    "Otherwise",
)
_EXCEPTIONS = ("exception", "except ", "does not apply", "doesn't apply", "exempt")


def passage(line: str, width: int, sought: Collection[str] = ()) -> str:
    """Shorten a line to its opening, and the sentences with most `sought` words or a hard rule.

    They keep their order, and `…` stands for what is left out. To keep a sentence whole, with its
    subject and its exception, the result may be up to twice as wide.
    """
    if units(line[: width + 1]) <= width:
        return line
    parts = [part for part in sentences(line[:_MAX_CHARACTERS]) if part]
    hits = [sum(word in part.lower() for word in sought) for part in parts]
    graded = [at for at in range(len(parts)) if hits[at]] or range(len(parts))
    forces = {at: force_of(parts[at]) for at in graded[:_MAX_SENTENCES]}
    wanted = [
        at
        for at, force in forces.items()
        if hits[at] or force >= (ABSOLUTE if at > 1 else REQUIRES)
    ]
    if not wanted:
        return clip(line, width)
    best, *others = sorted(wanted, key=lambda at: (-hits[at], -forces[at]))
    chosen = _in_context(parts, best)
    for at, room in [(0, width + width // 2), *((at, width) for at in others)]:
        more = chosen | _in_context(parts, at)
        if units(_joined(parts, more)) <= room:
            chosen = more
    return clip(_joined(parts, chosen), 2 * width)


def best_paragraph(text: str, sought: Collection[str], unless_in: str) -> str:
    """Give the paragraph of a long text that has most `sought` words, after its heading.

    Give "" if `unless_in`, the text's summary, has as many.
    """

    def count(part: str) -> int:
        return sum(word in part.lower() for word in sought)

    heading, best, most = "", "", count(unless_in)
    for paragraph in text[:_MAX_CHARACTERS].split("\n\n"):
        if paragraph.startswith("#"):
            title, _, paragraph = paragraph.partition("\n")
            heading = f"{title.strip('# ')}: "
        if count(paragraph) > most:
            best, most = heading + " ".join(paragraph.split()), count(paragraph)
    return best


def _in_context(parts: list[str], at: int) -> set[int]:
    """Give a sentence with the one that it refers back to, and the one that makes an exception."""
    following = "".join(parts[at + 1 : at + 2])[:60].lower()
    before = {at - 1} if at and parts[at].startswith(_BACK_REFERENCES) else set()
    after = {at + 1} if any(words in following for words in _EXCEPTIONS) else set()
    return {*before, at, *after}


def _joined(parts: list[str], chosen: set[int]) -> str:
    return " ".join(
        part if at in chosen else _GAP
        for at, part in enumerate(parts)
        if at in chosen or at == 0 or at - 1 in chosen
    )
