"""The standing instructions and corrections in a prompt. Most prompts have none.

Each sentence gets the points of its best cue. It gains for speaking of how work is done, or of
everywhere, and loses for speaking of a screen, or of the task at hand: "always run the linter" is
a rule, and "always show the total" is a feature.
"""

import re
from typing import NamedTuple

from memroute.text.wordlists import GRAMMAR_WORDS, word_set

_ENOUGH = 3
_LONGEST = 400  # characters of a sentence
_SEARCHED = 2000  # characters at each end of a prompt


class _Cue(NamedTuple):
    """A way to say that something lasts. The pattern is compiled only once a hint is there."""

    name: str
    points: int
    hints: frozenset[str]
    pattern: str  # for lower-case words with single spaces, no apostrophes, and "|" for a pause


def _cue(name: str, points: int, hints: str, pattern: str) -> _Cue:
    return _Cue(name, points, word_set(hints), pattern)


# Where an order can start.
_ORDER = (
    r"(?:\||\b(?:and|but|so|also|please|pls|just|no|sure to|remember to|you to|told you)"
    r"|\b(?:you|we) (?:should|must|need to|have to)) "
)
# Where a statement can.
_CLAUSE = r"(?:\||\b(?:and|but|no|since|because|as|here|repo|project|(?<!is )that)) "
_BASE_VERB = r"(?!(?:mind|the|an?|been|more|less|\d+|\w+[^eb]ed|\w+[^su]s|\w{3,}ing|\|) )\w+ "
_DONT = r"(?:dont|do not)"
_CUES = (
    _cue(
        "from now on",
        5,
        "now forward forwards here henceforth future",
        r" (?:from (?:now|here) on|(?:going|moving) forwards?|henceforth|for future reference"
        r"|(?:in|for) (?:all|any|every) future|(?:in|for) future (?:sessions|chats|work)) ",
    ),
    _cue(
        "from now on, in other languages",
        5,
        "jetzt sofort künftig désormais dorénavant ahora agora poi отныне впредь",
        r" (?:ab jetzt|ab sofort|von jetzt an|künftig|désormais|dorénavant|a partir de a[hg]ora"
        r"|de ahora en adelante|de agora em diante|dora in poi|отныне|впредь) ",
    ),
    _cue("out of patience", 5, "times", r" how many times (?:do|have|must) i "),
    _cue(
        "next time",
        4,
        "future next again",
        r"(?:\| (?:and |but |so )?|sure )(?:in (?:the )?future|for the future|(?:for )?next time) "
        r"(?!(?:\| )?(?:i|ill|im|id|we|well|it|this|users?|\w+[^sy]s) (?!should|must))"
        rf"|{_ORDER}(?:use|do|dont|avoid|ask|follow|remember|keep) [^|]*"
        rf"(?:in (?:the )?future|next time) |{_ORDER}(?:never|{_DONT}) [^|]* again ",
    ),
    _cue(
        "asks to remember",
        4,
        "remember mind forget fyi record rule convention",
        rf"{_ORDER}(?:remember (?!(?:to|wh\w+|how|if|both|all|back|the|our) )"
        rf"|(?:keep|bear) in mind |{_DONT} forget (?:that|we|i) )"
        r"| (?:fyi|for the record|as a (?:general )?rule|by convention) "
        r"| (?:our|the) (?:rule|convention) (?:here )?is (?:\||that|to) "
        r"| (?:add|make|create|write) a (?:\w+ )?rule (?:that|to) ",
    ),
    _cue(
        "always or never, as an order",
        3,
        "always never ever",
        rf"{_ORDER}(?:always|never|{_DONT} ever) {_BASE_VERB}|\| always \| $",
    ),
    _cue(
        "our way",
        3,
        "we our",
        rf"{_CLAUSE}we (?:always |never "
        rf"|(?:only |{_DONT} |no longer )?(?:use|follow|deploy|support|allow|prefer) "
        rf"|(?:have )?(?:switched|moved|migrated) (?:to|from) )| our (?:conventions?|policy) ",
    ),
    _cue(
        "what is in use",
        3,
        "use uses using windows mac macos linux ubuntu wsl",
        rf"{_CLAUSE}(?:i (?:always |never |only |{_DONT} )?use|(?:im|i am|were|we are) (?:not )?"
        r"(?:using|on(?= (?:windows|mac|linux|ubuntu|wsl)))|(?:this|the|our|my) (?:project|repo"
        r"|repository|codebase|team|app) (?:only |doesnt |does not )?uses?) "
        r"(?!(?:it|this|that|the|them|your) )",
    ),
    _cue(
        "what the project is",
        3,
        "project app site game monorepo prototype library",
        r" (?:this is|its just|it is just) an? (?!good|great|bad|new)(?:\w+ ){0,5}"
        r"(?:project|app|site|game|monorepo|prototype|library) ",
    ),
    _cue(
        "a flat ban",
        3,
        "allowed forbidden hardcode hardcoded hard modified changed edited touched",
        rf"\| no [^|]* allowed \||(?:\| no|{_DONT}(?: use)?(?: any)?) hard ?coded? "
        r"| (?:must|should) (?:not|never) be (?:changed|modified|edited|touched) ",
    ),
    _cue(
        "a liking",
        3,
        "prefer hate like want",
        r" i (?:\w+ly |always |much )?prefer (?!(?:the|this|that|it|option|previous) )"
        r"| i (?:hate|(?:dont |do not )?like) (?:it )?when you "
        r"| i (?:always|never|dont ever) want ",
    ),
    _cue(
        "said before",
        3,
        "told said stop quit",
        r" (?:i|ive|i have) (?:already |just )?(?:told you|said) (?:\w+ ){0,2}(?:\| )?"
        rf"(?:not to|never|always|{_DONT}|to (?:not|use|stop)|no) "
        rf"|{_ORDER}(?:stop|quit) (?:using|adding|asking|creating|writing|making|putting|saying"
        r"|apologi[sz]ing|committing|changing|suggesting|telling|assuming) ",
    ),
    _cue(
        "whenever the agent works",
        2,
        "when whenever before after time",
        r"(?:\||\b(?:and|also|please)) (?:when|whenever|before|after|(?:every|each|any) time) "
        r"(?:you \w+|\w{3,}ing) .*(?:\|| you| please| make sure| always| never| use| run) \w",
    ),
    _cue(
        "a must",
        2,
        "must should always never allowed all every",
        r" (?:(?<!there )must|must be no|(?:should|shall|to) (?:always|never|only ever)"
        r"|(?:is|are) (?:not|never) allowed|sure (?:\w+ ){1,5}always) "
        r"|\| (?:all|every) (?:\w+ ){1,4}(?:should|needs? to|have to|has to|go in|belongs?) ",
    ),
    _cue(
        "a ban",
        2,
        "dont not avoid no",
        rf"(?:{_ORDER}|\bwe )(?:{_DONT} (?:use|hard ?code|commit|push|mock|import|put|write|run|ask"
        r"|install|edit|create|add (?:any )?comments)|avoid) |\| no (?:more|inline) (?!errors?)"
        r"|\| no (?!errors?|changes?|output|logs?)(?:\w+ ){1,3}(?:in|inside|outside) "
        rf"| (?:i|we) {_DONT} want (?:any|you to) | we {_DONT} (?:have an?|do|care about) ",
    ),
    _cue(
        "this, not that",
        2,
        "use",
        rf"{_ORDER}(?:only )?use (?:\S+ ){{1,5}}(?:not|never|instead of|rather than|for (?:all"
        r"|every\w*)) |\| no (?:\| )?use (?!the|this|that)",
    ),
    _cue(
        "a mere order",
        1,
        "sure should use keep dont not",
        rf" (?:make sure|should) |{_ORDER}(?:use|keep|{_DONT}) ",
    ),
)
_HINTS = frozenset().union(*(cue.hints for cue in _CUES if cue.points > 1))

