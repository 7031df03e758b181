"""The entities and relations that a text states. Where a rule is in doubt, it gives none."""

import re
from collections.abc import Iterator
from itertools import pairwise

from memroute.model.record import Record
from memroute.text.graph import entities
from memroute.text.graph.approaches import approach
from memroute.text.graph.clauses import CODE, LINK, Clause, clauses, without_fenced_code
from memroute.text.graph.entities import AGENT, PATTERN, TEAM, TECHNOLOGY, Name, key, link_name
from memroute.text.graph.unadopted import without_unadopted

Triple = tuple[Name | None, str, Name | None]

RELATIONS = ("USES", "REQUIRES", "PREFERS", "CHOSE_OVER", "USED_FOR")
USES, REQUIRES, PREFERS, CHOSE_OVER, USED_FOR = RELATIONS


class Fact(Record):
    source: Name
    relation: str
    target: Name


class Facts(Record):
    names: list[Name]
    relations: list[Fact]


# The rules below match the shapes of clauses.py.
_START = "(?:^|(?<=[,;&]))"
_NO_VERB = "(?![uUrpcbSH])"  # a phrase before a verb is the next subject
_LIST = f"N(?:(?:,N)*,?&N)?{_NO_VERB}"
_AFFIRMED = f"{_START}(?:wb?[uUcp]|N?[ucp]|^U)"
_PURPOSE = f"(?:[fa]N{_NO_VERB})"


def _subject_and_verb(clause: Clause) -> Iterator[Triple]:
    """Read "auth-service uses Redis and requires Postgres"."""
    for found in re.finditer("(?:^|(?<=[,;])|(?<=[urp]N&))N(?=[urp])", clause.shape):
        subject, at = clause.name(found.start()), found.end()
        step = re.compile(f",?&?([urp])({_LIST})(?:{_PURPOSE}(?:,?&(N)(?=[fa]N))?)?")
        while subject and (taken := step.match(clause.shape, at)):
            relation = {"u": USES, "r": REQUIRES, "p": PREFERS}[taken[1]]
            targets = [*_sure_names(clause, *taken.span(2)), *_sure_names(clause, *taken.span(3))]
            # A name may use or require a plain thing, but what it "needs" is mostly a chore.
            if subject.is_sure and not clause.phrases[taken.start(1)][0].startswith("need"):
                targets += filter(None, [clause.name(taken.start(2))])
            yield from ((subject, relation, target) for target in targets)
            at = taken.end()
            if not re.match(",?&", clause.shape[at:]):
                break


def _speaker(clause: Clause) -> Iterator[Triple]:
    """Read "I prefer pnpm", "We use Redis"."""
    for found in re.finditer(
        f"{_START}w(?:p(N){_NO_VERB}|b?u({_LIST})(?![fa]|,?[ox]))", clause.shape
    ):
        is_one = clause.phrases[found.start()][0].lower() in ("i", "i've", "user")
        speaker = Name(text=entities.USER if is_one else TEAM, type=AGENT)
        if found[1]:
            yield speaker, PREFERS, clause.name(found.start(1))
        yield from ((speaker, USES, name) for name in _sure_names(clause, *found.span(2)))


def _used_for(clause: Clause) -> Iterator[Triple]:
    """Read "We use Postgres for orders and Redis as a cache"."""
    pairs = f"(?:,?&?N{_PURPOSE})"
    for found in re.finditer(f"{_AFFIRMED}(?=N)({pairs}+)", clause.shape):
        for pair in re.finditer("N[fa]N", found[1]):
            at = found.start(1) + pair.start()
            yield from _purposes(clause, at, at + 2)
    for found in re.finditer(f"{_AFFIRMED}(N(?:,N)*,?&N)f(N){_NO_VERB}", clause.shape):
        for tool in re.finditer("N", found[1]):
            at = found.start(1) + tool.start()
            if tool.end() == len(found[1]) or _is_technology(clause, at):
                yield from _purposes(clause, at, found.start(2))
    for found in re.finditer(f"{_AFFIRMED}(N),?[ovx]N,?f(N){_NO_VERB}", clause.shape):
        yield from _purposes(clause, found.start(1), found.start(2))


def _is_used_for(clause: Clause) -> Iterator[Triple]:
    """Read "Redis is used for caching", "Redis for caching"."""
    if found := re.match(f"NbUf(N){_NO_VERB}", clause.shape):
        yield from _purposes(clause, 0, found.start(1))
        return
    has_verb = re.search("[bur…]", clause.shape)
    if not has_verb and (found := re.match("(?:,?&?N[fa]N)+", clause.shape)):
        for pair in re.finditer("N[fa]N", found[0]):
            if _is_technology(clause, pair.start()):
                yield from _purposes(clause, pair.start(), pair.start() + 2)


