"""Recall at a failure."""

from functools import cached_property

from memroute.model.ties import BY_CLUE, BY_ON_ERROR, ENOUGH, Tie
from memroute.recall.triggers import Accept, Match
from memroute.store.index.index import Index
from memroute.store.workspace import Workspace
from memroute.text.output import Output, complaints, is_near, without_colours

_MANY_WORDS = 2000  # from which it is quicker to read the index's keys than to look each word up
_MOST_BY_CLUES = 3
_MOST_PLACES = 50  # of one clue, around which the others are sought


class FailureTrigger:
    """What a tool printed. It matches by `on_error` and, if the tool `has_failed`, by clues."""

    def __init__(self, text: str, has_failed: bool) -> None:
        self._text = without_colours(text)
        self._has_failed = has_failed

    @cached_property
    def _output(self) -> Output:
        return Output(self._text)

    @cached_property
    def _complaints(self) -> Output:
        return Output(complaints(self._text))

    def matches(self, workspace: Workspace, accept: Accept) -> list[Match]:
        index = workspace.index
        found = []
        if index.names_under(BY_ON_ERROR, limit=1):
            keys = _keys(index, BY_ON_ERROR, self._output)
            given = index.filed_under(keys, lambda tie: self._output.has_together(tie.literal))
            found += [pair for pair in given if accept(pair[0])]
        if self._has_failed and index.names_under(BY_CLUE, limit=1):
            keys = _keys(index, BY_CLUE, self._complaints)
            lessons = index.filed_together(keys, self._by_clues)
            lessons.sort(key=lambda pair: -pair[1].specificity)
            found += [pair for pair in lessons if accept(pair[0])][:_MOST_BY_CLUES]
        return [
            Match(
                item=item,
                why=f"the output says {tie.name}",
                score=6 + (tie.origin == BY_ON_ERROR) - ENOUGH / tie.specificity,
                sought=tie.literal.split(),
            )
            for item, tie in found
        ]

    def _by_clues(self, ties: list[Tie]) -> Tie | None:
        """Join the clues that stand close together in the output, if they are worth enough."""
        ties.sort(key=lambda tie: (-tie.specificity, -len(tie.literal)))
        placed = [(tie, self._complaints.places_of(tie.literal)) for tie in ties]
        if sum(tie.specificity for tie, places in placed if places) < ENOUGH:
            return None
        for at in (at for _, places in placed for at in places[:_MOST_PLACES]):
            near = _distinct([tie for tie, places in placed if is_near(at, places)])
            if (worth := sum(tie.specificity for tie in near)) >= ENOUGH:
                return near[0].replace(
                    name=", ".join(tie.name for tie in near),
                    literal=" ".join(tie.literal for tie in near),
                    specificity=worth,
                )
        return None


def _keys(index: Index, origin: str, output: Output) -> list[str]:
    """List the keys under which the ties that may match an output are filed."""
    words = output.vocabulary
    if len(words) > _MANY_WORDS:
        words = words.intersection(index.names_under(origin))
    return [f"{origin}/{word}" for word in words]


def _distinct(ties: list[Tie]) -> list[Tie]:
    """Drop each clue that has no word beyond those before it."""
    seen: set[str] = set()
    kept = []
    for tie in ties:
        if not seen.issuperset(words := tie.literal.split()):
            kept.append(tie)
            seen.update(words)
    return kept
