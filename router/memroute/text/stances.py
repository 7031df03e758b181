"""What a text says of each command or name that it mentions: a ban, advice, a caution or nothing.

"Use `pnpm`, not npm" advises one and bans the other. "Never edit what `make gen` writes" only
names its command.
"""

import re
from collections.abc import Iterator
from typing import Literal

from memroute.model.record import Record
from memroute.text.force import sentences
from memroute.text.wordlists import QUERY_STOP_WORDS, word_set

Stance = Literal["banned", "advised", "cautioned", "named"]
Verb = Literal["run", "use", ""]

_MAX_CHARACTERS = 4000
_TOKEN = r"`[^`]+`|[\w@#$-][\w'.:=@+-]*[\w+](?:\(\))?|\w|[,;:()/—–❌🚫⛔✅]|(?<= )--?(?= )"
_NEGATIONS = word_set("never not don't dont no avoid stop mustn't shouldn't ❌ 🚫 ⛔")
_DESCRIBING = word_set("is are was were does did has have will can it that which")
_CONTRASTS = (("instead", "of"), ("rather", "than"), ("favor", "of"), ("favour", "of"))
_RUNS = word_set("run running execute executing invoke invoking")
_USES = _RUNS | word_set("use using call calling pass passing add import importing introduce write")
_ADVICE = word_set("use uses using prefer favor favour always run only instead via with manager ✅")
# These may stand between a negation and what it bans.
_LINKS = word_set("a an the any ever just try to raw bare plain direct global native : do")
_AND = word_set("or and nor , /")
_MEANS = word_set("with via using through like as e.g")
_CLAUSE_ENDS = word_set("; — – - -- but because since unless without so")
_OCCASIONS = word_set("after when whenever reserve")
# Programs that people name with no backticks: those that have subcommands, and the others.
_SUITES = word_set(
    "npm npx yarn pnpm bun pip pip3 poetry pipenv uv cargo git gh docker kubectl helm terraform"
)
_PROGRAMS = _SUITES | word_set(
    """chmod chown sudo rm curl wget sed tail grep psql docker-compose conda pytest jest vitest
    rspec prettier biome oxfmt dprint eslint tsc ruff gofmt gofumpt"""
)
_AFTER_A_COMMAND = (QUERY_STOP_WORDS - {"add", "run", "update", "test"}) | word_set(
    "here anymore directly locally instead command commands anywhere never because workspaces"
)
_CODE_SHAPED = r"^[a-z]\w*[a-z][A-Z]|\w\w\.\w\w|\w_\w|\(\)$|^--?\w|^@"
_BAN_LABEL = r"(?i)\W*(?:never|do not|don'?ts?|avoid|bad|wrong|incorrect)\b|[❌🚫⛔]"
_BAN_AFTER = (
    r"(?:directly )?(?:is|are) (?:\w+ly )?(?:forbidden|banned|prohibited|deprecated|obsolete"
    r"|(?:not|never) (?:allowed|permitted|used))|(?:must|should) (?:not|never) be (?:used|run|call)"
)
_REFERS_BACK = r"(?:It|This|That|Run it)\b"
_CAUTION_AFTER = (
    r"\b(?:never|must|cannot|can't|won't|(?:does|do|will|would|is) not|doesn't|requires?|needs"
    r"|only (?:when|if|after|for|on|from)|(?:destroy|delete|overwrite|wipe|drop|hang|fail|break)s"
    r"|bypasses|will (?:hang|fail|break|delete)|slow|dangerous|destructive|broken|careful)\b"
)


class Mention(Record):
    """A piece of code, or a program and its arguments in plain words, and what is said of it."""

    code: str
    stance: Stance
    verb: Verb = ""  # what the text speaks of doing with it


class Sentence(Record):
    """A sentence or a fenced block, and its mentions."""

    text: str
    mentions: list[Mention]
    is_under_ban: bool = False  # it is an item of a list such as "Never:"


def read_sentences(text: str, heading: str = "") -> Iterator[Sentence]:
    """Split a text into sentences, and find their mentions."""
    is_banned, parts = _bans_its_list(heading), text[:_MAX_CHARACTERS].split("```")
    for prose, block in zip(parts[::2], [*parts[1::2], ""], strict=False):
        for item in re.split(r"\n\s*(?:[-*+] |\d+\. |\n)\s*", prose.replace("’", "'")):
            own = sentences(" ".join(item.split()))
            for at, sentence in enumerate(own):
                following = "".join(own[at + 1 : at + 2])
                about_it = following if re.match(_REFERS_BACK, following) else ""
                found = _in_sentence(sentence, about_it, is_banned and not at)
                yield Sentence(text=sentence, mentions=found, is_under_ban=is_banned and not at)
            if own[-1].rstrip("*").endswith(":"):
                is_banned = _bans_its_list(own[-1]) or _bans_its_list(heading)
        if block:
            yield Sentence(text="", mentions=list(_in_block(block, is_banned)))


def _bans_its_list(label: str) -> bool:
    """Tell "Never run:" and "Forbidden commands" from "Never edit by hand. Instead:"."""
    label = label.rpartition(" > ")[2].replace("’", "'")
    if re.search(r"(?i)\b(?:forbidden|banned|prohibited|dangerous|to avoid|not to do)\b", label):
        return "`" not in label
    opening = re.match(_BAN_LABEL, label)
    rest = re.findall(r"\w+", label[opening.end() :].lower()) if opening else []
    allowed = _USES | _LINKS | word_set("this these them of following commands")
    return bool(opening) and allowed.issuperset(rest)


