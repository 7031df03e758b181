"""The ways in which people say that something is meant to last, the clearest first.

They are matched against a sentence in lower case, with single spaces, no apostrophes, and "|" at
each end and each pause.
"""

from memroute.text.wordlists import word_set


class Cue:
    """One way. Its pattern is compiled only once a sentence has one of its `hints`."""

    def __init__(self, name: str, points: int, hints: str, pattern: str) -> None:
        self.name = name
        self.points = points
        self.hints = [f" {hint} " for hint in word_set(hints)]
        self.pattern = pattern


# Where an order can start, and where a statement can.
_ORDER = (
    r"(?:\||\b(?:and|but|so|also|please|pls|just|no|sure to|remember to|you to|told you)"
    r"|\b(?:you|we) (?:should|must|need to|have to)) "
)
_CLAUSE = r"(?:\||\b(?:and|but|no|since|because|as|here|repo|project|(?<!is )that)) "
_BASE_VERB = r"(?!(?:mind|the|an?|been|more|less|\d+|\w+[^eb]ed|\w+[^su]s|\w{3,}ing|\|) )\w+ "
_DONT = r"(?:dont|do not)"


def _phrases(name: str, points: int, listing: str) -> Cue:
    """Make a cue that is one of these phrases, wherever it stands."""
    return Cue(name, points, listing, "")


