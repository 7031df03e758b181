"""The constants whose present value a text states, as in "`MAX_RETRIES` is 3"."""

import re

from memroute.text.constants.values import is_unit, value_of
from memroute.text.wordlists import word_set

_MAX_CHARACTERS = 5000
_MOST = 8
_FILE = r"`?[\w./@-]*\.\w+`?"
_STATEMENT = (
    r"(?<![\w./$@-])(?P<name>[A-Za-z_][\w.-]{2,80}+)(?P<closed>[`*]*+)"
    rf"(?: (?:constant|setting|option|variable|value))?(?: (?:in|from) {_FILE}| \({_FILE}\))?"
    r"(?:(?P<sign> ?:?= ?|: )| (?:is (?:now |currently |still )?(?:set to |fixed at )?"
    r"|(?:set|defaults) to |equals |(?P<to>to )))\**+"
    r"""(?:(?P<quote>`["']|["'`])(?P<quoted>[^"'`]{1,80})["'`]"""
    r"|(?P<bare>-?\w(?:[\w%-]|[.,:/](?=\w))*+)(?: (?P<unit>[A-Za-z%]+)\b)?)"
)
_CODE_SHAPED = r"[a-z][A-Z]|[A-Za-z\d]_[A-Za-z]|^[A-Z][A-Z\d]{2,}$"
# Earlier in its sentence, these make a value a past, a wished or a possible one.
_NOT_NOW = (
    r"(?i)\b(?:was|were|had|used to|before|previously|formerly|originally|until|old|earlier|tried"
    r"|if|when|whenever|unless|once|while|e\.g|example|such as|like|say|suppose|assume|todo|will"
    r"|would|should|could|propos\w+|plan\w*|want\w*)\b"
)
# Earlier in its clause, these make it an order, a bound, or another thing's value.
_NOT_ITS_OWN = (
    r"(?i)\b(?:set|sets|setting|use|using|with|without|run|pass|passing|export|try|add|never|not"
    r"|don't|avoid|change|raise|lower|bump|override|overrides|ensure|sure|check|verify|of|for"
    r"|max|maximum|min|minimum|limit|cap|recommended|upstream)\b"
)
_ELSEWHERE = (
    r"(?i)\b(?:prod|production|staging|dev|development|tests?|testing|ci|local|locally|debug"
    r"|windows|macos|linux|mobile|if|when|unless|during|otherwise)\b"
)
_GOES_ON = (
    r"(?i)\s*(?:[-+*/×x^<>~–]\s*[\d(A-Z`]|\+|(?:or|to|through|and) -?\d|or\b|at (?:most|least)\b"
    r"|(?:max|maximum|min|minimum|more|less|fewer|higher|lower|above|below|over|under|plus|minus"
    r"|larger|smaller|longer|shorter|(?:characters|chars|digits) long|times (?:the|as|that|[`A-Z]))"
    r"\b|\d)"
)
_AFTER_A_SIGN = r"(?i)\s*(?:$|[.,;:()|—]|- |(?:in|because|since|so|and|but|now|by default)\b)"
_TYPES = word_set(
    """str string int integer float number bool boolean none null nil undefined optional required
    any object list dict array const static final public private readonly async"""
)


def stated_constants(prose: str) -> list[tuple[str, str]]:
    """List each name with the spelling of its value. A name with two values is left out."""
    found: dict[str, set[str | None]] = {}
    text = " ".join(prose[:_MAX_CHARACTERS].replace("\n-", ". -").split())
    if re.search(r"[a-z][A-Z]|_|`|[A-Z]{3}", text):
        for sentence in re.split(r"(?<=[.!?])(?<!e\.g\.) ", text):
            for match in re.finditer(_STATEMENT, sentence):
                if _is_a_name(match):
                    value = _value(match) if _is_said_of_today(match) else None
                    found.setdefault(match["name"], set()).add(value)
    single = {name: values - {None} for name, values in found.items()}
    pairs = [(name, str(*values)) for name, values in single.items() if len(values) == 1]
    return pairs[:_MOST]


def _is_a_name(match: re.Match[str]) -> bool:
    is_code = match.string.endswith("`", 0, match.start())
    return is_code or bool(re.search(_CODE_SHAPED, match["name"]))


def _value(match: re.Match[str]) -> str | None:
    """Give the value, unless it is a word of the sentence, a type or another name."""
    text = match["quoted"] or match["bare"]
    if match["unit"] and is_unit(match["unit"]):
        text = f"{text} {match['unit']}"
    if value_of(text).number is not None or text.lower() in ("true", "false"):
        return text
    if match["quote"] and match["quote"] != "`":
        return text
    is_code = re.search(r"[\s(\[<{|$*]|[a-z][A-Z]|^[A-Z]\w*_|^\w+\.[A-Za-z]\w*$|::", text)
    if is_code or text.lower() in _TYPES or match["sign"] == ": ":
        return None
    is_marked = match["quote"] or match["sign"] or re.search(r"[A-Za-z].*\d|\d\.\d+\.\d", text)
    return text if is_marked else None


def _is_said_of_today(match: re.Match[str]) -> bool:
    sentence = match.string
    end = match.end("bare") if match["unit"] and not is_unit(match["unit"]) else match.end()
    before, after = sentence[: match.start()], sentence[end:].lstrip("`*\"'")
    before = re.sub(r"`[^`]*`|\S+\.\w+", "_", before)
    clause = re.split(r"[,;:(—]| and | but | because | since | so ", before)[-1]
    we_set = re.search(r"(?i)\bwe(?:'ve| have)? (?:set|keep|use) [`*]*$", clause)
    if match["to"] and not we_set:
        return False
    if re.search(_NOT_NOW, before) or (re.search(_NOT_ITS_OWN, clause) and not we_set):
        return False
    rest = re.split(r"[;(—]|\b(?:because|since|so)\b", re.sub(r"`[^`]*`|\S+\.\w+", "_", after))[0]
    if re.match(_GOES_ON, after) or re.search(_ELSEWHERE, f"{before} {rest}"):
        return False
    return not match["sign"] or bool(re.match(_AFTER_A_SIGN, after))
