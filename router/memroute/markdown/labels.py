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
# Words that don't say what a heading is about.
EMPTY_WORDS = EMPTY_HEADINGS | _names(
    """a, an, the, and, or, of, to, for, in, on, with, is, are, s, this, these, our, your, we, you,
    following, below, here, md, mdc, claude, agents, gemini, copilot, cursor, ai, agent, assistant,
    note, important, critical, key, core, general, common, basic, main, additional, miscellaneous,
    rules, guide, guides, guideline, guidelines, guidance, instructions, convention, conventions,
    principles, standards, best, practices, tips, reminders, details, information, info, quick,
    reference, introduction, project, repository, repo, development, code, coding, quality, steps,
    step, procedure, do, dos, don, ts, format, usage, what, picked, chose, chosen"""
)
GOOD_MARKS = ("✅", "✔", "✓", "👍")
EMPTY_BOXES = ("⬜", "☐", "🔲", "◻", "□", "⏳", "🚧", ":white_large_square:")
BAD_MARKS = ("❌", "✗", "✘", "✖", "🚫", "⛔", "👎")
DATE_LABELS = _names(
    """date, dated, created, added, decided, started, since,
    日付, 日期, 날짜, data, fecha, datum, дата"""
)
STATUS_LABELS = _names(
    """status, state, current status, decision status, adr status, statut, estado, stato, статус,
    状态, 状態, ステータス, 상태"""
)
RECORD_DETAILS = (
    DATE_LABELS
    | STATUS_LABELS
    | _names(
        """deciders, decision-makers, decision makers, author, authors, owner, consulted, informed,
        supersedes, superseded by, tags, technical story"""
    )
)
DECISIONS = _names(
    """decision, decision outcome, 決定, 决定, 决策, 결정,
    decisione, decisión, entscheidung, décision"""
)