CUES = (
    _phrases(
        "from now on",
        5,
        """from_now_on from_here_on going_forward going_forwards moving_forward henceforth
        for_future_reference in_all_future for_all_future for_any_future in_future_sessions
        ab_jetzt ab_sofort von_jetzt_an künftig désormais dorénavant a_partir_de_ahora
        de_ahora_en_adelante a_partir_de_agora de_agora_em_diante dora_in_poi отныне впредь""",
    ),
    _phrases("out of patience", 6, "many_times_do_i many_times_have_i many_times_must_i"),
    Cue(
        "next time",
        4,
        "future next_time",
        r"(?:\| (?:and |but |so )?|sure )(?:in (?:the )?future|for the future|(?:for )?next time) "
        r"(?!(?:\| )?(?:i|ill|im|id|we|well|it|this|users?|\w+[^sy]s) (?!should|must))"
        rf"|{_ORDER}(?:use|do|dont|avoid|ask|follow|remember|keep) [^|]*"
        r"(?:in (?:the )?future|next time) ",
    ),
    Cue("never again", 4, "never ever that_again this_again", rf"(?:never|{_DONT}) [^|]* again "),
    Cue(
        "asks to remember",
        4,
        "remember in_mind forget",
        rf"{_ORDER}(?:remember (?!(?:to|wh\w+|how|if|both|all|back|the|our) )"
        rf"|(?:keep|bear) in mind |{_DONT} forget (?:that|we|i) )",
    ),
    _phrases(
        "calls it a rule",
        4,
        """fyi for_the_record as_a_rule as_a_general_rule by_convention our_convention_is
        our_rule_is our_policy_is the_rule_is_| a_rule_that a_rule_to rule_of_thumb""",
    ),
    Cue(
        "always or never use",
        4,
        "always_use never_use ever_use",
        rf"(?:{_ORDER}|\bshould )(?:always|never|{_DONT} ever) use ",
    ),
    Cue(
        "a liking",
        4,
        "prefer when_you always_want never_want ever_want always_like",
        rf" i (?:\w+ly |always |much |{_DONT} )?prefer (?!(?:the|this|that|it|option|previous) )"
        rf"| i (?:hate|(?:{_DONT} )?like) (?:it )?when you "
        r"| i (?:always|never|dont ever) (?:want|like) ",
    ),
    Cue(
        "always or never, as an order",
        3,
        "always never ever",
        rf"{_ORDER}(?!(?<=but )never (?:read|set|run|hit) )(?:always|never|{_DONT} ever) "
        rf"{_BASE_VERB}|\w \| always \| ",
    ),
    Cue(
        "our way",
        3,
        "|_we and_we but_we no_we since_we because_we as_we here_we repo_we project_we that_we",
        rf"{_CLAUSE}we (?:\w{{3,}}ly |just )?(?:always |never "
        r"|(?:have )?(?:switched|moved|migrated) (?:to|from) "
        rf"|(?:only |{_DONT} |no longer )?(?:use|follow|deploy|support|allow|prefer) )",
    ),
    Cue(
        "what is in use",
        3,
        """i_use always_use never_use only_use dont_use not_use uses im_using am_using were_using
        are_using not_using im_on am_on were_on""",
        rf"{_CLAUSE}(?:i (?:always |never |only |{_DONT} )?use|(?:im|i am|were|we are) (?:not )?"
        r"(?:using|on(?= (?:windows|mac|linux|ubuntu|wsl)))|(?:this|the|our|my) (?:project|repo"
        r"|repository|codebase|team|app) (?:only |does not )?uses?) "
        r"(?!(?:it|this|that|the|them|your) )",
    ),
    Cue(
        "what the project is",
        3,
        "this_is_a this_is_an just_a just_an",
        r" (?:this is|its just|it is just) an? (?!good|great|bad|new)(?:\w+ ){0,5}"
        r"(?:project|app|site|game|monorepo|prototype|library) ",
    ),
    Cue(
        "a flat ban",
        3,
        "allowed hardcode hardcoded hardcoding hard must_not_be never_be never_get never_gets",
        r"\| no [^|]* allowed \||\b(?:no|not|nothing|never|dont|shouldnt|avoid) (?:\w+ ){0,2}"
        r"hard ?cod| (?:must not|never) (?:be|gets?) (?:\w+ly )?"
        r"(?:changed|modified|edited|touched|deleted|committed|used) ",
    ),
    Cue(
        "a sweeping ban",
        3,
        "at_all anything any ever",
        rf" (?:should not|shouldnt|must not|should be no|(?:i|we) {_DONT} (?:want|like)) "
        r"(?:\w+ ){0,8}(?:at all|anything|any|ever) ",
    ),
    Cue(
        "what we or the agent must not",
        3,
        "should_not shouldnt should_never must_not must_never supposed_to allowed_to",
        r" (?:you|we) (?:should not|shouldnt|must not|are not (?:supposed|allowed) to) "
        r"(?!(?:have|need|get|see|be able) )| youre not (?:supposed|allowed) to ",
    ),
    Cue(
        "a maxim",
        3,
        "always never",
        r" (?:is|are|its) (?:\w+ )?(?:always|never) (?:worth|better|best|preferred|acceptable|ok"
        r"|okay|allowed|the (?:answer|solution|way)|an? (?:good|bad|option)) ",
    ),
    _phrases(
        "a fact or a decision to know",
        3,
        """|_note_that also_note_that please_note for_context so_you_know you_have_access_to
        we_decided weve_decided we_have_decided we_agreed dont_plan_to not_planning_to
        preferred_approach preferred_pattern preferred_way we_call_it we_call_them""",
    ),
    Cue(
        "not to be used",
        3,
        "dont_use not_use to_use only_use",
        rf"{_ORDER}(?:{_DONT}|only) use (?!(?:it|this|that|the|them|those|these) )"
        rf"| (?:i|we) {_DONT} want (?:you )?to use (?!(?:it|this|that|the|them) )",
    ),
    _phrases("a word's meaning", 3, "when_i_say whenever_i_say whenever_i_ask when_i_ask_you"),
    Cue(
        "said before",
        3,
        "told_you i_said already_said",
        r" (?:i|ive|i have) (?:already |just )?(?:told you|said) (?:\w+ ){0,2}(?:\| )?"
        rf"(?:not to|never|always|{_DONT}|to (?:not|use|stop)|no) ",
    ),
    Cue(
        "a habit to stop",
        3,
        "stop quit you_keep",
        rf"(?:{_ORDER}(?:stop|quit)|\| you keep) (?:using|adding|asking|creating|writing|making"
        r"|putting|apologi[sz]ing|committing|changing|suggesting|telling|assuming|running) ",
    ),
    Cue(
        "whenever the agent works",
        2,
        "|_when whenever |_before |_after time_you",
        r"\| (?:and |also )?(?:when|whenever|before|after|(?:every|each|any) time) "
        r"(?:you \w+|\w{3,}ing) .*(?:\|| you| please| make sure| always| never| use| run) \w",
    ),
    Cue(
        "a must",
        2,
        "must always never allowed |_all |_every should_only should_be_no should_be_only",
        r" (?:(?<!there )must|(?:must|should) (?:only be|be no|be only)"
        r"|(?:should|shall|to) (?:always|never)"
        r"|(?:is|are) (?:not|never) allowed|sure (?:\w+ ){1,5}always) "
        r"|\| (?:all|every) (?:\w+ ){1,4}(?:should|needs? to|have to|has to|go in|belongs?) ",
    ),
    Cue(
        "a ban",
        2,
        "dont do_not avoid |_no",
        rf"(?:{_ORDER}|\| we )(?:{_DONT} (?:use|commit|push|mock|import|put|write|run|ask|install"
        r"|edit|create|add (?:any )?comments)|avoid) |\| no (?:more|inline) (?!errors?)"
        r"|\| no (?!errors?|changes?|output|logs?)(?:\w+ ){1,3}(?:in|inside|outside) "
        rf"| (?:i|we) {_DONT} want (?:any|you to) | we {_DONT} (?:have an?|do|care about) ",
    ),
    Cue(
        "this, not that",
        2,
        "use",
        rf"{_ORDER}(?:only )?use (?:\S+ ){{1,5}}(?:not|never|instead of|rather than|for (?:all"
        r"|every\w*)) |\| no (?:\| )?use (?!the|this|that)",
    ),
    _phrases(
        "an aside, or advice",
        2,
        """btw by_the_way is_deprecated are_deprecated auto_generated lives_in live_in
        stick_to stick_with should_use id_rather would_rather id_prefer would_prefer |_prefer""",
    ),
    _phrases("a mere order", 1, "make_sure should |_use please_use |_keep |_dont |_do_not"),
)