def _in_block(block: str, is_banned: bool) -> Iterator[Mention]:
    """Find the lines of a fenced example that a comment such as "# Wrong" marks."""
    for line in block.split("\n")[1:]:
        code, mark, comment = f" {line}".partition(" # ")
        says_ban = bool(re.match(_BAN_LABEL, comment))
        if not code.strip():
            is_banned = says_ban
        elif says_ban or (is_banned and not mark):
            yield Mention(code=code.strip(" $"), stance="banned", verb="run")


def _in_sentence(sentence: str, following: str, is_banned: bool) -> list[Mention]:
    """Read a sentence from left to right. `following` is the next one, if it refers back."""
    tokens = re.findall(_TOKEN, sentence)
    words = [token.lower() for token in tokens]
    if "`" not in sentence and "--" not in sentence and (_PROGRAMS | _USES).isdisjoint(words):
        return []  # as in most sentences, nothing can be a mention
    reader, at = _Reader(is_banned), 0
    while at < len(tokens):
        is_object = reader.stance == "banned" and at > 0 and words[at - 1] in _USES
        if length := _code_length(tokens[at:], is_object):
            named = words if words[at] in _PROGRAMS else tokens
            code = " ".join(named[at : at + length]).strip("`")
            at += length
            reader.take_code(code, [*words[at:], following.lower()])
        else:
            reader.take_word(words[at], words[at - 1] if at else "")
            if words[at] == "(" and words[at + 2 : at + 3] == [")"]:
                reader.take_example()
            at += 1
    return reader.found


class _Reader:
    """The mentions of a sentence so far, and the stance and verb that the next one would get."""

    def __init__(self, is_banned: bool) -> None:
        self.found: list[Mention] = []
        self.stance: Stance = "banned" if is_banned else "named"
        self._verb: Verb = "use" if is_banned else ""
        self._in_ban = is_banned  # a negation stands earlier in this clause
        self._bans_a_use = False  # as in "never use callbacks"

    def take_code(self, code: str, rest: list[str]) -> None:
        stance = _with_what_follows(self.stance, " ".join(rest))
        self.found.append(Mention(code=code, stance=stance, verb=self._verb))
        if rest[0] not in _AND:
            self.stance, self._verb = "named", ""

    def take_word(self, word: str, before: str) -> None:
        if word.endswith("ly") and word != "only":  # "do not ever casually run"
            return
        self._bans_a_use |= self.stance == "banned" and word == "use"
        if word in _USES or word in ("avoid", "no"):
            self._verb = "run" if word in _RUNS else "use"
        elif word not in _LINKS and word not in _AND:
            self._verb = ""
        if self._opens_a_ban(word, before):
            self.stance, self._in_ban = "banned", True
        elif self._continues_the_ban(word, before):
            self.stance = "banned"
        elif self._names_an_occasion(word, before):
            self.stance, self._in_ban = "cautioned", False
        elif word in _ADVICE or word in _CLAUSE_ENDS or (word == ":" and self.stance == "named"):
            self.stance, self._in_ban = "advised" if word in _ADVICE else "named", False
        elif word not in _LINKS and word not in _AND:
            self.stance = "named"

    def take_example(self) -> None:
        """Expect one thing in brackets, which spells out a ban that has named nothing so far."""
        if self._bans_a_use and self._in_ban and not self.found:
            self.stance, self._verb = "banned", "use"

    def _opens_a_ban(self, word: str, before: str) -> bool:
        if word == "over":
            return any(mention.stance == "advised" for mention in self.found)
        if word == "no":  # "it has no X" and "is not X" only describe
            return not before.isalpha()
        if word in _NEGATIONS:
            return before not in _DESCRIBING
        return (before, word) in _CONTRASTS

    def _names_an_occasion(self, word: str, before: str) -> bool:
        """Tell whether a word belongs to "before you run X", or an opening "after X"."""
        if self.stance == "cautioned" and word in (*_USES, "you"):
            return True
        return word == "before" or (word in _OCCASIONS and not before.isalpha())

    def _continues_the_ban(self, word: str, before: str) -> bool:
        """Tell whether a word leads on to what is banned, as in "never skip them with `-n`"."""
        if not self._in_ban:
            return False
        if word in ("or", "nor"):
            return any(mention.stance == "banned" for mention in self.found[-1:])
        if word in _MEANS and not before.endswith("ed"):
            return True
        return self.stance == "banned" and word in _USES and before != ","


def _code_length(tokens: list[str], is_object: bool) -> int:
    """Count the tokens of the mention that starts here, if one does.

    With no backticks it must be a known program, or look like code and be the object of a ban.
    """
    first = tokens[0]
    if first.startswith("`") or (first.startswith("--") and len(first) > 3):
        return 1
    if first.lower() not in _PROGRAMS:
        return int(is_object and bool(re.search(_CODE_SHAPED, first)))
    length = 1
    for token in tokens[1:5]:
        is_flag = token.startswith("-") and token.strip("-") != ""
        is_word = token.islower() and token[0].isalpha() and token not in _AFTER_A_COMMAND
        is_word = is_word and first.lower() in _SUITES
        if not (is_flag or (is_word and (length == 1 or tokens[length - 1] == "run"))):
            break
        length += 1
    return length


def _with_what_follows(stance: Stance, rest: str) -> Stance:
    """Let the rest of a sentence, up to the next piece of code, turn a mention into a warning."""
    if stance == "named" and re.match(rf"(?:(?:, |and |or )+`[^`]+` )*(?:{_BAN_AFTER})", rest):
        return "banned"
    rest = re.split(rf"(?:\b(?:not|never) (?:\w+ )?)?(?:`|\b(?:{'|'.join(_SUITES)})\b)", rest)[0]
    if stance == "advised":  # "use X, never Y" is no caution about X
        rest = re.split(r"[,;—–]| - ", rest)[0]
    return "cautioned" if stance != "banned" and re.search(_CAUTION_AFTER, rest) else stance
