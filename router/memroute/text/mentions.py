"""The files and identifiers that a text names."""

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
_CODE_SHAPED = r"[a-z][a-z0-9]+[A-Z]|[A-Za-z0-9]_[A-Za-z]"


def named_files(text: str) -> list[str]:
    """Find relative paths and bare file names, but no URLs, globs or paths outside a project."""
    found = []
    for path in re.findall(_PATH, text[:_MAX_CHARACTERS]) if "." in text else ():
        stem, _, ending = path.rpartition(".")
        is_product = ending == "js" and stem.lower() in _PRODUCTS
        is_url = re.match(r"[\w.-]+\.(?:com|org|io|dev|net)/", path)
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
