"""Whether a text says that some work is finished, and which part of it says so."""

import re

from memroute.model.record import Record
from memroute.text.compare.marks import SIGNALS
from memroute.text.compare.terms import MAX_COMPARED

# The words that mark an item in a file, and those that people only say.
_WORDS = f"{SIGNALS}|finished|wrapped up|solved|implemented|merged|landed"
# Not inside an identifier, a path, a compound or quotes. Chinese may touch it on either side.
_SIGNAL = rf"""(?ai)(?<![\w/.="'-])(?:{_WORDS})(?![\w/="]|[-.(]\w|\(\))"""
_CLAUSE_END = r"(?i)[.,;:!?]+(?=\s|$)|[\n。，；：！？—–()]|\s-+\s|\s(?=(?:but|so|because)\s)"

_ADVERBS = (
    r"(?:(?:\w+ly|yet|quite|all|even|ever|been|be|being|it|that|this|them|now|just|already) )*"
)
_DETERMINERS = "the|a|an|our|my|their|its|his|her|this|that|these|those|all|both"
_BE = r"(?:\b(?:is|are|gets?)|'s)"


class _Occurrence(Record):
    """A signal word, such as "done", with its context. All but `word` is in lower case."""

    word: str
    before: str  # its clause up to it, ending in a space
    after: str  # the rest of its clause
    ending: str  # the punctuation that ends the clause
    earlier: str  # the clause before, if it is in the same sentence
    later: str  # all of the text after the word

    @property
    def phrase(self) -> str:
        """The clause with the signal set off, so that a pattern can look at both sides of it."""
        return f"{self.before}<{self.word.lower()}> {self.after}"


def announces_completion(text: str) -> bool:
    return bool(announcements(text))


def announcements(text: str) -> list[str]:
    """Find the clauses that name finished work: of "Login is fixed, signup is next", the first."""
    text = text[:MAX_COMPARED].replace("’", "'")
    if not re.search(_SIGNAL, text):
        return []
    # Code is blanked at its own length, so that positions hold for the text too.
    prose = re.sub(r"`[^`]*`", lambda code: "x" * len(code[0]), text)
    prose = re.sub(r"[*~\[\]]|(?<!\w)_+|_+(?!\w)", lambda mark: " " * len(mark[0]), prose)
    ends = [*(end.span() for end in re.finditer(_CLAUSE_END, prose)), (len(prose), len(prose))]
    starts = [0, *(after for _, after in ends)]
    clauses = [text[start:end] for start, (end, _) in zip(starts, ends, strict=False)]
    found = []
    for at, (end, next_start) in enumerate(ends):
        clause = prose[starts[at] : end]
        joined = at > 0 and not re.search("[.!?\n]", prose[ends[at - 1][0] : starts[at]])
        for signal in re.finditer(_SIGNAL, clause):
            use = _Occurrence(
                word=signal[0],
                before="".join(f"{word} " for word in clause[: signal.start()].lower().split()),
                after=" ".join(clause[signal.end() :].lower().split()),
                ending=prose[end:next_start],
                earlier=clauses[at - 1].strip().lower() if joined else "",
                later=prose[starts[at] + signal.end() :].lower(),
            )
            if not any(rule(use) for rule in _NOT_FINISHED_RULES):
                # In "Sam fixed the build", what stands before the signal is not the work.
                start = signal.start() if re.match(r"(?:the|a|an|our|my) ", use.after) else 0
                work = clauses[at][start:] if _names_work(use) else _nearby_clause(clauses, at)
                found.append(work)
                break
    return found


def _names_work(use: _Occurrence) -> bool:
    """Rule out a bare "DONE" or "it's fixed in v2", which leave the naming to another clause."""
    bare_start = re.fullmatch(
        rf"(?:(?:it's|that's|it|is|was|and|so|status|i|we) )*{_ADVERBS}", use.before
    )
    bare_end = re.match(
        r"$|\W*$|(?:it|now|in|by|on|today|yesterday|and|at last)\b|\d{4}-", use.after
    )
    return not (bare_start and bare_end)


def _nearby_clause(clauses: list[str], at: int) -> str:
    """Find what a bare signal refers to: all that leads up to it, or else the clause after it."""
    leading = ", ".join(clause for clause in clauses[:at] if clause.strip())
    return leading or next((clause for clause in clauses[at + 1 :] if clause.strip()), "")


def _is_question(use: _Occurrence) -> bool:
    opens_as_question = re.match(
        r"(?:is|are|was|has|have|did|why|how|who) (?!\w+ly $)\S", use.before
    )
    return bool(opens_as_question or re.match(r"[^.!,;\n]*[?？](?!\w)", use.later))


