"""Whether one word may be a mistyping of another."""

from memroute.text.search.rarity import DISTINCTIVE, rarity_of
from memroute.text.stemming import root, stem
from memroute.text.wordlists import QUERY_STOP_WORDS

_TWO_EDITS_FROM = 9


def may_be_typo(word: str) -> bool:
    return (
        4 <= len(word) <= 30
        and word.isalpha()
        and (not word.isascii() or rarity_of(word) == DISTINCTIVE)
    )


def may_be_root_of(term: str, typed: str) -> bool:
    """Test, quickly and generously, whether `typed` could be meant as a word with this root."""
    allowed = _max_edits(typed)
    if not 3 <= len(term) <= len(typed) + allowed or len(set(term) - set(typed)) > allowed:
        return False
    starts = {root(typed), *(typed[: len(term) + extra] for extra in (-1, 0, 1))}
    return any(_edit_distance(start, term) <= allowed for start in starts)


def count_edits(typed: str, meant: str) -> int | None:
    """Count the edits that turn `meant` into `typed`. Return None if it is no likely typo."""
    if len(typed) == 4 and len(meant) <= 4 and sorted(typed) != sorted(meant):
        return None  # among short words, one other letter is just another word
    if meant in QUERY_STOP_WORDS or (typed[0] != meant[0] and typed[1::-1] != meant[:2]):
        return None  # people seldom get the first letter wrong
    count = _edit_distance(typed, meant)
    if len(stem(typed)) > 4:
        count = min(count, _edit_distance(stem(typed), stem(meant)))
    return count if count <= _max_edits(typed) else None


def _max_edits(typed: str) -> int:
    return 2 if len(typed) >= _TWO_EDITS_FROM else 1


def _edit_distance(one: str, other: str) -> int:
    """Count the letters added, dropped, changed, or swapped with the next."""
    earlier: list[int] = []
    last = list(range(len(other) + 1))
    for i, ours in enumerate(one, 1):
        row = [i]
        for j, theirs in enumerate(other, 1):
            cost = min(last[j] + 1, row[-1] + 1, last[j - 1] + (ours != theirs))
            if i > 1 and j > 1 and ours == other[j - 2] and theirs == one[i - 2]:
                cost = min(cost, earlier[j - 2] + 1)
            row.append(cost)
        earlier, last = last, row
    return last[-1]
