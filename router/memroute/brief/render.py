"""Rendering the brief, with as many entries as its budget holds, whatever the template does."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable

from ..config import Config
from ..display import clip, inert, printable
from ..item import Item
from ..routing.mentions import named_files
from ..shipped import shipped
from ..templates import load_template
from . import choose, seal
from .budget import TEMPLATE, Audience, Budget, Rendered
from .lines import gist, recalled
from .own_template import Render, TemplateFailure, untrusted_template

_CUT = "(cut to fit; see `memroute list`)\n"
_IMPORT = re.compile(r"(`[^`]*`)|(?<![\w\\])@(?=\S*[/.~]\w)")


class Renderer:
    """`items` carry their status as of `day`."""

    def __init__(
        self,
        items: list[Item],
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
        self._claims = choose.claims(self.sections)
        self._entries: dict[tuple[int, bool], dict[str, object]] = {}

    def render(self, own_template: str | None, budget: Budget) -> Rendered:
        """With the user's template at this path if it works, else with the shipped one."""
        fault = None
        if own_template:
            try:
                with untrusted_template(own_template, budget.characters) as render:
                    return self._fitted(render, budget)
            except TemplateFailure as failure:
                fault = [own_template, str(failure.line), str(failure)]
        default = load_template(shipped("templates", TEMPLATE))
        return self._fitted(default.render, budget).replace(template_fault=fault)

    def _fitted(self, render: Render, budget: Budget) -> Rendered:
        is_sealed = self.audience.in_file and not self.audience.committed
        finish: Callable[[str], str] = seal.sealed if is_sealed else str

        def attempt(room: int) -> str:
            return inert(render(self._context(room))).strip("\n") + "\n"

        # No entry takes less than 10 characters, and a template may put several on a line.
        low, high = 0, min(len(self._claims), budget.characters // 10, 3 * budget.lines)
        text = attempt(high)
        if budget.holds(finish(text)):
            low = high
        else:
            text = attempt(low)
        while high - low > 1:
            middle = (low + high) // 2
            candidate = attempt(middle)
            if budget.holds(finish(candidate)):
                low, text = middle, candidate
            else:
                high = middle
        return self._counted(finish(_cut(text, budget, finish)), low)

    def _counted(self, text: str, room: int) -> Rendered:
        shown = self._shown(room)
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

    def _shown(self, room: int) -> list[list[choose.Group]]:
        counts = Counter(map(id, self._claims[:room]))
        return [choose.in_reading_order(s.groups[: counts[id(s)]]) for s in self.sections]

    def _context(self, room: int) -> dict[str, object]:
        sections = []
        for section, groups in zip(self.sections, self._shown(room), strict=True):
            entries = [
                self._entry(item, is_instead=len(group) > 1 and item is group[-1])
                for group in groups
                for item in group
            ]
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

    def _gone(self, item: Item) -> list[str]:
        """Its tied files that are missing, and paths in its words whose folder is still there."""
        if item.scope == "global" or item.handoff or self.audience.committed:
            return []
        worded = [path for path in named_files(item.text)[:5] if "/" in path and not item.work]
        named = [*item.files[:5], *(path for path in worded if self._has(path.rpartition("/")[0]))]
        return [path for path in dict.fromkeys(named) if not self._has(path)]

    def _has(self, path: str) -> bool:
        return self._files.setdefault(path, self._exists(path))

    def _entry(self, item: Item, is_instead: bool) -> dict[str, object]:
        key = (id(item), is_instead)
        if key not in self._entries:
            line = recalled(item, self.day, self.config, self.audience, self._gone(item))
            if self.audience.in_file:
                line = _IMPORT.sub(lambda found: found[1] or "\\@", line)
            self._entries[key] = {
                "bullet": f"{'  ' * is_instead}- {line}",
                "id": item.id,
                "text": printable(clip(gist(item), self.config.brief_entry_characters)),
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
