"""The shape of a sentence: what its grammar says, whatever its subject.

Cues ignore position and inflection. These rules see both, and so can tell "blocked" from "blocks".
A rule only says that it holds. What it weighs for each category is a cue, written `<its name>`
in lower case, as all cues are.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

from memroute.text.wordlists import OPENING_FILLERS, word_set

# Shape shows in the first sentence or two; in a long text every rule would hold somewhere.
_WINDOW = 60


_BREAKS = word_set(". , ; : ! ?")
_DETERMINERS = word_set("the a an our this that its their")
_BE = word_set("is are be get gets stay stays")
_COMMANDS = word_set(
    """add ask assign avoid be break call cap catch check commit declare define document explain
    favor favour follow format give group handle have import include keep leave let limit log make
    mark match name open pass pin prefer prefix put raise read rebase return run say send set show
    skip sort spawn spell split squash start stick stop suffix tag talk tell throw treat use
    validate wrap write"""
)
_CHORES = word_set(
    """ask backfill bump chase circle clean confirm continue delete figure file find finish fix
    implement investigate land look migrate move order pick ping port reach redo refactor remind
    remove renew replace rerun resume retest revert review revisit rewrite rip schedule ship
    sort update upgrade wire"""
)
_CHANGES = word_set(
    """add address audit automate benchmark build complete consider consolidate convert create
    decide define deploy deprecate design determine develop document enable enhance evaluate expand
    explore expose extend extract finalize finish fix harden implement improve integrate introduce
    investigate merge migrate modernize move optimise optimize polish port publish redesign reduce
    refactor remove rename replace research resolve rework rewrite set_up simplify split support
    unify upgrade wire"""
)
_EVERY_TIME = word_set(
    """after always any before each every if never not only unless when whenever where dont must
    should"""
)
_IRREGULAR_PAST = word_set(
    """ate became began bit blew broke brought came caught crept didnt fell found froze gave got
    hid hung kept knew led lost made meant overwrote ran sent spent stole stuck threw took was
    wasnt went were werent wrote"""
)
_PARTICIPLES = word_set(
    "built held kept made put read run sent set written done driven shown split"
)
_FAILED = word_set(
    """backfired bit blew bricked broke burned burnt caused choked clobbered corrupted
    crashed deadlocked died doubled drained exhausted exploded failed flaked flooded froze hung
    killed leaked masked melted overflowed overwrote panicked raced regressed ruined segfaulted
    stalled starved swallowed tanked thrashed tripped wasted wiped"""
)
_IMPROVED = word_set(
    """cured eliminated fixed halved helped improved reduced resolved saved shaved solved sped
    stopped worked"""
)
_CHOSE = word_set(
    """adopted chose chosen committed_to considered decided dropped ditched evaluated going_with
    landed_on migrated_to moved_from moved_to opted picked rejected replaced ruled_out selected
    settled standardised standardized sticking_with switched went_for went_with"""
)
_UNFINISHED = word_set(
    """awaiting blocked halfway midway outstanding paused parked remaining unfinished unmerged
    untested waiting working_on left_off left_to not_started not_done"""
)
_HELD_UP = word_set("awaiting waiting_on waiting_for blocked_on blocked_by blocked_until held_up")
_NECESSITY = word_set("need_to have_to gotta got_to gonna going_to ought_to remember_to plan_to")
_OBLIGATION = word_set("must mustnt has_to have_to cant cannot may_not")
_LIMITS = word_set(
    """above allows below beyond budget cap capped caps ceiling exceed fit larger limit limited
    limits longer max maximum maxes minimum most only over per quota tops under up within"""
)
_TASTE = word_set(
    """adore appreciate care despise dislike enjoy expect favor favour find hate like love prefer
    rather tend trust want cant dont really always usually never"""
)
_SOON = word_set(
    """today tomorrow tonight eod eow asap later next_week next_sprint next_session this_week
    this_sprint this_afternoon this_month this_quarter end_of"""
)
_DAYS = word_set("monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri")
_PLURAL_VERBS = _COMMANDS | word_set(
    "are must should go get live need end take come stay only never"
)
_CAUSES = word_set("because since due_to until after when so came_from")
_NEGATIONS = word_set("not no nothing isnt arent doesnt dont hasnt havent cant")
_FINISHED = word_set("done complete completed finished fixed resolved shipped closed")
_PARTLY = word_set(
    """half partly partially is_left are_left %_done %_there %_through almost nearly not_deployed
    not_merged not_fixed not_ready not_tested isnt_started isnt_done isnt_ready"""
)
_UNITS = word_set(
    """b k kb mb gb tb kib mib gib bytes bits chars characters ms us s seconds hz khz mhz fps kbps
    mbps ma mw watts rps qps requests calls connections tokens rows seats"""
)
_NOT_GERUNDS = word_set("thing nothing everything anything something string staging billing bring")


class Sentence:
    """The tokens of a text, with the views of them that the rules share."""

    def __init__(self, tokens: Sequence[str]) -> None:
        self.words = list(tokens[:_WINDOW])
        self.pairs = list(pairwise(self.words))
        self._terms = {*self.words, *map(" ".join, self.pairs)}
        opening = next((at for at, word in enumerate(self.words) if word not in OPENING_FILLERS), 0)
        self.first, self.second, *_ = [*self.words[opening : opening + 2], "", ""]
        self.later_openers = {after for word, after in self.pairs if word in _BREAKS}
        self.has_number = any(word[0].isdigit() for word in self.words)

    def has(self, terms: frozenset[str] | set[str]) -> bool:
        """Test whether any of these words, or pairs of words, occurs in exactly this form."""
        return not self._terms.isdisjoint(terms)


def _is_past(word: str) -> bool:
    return word in _IRREGULAR_PAST or (len(word) > 4 and word[-2:] == "ed" and word[-3] != "e")


def _is_gerund(word: str) -> bool:
    return len(word) > 4 and word.endswith("ing") and word not in _NOT_GERUNDS


def _is_plural(word: str) -> bool:
    return len(word) > 2 and word[-1] == "s" and word[-2] not in "siu'" and word != "always"


def _past_tense(s: Sentence) -> bool:
    """Match a past form after its subject, but not "is formatted" or "the shared folder"."""
    return any(
        _is_past(word) and before not in _BE and before not in _DETERMINERS
        for before, word in s.pairs
    )


def _past_with_object(s: Sentence) -> bool:
    return any(
        _is_past(word) and word not in _CHOSE and (after in _DETERMINERS or after == "us")
        for word, after in s.pairs[1:]
    )


def _present_passive(s: Sentence) -> bool:
    return any(
        word in _BE and (after.endswith("ed") or after in _PARTICIPLES) for word, after in s.pairs
    )


def _present_continuous(s: Sentence) -> bool:
    return any(
        word in ("is", "are", "im", "am", "we're", "still", "currently", "started")
        and (_is_gerund(after) or after == "being")
        for word, after in s.pairs
    )


def _class_as_subject(s: Sentence) -> bool:
    """Match a bare plural and its verb: "handlers return", but not "redis drops"."""
    if s.first in _DETERMINERS or s.first in _COMMANDS:
        return False
    return any(_is_plural(word) and after in _PLURAL_VERBS for word, after in s.pairs[:3])


def _past_continuous(s: Sentence) -> bool:
    return any(word in ("was", "were", "kept") and _is_gerund(after) for word, after in s.pairs)


def _explains_the_past(s: Sentence) -> bool:
    return s.has(_CAUSES) and _past_tense(s) and not s.has(_CHOSE)


def _action_as_subject(s: Sentence) -> bool:
    """Match "renaming the column broke it", but not "routing is" or "working on"."""
    return _is_gerund(s.first) and s.second not in ("is", "on", "for", "to", "into", "happens")


def _status_report(s: Sentence) -> bool:
    """Match a report with its subject left out: "looking into it", "trying to reproduce"."""
    return _is_gerund(s.first) and s.second in ("on", "for", "to", "into", "this", "at")


def _partly_done(s: Sentence) -> bool:
    return s.has(_PARTLY) or (
        s.has({"done", "works", "working"}) and s.has({"but", "next", "rest"})
    )


def _finished(s: Sentence) -> bool:
    """Match one clause that opens or ends with "done" or the like, and has no "but" or "not"."""
    announced = not _FINISHED.isdisjoint([s.first, *s.words[-1:]])
    return announced and not s.has(_NEGATIONS | _PARTLY | {",", "but", "be", "when", "once"})


def _quantity(s: Sentence) -> bool:
    """Match a number with a technical unit, attached or not: "64kb", "30 seconds"."""
    return any(
        word[0].isdigit() and (word.lstrip("0123456789") or after) in _UNITS
        for word, after in pairwise([*s.words, ""])
    )


def _work_to_do(s: Sentence) -> bool:
    """Match "need to" after a person or no subject, but not "invoices need to be kept"."""
    if f"{s.first} {s.second}" in _NECESSITY or s.first in ("gotta", "gonna", "should", "will"):
        return True
    return s.first in ("i", "we", "still", "someone", "somebody") and (
        s.has(_NECESSITY) or s.second in ("need", "needs", "has", "should")
    )


def _one_change(s: Sentence) -> bool:
    """Match "add a size limit to the cache", but not "add a test when you fix a bug"."""
    is_order = not _CHANGES.isdisjoint([s.first, f"{s.first} {s.second}"])
    return is_order and not s.has(_EVERY_TIME) and s.second not in _BREAKS


def _standing_order(s: Sentence) -> bool:
    return s.first in _COMMANDS | _CHORES | _CHANGES and s.has(_EVERY_TIME)


def _due_soon(s: Sentence) -> bool:
    return s.has(_SOON) or any(
        word in ("by", "before", "until", "till", "due", "for") and after in _DAYS
        for word, after in s.pairs
    )


def _before_and_after(s: Sentence) -> bool:
    measured = {word for word, after in s.pairs if after[0].isdigit()}
    return "from" in measured and "to" in measured


def _ticket_number(s: Sentence) -> bool:
    return any(
        word in ("#", "pr", "mr", "issue", "ticket") and after.isdigit() for word, after in s.pairs
    )


def _rough_figure(s: Sentence) -> bool:
    return any(word in ("about", "around", "roughly") and n[0].isdigit() for word, n in s.pairs)


def _year(s: Sentence) -> bool:
    return any(len(word) == 4 and word.isdigit() and word[:2] in ("19", "20") for word in s.words)


def _slash_command(s: Sentence) -> bool:
    """Match a `/name` that is the subject or is called a command, but not a path."""
    return s.first == "/" or ("/" in s.words and s.has({"command", "commands", "run /", "use /"}))


RULES: tuple[tuple[str, Callable[[Sentence], bool]], ...] = (
    ("starts with always or never", lambda s: s.first in ("always", "never")),
    ("starts with no or don't", lambda s: s.first in ("no", "dont", "do", "avoid")),
    ("starts with every or all", lambda s: s.first in ("every", "all", "each", "any", "new")),
    ("starts with when or if", lambda s: s.first in ("when", "if", "whenever", "before", "after")),
    ("starts in the first person", lambda s: s.first in ("i", "im", "i'd", "ive", "my")),
    ("starts with we", lambda s: s.first in ("we", "we're", "we've")),
    ("starts with our", lambda s: s.first == "our"),
    ("starts with the", lambda s: s.first == "the"),
    ("an instruction", lambda s: s.first in _COMMANDS),
    ("a chore", lambda s: s.first in _CHORES and not _class_as_subject(s)),
    ("one change to make", _one_change),
    ("an order for every time", _standing_order),
    ("advice after a comma", lambda s: not s.later_openers.isdisjoint(_COMMANDS)),
    ("an action as subject", _action_as_subject),
    ("the effect of an action", lambda s: _action_as_subject(s) and _past_tense(s)),
    ("a whole class as subject", _class_as_subject),
    ("first-person taste", lambda s: any(a in ("i", "i'd") and b in _TASTE for a, b in s.pairs)),
    ("starts in the past tense", lambda s: _is_past(s.first)),
    ("past tense", _past_tense),
    ("something happened", _past_with_object),
    ("something went on", _past_continuous),
    ("a cause in the past", _explains_the_past),
    ("past failure", lambda s: s.has(_FAILED)),
    ("past success", lambda s: s.has(_IMPROVED)),
    ("before and after", _before_and_after),
    ("a choice made", lambda s: s.has(_CHOSE)),
    (
        "one thing over another",
        lambda s: s.has({"over", "instead of", "rather than", ", not", "vs"}),
    ),
    ("how things are done", _present_passive),
    ("a catch", lambda s: s.has({"unless", "even", "or it", "otherwise", "but", "if you"})),
    ("speaks of me", lambda s: s.has({"i", "me", "my", "im", "i'd", "myself"})),
    ("an obligation", lambda s: s.has(_OBLIGATION)),
    ("a number with a limit", lambda s: s.has_number and s.has(_LIMITS)),
    ("a number", lambda s: s.has_number),
    ("a quantity", _quantity),
    ("a rough figure", _rough_figure),
    ("a year", _year),
    ("unfinished work", lambda s: s.has(_UNFINISHED)),
    ("waiting or blocked", lambda s: s.has(_HELD_UP)),
    ("work under way", lambda s: _present_continuous(s) or _status_report(s)),
    ("finished work", _finished),
    ("partly done", _partly_done),
    ("not yet", lambda s: s.has(_NEGATIONS) and s.has({"yet", "still", "so far", "until"})),
    ("work to do", _work_to_do),
    ("due soon", _due_soon),
    ("a ticket number", _ticket_number),
    ("a slash command", _slash_command),
    ("a plain statement", lambda s: s.has({"is", "are"}) and not s.later_openers),
)


def shapes(tokens: Sequence[str]) -> list[str]:
    """Name the rules that hold for a text's tokens, as cues: in angle brackets."""
    sentence = Sentence(tokens)
    return [f"<{name}>" for name, holds in RULES if holds(sentence)]


def leading_label(text: str) -> str | None:
    """Find the label that heads a text, as in "Decision: …", "**Lesson** - …" or "[todo] …"."""
    head = text[:80].lstrip(" \t\n-*_#>")
    ends = ("]",) if head.startswith("[") else (":", "：", " - ", " – ", " — ")
    at = min((head.index(end) for end in ends if end in head), default=0)
    label = head[:at].strip(" [*_")
    return label if 0 < len(label.split()) <= 3 else None
