"""Cutting a shell line into simple commands, as bash would.

`shlex` can't do this: it would not tell a quoted `>` from a real one, nor look into a `$(…)`.
"""

import re

_MOST_PIECES = 4000  # of words; a quoted text or a here-document of any length is one
_DEEPEST = 20
_SIGN = r"""(?x)
    (?: [ \t\r]++ | \\\r?\n | \#[^\n]*+ )*+
    (?: (?P<redirect> \d*+ (?: <<< | <<-? | >> | >\| | [<>](?!\()&? ) | &>>? )
      | (?P<joint> ;;&? | [;&|)\n] | \((?!\() | \Z ) )?
"""
_BARE = r"""[^ \t\r\n;&|()<>'"\\`$]*+"""
_IN_QUOTES = r"""[^"\\`$]*+"""
_BRACKETS = {"(": ")", "{": "}"}


# A command's words without their quotes, the files it is redirected to, and what ends it.
Simple = tuple[list[str], list[str], str]


def simple_commands(code: str) -> list[Simple]:
    """Cut up a line, or raise ValueError. A `$(…)` comes before its command, as a subshell."""
    scanner = _Scanner(code)
    scanner.read_commands(0)
    return scanner.found


class _Scanner:
    def __init__(self, code: str) -> None:
        self.found: list[Simple] = []
        self._code = code
        self._at = 0
        self._pieces = 0
        self._documents: list[str] = []  # a regex for the last line of each that is about to start
        self._sign, self._bare = re.compile(_SIGN).match, re.compile(_BARE).match

    def read_commands(self, depth: int, closer: str = "") -> None:
        """Read up to the `closer` of a subshell, or else to the end."""
        if depth > _DEEPEST:
            raise ValueError("it is nested too deeply")
        is_label = False  # of a `case`
        while True:
            words, outputs, joint = self._read_command(depth)
            if "case" in words[:2] and "in" in words[2:4]:
                is_label = True
            if is_label and words[:1] != ["esac"] and joint:
                is_label = joint != ")"
                continue
            is_label = joint.startswith(";;")
            if joint == "(":  # with words before it, this defines a function
                self._read_subshell(depth)
                continue
            self.found.append((words, outputs, joint))
            if joint in ("", ")"):
                if joint != closer:
                    raise ValueError("its brackets don't pair")
                return

    def _read_subshell(self, depth: int) -> None:
        self.found.append(([], [], "("))
        self.read_commands(depth + 1, ")")

    def _read_command(self, depth: int) -> Simple:
        words: list[str] = []
        outputs: list[str] = []
        redirect = ""
        while True:
            self._count_piece()
            sign = self._sign(self._code, self._at)
            assert sign  # it can match nothing
            self._at = sign.end()
            if sign["joint"] is not None:
                if sign["joint"] == "\n":
                    self._skip_documents()
                return words, outputs, sign["joint"]
            if sign["redirect"]:
                redirect = sign["redirect"].lstrip("0123456789")
                continue
            word = self._read_word(depth)
            if not redirect:
                words.append(word)
            elif redirect in ("<<", "<<-"):
                self._documents.append(r"[ \t]*+" * (redirect == "<<-") + re.escape(word))
            elif ">" in redirect and not (redirect.endswith("&") and word.isdigit()):
                outputs.append(word)
            redirect = ""

    def _skip_documents(self) -> None:
        """Pass over the text of each here-document. One that is never closed runs to the end."""
        for last_line in self._documents:
            ending = re.compile(rf"\n{last_line}[ \t\r]*+(?=[\n)]|\Z)")
            end = ending.search(self._code, self._at - 1)
            self._at = end.end() if end else len(self._code)
            self._at += self._code.startswith("\n", self._at)
        self._documents = []

    def _read_word(self, depth: int) -> str:
        code, start, word, is_quoted = self._code, self._at, "", False
        while True:
            self._count_piece()
            plain = (re.compile(_IN_QUOTES).match if is_quoted else self._bare)(code, self._at)
            assert plain  # it can match nothing
            word, self._at = word + plain[0], plain.end()
            char, after = code[self._at : self._at + 1], code[self._at + 1 : self._at + 2]
            if char == '"':
                is_quoted, self._at = not is_quoted, self._at + 1
            elif char == "\\":
                is_kept = is_quoted and after not in '"\\`$\n'
                word, self._at = word + "\\" * is_kept + after.strip("\n"), self._at + 2
            elif char == "'":
                word += self._read_to("'")
            elif char == "$" and after == "'" and not is_quoted:
                self._at += 1
                word += self._read_to("'", has_escapes=True)
            elif char in ("$", "`") or (char in ("<", ">") and after == "(" and self._at == start):
                word += self._read_expansion(depth)
            elif char == "(" and (self._at == start or word.endswith(tuple("=@!?*+"))):
                word += self._read_brackets()  # arithmetic, an array or an extended glob
            elif is_quoted:
                raise ValueError("a quote is never closed")
            else:
                return word

    def _read_expansion(self, depth: int) -> str:
        """Read what the shell would replace, note any commands in it, and give it as written."""
        code, start = self._code, self._at
        if code[start] == "`":
            inner = simple_commands(self._read_to("`", has_escapes=True))
            self.found += [([], [], "("), *inner, ([], [], ")")]
            self._count_piece(len(inner))
            return code[start : self._at]
        self._at += 1
        if code.startswith(("((", "{"), self._at):
            self._read_brackets()
        elif code.startswith("(", self._at):
            self._at += 1
            self._read_subshell(depth)
            return f"${code[start + 1 : self._at]}"
        return code[start : self._at]

    def _read_to(self, quote: str, has_escapes: bool = False) -> str:
        """Read from an opening quote past the closing one, and give what is between them."""
        start = end = self._at + 1
        while (end := self._code.find(quote, end)) >= 0:
            if not has_escapes or self._code[end - 1] != "\\" or self._code[end - 2] == "\\":
                self._at = end + 1
                return self._code[start:end]
            self._count_piece()
            end += 1
        raise ValueError("a quote is never closed")

    def _read_brackets(self) -> str:
        start, opener, open_now = self._at, self._code[self._at], 0
        while (end := self._code.find(_BRACKETS[opener], self._at)) >= 0:
            self._count_piece()
            open_now += self._code.count(opener, self._at, end) - 1
            self._at = end + 1
            if not open_now:
                return self._code[start : self._at]
        raise ValueError("a bracket is never closed")

    def _count_piece(self, count: int = 1) -> None:
        self._pieces += count
        if self._pieces > _MOST_PIECES:
            raise ValueError("it is too long")
