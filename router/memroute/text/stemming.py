"""Three ever looser forms in which to compare a folded word. Each builds on the one before.

    singular   deploys -> deploy                      for repeats and the names of entities
    stem       deployed, deploying -> deploy          for routing and matching work items
    root       deployment -> deploy, bought -> buy    for search

A result need not be a word: `cache` and `caches` both give `cach`.
"""

import re
from functools import lru_cache

from memroute.text.wordlists import word_set
from memroute.text.words import CACHE_SIZE

# What the suffix rules would get wrong, as base/form/form. A base alone only looks like a plural.
# Forms that are as often another word (`left`, `saw`, `bit`, `led`, `bound`) are left out.
_BASE_OF = {
    form: group.partition("/")[0]
    for group in word_set(
        """always news postgres alias/aliases api/apis become/became begin/began/begun
        blow/blew/blown break/broke/broken bring/brought build/built bus/buses buy/bought
        canvas/canvases catch/caught child/children choose/chose/chosen cli/clis come/came
        cookie/cookies cpu/cpus criterion/criteria csv/csvs db/dbs deal/dealt die/died/dying dig/dug
        do/does draw/drew/drawn drink/drank drive/drove/driven eat/ate/eaten emoji/emojis
        fail/failure fall/fell/fallen feed/fed feel/felt fight/fought find/found fly/flew/flown
        foot/feet forbid/forbade/forbidden forget/forgot/forgotten freeze/froze/frozen
        get/got/gotten give/gave/given go/went/gone/goes/going gpu/gpus grow/grew/grown gui/guis
        hang/hung hear/heard hide/hid/hidden hold/held hr/hrs id/ids index/indices ip/ips keep/kept
        know/knew/known kpi/kpis learn/learnt lend/lent lose/lost make/made man/men matrix/matrices
        mean/meant meet/met menu/menus mouse/mice movie/movies mr/mrs override/overrode/overridden
        overwrite/overwrote/overwritten pay/paid pdf/pdfs person/people pr/prs rebuild/rebuilt
        rerun/reran rewrite/rewrote/rewritten ride/rode run/ran say/said sdk/sdks see/seen sell/sold
        send/sent shoot/shot show/shown shrink/shrank/shrunk sing/sang/sung sit/sat sku/skus
        sleep/slept speak/spoke/spoken spend/spent stand/stood status/statuses steal/stole/stolen
        stick/stuck swim/swam take/took/taken teach/taught tell/told think/thought
        throw/threw/thrown ui/uis understand/understood uri/uris vertex/vertices vm/vms
        wake/woke/woken wear/wore/worn wiki/wikis win/won woman/women write/wrote/written
        zombie/zombies"""
    )
    for form in group.split("/")
}
# These may be plurals, but as often are names or other words.
_AMBIGUOUS_PLURALS = word_set(
    """means windows rails pandas teams sheets pages actions workers does ldaps imaps amqps goods
    ours yours theirs hers"""
)
# Stems whose ending only looks like a suffix: production is not about products.
_NOT_DERIVED = word_set(
    """production customer container general generic important several internal international
    terminal animal experiment department government university community authority currency
    transaction exception position accountant performanc consumer provider controller
    local"""
)
# An ending, what replaces it, and how many syllables must stand before it.
_SUFFIX_RULES = (
    *(("isation", "iz", 1), ("ization", "iz", 1), ("ification", "ify", 1), ("bility", "bl", 1)),
    *(("ation", "at", 1), ("ator", "at", 1), ("etion", "et", 1), ("tion", "t", 2)),
    *(("sion", "s", 2), ("yment", "y", 1), ("ment", "", 2), ("iness", "y", 1), ("ness", "", 1)),
    *(("ency", "", 2), ("ancy", "", 2), ("enc", "", 2), ("anc", "", 2), ("ent", "", 2)),
    *(("ant", "", 2), ("abl", "", 2), ("ibl", "", 2), ("ity", "", 2), ("ful", "", 1)),
    *(("ily", "y", 1), ("ely", "", 2), ("ly", "", 1), ("at", "", 2), ("al", "", 2)),
    *(("iv", "", 2), ("er", "", 2), ("or", "", 2), ("our", "or", 1), ("is", "iz", 2)),
    *(("ll", "l", 2), ("ogu", "og", 1)),
)
_SUFFIXES = tuple(ending for ending, _, _ in _SUFFIX_RULES)
_MIN_ROOT_LENGTH = 4
_VOWEL = "[aeiouy]"
_SYLLABLE = "[aeiouy][aeiou]*[^aeiou]"  # only one that a consonant closes


def singular(word: str, *, strict: bool = False) -> str:
    """Remove a plural ending. If `strict`, leave what may be a name: `windows`, `https`."""
    if strict and word in _AMBIGUOUS_PLURALS:
        return word
    if word.endswith("s") and word in _BASE_OF:
        return _BASE_OF[word]
    if len(word) < 4 or not (word.isascii() and word.isalpha()):
        return word
    if word.endswith("s") and word[-2] not in "suij":
        if strict and not re.search(_VOWEL, word):
            return word  # an abbreviation
        word = word[:-3] + "y" if len(word) > 4 and word.endswith("ies") else word[:-1]
    return word[:-1] if word.endswith(("che", "she", "xe", "sse")) else word


@lru_cache(maxsize=CACHE_SIZE)
def stem(word: str) -> str:
    """Remove a regular inflection, so that `gate`, `gates` and `gated` are equal."""
    word = singular(word.removesuffix("'s"))
    if len(word) < 4 or not word.isalpha():
        return word
    if word.endswith(("ie", "ied")) and len(word) > 4:
        return word[: word.rindex("ie")] + "y"
    for ending in ("ing", "ed"):
        base = word.removesuffix(ending)
        if base != word and not word.endswith("eed") and re.search(_VOWEL, base):
            if len(base) > 3 and base[-1] == base[-2] and base[-1] not in "lsfz":
                return base[:-1]
            word = base + "e" if _needs_final_e(base) else base
            break
    return word[:-1] if word.endswith("e") and not _needs_final_e(word[:-1]) else word


def base_form(word: str) -> str:
    """Replace an irregular form, such as `bought` or `children`, by its base."""
    word = singular(word)
    return _BASE_OF.get(word, word)


def _needs_final_e(base: str) -> bool:
    """Test whether a final `e` makes another word of it: `not` and `note`, `plan` and `plane`."""
    return re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", base) is not None


@lru_cache(maxsize=CACHE_SIZE)
def root(word: str) -> str:
    """Reduce a word as far as search does: to its base form, without suffixes such as `ment`."""
    word = word.replace("'", "")
    if not (word.isascii() and word.isalpha()):
        return word
    word = stem(base_form(word))
    while word.endswith(_SUFFIXES) and word not in _NOT_DERIVED:
        for ending, replacement, syllables in _SUFFIX_RULES:
            if word.endswith(ending):
                base = word[: -len(ending)]
                is_long = len(base + replacement) >= _MIN_ROOT_LENGTH or ending == "yment"
                if is_long and len(re.findall(_SYLLABLE, base + replacement[:1])) >= syllables:
                    word = base + replacement
                    break
        else:
            break
    return word


def dictionary_forms(word: str) -> set[str]:
    """List how a word may be spelt in a word list, which spares a hook stemming the list."""
    forms = {word, base_form(word)}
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
