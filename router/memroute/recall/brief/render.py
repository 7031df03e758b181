"""Rendering the brief, with as many entries as its budget holds, whatever the template does."""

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
from memroute.recall.brief.lines import clipped_text, entry_line
from memroute.recall.brief.user_template import Render, TemplateError, untrusted_template
from memroute.text.credentials import masked
from memroute.text.display import inert, printable, units
from memroute.text.globs import is_glob
from memroute.text.mentions import named_files

_TRUNCATED = "(cut to fit; see `memroute list`)\n"
_IMPORT = re.compile(r"(`[^`]*`)|(?<![\w\\])@(?=\S*[/.~]\w)")


class Renderer:
    """One brief, to be fitted to a budget. `items` carry their status as of `day`."""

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
        self.sections = choose.build_sections(items, audience, day, config)
        self._entries: dict[tuple[int, bool], dict[str, object]] = {}

    def render(self, user_template: str | None, budget: Budget) -> Rendered:
        """Render with the user's template at this path if it works, else with the shipped one."""
        # No entry takes less than 10 characters, and a template may put several on a line.
        longest = min(budget.characters // 10, 3 * budget.lines)
        order = list(islice(choose.fill_order(self.sections), longest))
        fault = None
        if user_template:
            try:
                with untrusted_template(user_template, budget.characters) as render:
                    return self._fit(render, budget, order, upper_bound=len(order))
            except TemplateError as failure:
                fault = [user_template, str(failure.line), str(failure)]
        default = load_template(shipped("templates", TEMPLATE))
        rendered = self._fit(default.render, budget, order, self._upper_bound(order, budget))
        return rendered.replace(template_fault=fault)

    def _upper_bound(self, order: list[Section], budget: Budget) -> int:
        """Count the groups whose bullets alone fit. The shipped template prints every bullet."""
        groups = {section: iter(section.groups) for section in self.sections}
        lines = characters = 0
        for count, section in enumerate(order):
            for entry in self._entries_of(next(groups[section])):
                lines += 1
                characters += units(str(entry["bullet"]))
            if lines > budget.lines or characters > budget.characters:
                return count
        return len(order)

    def _fit(
        self, render: Render, budget: Budget, order: list[Section], upper_bound: int
    ) -> Rendered:
        """Render the longest start of `order` that fits the budget, found by bisection."""
        has_checksum = self.audience.in_file and not self.audience.committed
        finish: Callable[[str], str] = checksum.with_checksum if has_checksum else str

        @cache
        def text_with(count: int) -> str:
            return inert(render(self._context(order[:count]))).strip("\n") + "\n"

        def fits(count: int) -> bool:
            return count <= upper_bound and budget.fits(finish(text_with(count)))

        low, high = 0, len(order)
        if fits(high):
            low = high
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if fits(middle) else (low, middle)
        return self._result(finish(_truncate(text_with(low), budget, finish)), order[:low])

    def _result(self, text: str, filled: list[Section]) -> Rendered:
        shown = self._shown(filled)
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

    def _shown(self, filled: list[Section]) -> list[list[Group]]:
        counts = Counter(filled)
        return [choose.in_reading_order(s.groups[: counts[s]]) for s in self.sections]

    def _context(self, filled: list[Section]) -> dict[str, object]:
        sections = []
        for section, groups in zip(self.sections, self._shown(filled), strict=True):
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

    def _missing_files(self, item: StoredEntry) -> list[str]:
        """List an entry's `files` that are gone, and mentioned paths gone from their folder."""
        if item.scope == "global" or item.handoff or self.audience.committed:
            return []
        mentioned = [path for path in named_files(item.text)[:5] if "/" in path and not item.work]
        mentioned = [path for path in mentioned if self._file_exists(path.rpartition("/")[0])]
        named = [*(name for name in item.files[:5] if not is_glob(name)), *mentioned]
        return [path for path in dict.fromkeys(named) if not self._file_exists(path)]

    def _file_exists(self, path: str) -> bool:
        if path not in self._files:
            self._files[path] = self._exists(path)
        return self._files[path]

    def _entries_of(self, group: Group) -> list[dict[str, object]]:
        return [self._entry(item, len(group) > 1 and item is group[-1]) for item in group]

    def _entry(self, item: StoredEntry, is_nested: bool) -> dict[str, object]:
        """Build what a template sees of one entry."""
        key = (id(item), is_nested)
        if key not in self._entries:
            item = masked(item)  # before any part of it is clipped
            line = entry_line(item, self.day, self.config, self.audience, self._missing_files(item))
            if self.audience.in_file:
                line = _IMPORT.sub(lambda found: found[1] or "\\@", line)
            self._entries[key] = {
                "bullet": f"{'  ' * is_nested}- {line}",
                "id": item.id,
                "text": clipped_text(item, self.config),
                "category": item.category,
                "scope": item.scope,
                "outcome": item.outcome,
                "valid_from": item.valid_from,
                "tags": [printable(tag) for tag in item.tags],
            }
        return self._entries[key]


def _truncate(text: str, budget: Budget, finish: Callable[[str], str]) -> str:
    """Cut a brief that is over the budget even with no entries, as a user's template may be."""
    if budget.fits(finish(text)):
        return text
    lines = text[: budget.characters].splitlines(keepends=True)[: budget.lines]
    while lines and not budget.fits(finish("".join(lines).rstrip("\n") + "\n" + _TRUNCATED)):
        lines.pop()
    return ("".join(lines).rstrip("\n") + "\n" + _TRUNCATED).lstrip("\n")
