"""Which open work item a text is about.

Closing the wrong item hides unfinished work, while closing none only costs a second command. So an
item is chosen only if it fits the text, nothing sets the two apart, and no other item fits as well.
"""

import re
from collections.abc import Sequence

from memroute.model.record import Record
from memroute.text.compare.completion import announcements
from memroute.text.compare.terms import (
    MAX_COMPARED,
    is_number,
    plain_words,
    respellings,
    term_set,
    terms,
)

# These say what status work has, not which work it is.
_STATUS_TERMS = term_set(
    """done complete resolved fixed shipped closed finished merged solved landed todo pending
    blocked blocker waiting progress wip need finally today yesterday tonight morning afternoon
    overnight last night week fully successfully officially"""
)
# Any task may be called by these, so they count for little and never set two apart.
_GENERIC = term_set(
    """bug issue problem error warning failure fail crash break wrong mismatch missing slow flaky
    work task ticket thing stuff feature support add make create write build implement set setup
    update upgrade bump change move migrate migration switch investigate look check handle use
    show go new old page screen endpoint test pr review sometimes"""
)
_GENERIC_WEIGHT = 0.3
# Finishing one of these for a task does not finish the task.
_STEPS = term_set(
    """design doc plan spec draft proposal prototype estimate research repro part phase first
    workaround stopgap temporary typo staging"""
)
_CHECKS = term_set("test review")
# A task that opens with one of these is not finished along with the thing that it is done to.
_FOLLOW_UPS = _CHECKS | term_set("document benchmark profile deploy")
_REMOVALS = term_set("remove removed drop deprecate retire revert")
_ADDITIONS = term_set("add create build implement")
_REST_IS_OPEN = r"(?i)\b(?:remains?|remaining|still|next|left|to do|to go)\b"
# Chinese, Japanese and Korean particles and status words, which would spoil the pairs.
_CJK_STOP_WORDS = (
    r"[\u3041-\u309f的了]|已经|完成|修复|解决|等待|问题|完了|修正|解決|対応|완료|수정|해결"
    r"|(?<=[가-힣]{2})(?:[을를이가은는의에]|에서|으로)\b"
)
# Where a clause stops naming the work and starts on how or where it was done.
_HOW = r"(?i)\s(?:by|via|with|after|thanks to|in (?:pr|commit|v?\d\S*|(?=[a-f]*\d)[\da-f]{7,}))\b"
_ASIDE = r"[,;(—]|\s-\s|\s(?:because|since|so that)\s"
_SUBTASK = r"\n\s*(?:[-*+]|\d+[.)])\s"
_LIST = r"\b(?:\w+, )*\w+,? (?:and|&) (?:the )?\w+"


class _Wording(Record):
    """The terms of a text or a work item, without those that only give its status."""

    terms: list[str]
    head: set[str]  # the terms before any aside
    names: set[str]
    says_fixed: bool
    lists: list[tuple[list[set[str]], set[str]]]  # each "a, b and c", and the terms after it


class _Fit(Record):
    """The comparison of one work item with the text, which is the `query`."""

    index: int
    query: _Wording
    item: _Wording
    shared: set[str]
    only_query: set[str]  # the specific terms of one side's head that the other side lacks
    only_item: set[str]

    @property
    def strength(self) -> float:
        """A score from 0 to 1, mostly the text's share that is matched: people shorten names."""
        weight = _weight(self.shared)
        of_text = weight / _weight(self.query.head | self.shared)
        return 0.7 * of_text + 0.3 * weight / _weight(self.item.head | self.shared)


def match_work(text: str, open_items: Sequence[str]) -> tuple[int | None, list[int]]:
    """Find the index of the item that is clearly meant, if any, and the plausible ones, ranked."""
    text_words = text.casefold().split()
    exact = [at for at, item in enumerate(open_items) if item.casefold().split() == text_words]
    # Finishing a subtask does not finish its parent, though it makes the parent a candidate.
    items = [_parse(re.split(_SUBTASK, item)[0], _ASIDE) for item in open_items]
    wholes = [
        _parse(whole, _ASIDE) if "\n" in whole else item
        for whole, item in zip(open_items, items, strict=True)
    ]
    parts = announcements(text)
    fits = [_clear_match(_rank_items(_parse(part, _HOW), items)) for part in parts or [text]]
    if parts:
        rest = text.replace(parts[0], "", 1)
        fits = [fit for fit in fits if fit and not (_leaves_a_part(fit, rest) or _other_deed(fit))]
    chosen = exact or list({fit.index for fit in fits if fit})
    match = chosen[0] if len(chosen) == 1 else None
    plausible = [
        fit.index
        for fit in _rank_items(_parse(text, _HOW), wholes)
        if fit.shared - _GENERIC or fit.strength >= 0.5
    ]
    if match is not None:
        return match, [match, *(at for at in plausible if at != match)]
    return None, plausible


def _parse(text: str, aside: str) -> _Wording:
    text = re.sub(r"(?i)\bwrapped up\b", "", text[:MAX_COMPARED])
    found = _subject_terms(text)
    head = _subject_terms(re.split(aside, re.sub(r"(?i)\bdone with\b", "", text), maxsplit=1)[0])
    capitalised = " ".join(re.findall(r"\b[a-z]?[A-Z]\w*", text))
    lists = [
        (
            [
                set(_subject_terms(member)) - _GENERIC
                for member in re.split(", | and | & ", listed[0])
            ],
            set(_subject_terms(text[listed.end() :])),
        )
        for listed in re.finditer(_LIST, text)
    ]
    names = set(_subject_terms(capitalised))
    says_fixed = "fixed" in plain_words(text)
    head_terms = set(head or found)
    return _Wording(terms=found, head=head_terms, names=names, says_fixed=says_fixed, lists=lists)


