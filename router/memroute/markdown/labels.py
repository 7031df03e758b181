"""What the labels and headings in other people's memory files mean."""

import re
from functools import lru_cache


def _names(text: str) -> frozenset[str]:
    return frozenset(name.strip() for name in text.split(","))


# Fields that explain what stands before them, and so never begin a memory.
FOLLOWERS = _names(
    """why, why it matters, why not, how, how to apply, reason, reasons, reasoning, rationale,
    cause, root cause, fix, the fix, solution, resolution, workaround, prevention, correct approach,
    consequence, consequences, implications, implications/details, impact, result, outcome,
    alternatives, alternatives considered, considered options, options considered, trade-offs,
    tradeoffs, what went wrong, example, takeaway, evidence, implementation details,
    理由, 原因, 対策, 解決策, 解决方案, 解决, 結果, 结果, 影响, 影響, 決定理由, 選択肢,
    이유, 원인, 해결, 결과, perché, impatto, motivo, causa, solución, grund, ursache, lösung,
    raison, pourquoi, причина, решение, обоснование"""
)
FIELDS = FOLLOWERS | _names(
    """decision, decision outcome, decision drivers, context, context and problem statement,
    background, problem, issue, symptom, symptoms, error, mistake, what happened, pattern, rule,
    lesson, status, date, deciders, options, 決定, 决定, 决策, 背景, 問題, 问题, 症状, 状态, 状態,
    日付, 日期, 결정, 맥락, 문제, 증상, 상태, 날짜, data, decisione, contesto, decisión, contexto,
    problema, fecha, entscheidung, kontext, datum, décision, contexte, problème, контекст,
    проблема, дата"""
)
# The field that a reader with room for only one would want.
CONCLUSIONS = _names(
    """decision, decision outcome, rule, lesson, takeaway, fix, the fix, solution, correct approach,
    決定, 决定, 解決策, 解决方案, 결정, decisione, decisión, entscheidung, décision, решение"""
)
# Headings that would add nothing in front of an entry's own words.
EMPTY_HEADINGS = CONCLUSIONS | _names("observations, notes, overview, summary, misc, other, memory")
DATE_LABELS = _names(
    """date, dated, created, added, decided, started, since,
    日付, 日期, 날짜, data, fecha, datum, дата"""
)

_LABEL = re.compile(
    r"[\s>]*(?:[-*+]\s+)?(?:(\*\*|__)([^*_`\n]{1,40}?)(?:[:：]\1|\1\s*[:：])"
    r"|([^\W\d][\w /-]{0,30})(?::(?:\s|$)|：))"
)
_DONE = re.compile(
    r"(?:what'?s (?:been )?|what (?:is|was|we) |recent(?:ly)? |last |already )?"
    r"(?:done|completed?|shipped|finished|resolved|closed|fixed|erledigt|terminée?s?|fait"
    r"|complet[aé][dt]?[aeio]s?|fatto|hecho|conclu[ií]d[oa]s?|готово|сделано|(?:вы|за)\w+ен\w*)"
    r"(?: (?:tasks?|items?|work|features?|issues?|bugs?|blockers?|milestones?|задачи|today"
    r"|yesterday|recently|so far|this \w+|last \w+|(?:in|on) .*))?"
    r"|(?:已完成|已解决|完了|完成|완료).{0,6}(?<!条件|定義|标准|조건)"
)
_WORK = re.compile(
    r"(?:\S+ ){0,2}(?:to[ -]?dos?|tasks|next|block(?:ed|ers?)|in progress|wip|pending|backlog|doing"
    r"|focus|open (?:work|items|issues|threads)|remaining|waiting|upcoming|planned)\b"
    r"|.{0,4}(?:待|未完|进行中|進行中|次の|下一步|할 일|진행)|текущие задачи|следующие"
)
_REFERENCE = re.compile(
    r"\b(?:decisions?|notes?|links?|context|references?|status|limitations?|changes|summary"
    r"|overview|background|log|history|resources)\b"
)
_CHECKLIST = re.compile(r"check ?list|definition of done|template|チェックリスト|체크리스트|清单")
_TEMPLATE = re.compile(r"\btemplate$|^template\b")


@lru_cache(maxsize=1024)
def plain(title: str) -> str:
    """Strip a heading or label of its case, emphasis, numbering, emoji and remarks in brackets."""
    title = re.sub(r"\([^()]*\)|[*_`]", "", title[:200].casefold()).replace("’", "'")
    return re.sub(r"^[\W\d]+|[\W\d]+$", "", " ".join(title.split()))


def field_label(line: str) -> tuple[str, bool] | None:
    """Return the label of a line such as `**Cause:** …` or `- Fix: …`, and whether it is bold."""
    match = (":" in line or "：" in line) and _LABEL.match(line)
    return (plain(match[2] or match[3]), bool(match[1])) if match else None


def says_done(title: str) -> bool:
    return _DONE.fullmatch(plain(title)) is not None


def says_work(title: str) -> bool:
    return _WORK.match(plain(title)) is not None


def says_reference(title: str) -> bool:
    return _REFERENCE.search(title.casefold()) is not None and not says_work(title)


def says_checklist(title: str) -> bool:
    return _CHECKLIST.search(title.casefold()) is not None


@lru_cache(maxsize=1024)
def says_template(title: str) -> bool:
    return _TEMPLATE.search(plain(title)) is not None