def _is_negated(use: _Occurrence) -> bool:
    return bool(
        re.search(
            rf"(?:n't|\b(?:not|never|isnt|wasnt|hasnt|far from|nowhere near|no longer|hardly)) "
            rf"(?:(?:get|got|close to) )?{_ADVERBS}<"
            r"|^(?:no|none|nothing|nobody|neither) .*<|\b(?:haven't|hasn't|didn't) .*<"
            r"|[没未不沒안]\S? <|> (?:(?:して|されて|では|じゃ)い?(?:ない|ません)|안 )",
            use.phrase,
        )
        or (not use.after and re.match(r"\W*(?:no|nope|not yet|false)\s*(?:[.,!]|$)", use.later))
    )


def _is_partial(use: _Occurrence) -> bool:
    degree = r"almost|nearly|half|halfway|partly|partially|mostly|largely|about|(?:kind|sort) of"
    remainder = (
        r"\b(?:except|apart from|other than|but not (?:in|on|for|yet|\w+ed)|there (?:are|is) more"
        r"|(?:more|left) to (?:do|go)|no luck"
        r"|needs? to (?:verify|confirm|merge|release|upgrade)(?: it| that)?\W*$"
        r"|(?:pending|awaiting|needs?) (?:\w+ )?(?:review|approval|qa|tests?)"
        r"|without (?:a fix|merging|fixing|solving))\b"
    )
    share = r"half|part|most|some|one|two|\d+"
    return bool(
        re.search(
            rf"(?:\b(?:{degree}|temporarily)|(?<![\d.])\d\d?(?:\.\d+)? ?%) {_ADVERBS}<"
            rf"|(?:^|> )(?:(?:{share}) of|half|(?:the )?first (?:half|part))\b"
            r"|\b\d+(?:/| of )\d+ \S* ?<|> (?:partly|partially|only|locally|some|a bit|another)\b"
            r"|> .*\b(?:for (?:today|tonight|the day)|on my (?:machine|laptop|branch))\b"
            r"|> (?:with )?(?:investigating|debugging|looking|reading)\b",
            use.phrase,
        )
        or re.search(remainder, use.later)
    )


def _is_future(use: _Occurrence) -> bool:
    return bool(
        re.search(
            rf"\b(?:be|being|to|getting|should|must|will|can|please|let's|needs?) {_ADVERBS}<"
            r"|(?:'ll|\b(?:will|would|should|must|could|to|let's|wants?|needs?))"
            r" (?:have|get|see|it|this|that|the)\b.*(?<!\bis )(?<!\bwas )<"
            r"|^(?:get|todo|make sure|ensure|check|verify|confirm|wait(?:ing)? (?:for|on))\b"
            r".*\b(?:is|are|it's) <"
            r"|(?:^|n't |\bcannot )get .*<"
            r"|> (?:tomorrow|soon|next \w+|by (?:\w+day|tomorrow|tonight|eod|the end|next))\b",
            use.phrase,
        )
        or (use.earlier in ("todo", "goal", "next") and not use.word.isupper())
    )


def _is_conditional(use: _Occurrence) -> bool:
    # In "the crash when saving is fixed", the "when" only describes the fault.
    fault = r"\b(?:bug|crash|error|hang|freeze|leak|failure|issue|timeout|loop)(?:e?s)? \w+ "
    clause = re.sub(fault, "", use.before)
    condition = r"\b(?:if|once|when|whenever|until|till|unless|whether|after|before|as soon as) "
    labelled = _is_label(use) and not re.search(condition + r"(?:\w+ )?$", clause)
    return not labelled and re.search(condition + r"(?!\w+ing )", clause) is not None


def _is_label(use: _Occurrence) -> bool:
    """Match a signal in capitals that follows the work's name, with no verb leading up to it."""
    return use.word.isupper() and not use.after and not re.search(rf"{_BE} $", use.before)


def _is_unsure(use: _Occurrence) -> bool:
    doubt = (
        r"\b(?:thought|think|hope|hopefully|maybe|perhaps|probably|possibly|supposedly|allegedly"
        r"|claims?|claimed|assumed?|wish|doubt|unsure|not sure|unclear|seems?|looks?|appears?)\b"
    )
    return re.search(doubt, use.before) is not None


def _has_regressed(use: _Occurrence) -> bool:
    relapse = (
        r"\b(?:but|though|however|then|yet)\b[^.]*"
        r"\b(?:back|again|still|broke|broken|fails?|failing|isn't|wasn't|not really|returned)\b"
        r"|\b(?:reopened|regressed|(?:it's|is|came|rolled it|was rolled) back(?! (?:to|up|on))"
        r"|(?:was|got|then|to|but) revert(?:ed)?|it(?:'s)? still"
        r"|(?:broke|broken|failing) (?:again|since))\b"
    )
    return re.search(relapse, use.later) is not None