EVERYWHERE = word_set(
    """anywhere any_where everywhere every_where whatsoever ever anymore any_more throughout
    in_general in_all_cases at_all_times all_the_time consistently project_wide repo_wide convention
    conventions this_project this_repo this_repository this_codebase whole_project entire_project
    whole_codebase entire_codebase all_new every_new any_new all_other
    whenever_possible where_possible wherever_possible across_the site_wide globally
    at_all typically generally usually universally per_file source_of_truth"""
)
FOR_NOW = word_set(
    """for_now right_now this_time for_this_one this_task this_change this_step this_fix this_pr
    this_session yet today for_the_moment at_the_moment in_this_case temporarily just_tell just_show
    just_give just_answer any_code any_changes any_file any_files do_anything change_anything
    maybe might perhaps i_think seem seems not_sure"""
)
# Words for how the work is done, and for what the product shows.
PRACTICE = word_set(
    """abstraction alias annotation api architecture async backend bash branch bun cargo changelog
    ci class cli code codebase comment commit conda config console constant convention credential
    css database db dependency dependencies deploy directory doc docker docstring documentation
    emoji endpoint english env environment eslint export fixture folder framework function git
    hardcode hardcoded helper hook import indentation inline jest json library lint linter log
    logger logging logic merge migration mock module mypy naming npm npx package pip pnpm poetry
    powershell pr prettier print prod production push pytest python python3 query rebase refactor
    request ruff schema script secret semicolon server shell sql sudo tailwind terminal test type
    typescript unittest uv variable venv vitest yarn"""
)
SCREEN = word_set(
    """animation appear arrow axis background bar border bottom button card center centered chart
    checkbox click clicked col color colour column cursor dialog display displayed drag dropdown
    font footer graph height hidden hover icon image label legend menu modal padding page panel
    pixel plot popup row screen scroll select selected show shown sidebar slider title toggle
    tooltip top visible width"""
)
# Words that any instruction may have, whatever it is about.
FRAMING = word_set(
    """forward forwards going moving future next time remember mind keep forget fyi rule make sure
    stop told said prefer use using used want need instead rather avoid way well thanks ok okay
    project repo repository codebase user anywhere everywhere like"""
)