def _subject_terms(text: str) -> list[str]:
    if not text.isascii():
        text = re.sub(_CJK_STOP_WORDS, " ", text)
    return [found for found in terms(plain_words(text)) if found not in _STATUS_TERMS]


def _weight(found: set[str]) -> float:
    return len(found - _GENERIC) + _GENERIC_WEIGHT * len(found & _GENERIC)


def _rank_items(query: _Wording, items: list[_Wording]) -> list[_Fit]:
    """Compare the text with each item that shares a term with it, best first."""
    fits = []
    for index, item in enumerate(items):
        spelled = _respelled(query, respellings(query.terms, item.terms))
        if shared := set(spelled.terms) & set(item.terms):
            fits.append(
                _Fit(
                    index=index,
                    query=spelled,
                    item=item,
                    shared=shared,
                    only_query=spelled.head - shared - _GENERIC,
                    only_item=item.head - shared - _GENERIC,
                )
            )
    return sorted(fits, key=lambda fit: -fit.strength)


def _respelled(query: _Wording, spelling: dict[str, str]) -> _Wording:
    return query.replace(
        terms=[spelling.get(found, found) for found in query.terms],
        head={spelling.get(found, found) for found in query.head},
        names={spelling.get(found, found) for found in query.names},
    )


def _clear_match(fits: list[_Fit]) -> _Fit | None:
    best = next((fit for fit in fits if not any(rule(fit) for rule in _MISMATCH_RULES)), None)
    if best and all(_beats(best, other) for other in fits if other is not best):
        return best
    return None


def _beats(best: _Fit, other: _Fit) -> bool:
    if other.shared == best.shared:
        # "Search" is the item of that very name, even beside "search filters".
        return best.item.head <= best.shared and bool(other.only_item)
    if other.shared < best.shared:
        return True
    # A text that names two items in full is about both.
    named = other.shared & other.query.head
    named_in_full = all(map(is_number, other.only_item)) and named - best.shared - _GENERIC
    return not named_in_full and _weight(best.shared) - _weight(named) > 2 * _GENERIC_WEIGHT


def _too_little_shared(fit: _Fit) -> bool:
    specific = len(fit.shared & fit.query.head - _GENERIC)
    if not specific:
        return bool(fit.only_query) or (bool(fit.only_item) and len(fit.shared) < 2)
    if fit.only_query and fit.only_item:
        return specific < 2 or specific < len(fit.only_query)
    return specific < len(fit.only_query) / (1 if specific == 1 else 2)


def _other_number(fit: _Fit) -> bool:
    """Tell "Node 20" from "Node 22". A count that only one side gives sets nothing apart."""
    return any(map(is_number, fit.only_query)) and any(map(is_number, fit.only_item))


def _other_name(fit: _Fit) -> bool:
    """Tell "Swiss VAT" from "VAT for Norway". Two capitalised first words need not be names."""
    query, item = fit.only_query & fit.query.names, fit.only_item & fit.item.names
    return bool(query and item and (query - {fit.query.terms[0]} or item - {fit.item.terms[0]}))


def _other_word_in_its_place(fit: _Fit) -> bool:
    """Tell "rate limit login" from "rate limit signup", whatever the letter case."""
    in_query = _adjacent_terms(fit.query, fit.only_query)
    return bool(in_query & _adjacent_terms(fit.item, fit.only_item))


def _adjacent_terms(wording: _Wording, own: set[str]) -> set[tuple[str, str]]:
    """List which terms the `own` terms stand before or after."""
    places = set()
    for left, right in zip(wording.terms, wording.terms[1:], strict=False):
        if left in own:
            places.add(("before", right))
        if right in own:
            places.add(("after", left))
    return places


def _only_a_step(fit: _Fit) -> bool:
    """Tell "the design for X" or "X tests" from the item X itself."""
    checks_it = fit.item.head <= fit.shared and (fit.query.head - fit.shared) & _CHECKS
    return bool(fit.only_query & _STEPS or checks_it)


def _leaves_a_part(fit: _Fit, rest: str) -> bool:
    """Tell "push is done for iOS, Android is next" from the item "push"."""
    return bool(fit.only_query and not fit.only_item and re.search(_REST_IS_OPEN, rest))


def _other_deed(fit: _Fit) -> bool:
    """Tell "X is done" from the item "document X", and "fixed X" from "remove X"."""
    deed = set(fit.item.terms[: 2 if fit.item.terms[0] in _GENERIC else 1]) - fit.shared
    removes = not _REMOVALS.isdisjoint(fit.query.terms[:1])
    return bool(
        deed & _FOLLOW_UPS
        or (deed & _REMOVALS and fit.query.says_fixed and not removes)
        or (deed & _ADDITIONS and fit.query.says_fixed and fit.only_item)
        or (deed & _ADDITIONS and removes and _REMOVALS.isdisjoint(fit.item.terms))
    )


def _one_of_several(fit: _Fit) -> bool:
    """Tell "login" from the item "login and logout"."""
    for members, after in fit.item.lists:
        named = [bool(member & fit.shared) for member in members]
        is_left = any(
            member and not is_named for member, is_named in zip(members, named, strict=True)
        )
        # The word before a comma may end a clause, unless the text goes on past the list too.
        if is_left and (any(named[-2:]) or (any(named) and after & fit.shared)):
            return True
    return False


_MISMATCH_RULES = (
    _too_little_shared,
    _other_number,
    _other_name,
    _other_word_in_its_place,
    _only_a_step,
    _one_of_several,
)
