"""The root of a word, by which search compares: `deploys`, `deployed` and `deployment` share one.

This goes further than `words.stem`, since a search may be loose where a repeat may not.
"""

from __future__ import annotations

import re
from functools import lru_cache

from memroute.text.wordlists import word_set
from memroute.text.words import MOST_WORDS_KEPT

# Forms that are as often another word (`left`, `saw`, `bit`, `led`, `bound`) are left out.
_IRREGULAR = {
    form: base
    for base, *forms in (
        group.split("/")
        for group in """become/became begin/began/begun blow/blew/blown break/broke/broken
        bring/brought build/built buy/bought catch/caught child/children choose/chose/chosen
        come/came criterion/criteria deal/dealt die/died/dying dig/dug draw/drew/drawn
        drink/drank drive/drove/driven eat/ate/eaten fail/failure/failures fall/fell/fallen
        feed/fed feel/felt fight/fought find/found fly/flew/flown foot/feet
        forbid/forbade/forbidden forget/forgot/forgotten freeze/froze/frozen get/got/gotten
        give/gave/given go/went/gone/goes/going grow/grew/grown hang/hung hear/heard
        hide/hid/hidden hold/held index/indices keep/kept know/knew/known learn/learnt lend/lent
        lose/lost make/made man/men matrix/matrices mean/meant meet/met mouse/mice
        override/overrode/overridden overwrite/overwrote/overwritten pay/paid person/people
        rebuild/rebuilt rerun/reran rewrite/rewrote/rewritten ride/rode run/ran say/said see/seen
        sell/sold send/sent shoot/shot show/shown shrink/shrank/shrunk sing/sang/sung sit/sat
        sleep/slept speak/spoke/spoken spend/spent stand/stood steal/stole/stolen stick/stuck
        swim/swam take/took/taken teach/taught tell/told think/thought throw/threw/thrown
        understand/understood vertex/vertices wake/woke/woken wear/wore/worn win/won woman/women
        write/wrote/written add/added/adding alias/aliases api/apis cli/clis cpu/cpus gpu/gpus
        id/ids menu/menus pr/prs sku/skus uri/uris vm/vms""".split()  # noqa: SIM905
    )
    for form in forms
}
# Stems whose ending only looks like a suffix: production is not about products.
_WHOLE = word_set(
    """production customer container general generic important several internal international
    terminal animal experiment department government university community authority currency
    transaction exception position accountant performanc consumer provider controller
    local"""
)
# An ending, what replaces it, and how many syllables must stand before it.
_ENDINGS = (
    *(("isation", "iz", 1), ("ization", "iz", 1), ("ification", "ify", 1), ("bility", "bl", 1)),
    *(("ation", "at", 1), ("ator", "at", 1), ("etion", "et", 1), ("tion", "t", 2)),
    *(("sion", "s", 2), ("yment", "y", 1), ("ment", "", 2), ("iness", "y", 1), ("ness", "", 1)),
    *(("ency", "", 2), ("ancy", "", 2), ("enc", "", 2), ("anc", "", 2), ("ent", "", 2)),
    *(("ant", "", 2), ("abl", "", 2), ("ibl", "", 2), ("ity", "", 2), ("ful", "", 1)),
    *(("ily", "y", 1), ("ely", "", 2), ("ly", "", 1), ("at", "", 2), ("al", "", 2)),
    *(("iv", "", 2), ("er", "", 2), ("or", "", 2), ("our", "or", 1), ("is", "iz", 2)),
    *(("ll", "l", 2), ("ogu", "og", 1)),
)
_ANY_ENDING = tuple(ending for ending, _, _ in _ENDINGS)
_SHORTEST = 4


@lru_cache(maxsize=MOST_WORDS_KEPT)
def stem(word: str) -> str:
    """A folded word without its plain inflection, so that `gate`, `gates` and `gated` are equal."""
    word = word.removesuffix("'s")
    if len(word) < 4 or not word.isalpha():
        return word
    if word.endswith(("ie", "ies", "ied")) and len(word) > 4:
        return word[: word.rindex("ie")] + "y"
    if word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    for ending in ("ing", "ed"):
        base = word.removesuffix(ending)
        if base != word and not word.endswith("eed") and has_vowel(base):
            if len(base) > 3 and base[-1] == base[-2] and base[-1] not in "lsfz":
                return base[:-1]
            word = base + "e" if _is_short(base) else base
            break
    return word[:-1] if word.endswith("e") and not _is_short(word[:-1]) else word


def has_vowel(word: str) -> bool:
    return re.search("[aeiouy]", word) is not None


def _is_short(base: str) -> bool:
    """Whether a final `e` makes another word of it: `not` and `note`, `plan` and `plane`."""
    return re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", base) is not None


@lru_cache(maxsize=MOST_WORDS_KEPT)
def root(word: str) -> str:
    word = word.replace("'", "")
    if not (word.isascii() and word.isalpha()):
        return word
    word = stem(_IRREGULAR.get(word, word))
    while word.endswith(_ANY_ENDING) and word not in _WHOLE:
        for ending, replacement, syllables in _ENDINGS:
            if word.endswith(ending):
                base = word[: -len(ending)]
                is_long = len(base + replacement) >= _SHORTEST or ending == "yment"
                if is_long and _syllables(base + replacement[:1]) >= syllables:
                    word = base + replacement
                    break
        else:
            break
    return word


def _syllables(base: str) -> int:
    """Those that a consonant closes. A `y` may be either."""
    return len(re.findall("[aeiouy][aeiou]*[^aeiou]", base))


def base_forms(word: str) -> set[str]:
    """The spellings that a word may have in a word list. Looking these up spares stemming one."""
    forms = {word, _IRREGULAR.get(word, word)}
    for ending in ("s", "es", "ed", "ing", "ly", "er", "est"):
        if word.endswith(ending) and len(base := word[: -len(ending)]) > 1:
            forms.add(base)
            if ending[0] in "ei":
                forms.add(base + "e")
            if base[-1] == "i":
                forms.add(base[:-1] + "y")
            if base[-1] == base[-2]:
                forms.add(base[:-1])
    return forms