def _does_the_job(clause: Clause) -> Iterator[Triple]:
    """Read "Celery handles retries", "X is handled by Celery", "Implemented X using Redis"."""
    for found in re.finditer(f"{_START}NHN{_NO_VERB}", clause.shape):
        if _is_technology(clause, found.start()):
            yield from _purposes(clause, found.start(), found.start() + 2)
    found_job = re.match(f"(?:w?P(N)[yhU]|(N)(?:b?P[yhU]|b?y|U))(N){_NO_VERB}", clause.shape)
    if found_job and _is_technology(clause, found_job.start(3)):
        yield from _purposes(clause, found_job.start(3), max(map(found_job.start, (1, 2))))


def _instruction(clause: Clause) -> Iterator[Triple]:
    """Read "Always use pnpm", "Prefer named exports"."""
    if found := re.match(f"[up]({_LIST})(?![fa]|,?[ovx])", clause.shape):
        verb = clause.phrases[0][0].lower()
        for name in _sure_names(clause, *found.span(1)) if verb in ("use", "prefer") else ():
            if verb == "prefer" or entities.technology(name.text):
                yield Name(text=TEAM, type=AGENT), PREFERS if verb == "prefer" else USES, name


def _stack_field(clause: Clause) -> Iterator[Triple]:
    """Read "Database: Postgres"."""
    if clause.label and clause.label.shape == "N" and (found := re.match(_LIST, clause.shape)):
        role = Name(text="-".join(clause.label.phrases[0]).lower(), type=PATTERN)
        if entities.is_role(role) and clause.shape[found.end() :][:1] in ("", "h", "f"):
            names = _sure_names(clause, 0, found.end())
            yield from ((name, USED_FOR, role) for name in names if name.type == TECHNOLOGY)


def _chosen_over(clause: Clause) -> Iterator[Triple]:
    """Read "We use JWT for auth, not session cookies", "We chose Celery over RQ"."""
    against = "(?:,?o|,&?x|&x|v)"
    for found in re.finditer(f"{_AFFIRMED}(N){_PURPOSE}?({against})(N){_NO_VERB}", clause.shape):
        # After "use", "over" is as often a transport: "use gRPC over TLS".
        if found[2] != "v" or clause.shape[found.start(1) - 1] in "cp":
            yield from _choice(clause, found.start(1), found.start(3))
    found_bare = re.match(f"N{_PURPOSE}?(?:,?o|,x|bcv)(N){_NO_VERB}", clause.shape)
    if found_bare and _is_technology(clause, 0):
        yield from _choice(clause, 0, found_bare.start(1))


def _replaced(clause: Clause) -> Iterator[Triple]:
    """Read "Switched from Jest to Vitest", "Replaced Moment with Luxon", "Ruff replaces flake8"."""
    for found in re.finditer(f"{_START}(?:wb?|N)?(?:m(N)t|R(N)h)(N){_NO_VERB}", clause.shape):
        old, new = max(found.start(1), found.start(2)), found.start(3)
        if _sure_names(clause, old, old + 1) or _sure_names(clause, new, new + 1):
            yield from _choice(clause, new, old)
    if re.match("N[SR]N(?!h)", clause.shape) and len(_sure_names(clause, 0, 3)) == 2:
        yield from _choice(clause, 0, 2)


_RULES = (
    _subject_and_verb,
    _speaker,
    _chosen_over,
    _replaced,
    _used_for,
    _is_used_for,
    _does_the_job,
    _instruction,
    _stack_field,
)


def _sure_names(clause: Clause, start: int, end: int) -> list[Name]:
    names = (clause.name(at) for at in range(start, end) if clause.shape[at] == "N")
    return [name for name in names if name and name.is_sure]


def _is_technology(clause: Clause, at: int) -> bool:
    return any(entities.technology(name.text) for name in _sure_names(clause, at, at + 1))


def _purposes(clause: Clause, tool: int, purpose: int) -> Iterator[Triple]:
    shares_a_noun = re.match("&N(?![fa])", clause.shape[purpose + 1 :])
    if shares_a_noun and len(clause.phrases[purpose]) < len(clause.phrases[purpose + 2]):
        return  # "for unit and browser tests"
    job, name = clause.name(purpose), clause.name(tool)
    says_for = clause.shape.startswith("f", tool + 1)
    if job and name and entities.is_purpose(job) and (name.is_sure or says_for):
        yield name, USED_FOR, job


