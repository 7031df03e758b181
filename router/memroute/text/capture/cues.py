"""The cues of a sentence: what kinds of word it has, and which kind follows which.

"We never mock" and "we always squash" have few words in common, but nearly the same cues. What
each cue says for or against keeping a sentence is in weights.py, so a phrase added to a kind here
counts as its fellows do. The prompt hook loads this file for every prompt, so it imports little.
"""

from itertools import pairwise

LONGEST_SENTENCE = 400  # characters
_LONG_PROMPT = 2000  # characters, beyond which only a prompt's ends can count as typed
_FEW_CUES = 12
_PAUSE = "|"
# Phrases are in lower case, with no apostrophes or hyphens, and `_` for a space. Those of the kind
# "" are skipped.
_KINDS = {
    # For how long, and how widely.
    "henceforth": """from_now_on from_now from_here_on going_forward going_forwards moving_forward
        henceforth for_future_reference in_all_future for_all_future for_any_future
        in_future_sessions as_we_go as_we_progress ab_jetzt ab_sofort von_jetzt_an künftig désormais
        dorénavant a_partir_de_ahora de_ahora_en_adelante a_partir_de_agora de_agora_em_diante
        dora_in_poi отныне впредь""",
    "future": "in_future in_the_future for_the_future next_time",
    "always": "always allways alway at_all_times in_all_cases in_every_case",
    "never": "never dont_ever do_not_ever not_ever under_no_circumstances",
    "usually": """usually generally typically normally in_general periodically regularly
        whenever_possible where_possible wherever_possible as_much_as_possible""",
    "everywhere": """anywhere everywhere whatsoever ever at_all throughout consistently universally
        globally project_wide repo_wide site_wide in_all_places across_the all_the_time""",
    "all": "all every each everything",
    "any": "any anything nothing",
    "only": "only exclusively strictly",
    "again": "again anymore any_more no_longer",
    "whenever": "whenever every_time everytime each_time any_time anytime after_each after_every",
    "when": "when before after while once prior_to",
    "unless": "unless without_asking without_my without_permission without_checking",
    "for_now": """for_now right_now this_time for_this this_task this_step this_session yet today
        for_the_moment at_the_moment in_this_case temporarily currently""",
    "now": "now still next then already",
    # Who.
    "i": "i ive i_have",
    "i_am": "im i_am",
    "i_will": "ill i_will let_me",
    "myself": "myself yourself manually by_hand",
    "we": "we weve",
    "we_are": "we_are were",
    "our": "our my",
    "you": "you u youre you_are youve your",
    "me": "me us",
    "it": "it its that thats them they these those",
    "this": "this",
    "the": "the",
    "a": "a an",
    "there": "there theres",
    "project": """this_project this_repo this_repository this_codebase this_app the_project
        the_repo the_codebase our_project our_repo our_codebase our_team our_app my_project
        whole_project entire_project whole_codebase entire_codebase monorepo prototype hobby
        project codebase""",
    # How it is put.
    "dont": "dont do_not",
    "not": "not isnt arent doesnt wont cant cannot didnt",
    "no": "no",
    "should": "should needs_to has_to ought_to supposed_to",
    "must": "must shall",
    "should_not": """shouldnt should_not must_not mustnt not_supposed_to not_allowed not_allowed_to
        should_be_no must_be_no forbidden banned""",
    "need": "need needs need_to have_to",
    "make_sure": "make_sure make_sure_to make_sure_that making_sure ensure be_sure_to try_to",
    "lets": "lets let_us",
    "can_you": "can_you could_you would_you",
    "can": "can could would will",
    "maybe": "maybe might may perhaps probably think seem seems guess not_sure looks_like",
    "asks": """why how what whats which where is_it is_there is_this is_that are_we are_there do_we
        do_you do_i did_you does can_we can_i could_we should_we should_i shouldnt_we""",
    "?": "?",
    "if": "if",
    "want": "want wanna",
    "like": "like love",
    "prefer": "prefer prefers preferred id_prefer id_rather would_rather would_prefer hate favor",
    "instead": "instead instead_of rather_than over",
    "choice": "the_first the_second the_other the_old the_previous that_one this_one option",
    "avoid": "avoid stay_away_from no_more",
    "stop": "stop quit you_keep",
    "remember": "remember remeber rememeber dont_forget do_not_forget remind_you",
    "aside": """in_mind note_that please_note fyi btw by_the_way for_context so_you_know
        for_reference for_the_record heads_up you_have_access""",
    "told": """told_you i_said already_said many_times_do_i many_times_have_i many_times_must_i
        when_i_say whenever_i_say whenever_i_ask when_i_ask""",
    "rule": """convention conventions rule policy guideline guidelines principle standard standards
        source_of_truth pattern instructions practice per_file own_file own_files""",
    "verdict": "worth better best acceptable allowed the_answer good_idea bad_idea an_option",
    # What is done.
    "use": "use uses stick_to stick_with rely_on follow follows",
    "using": "using used",
    "decided": "decided agreed switched migrated moved renamed deprecated",
    "lives": """lives live_in belong belongs go_in goes_in located kept stored defined generated
        handled runs runs_on hosted deployed""",
    "is": "is are am was",
    "be": "be been being",
    "have": "have has support",
    "see": "see get got getting know understand find found work works working happen happens",
    "conduct": """ask asking explain answer respond reply tell telling assume assuming apologize
        apologise apologizing apologising guessing waste bother suggest suggesting forget
        forgetting ignore skip care concise verbose""",
    "operate": """run running commit committing push pushing merge rebase squash deploy install
        installing mock import log edit editing touch modify edited modified touched committed""",
    "write": """write writing create creating add adding put putting make making keep name store
        call check update change changing changed leave""",
    "mend": "fix remove delete revert undo implement continue proceed replace move rename review",
    # What about.
    "hardcode": """hardcode hardcoded hardcoding hard_code hard_coded hard_coding magic_numbers
        inline fallback fallbacks workaround workarounds hack hacks emoji emojis duplication
        special_case special_cases backward_compatibility backwards_compatibility""",
    "tool": """ansible aws azure bash biome bootstrap bun cargo cloudflare conda deno django docker
        dotnet eslint fastapi firebase fish flask gh git github gitlab gradle java jest kubernetes
        linux mac macos maven mongodb mypy mysql nextjs node npm npx pip playwright pnpm poetry
        postgres powershell prettier prisma pytest python python3 react redis ruff rust sqlite sudo
        supabase svelte tailwind terraform typescript ubuntu unittest uv venv vercel vite vitest vue
        windows wsl yarn zod zsh""",
    "practice": """abstraction api architecture backend branch camelcase changelog ci class classes
        cli code command comment component config constant credential database db dependency
        dependencies directory doc docstring documentation endpoint english env environment export
        file folder formatter framework frontend function helper hook indentation layer library
        lint linter logger logging logic main markdown md migration module naming package path pr
        prod production query readme repo root schema script secret semicolon server service shell
        sql staging terminal test type variable""",
    "screen": """animation appear arrow axis background banner bar blue border bottom button card
        center centered chart checkbox click clicked color colour column dialog display displayed
        drag dropdown font footer graph green header height hidden hover icon image label layout
        left legend list menu modal padding page panel pixel player plot popup red row screen scroll
        section select selected show shown sidebar size slider tab table text title toggle tooltip
        top ui user view visible width""",
    "trouble": """error bug issue problem fail failed failing broke broken crash wrong warning
        output missing empty never_mind nevermind never_read never_called never_used never_set
        never_reached never_triggered""",
    # What holds a sentence together.
    "to": "to",
    "in": "in on at inside outside under through from into with",
    "for": "for",
    "because": "because since as",
    _PAUSE: "| and but so",
    "": """please pls plz just also really actually ok okay yes yeah hey oh well fucking even
        absolutely simply very""",
}
# With none of these, a sentence is not worth scoring, and most prompts need no weights loaded.
_TELLING = {
    "henceforth", "future", "always", "never", "usually", "everywhere", "all", "whenever", "unless",
    "myself", "project", "dont", "no", "should", "must", "should_not", "make_sure", "prefer",
    "avoid", "stop", "remember", "aside", "told", "rule", "use", "using", "decided", "lives",
    "conduct", "hardcode", "tool", "| when", "| our", "i like", "we only", "we write", "we operate",
}  # fmt: skip
_KIND_OF = {phrase: kind for kind, listing in _KINDS.items() for phrase in listing.split()}
_OPENINGS = {phrase.partition("_")[0] for phrase in _KIND_OF if "_" in phrase}
_LONGEST_PHRASE = 5  # words
_MARKS = str.maketrans(
    {**dict.fromkeys(",;:!()—–", " | "), **dict.fromkeys("'’*"), "-": " ", "?": " ? "}
)


