"""Where and when the rules in an agent's rule file apply, in each host's spelling."""

import re
from typing import Any

from memroute.markdown.frontmatter import GLOB_KEYS, Frontmatter
from memroute.model.keys import split_list

_MODE_KEYS = ("trigger", "inclusion")  # Windsurf's and Kiro's
_ALWAYS_KEYS = ("alwaysapply", "always_apply")  # Cursor's
SCOPE_KEYS = (*GLOB_KEYS, *_MODE_KEYS, *_ALWAYS_KEYS)
_EVERYTHING = re.compile(r"\*|/?(?:\*\*/)*\*\*(?:/\*(?:\.\*)?)?|\*\.\*|\.?/?")
_INSTRUCTIONS = re.compile(
    r"(?:^|/)(?:\.claude/|\.gemini/|\.codex/)?(?:agents?|claude|gemini)(?:\.local|\.override)?\.md$",
    re.I,
)
_HOST_RULES = re.compile(
    r"(?:^|/)(?:\.\w+/(?:rules[\w-]*|steering|instructions)/|\.\w+rules(?:/|$)"
    r"|\.github/copilot-instructions\.md$)",
    re.I,
)


def is_rule_file(front: Frontmatter, file: str) -> bool:
    """Tell whether a file holds rules for an agent, by its place or by its frontmatter."""
    return (
        file.lower().endswith((".mdc", ".instructions.md"))
        or bool(_HOST_RULES.search(file) or _INSTRUCTIONS.search(file))
        or any(key in front.values for key in SCOPE_KEYS)
    )


def scope_fields(front: Frontmatter, file: str = "") -> dict[str, Any]:
    """Return the `files`, `always` or `on_request` that a rule file gives each of its entries.

    `file` is its path from the project's root, with `/`. Without one, only the frontmatter counts.
    """
    place = _HOST_RULES.search(file) or _INSTRUCTIONS.search(file)
    folder = file[: place.start()] if place else ""
    in_folder = {"files": [folder]} if folder else {}
    mode, always = front.text(*_MODE_KEYS).lower(), front.text(*_ALWAYS_KEYS).lower()
    if always in ("true", "yes") or mode in ("always", "always_on"):
        return in_folder or {"always": True}
    globs = _globs(front)
    is_optional = always in ("false", "no") and not globs
    if is_optional or mode in ("manual", "model_decision", "auto"):
        return {**in_folder, "on_request": True}
    if not globs or any(map(_EVERYTHING.fullmatch, globs)):
        return in_folder
    return {"files": [_under(folder, glob) for glob in globs]}


def _globs(front: Frontmatter) -> list[str]:
    written = front.text(*GLOB_KEYS)
    if written.startswith("[") and written.endswith("]"):  # a list that is invalid YAML
        written = written[1:-1]
    globs = (re.sub(r"\s#.*", "", part).strip(" \"'`") for part in split_list(written))
    return list(dict.fromkeys(g.removeprefix("./") for g in globs if g not in ("", "null", "~")))


def _under(folder: str, glob: str) -> str:
    """Restate, from the project's root, a glob that is relative to `folder`."""
    if glob.startswith("!"):
        return f"!{_under(folder, glob[1:])}"
    if not folder or glob.startswith(f"{folder}/"):
        return glob
    any_depth = "" if "/" in glob.rstrip("/") else "**/"
    return f"{folder}/{any_depth}{glob.lstrip('/')}"