def _is_habitual(use: _Occurrence) -> bool:
    """Match a rule, or how things work: "auth is done with JWT", "orders are shipped daily"."""
    manner = "automatically|manually|daily|nightly|weekly|lazily|within|from|per|every|when|if|once"
    return bool(
        re.search(
            r"\b(?:always|usually|never|every time|whenever|automatically)\b.*<"
            rf"|{_BE} {_ADVERBS}<\w+> (?:{manner}|before|only)\b"
            rf"|(?<!\bwe ){_BE} <(?:done|implemented)> "
            r"(?:by|with|in|on|at(?! last)|via|through|using|as)\b"
            r"|\b(?:are|gets?) <(?:shipped|closed|resolved|completed|merged|solved)> "
            r"(?:by|with|in|on|at|via|through|using|after|to|as|against)\b",
            use.phrase,
        )
        or (not use.word.isupper() and re.match(r"(?:when|whenever|if|once) ", use.earlier))
    )


def _has_other_meaning(use: _Occurrence) -> bool:
    """Match a signal that means shut, constant or chosen, or is the name of a state."""
    return bool(
        re.search(
            r"\b(?:office|store|shop|market|building|connection|socket|port|stream|file|handle"
            r"|channel|circuit|breaker|modal|dialog|window|registration)s?"
            r" (?:is|are|was|were) <closed"
            rf"|{_BE} <closed> (?:on|for|over|to|until|during|at|source)\b"
            r"|\b(?:price|size|rate|width|height|length|seed|date|deadline|budget|fee)s? "
            rf"(?:is|are) <fixed|{_BE} <fixed> (?:at(?! last)|to)\b"
            r"|\b(?:as|of|stays?|remains?|fails?|considered|called|means|well) <"
            r"|<merged> (?:\S+/)?(?:main|master|develop|trunk) into\b|<landed> on (?!main|master)"
            r"|^(?:mark|keep|leave|set) .*<|> (?:means|state|status|column)\b",
            use.phrase,
        )
    )


def _reports_a_run(use: _Occurrence) -> bool:
    """Match "the job completed in 3 s" or "the build finished": a program ended, not some work."""
    return bool(
        re.search(
            r"\b(?:job|build|run|pipeline|script|process|request|query) <(?:completed|finished)>"
            r"|<(?:completed|finished)> (?:with (?:\S+ )?(?:error|warning|failure|exit|code)"
            r"|in [\d.]+ ?(?:m?s|sec\w*|min\w*)\b)",
            use.phrase,
        )
    )


def _describes_a_noun(use: _Occurrence) -> bool:
    """Match "a fixed amount", "use closed enums" and "completed orders are archived"."""
    if re.search(r"\b(?:a|an|the|our|my|its|their|any|every|each) $", use.before):
        return True
    no_noun = (
        rf"$|\W|\d|(?:{_DETERMINERS}|it|in|on|by|with|for|at|to|and|as|after|via|since|out|up|now"
        r"|today|yesterday|last|earlier|overnight|already|too|\w+ly)\b"
    )
    if re.match(no_noun, use.after):
        return False
    if not use.before:
        main_clause = re.split(r"\b(?:that|which|where|when|if|and)\b", use.after)[0]
        verbs = "are|can|can't|cannot|must|should|may"
        if not use.word.isupper():
            verbs += "|is|get|go"
        return re.search(rf"\b(?:{verbs})\b", main_clause) is not None
    doer = (
        r"(?:\b(?:i|we|they|he|she|and|have|has|had|is|am|was|just|also|now|finally|already|today"
        r"|yesterday)|'ve|'m|'re) $|^(?!(?:use|prefer|avoid|add|show|hide|list|for|in|on) )\S+ $"
    )
    return not use.word.isupper() and not re.search(doer, use.before)


def _is_imperative(use: _Occurrence) -> bool:
    """Match "Complete the migration", which asks for the work."""
    ordering = re.fullmatch(r"(?:(?:we|i|you|users?) )?", use.before) and use.after
    return bool(ordering) and use.word in ("complete", "Complete")


_NOT_FINISHED_RULES = (
    _is_question,
    _is_negated,
    _is_partial,
    _is_future,
    _is_conditional,
    _is_unsure,
    _has_regressed,
    _is_habitual,
    _has_other_meaning,
    _reports_a_run,
    _describes_a_noun,
    _is_imperative,
)