def _choice(clause: Clause, winner: int, loser: int) -> Iterator[Triple]:
    first, *rest = clause.phrases[loser]
    has_object = rest or clause.shape[loser + 1 : loser + 2] in ("N", "_", "t")
    if not (first.endswith("ing") and has_object):  # "instead of writing a parser"
        yield clause.name(winner), CHOSE_OVER, clause.name(loser)


# Few texts have links, so these are compiled only when one does.
_LINK_OR_CODE = f"({LINK})|{CODE}"
_BULLET = r"[ \t]*(?:[-*+] +)?"
_TYPED_LINE = rf"{_BULLET}({LINK}) +(\w[\w-]*(?: \w+){{0,2}}) +({LINK})\.?\s*"
_TYPED_BETWEEN = r" +([A-Z][A-Z\d_]+) +"
_OF_THE_NOTE = (
    rf"{_BULLET}([a-z]+(?:s|(?:_[a-z]+)+| (?:to|on|of|by|with))) +({LINK})(?: +\(.*\))?\s*"
)
_NO_RELATION = frozenset(("AND", "OR", "VS", "THEN", "NOT", "AND_THEN", "AS"))


def relation_name(verb: str) -> str:
    """Turn `depends on` or `depends-on` into DEPENDS_ON."""
    return "_".join(verb.replace("-", " ").upper().split())


def _link_relations(line: str, links: list[re.Match[str]], title: str) -> Iterator[Triple]:
    """Read `[[A]] RELATION [[B]]`, or `implements [[B]]` in a note, which is then the source."""
    if found := re.fullmatch(_TYPED_LINE, line):
        yield link_name(found[1][2:-2]), relation_name(found[2]), link_name(found[3][2:-2])
    elif title and (found := re.fullmatch(_OF_THE_NOTE, line)):
        yield link_name(title), relation_name(found[1]), link_name(found[2][2:-2])
    elif not line.rstrip().endswith("?"):
        for one, other in pairwise(links):
            if found := re.fullmatch(_TYPED_BETWEEN, line[one.end() : other.start()]):
                yield link_name(one[0][2:-2]), found[1], link_name(other[0][2:-2])


def extract(
    text: str, *, title: str = "", outcome: str | None = None, is_settled: bool = True
) -> Facts:
    """Find a text's names and relations. If it is not settled, like a task, only links count.

    `title` names the note that holds the text. With an `outcome`, the text is about an approach.
    """
    text, failed = without_unadopted(without_fenced_code(text)), outcome == "failed"
    names: list[Name] = []
    found: list[Triple] = []
    lines = text.split("\n")
    for at, line in enumerate(lines):
        if "[[" in line:
            links = [link for link in re.finditer(_LINK_OR_CODE, line) if link[1]]
            names += [link_name(link[0][2:-2]) for link in links]
            typed = [t for t in _link_relations(line, links, title) if t[1] not in _NO_RELATION]
            found += typed
            lines[at] = "" if typed else line
    if outcome and (tried := approach(text, outcome)):
        names.insert(0, tried)
    if is_settled:
        for number, clause in enumerate(c for c in clauses("\n".join(lines)) if "N" in c.shape):
            found += [
                triple
                for rule in _RULES
                for triple in rule(clause)
                # What a failure opens with was tried, and is not how things are done.
                if not failed or number or triple[1] == REQUIRES
            ]
    return _deduplicate(names, found)


def _deduplicate(names: list[Name], found: list[Triple]) -> Facts:
    by_key = {key(name.text): name for name in reversed(names)}
    relations: dict[tuple[str, str, str], Fact] = {}
    for source, relation, target in found:
        if not (source and target):
            continue
        start, end = key(source.text), key(target.text)
        if start == end:
            continue
        if relation == CHOSE_OVER and source.type == TECHNOLOGY and _is_one_word(target):
            target = target.replace(type=TECHNOLOGY)
        source, target = by_key.setdefault(start, source), by_key.setdefault(end, target)
        fact = Fact(source=source, relation=relation, target=target)
        relations.setdefault((start, relation, end), fact)
    return Facts(names=list(by_key.values()), relations=list(relations.values()))


def _is_one_word(name: Name) -> bool:
    """Match `requests` in "httpx, not requests": the alternative to a technology is one too."""
    return not name.is_sure and name.text.isalnum() and not name.text.endswith("ing")