def may_last(prompt: str) -> bool:
    """Rule out most prompts from roughly cut sentences, before any pattern is compiled."""
    if len(prompt) > _LONG_PROMPT:
        prompt = f"{prompt[:LONGEST_SENTENCE]}\n{prompt[-LONGEST_SENTENCE:]}"
    lines = prompt.replace(". ", "\n").replace("! ", "\n").replace("? ", "?\n").splitlines()
    return any(score(cues_of(line)) >= 0 for line in lines if 0 < len(line) <= LONGEST_SENTENCE)


def score(cues: set[str]) -> float:
    """Add up what a sentence's cues say for keeping it. From zero on, it is kept."""
    if cues.isdisjoint(_TELLING):
        return -1.0
    from memroute.text.capture.weights import START, WEIGHTS

    return START + share(cues) * sum([WEIGHTS[cue] for cue in cues if cue in WEIGHTS])


def share(cues: set[str]) -> float:
    """Tell how much each cue counts: less in a long sentence, which has many by chance."""
    return float(max(len(cues), _FEW_CUES) ** -0.5)


def words_of(sentence: str) -> list[str]:
    """Spell a sentence as the kinds do, with "|" for a comma or the like."""
    return sentence.lower().replace(" - ", " | ").translate(_MARKS).rstrip(". ").split()


def cues_of(sentence: str) -> set[str]:
    """Give a sentence's kinds of word, and each pair of them that stand side by side."""
    kinds = [_PAUSE]
    for kind in [*_kinds(words_of(sentence)), _PAUSE]:
        if kind and kind != kinds[-1]:
            kinds.append(kind)
    return {*kinds, *map(" ".join, pairwise(kinds))}


def _kinds(words: list[str]) -> list[str]:
    """Name the kind of each phrase, taking the longest that is listed."""
    kinds, at = [], 0
    while at < len(words):
        length = _LONGEST_PHRASE if words[at] in _OPENINGS else 1
        while (phrase := "_".join(words[at : at + length])) not in _KIND_OF and length > 1:
            length -= 1
        kinds.append(_KIND_OF[phrase] if phrase in _KIND_OF else _kind_by_form(phrase))
        at += length
    return kinds


def _kind_by_form(word: str) -> str:
    if not word.isalpha():
        return "number" if word[0].isdigit() else "code"
    if word.endswith("s"):
        kind = _KIND_OF.get(word[:-1])
        return kind if kind in ("practice", "screen", "trouble") else "-s"
    return "-ing" if word.endswith("ing") else "-ed" if word.endswith("ed") else "word"
