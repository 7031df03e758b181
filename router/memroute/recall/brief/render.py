"""Rendering the brief, with as many entries as its budget holds, whatever the template does."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import islice

from memroute.markdown import checksum
from memroute.model.config import Config
from memroute.model.entry import StoredEntry
from memroute.model.shipped import load_template, shipped
from memroute.recall.brief import choose
from memroute.recall.brief.budget import TEMPLATE, Audience, Budget, Rendered
from memroute.recall.brief.choose import Group, Section
from memroute.recall.brief.lines import recalled
from memroute.recall.brief.own_template import Render, TemplateFailure, untrusted_template
from memroute.text.credentials import masked
from memroute.text.display import clip, inert, printable, units
from memroute.text.mentions import named_files

_CUT = "(cut to fit; see `memroute list`)\n"
_IMPORT = re.compile(r"(`[^`]*`)|(?<![\w\\])@(?=\S*[/.~]\w)")


class Renderer:
    """`items` carry their status as of `day`."""

    def __init__(
        self,
        items: list[StoredEntry],
        audience: Audience,
        day: str,
        config: Config,
        exists: Callable[[str], bool],
    ) -> None:
        self._exists = exists
        self._files: dict[str, bool] = {}
        self.audience = audience
        self.day = day
        self.config = config
        self.sections = choose.sections(items, audience, day, config)
        self._entries: dict[tuple[int, bool], dict[str, object]] = {}

    def render(self, own_template: str | None, budget: Budget) -> Rendered:
        """With the user's template at this path if it works, else with the shipped one."""
        # No entry takes less than 10 characters, and a template may put several on a line.
        most = min(budget.characters // 10, 3 * budget.lines)
        claims = list(islice(choose.fill_order(self.sections), most))
        fault = None
        if own_template:
            try:
                with untrusted_template(own_template, budget.characters) as render:
                    return self._fitted(render, budget, claims, ceiling=len(claims))
            except TemplateFailure as failure:
                fault = [own_template, str(failure.line), str(failure)]
        default = load_template(shipped("templates", TEMPLATE))
        rendered = self._fitted(default.render, budget, claims, self._ceiling(claims, budget))
        return rendered.replace(template_fault=fault)

    def _ceiling(self, claims: list[Section], budget: Budget) -> int:
        """How many claims fit by their bullets alone. The shipped template prints every bullet."""
        groups = {section: iter(section.groups) for section in self.sections}
        lines = characters = 0
        for granted, section in enumerate(claims):
            for entry in self._entries_of(next(groups[section])):
                lines += 1
                characters += units(str(entry["bullet"]))
            if lines > budget.lines or characters > budget.characters:
                return granted
        return len(claims)

    def _fitted(
        self, render: Render, budget: Budget, claims: list[Section], ceiling: int
    ) -> Rendered:
        """Grants as many claims as fit, by bisection. More than `ceiling` are known not to."""
        is_sealed = self.audience.in_file and not self.audience.committed
        finish: Callable[[str], str] = checksum.with_checksum if is_sealed else str

        @cache
        def text_with(granted: int) -> str:
            return inert(render(self._context(claims[:granted]))).strip("\n") + "\n"

        def fits(granted: int) -> bool:
            return granted <= ceiling and budget.holds(finish(text_with(granted)))

        low, high = 0, len(claims)
        if fits(high):
            low = high
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if fits(middle) else (low, middle)
        return self._counted(finish(_cut(text_with(low), budget, finish)), claims[:low])

    def _counted(self, text: str, granted: list[Section]) -> Rendered:
        shown = self._shown(granted)
        ids = [item.id for groups in shown for group in groups for item in group]
        critical = sum(
            group[0].priority == "critical"
            for section, groups in zip(self.sections, shown, strict=True)
            for group in section.groups[len(groups) :]
        )
        omitted = sum(section.total for section in self.sections) - len(ids)
        return Rendered(
            text=text, ids=ids, omitted=omitted, critical_omitted=critical, files=self._files
        )

    def _shown(self, granted: list[Section]) -> list[list[Group]]:
        counts = Counter(granted)
        return [choose.in_reading_order(s.groups[: counts[s]]) for s in self.sections]

    def _context(self, granted: list[Section]) -> dict[str, object]:
        sections = []
        for section, groups in zip(self.sections, self._shown(granted), strict=True):
            entries = [entry for group in groups for entry in self._entries_of(group)]
            sections.append(
                {
                    "name": section.name,
                    "title": section.title,
                    "entries": entries,
                    "omitted": section.total - len(entries),
                    "command": section.command,
                }
            )
        return {
            "title": self.audience.title,
            "committed": self.audience.committed,
            "today": self.day,
            "sections": sections,
        }

    def _gone(self, item: StoredEntry) -> list[str]:
        """Its tied files that are missing, and paths in its words whose folder is still there."""
        if item.scope == "global" or item.handoff or self.audience.committed:
            return []
        worded = [path for path in named_files(item.text)[:5] if "/" in path and not item.work]
        named = [*item.files[:5], *(path for path in worded if self._has(path.rpartition("/")[0]))]
        return [path for path in dict.fromkeys(named) if not self._has(path)]

    def _has(self, path: str) -> bool:
        if path not in self._files:
            self._files[path] = self._exists(path)
        return self._files[path]

    def _entries_of(self, group: Group) -> list[dict[str, object]]:
        return [self._entry(item, len(group) > 1 and item is group[-1]) for item in group]

    def _entry(self, item: StoredEntry, is_instead: bool) -> dict[str, object]:
        key = (id(item), is_instead)
        if key not in self._entries:
            item = masked(item)  # before any part of it is clipped
            line = recalled(item, self.day, self.config, self.audience, self._gone(item))
            if self.audience.in_file:
                line = _IMPORT.sub(lambda found: found[1] or "\\@", line)
            self._entries[key] = {
                "bullet": f"{'  ' * is_instead}- {line}",
                "id": item.id,
                "text": printable(
                    clip(item.summary or item.text, self.config.brief_entry_characters)
                ),
                "category": item.category,
                "scope": item.scope,
                "outcome": item.outcome,
                "valid_from": item.valid_from,
                "tags": [printable(tag) for tag in item.tags],
            }
        return self._entries[key]


def _cut(text: str, budget: Budget, finish: Callable[[str], str]) -> str:
    """For a template whose own text is over the budget."""
    if budget.holds(finish(text)):
        return text
    lines = text[: budget.characters].splitlines(keepends=True)[: budget.lines]
    while lines and not budget.holds(finish("".join(lines).rstrip("\n") + "\n" + _CUT)):
        lines.pop()
    return ("".join(lines).rstrip("\n") + "\n" + _CUT).lstrip("\n")
