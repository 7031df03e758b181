"""The files, folders, globs and identifiers that a text names."""

import re

from memroute.text.wordlists import word_set

_MAX_CHARACTERS = 5000
_EXTENSIONS = word_set(
    """py pyi ts tsx js jsx mjs cjs vue svelte go rs java kt kts swift rb php cs fs c h cc cpp hpp m
    mm scala ex exs erl hs lua dart zig sh bash ps1 sql proto graphql prisma tf html css scss json
    yaml yml toml ini cfg xml gradle md rst txt j2 ipynb lock"""
)
# Libraries that are named like files.
_PRODUCTS = word_set(
    "node next nuxt vue react three d3 chart express ember angular nest day moment"
)
_PATH = r"(?<![\w/\\.~$*{}<>@:-])(?:\./)?((?:[\w.@-]++/)*+\.?\w[\w.-]*\w)(?![\w/*{<(-]|\.[\w*])"
_IDENTIFIER = r"(?<![\w/.-])[A-Za-z_]\w{3,}+(?![/-]|\.\w{1,4}\b(?!\())"
_DECLARES = (
    r"\b(?:class|const|def|enum|fn|fun|func(?: \([^)]*\))?|function|interface|let|struct|trait"
    r"|type|var)"
)
_CODE_SHAPED = r"[a-z][a-z0-9]+[A-Z]|[A-Za-z0-9]_[A-Za-z]"
_URL = r"www\.|[\w.-]+\.(?:com|org|io|dev|net)/"
_PATH_OR_GLOB = r"(?:[\w./@*~$+-]|\{[\w.,/*-]++\}|(?<=/)<[\w-]++>|\[[\w.]++\](?=[/.]))++"
_PLACEHOLDER = r"<[\w-]+>|\{[\w-]+\}"
_CALLED_A_FOLDER = r"(?i)(?<![\w/.*-])([\w-]++)[`*\"']*+\s(?:folder|directory|dir)\b"
# Nearly all of a project's code lies in these, so naming one singles nothing out.
_BROAD_FOLDERS = word_set("src source sources lib app apps packages pkg crates main java kotlin")
_DESCRIBES_A_FOLDER = word_set(
    "root project current working home parent new same temp build output"
)
_MOST_PATHS = 2000
_MOST_GLOBS = 40


def named_paths(text: str) -> list[str]:
    """Find whatever may be a file, a folder or a glob, to be held against real paths.

    So "and/or" does no harm: no project has that folder.
    """
    found: dict[str, None] = {}
    for word in text.split():
        if "/" in word or "." in word.rstrip(".") or "file" in word:
            runs = re.findall(_PATH_OR_GLOB, word.partition("://")[0])
            found.update(dict.fromkeys(path for run in runs for path in _spellings(run)))
    if "folder" in text or "dir" in text or "Folder" in text or "Dir" in text:
        called = re.findall(_CALLED_A_FOLDER, text)
        found.update({f"{name}/": None for name in called if name not in _DESCRIBES_A_FOLDER})
    paths = [path for path in found if _singles_out(path)]
    patterns = [path for path in paths if "*" in path or "{" in path]
    left_out = set(patterns[_MOST_GLOBS:])
    return [path for path in paths if path not in left_out][:_MOST_PATHS]


def _spellings(run: str) -> list[str]:
    """Strip a path of emphasis and punctuation. An `@` may be part of it, or mark it."""
    run = re.sub(r"^\*\*+(?![/*])|(?<![/*])\*\*+\.?$|(?<=/\*\*)\*\*\.?$", "", run)
    run = re.sub(r"^\*(\w.*[\w/])\*\.?$", r"\1", run).rstrip(".@-").removeprefix("./")
    path = re.sub(_PLACEHOLDER, "*", run)
    return [path, path[1:].lstrip("/")] if path.startswith("@") else [path]


def _singles_out(path: str) -> bool:
    """Tell whether a word can be a path in a project, and means less than all of its code."""
    if not ("/" in path or "." in path or path.endswith("file")):
        return False
    if path.startswith(("~", "$", "..", "//")) or re.match(_URL, path):
        return False
    names = [name for name in path.split("/") if name.strip("*.")]
    is_broad = _BROAD_FOLDERS.issuperset(names) and (len(names) < 2 or "main" in names)
    return not is_broad


def named_files(text: str) -> list[str]:
    """Find relative paths and bare file names, but no URLs, globs or paths outside a project."""
    found = []
    for path in re.findall(_PATH, text[:_MAX_CHARACTERS]) if re.search(r"\.\w", text) else ():
        stem, _, ending = path.rpartition(".")
        is_product = ending == "js" and stem.lower() in _PRODUCTS
        is_url = re.match(_URL, path)
        if stem and ending in _EXTENSIONS and not (is_product or is_url or path.startswith("..")):
            found.append(path)
    return list(dict.fromkeys(found))


def named_identifiers(text: str) -> list[str]:
    """Find words that can only be code: `getUser`, `max_age`, or a call such as `retry()`."""
    words = re.finditer(_IDENTIFIER, text[:_MAX_CHARACTERS], re.ASCII)
    return list(dict.fromkeys(word[0] for word in words if _is_code(word)))


def _is_code(word: re.Match[str]) -> bool:
    text, (start, end) = word.string, word.span()
    in_backticks = text.endswith("`", 0, start) and text.startswith("`", end)
    return in_backticks or text.startswith("()", end) or bool(re.search(_CODE_SHAPED, word[0]))


def declares(line: str, identifier: str) -> bool:
    """Tell whether a line of code plainly defines an identifier, and does not only use it."""
    name = re.escape(identifier)
    return bool(re.search(rf"{_DECLARES} +{name}\b|^\s*{name} *(?:: *\S+ *)?=(?![=>])", line))


def absolute_paths(text: str, root: str) -> list[str]:
    """Find the absolute paths in a text. `root` is a folder whose name may have any character."""
    start = rf"(?<![\w/.:~-])(?:{re.escape(root)}|~|(?=/\w))"
    found = re.findall(rf"{start}(?:[/\\][\w.@+\[\]-]+)+", text[:_MAX_CHARACTERS])
    return [path.rstrip(".") for path in found]