_EVERYWHERE = (
    r" (?:any ?where|every ?where|whatsoever|ever|any ?more|throughout|in general|in all cases"
    r"|at all times|all the time|consistently|(?:project|repo) wide|conventions?"
    r"|(?:in|for|on|across) (?:this|our|the whole|the entire) (?:project|repo\w*|code ?base)"
    r"|(?:all|every|any) (?:new|other) \w+) "
)
_PRACTICE = word_set(
    """abstraction alias annotation api architecture async backend bash branch bun cargo changelog
    ci class cli code codebase comment commit conda config console constant convention credential
    css database db dependency deploy directory doc docker docstring documentation emoji endpoint
    english env environment eslint export fixture folder framework function git hardcode hardcoded
    helper hook import indentation inline jest json library lint linter log logger logging logic
    merge migration mock module mypy naming npm npx package pip pnpm poetry powershell pr prettier
    print prod production push pytest python python3 query rebase refactor request ruff schema
    script secret semicolon server serializing shell sql sudo tailwind terminal test type typescript
    unittest uv variable venv vitest yarn"""
)
_SCREEN = word_set(
    """animation appear arrow axis background bar border bottom button card center centered chart
    checkbox click clicked col color colour column cursor dialog display displayed drag dropdown
    font footer graph height hidden hover icon image label legend menu modal padding page panel
    pixel plot popup row screen scroll select selected show shown sidebar slider title toggle
    tooltip top visible width"""
)
_FOR_NOW = (
    r" (?:for now|right now|this time|for this (?:one|task|change|step|fix|test|pr|session)|yet"
    r"|today|for the moment|at the moment|in this case|temporarily|just (?:tell|show|give|answer)"
    r"|any (?:code|changes|files?|thing)|anything|maybe|might|perhaps|i think|seems?|not sure) "
)
_QUESTION = (
    r"^\| (?:(?:ok|okay|so|and|but|also|hm+|\|) )*(?:why|how(?! many times)|what|which|where"
    r"|(?:is|are|does|did|do|can|could|should|would|will) (?:i|we|you|it|this|that|there|the)) "
)
_PAUSES = str.maketrans({**dict.fromkeys(",;:.!?()—–", " | "), **dict.fromkeys("'’*`"), "-": " "})
_QUOTED = r'"[^"]*"|“[^”]*”|(?<!\w)\'[^\']* [^\']*\'(?!\w)'
_INTERJECTIONS = r"(?i)^(?:(?:no+|nope|yes|ok|okay|wait|ugh|again)[,.:!]+ |(?:also|and|but),? )+"
_POINTS_BACK = r" (?:do|did|doing|use|using|like|follow) (?:this|that|it|these|those|them) "
# Words that any instruction may have, whatever it is about.
CUE_WORDS = word_set(
    """forward forwards going moving future next time remember mind keep forget fyi rule make sure
    stop told said prefer use using used want need instead rather avoid way well thanks ok okay
    project repo repository codebase user anywhere everywhere like"""
)