_BOLD_LABEL = r"\*\*[^*:\n]{1,40}(?::\*\*|\*\*:)"
_BOLD_FIELDS = re.compile(rf"(?m)^{_BOLD_LABEL}.*(?:\n(?:\w|\*\*|\[).*)*")
_NEXT_FIELD = re.compile(rf" (?={_BOLD_LABEL})")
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
_STATEMENT = re.compile(
    r"\b(?:always|never|must|should|don't|do not|use|prefer|avoid|is|are)\b.* \S+ \S|[.。!]$", re.I
)
_BAN = re.compile(
    r"\b(?:never|(?:do|must|shall|should|may|can|will) ?not|(?:do|must|should|ca|wo)n'?ts?|avoid\w*"
    r"|not (?:to|allowed|permitted|ok|okay|acceptable|supported|recommended|in scope)|refrain"
    r"|forbid\w*|prohibit\w*|banned|bans|disallow\w*|discouraged|unsupported|unacceptable|taboos?"
    r"|off[ -]limits|no[ -](?:go|no)s?|under no|(?:deny|block|black) ?list\w*|out[ -]of[ -]scope"
    r"|non[ -]?goals?|anti[ -]?patterns?|mistakes|pitfalls|smells|red flags|violations"
    r"|niemals|verboten|vermeiden|jamais|interdit\w*|éviter|nunca|prohibido|proibido|evitar"
    r"|vietato|нельзя|никогда|запрещ\w+)\b"
    r"|^(?:bad|wrong|incorrect|poor|no|not|stop)\b|\((?:bad|wrong|incorrect)\)|\b(?:bad|wrong|not)$"
    r"|禁止|严禁|不要|不得|避免|してはいけ|しないこと|やらない|アンチパターン|금지|하지 ?말"
)
_BARE_BAN = re.compile(
    r"(?:(?:what|things?|you|strictly|absolutely) )*"
    r"(?:never|do not|don'?ts?|must not|not to do|(?:to )?avoid|forbidden|prohibited)"
    r"(?: (?:do|this|these|ever|the following|actions))*"
)
_GOOD = re.compile(
    r"(?:(?:do|use) (?:this )?)?instead|do'?s?|do this|always|must(?: do)?|allowed|permitted"
    r"|exceptions?|(?:good|correct|right|better|preferred|recommended)"
    r"(?: (?:examples?|way|approach|usage))?"
)
_BOTH_SIDES = re.compile(r"\b(?:do'?s?|good|always|patterns|practices) ?(?:and|&|/|vs\.?|or) ")
_CONDITION = re.compile(
    r"\b(?:when(?:ever)?|if|unless|only|before|after|until|while|during|except|without|optional"
    r"|ask first|(?:requires?|needs?) (?:\w+ )?(?:approval|confirmation|permission))\b"
    r"|^(?:for|in|on|once|to) |^\w{2,}ing (?:an?|the|new|to|on|with) |場合|とき|时$"
)
_OPTIONS = (
    r"\b(?:alternatives|considered|rejected|declined|discarded|ruled out|abandoned|why not"
    r"|not (?:chosen|selected|taken|adopted|pursued)|(?:other|evaluated) (?:options|approaches)"
    r"|options (?:evaluated|explored)|decided against|(?:did ?n[o']t|not) (?:pick|choose))\b"
    r"|^(?:pros and cons|options?$|(?:option|alternative) \w\b)|選択肢|代替案|备选|대안"
)
_NOT_CURRENT = re.compile(
    rf"{_OPTIONS}|\b(?:alternative|deprecated|obsolete|legacy|outdated|super[sc]eded|retired|removed"
    r"|resolved|solved|no longer|former(?:ly)?|archived?|historical|dropped|withdrawn|amended"
    r"|replaced|reverted|cancell?ed|discontinued|out of date|not (?:\w+ ){1,2}any ?more|used to"
    r"|won'?t ?fix|planned|proposed|future|roadmap|ideas|wishlist|experimental)\b"
    r"|^(?:old|past|previous(?:ly)?|options?|history|(?:fixed|closed)(?= in\b| \w+s$))\b"
    r"|\((?:old|fixed|closed|done)\b(?!-)"
)
_DECISION_LOG = re.compile(
    r"(?:^|/)[\w.-]*(?<![a-z])(?:adrs?|decisions|decision[-_]?(?:log|records?)|rfcs)(?:/|\.md$)"
    r"|(?:^|/)\W*(?:adr|rfc|decision)[-_ #]*\d|^\W*(?:\w+ )?(?:decisions|decision log)$",
    re.I,
)
_PLAN = re.compile(
    r"(?<!test )(?<!test[-_])(?<![a-z])(?:plans?|roadmap|milestones?)(?![a-z])"
    r"|^\W*(?:phase|sprint|stage|week|iteration) \d"
)
_AREA = re.compile(
    r"\b(?:python|rust|golang|(?-i:Go)|java|kotlin|swift|ruby|php|scala|elixir|dart|lua|(?-i:C)"
    r"|typescript|javascript|sql|bash|shell|powershell|s?css|html|terraform|react|vue|svelte"
    r"|front[ -]?end|back[ -]?end|mobile|ios|android|windows|macos|linux|production|staging)\b[+#]*"
    r"|(?<=`)[\w.*-]+/[^`\s]*|(?<![\w/])(?:packages|apps|src|crates|services)/[\w./-]+",
    re.I,
)
_OVER = "deprecated|obsolete|superseded|retired|outdated|withdrawn|revoked"
_PAST = re.compile(
    rf"{_OVER}|archived?|no longer \w+|(?:old|former|previous) (?:way|approach|process|rules|setup)"
)
_RULINGS = "rules|decisions|adrs|conventions|guidelines|instructions|notes|entries"
_RETIRED = re.compile(
    rf"(?:{_OVER}) (?:{_RULINGS})"
    rf"|(?:(?:{_RULINGS}) (?:that )?)?no longer (?:appl\w+|valid|true|relevant|in (?:force|effect))"
)
_TEMPLATE = re.compile(r"\btemplate$|^template\b")
_BLANK_FORM = re.compile(
    r"(?:(?:new|entry|decision|adr|lesson|record|log|note|memory|session|task|bug) )*template"
    r"(?: for (?:new|future) .*)?|yyyy-mm-dd\b.*"
)


@lru_cache(maxsize=1024)
def plain(title: str) -> str:
    """Strip a heading or label of its case, emphasis, numbering, emoji and remarks in brackets."""
    title = re.sub(r"\([^()]*\)|[*_`]", "", title[:200].casefold()).replace("’", "'")
    return re.sub(r"^[\W\d]+|[\W\d]+$", "", " ".join(title.split()))


def field_label(line: str) -> tuple[str, bool] | None:
    """Return the label of a line such as `**Cause:** …` or `- Fix: …`, and whether it is bold."""
    match = (":" in line or "：" in line) and _LABEL.match(line)
    return (plain(match[2] or match[3]), bool(match[1])) if match else None


