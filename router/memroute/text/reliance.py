"""Whether a text relies on a thing that it names, or gives it as an example, a ban or history."""

import re
from functools import lru_cache

from memroute.text.mentions import named_files

_MAX_CHARACTERS = 5000
_FENCED = r"(?ms)^[ \t]*(```+|~~~+).*?(?:^[ \t]*\1|\Z)"
_IN_BACKTICKS = r"`(?:\./)?([\w.@-]+(?:/[\w.@-]+)*/|[\w.@-]+(?:/[\w.@-]+)+)`"
_LINK = r"\]\((?:mdc:)?([\w.@/-]+)(?:#[^)]*)?\)"
_TELLS_OF_A_CHANGE = (
    r"(?i)\b(?:formerly|previously|used to|no longer|removed|deleted|renamed|moved|replace[sd])\b"
)
# Right before a name, or a list that has it, these say that it need not exist.
_EXCUSES = (
    r"(?i)\b(?:not|instead(?: of)?|was|old|like|such as|e\.g|example"
    r"|(?:never|not|don['’]t) (?:commit|add|check in)"
    r"|(?:creates?|generates?|(?:writes?|written|saved?|outputs?)(?: to)?)(?: an?)?)\W{1,6}"
    r"(?:(?<=`)[^`\s]+`(?:,|,? or|,? and) `)*$"
)
# A list of files, each perhaps with a remark in brackets, and what makes it one of alternatives.
_FILE = r"(?:`[^`\s]+`|(?<![\w@./-])[\w@/-]*+(?:\.[\w-]++)++)(?: \([^()]{1,40}\))?"
_OR = r",? (?:and/)?or | [/|] |(?<=`)[/|](?=`)"
_AND_THE_LIKE = r",? (?:etc\b|\.\.\.|…|or (?:\w+ )?(?:similar|equivalent))"
_LIST = rf"{_FILE}(?:(?:{_OR}|, ){_FILE})*+(?:{_AND_THE_LIKE})?"
_LOCKFILE = r"[.-]lock(?:b|\.json|\.yaml)?(?![\w.-])"
_TELLS_HOW_TO_NAME = r"(?i)\b(?:nam(?:ing|ed)|conventions?|patterns?|examples?)\b"
_TOOLS_FOLDER = r"\.(?!github/)"  # whose files each person, or each project of theirs, may have


def without_samples(text: str) -> str:
    """Take the fenced code out of a text."""
    text = text[:_MAX_CHARACTERS]
    return re.sub(_FENCED, "", text) if "```" in text or "~~~" in text else text


def relied_paths(text: str) -> list[str]:
    """Find the paths with a slash in or after them that a text speaks of as if they existed."""
    if "/" not in text:
        return []
    prose = without_samples(text)
    named = dict.fromkeys([*named_files(prose), *re.findall(_IN_BACKTICKS, prose)])
    paths = (path for path in named if "/" in path and not re.match(_TOOLS_FOLDER, path))
    return [path.rstrip("/") for path in paths if ".." not in path and _needs_file(prose, path)]


def relied_names(text: str) -> list[str]:
    """Find the files and folders that a text speaks of by one bare name, as if they existed."""
    prose = without_samples(text)
    if re.search(_TELLS_HOW_TO_NAME, prose):
        return []
    bare_files = [
        name for name in named_files(prose) if "/" not in name and _needs_file(prose, name)
    ]
    return [*bare_files, *(path for path in relied_paths(text) if "/" not in path)]


def linked_paths(text: str) -> list[str]:
    """Find the relative targets of a text's Markdown links, and of Cursor's."""
    prose = re.sub(r"`[^`\n]*`", "", without_samples(text)) if "](" in text else ""
    links = re.findall(_LINK, prose) if prose else []
    return [link for link in links if not link.startswith("/") and relies_on(prose, link)]


def _needs_file(prose: str, name: str) -> bool:
    return relies_on(prose, name) and not any(name in files for files in _alternatives(prose))


@lru_cache(maxsize=1)  # it is asked for each name in a text
def _alternatives(prose: str) -> list[str]:
    """Find the lists of which one file will do: "`a.yml` or `a.yaml`", or several lockfiles."""
    return [
        files
        for files in re.findall(_LIST, " ".join(prose.split()))
        if re.search(f"{_OR}|{_AND_THE_LIKE}", files) or len(re.findall(_LOCKFILE, files)) > 1
    ]


def relies_on(text: str, name: str) -> bool:
    """Tell whether a text speaks of a path, a script or an identifier as if it existed."""
    if re.search(_TELLS_OF_A_CHANGE, text):
        return False
    return not any(re.search(_EXCUSES, before[-200:]) for before in text.split(name)[:-1])