def lasting_statements(prompt: str) -> list[str]:
    """Give, in the writer's own words, each sentence that should hold in later sessions too.

    One that holds a credential is left out.
    """
    ends = prompt[:_SEARCHED], prompt[_SEARCHED:][-_SEARCHED:]
    if _HINTS.isdisjoint(_plain(" ".join(ends)).split()):
        return []
    from memroute.text.capture.typed import sentences_of, typed_text
    from memroute.text.credentials import mask

    typed = typed_text(prompt)
    if not any(map(_lasts, sentences_of(typed))):
        return []
    sentences = sentences_of(mask(typed))
    found = (_with_context(sentences, at) for at, one in enumerate(sentences) if _lasts(one))
    return [*dict.fromkeys(text for text in found if _says_something(text))]


def _plain(sentence: str) -> str:
    """Spell a sentence as the patterns expect it."""
    spaced = f"{sentence} ".lower().replace(" - ", " | ").replace("e.g.", "eg")
    spaced = spaced.replace(". ", " | ").replace(".", "_")  # a file's name is one word
    return f"| {' '.join(spaced.translate(_PAUSES).split()).rstrip('| ')} | "


def _lasts(sentence: str) -> bool:
    if len(sentence) > _LONGEST:
        return False
    is_quoting = any(sign in sentence for sign in "\"“'")
    line = _plain(re.sub(_QUOTED, "quoted", sentence) if is_quoting else sentence)
    words = set(line.split())
    cues = (cue for cue in _CUES if not cue.hints.isdisjoint(words))
    points = next((cue.points for cue in cues if re.search(cue.pattern, line)), 0)
    if not points:
        return False
    words |= {word.removesuffix("s") for word in words}
    points += "`" in sentence or not _PRACTICE.isdisjoint(words)
    points += bool(re.search(_EVERYWHERE, line))
    points -= not _SCREEN.isdisjoint(words)
    points -= 2 * bool(re.search(_FOR_NOW, line))
    points -= 2 * bool(sentence.endswith("?") or re.search(_QUESTION, line))
    return points >= _ENOUGH


def _with_context(sentences: list[str], at: int) -> str:
    """Add the neighbour that a sentence such as "Never do that again" or "From now on:" needs."""
    text = sentences[at]
    if text.endswith(":"):
        text = " ".join(sentences[at : at + 2])
    elif at and (re.search(_POINTS_BACK, _plain(text)) or not _says_something(text)):
        text = f"{sentences[at - 1][:_LONGEST]} {text}"
    return re.sub(_INTERJECTIONS, "", text)


def _says_something(text: str) -> bool:
    words = set(_plain(text).split()) - GRAMMAR_WORDS - CUE_WORDS - {"|"}
    return bool(words) and "[masked " not in text