def fields_apart(text: str) -> str:
    """Put each bold field on a line of its own again, where a formatter has run them together."""
    if text.count("**") < 4:
        return text
    return _BOLD_FIELDS.sub(lambda fields: _NEXT_FIELD.sub("\n", " ".join(fields[0].split())), text)


def says_done(title: str) -> bool:
    return _DONE.fullmatch(plain(title)) is not None


def says_work(title: str) -> bool:
    return _WORK.match(plain(title)) is not None


def says_reference(title: str) -> bool:
    return _REFERENCE.search(title.casefold()) is not None and not says_work(title)


def says_checklist(title: str) -> bool:
    return _CHECKLIST.search(title.casefold()) is not None


@lru_cache(maxsize=1024)
def says_options(title: str) -> bool:
    """Tell whether a heading stands over options that were weighed, and may have lost."""
    return re.search(_OPTIONS, _lowered(title)) is not None


@lru_cache(maxsize=1024)
def says_decisions(name: str) -> bool:
    """Tell whether a heading or a path is that of a decision record, or of a log of them."""
    return _DECISION_LOG.search(name[:300]) is not None


def is_record_form(file: str) -> bool:
    """Tell whether a file is the template of a folder of decision records."""
    name = file.rpartition("/")[2]
    return says_decisions(file) and bool(re.fullmatch(r"(?i)(?:adr|[\dx_.-])*template\.md", name))


def has_decision_field(text: str) -> bool:
    lines = text.split("\n", 200)[:200]
    names = (plain(s) if s[:1] == "#" else (field_label(s) or ("",))[0] for s in lines)
    return not DECISIONS.isdisjoint(names)


def says_plan(name: str) -> bool:
    return _PLAN.search(name.casefold()) is not None and not says_checklist(name)


@lru_cache(maxsize=1024)
def says_over(title: str) -> bool:
    """Tell whether a heading says no more than that what stands under it is past."""
    return _PAST.fullmatch(plain(title)) is not None or says_done(title)


@lru_cache(maxsize=1024)
def says_retired(title: str) -> bool:
    """Tell whether a heading ends the rules under it, as "Deprecated APIs" does not."""
    return _RETIRED.fullmatch(plain(title)) is not None


@lru_cache(maxsize=1024)
def says_blank_form(title: str) -> bool:
    """Tell whether a heading stands over the form that a log's entries are copied from."""
    return _BLANK_FORM.fullmatch(plain(title)) is not None


@lru_cache(maxsize=1024)
def says_template(title: str) -> bool:
    return _TEMPLATE.search(plain(title)) is not None


def is_statement(title: str) -> bool:
    """Tell whether a heading is a sentence that says something, and no mere label."""
    return _STATEMENT.search(title) is not None


def _lowered(title: str) -> str:
    """Simplify a heading as `plain` does, but keep its remarks in brackets and leave out code."""
    title = re.sub(r"`[^`]*`", "code", title[:1000].casefold()).replace("’", "'")
    return re.sub(r"^[\W\d]+|[\s:.!]+$", "", re.sub(r"[*_]", "", title))


@lru_cache(maxsize=1024)
def says_ban(title: str) -> bool:
    """Tell whether what stands under a heading is what one must not do."""
    if _BOTH_SIDES.search(_lowered(title)):
        return False
    return any(mark in title for mark in BAD_MARKS) or _BAN.search(_lowered(title)) is not None


def is_bare_ban(title: str) -> bool:
    """Tell whether a heading says "never" and nothing more."""
    return _BARE_BAN.fullmatch(plain(title)) is not None


@lru_cache(maxsize=1024)
def says_good(title: str) -> bool:
    return _GOOD.fullmatch(plain(title)) is not None or title.lstrip("* ").startswith(GOOD_MARKS)


def is_verdict(title: str) -> bool:
    return says_ban(title) or says_good(title)


@lru_cache(maxsize=1024)
def says_condition(title: str) -> bool:
    return _CONDITION.search(_lowered(title)) is not None


@lru_cache(maxsize=1024)
def says_not_current(title: str) -> bool:
    """Tell whether a heading is about the past, the future, or options that may have lost."""
    return _NOT_CURRENT.search(_lowered(title)) is not None or says_done(title)


@lru_cache(maxsize=1024)
def area(title: str) -> str:
    """Return the language, platform or folder that a heading names, if any."""
    match = _AREA.search(title[:200])
    return match[0] if match else ""


def changes_meaning(title: str) -> bool:
    return says_ban(title) or says_condition(title) or says_not_current(title)
