"""`Rule`: a pattern that finds a value, and the tests that make that value a secret."""

import re
from collections.abc import Callable, Iterator

Span = tuple[int, int, str]  # start, end and kind


class Rule:
    """The value is the pattern's last group that matched, or else all of the match."""

    def __init__(
        self,
        kind: str,
        hints: str,
        pattern: str,
        is_secret: Callable[[str], bool],
        unless: Callable[[re.Match[str]], bool] | None = None,
    ) -> None:
        self.kind = kind
        self.hints = hints.split()  # lower-case words, one of which a text must have, if any
        self.pattern = pattern
        self.is_secret = is_secret
        self.unless = unless  # whether what stands around the value shows it to be harmless

    def spans(self, text: str) -> Iterator[Span]:
        for match in re.finditer(self.pattern, text, re.ASCII):
            start, end = match.span(match.lastindex or 0)
            if self.is_secret(text[start:end]) and not (self.unless and self.unless(match)):
                yield start, end, self.kind
