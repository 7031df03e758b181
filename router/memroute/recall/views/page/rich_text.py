"""Untrusted Markdown as a tree of plain tags and text, which can't run, load or hide anything.

A node is a string, or a list of a tag and its children. A numbered list's tag has its first number,
as in "ol 3". HTML, links and images stay as they were typed, since the agent reads all of that.
"""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from memroute.text.credentials import mask
from memroute.text.display import printable

Node = str | list["Node"]

# What Markdown would take for emphasis or an escape, and so lose.
_AS_TYPED = re.compile(
    r"""\\\S                                    # \.env
    | (?<=/)\*+ | \*++(?=/)                     # src/**/*.ts
    | \*(?=[._-]\w) | (?<=\w[._-])\*(?!\*)      # *.ts, test_*
    | (?<=[A-Za-z0-9])\*+(?=[A-Za-z0-9])        # 2*3*4
    | __+                                       # __init__.py
    """,
    re.VERBOSE,
)
_MARKUP = re.compile(r"[*_`~\n]|^[\W\d]")
_DEEPEST = 20


def rich_text(markdown: str, cleared: str = "") -> list[Node]:
    """Parse a text, with its credentials masked."""
    text = printable(mask(markdown, cleared))
    if not _MARKUP.search(text):  # most entries, and far quicker
        return [["p", text]] if text else []
    nodes = _nodes(_parser().parse(text))
    # The parser drops a row's surplus cells, and whatever lies deeper than its limit.
    return nodes if _letters(["", *nodes]) == _letters(text) else [["pre", text]]


def _letters(node: Node) -> int:
    return sum(map(str.isalpha, node)) if isinstance(node, str) else sum(map(_letters, node[1:]))


def _nodes(tokens: list[Token]) -> list[Node]:
    open_nodes: list[list[Node]] = [[]]
    for token in tokens:
        if token.hidden:  # the paragraph of a tight list's item
            continue
        if token.nesting > 0:
            open_nodes.append(_opened(token))
        elif token.nesting < 0:
            closed = open_nodes.pop()
            open_nodes[-1].append(closed)
        else:
            open_nodes[-1] += _leaves(token)
        if len(open_nodes) > _DEEPEST:
            break
    return open_nodes[0]


def _opened(token: Token) -> list[Node]:
    if token.type == "ordered_list_open":
        return [f"ol {token.attrs.get('start', 1)}"]
    return ["h4" if token.type == "heading_open" else token.tag]


def _leaves(token: Token) -> list[Node]:
    match token.type:
        case "inline":
            return _nodes(token.children or [])
        case "code_inline":
            return [["code", token.content]]
        case "fence" | "code_block":
            code: Node = ["pre", token.content.removesuffix("\n")]
            return [["small", token.info], code] if token.info else [code]
        case "softbreak":
            return ["\n"]
        case "hardbreak" | "hr":
            return [[token.tag]]
    return [token.content] if token.content else []


def _as_typed(state: StateInline, silent: bool) -> bool:
    found = _AS_TYPED.match(state.src, state.pos, state.posMax)
    if found:
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": _DEEPEST})
    parser.inline.ruler.before("escape", "as_typed", _as_typed)
    parser.enable(["table", "strikethrough"])
    return parser.disable(["link", "image", "autolink", "reference", "entity"])
