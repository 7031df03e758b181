"""Rendering the brief, with as many entries as its budget holds, whatever the template does."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import islice

from memroute.markdown import checksum
from memroute.markdown.markers import bullets, outdated, plain_remark
from memroute.model.config import Config
from memroute.model.entry import StoredEntry
from memroute.model.shipped import load_template, shipped
from memroute.recall.brief import choose
from memroute.recall.brief.budget import TEMPLATE, Audience, Budget, News, Rendered
from memroute.recall.brief.checks import Checks
from memroute.recall.brief.choose import Group, Section
from memroute.recall.brief.lines import clipped_text, entry_line
from memroute.recall.brief.user_template import Render, TemplateError, untrusted_template
from memroute.rules.ranking import ADVICE, BACKGROUND, NEEDED, ranked, waits
from memroute.rules.status import is_current, is_held_back
from memroute.text.credentials import mask, masked
from memroute.text.display import clip, inert, printable, units
from memroute.text.subjects import split_lead

# The budget is a ceiling: what a brief can do without is added only up to this share of it.
_SHARE_OF_BUDGET = {ADVICE: 0.7, BACKGROUND: 0.45}
_SUBAGENT_SHARE = 0.4
_MAX_LOOKED_FOR = 50  # each session start looks again for these entries' files
_MAX_PATHS_NAMED = 6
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
        checks: Checks,
        news: News | None = None,
    ) -> None:
        self._news = {id(each.item): each for each in news.items} if news else {}
        self._checks = checks
        self.audience = audience
        self.day = day
        self.config = config
        items = [item for item in items if checks.holds(item) and choose.is_for(item, audience)]
        is_for_lead = audience.agent is None and not audience.committed
        self.captured = choose.count(filter(is_held_back, items)) if is_for_lead else 0
        items = [item for item in items if not is_held_back(item)]
        self.waiting = [] if audience.committed else self._waiting(items)
        waiting = set(map(id, self.waiting))
        briefed = [item for item in items if id(item) not in waiting]
        self.sections = choose.build_sections(briefed, audience, day, config, news)
        self._entries: dict[int, dict[str, object]] = {}
        self.has_run_out = False  # whether it had room for the last of a kind that was read

    def _waiting(self, items: list[StoredEntry]) -> list[StoredEntry]:
        """List the entries that wait for their moment. One whose files are gone never could."""
        scoped = [item for item in items if waits(item) and is_current(item)]
        saved = ranked([i for i in scoped if i.files and not i.document])[:_MAX_LOOKED_FOR]
        orphans = {id(item) for item in saved if self._checks.has_lost_its_files(item)}
        return [item for item in scoped if id(item) not in orphans]

    def render(self, user_template: str | None, budget: Budget) -> Rendered:
        """Render with the user's template at this path if it works, else with the shipped one."""
        if self.audience.agent is not None:
            budget = self._subagent_budget(budget)
        order, upper_bound = self._order(budget)
        fault = None
        if user_template:
            try:
                with untrusted_template(user_template, budget.characters) as render:
                    return self._fit(render, budget, order, upper_bound=len(order))
            except TemplateError as failure:
                fault = [user_template, str(failure.line), str(failure)]
        default = load_template(shipped("templates", TEMPLATE))
        rendered = self._fit(default.render, budget, order, upper_bound)
        return rendered.replace(template_fault=fault)

    def _subagent_budget(self, full: Budget) -> Budget:
        """Give a share of the budget, and on top of it the room that the pins take."""
        pins = [
            g[0] for s in self.sections if s.name == choose.PINS for g in s.groups[: full.lines]
        ]
        lines = int(full.lines * _SUBAGENT_SHARE) + 2 * len(pins)
        characters = int(full.characters * _SUBAGENT_SHARE) + sum(len(self._line(i)) for i in pins)
        return Budget(
            lines=min(full.lines, max(5, lines)),
            characters=min(full.characters, max(200, characters)),
        )

    def _order(self, budget: Budget) -> tuple[list[Section], int]:
        """List the section of each group that deserves room, and count those whose bullets fit.

        The shipped template prints every bullet, but a user's may print less, or several on a line.
        """
        groups = {section: iter(section.groups) for section in self.sections}
        longest = min(budget.characters // 10, 3 * budget.lines)
        order: list[Section] = []
        fitting = lines = characters = 0
        for section, need in islice(choose.fill_order(self.sections), longest):
            if need != NEEDED and characters > budget.characters * _SHARE_OF_BUDGET[need]:
                break
            order.append(section)
            if lines <= budget.lines and characters <= budget.characters:
                fitting = len(order)
                group = next(groups[section])
                lines += len(group)
                characters += sum(
                    units(self._line(item).removeprefix(split_lead(item)[0])) for item in group
                )
                if choose.is_last_read(group):
                    break
        return order, fitting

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
        # An entry that is only in the news still comes at its own moment.
        items = (item for groups in shown for group in groups for item in group)
        ids = [item.id for item in items if id(item) not in self._news]
        left_out = [
            group[0]
            for section, groups in zip(self.sections, shown, strict=True)
            for group in section.groups[len(groups) :]
            if section.name != choose.NEWS
        ]
        waiting = choose.count(self.waiting)
        self.has_run_out = any(choose.is_last_read(g) for groups in shown for g in groups)
        return Rendered(
            text=text,
            ids=ids,
            omitted=sum(section.total for section in self.sections) + waiting - len(ids),
            waiting=waiting + self.captured + len(self._news),
            critical_omitted=choose.count(
                i for i in left_out if i.priority == "critical" and not i.document
            ),
            pins_omitted=sum(bool(item.always) for item in left_out),
            checked=vars(self._checks.made),
        )

    def _shown(self, filled: list[Section]) -> list[list[Group]]:
        counts = Counter(filled)
        return [choose.in_reading_order(s.groups[: counts[s]]) for s in self.sections]

    def _context(self, filled: list[Section]) -> dict[str, object]:
        sections = []
        for section, groups in zip(self.sections, self._shown(filled), strict=True):
            entries = [
                {**self._entry(item), "bullet": bullet} for item, bullet in self._bullets(groups)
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
            "waiting": self._waiting_paths,
            "captured": self.captured,
        }

    @cached_property
    def _waiting_paths(self) -> str:
        """The paths, commands and errors that most entries wait for, in one line."""
        counts: Counter[str] = Counter()
        for item in self.waiting:
            counts.update(dict.fromkeys((*item.files, *item.on, *item.on_error), item.stands_for))
        named = [f"`{clip(mask(path), 60)}`" for path, _ in counts.most_common(_MAX_PATHS_NAMED)]
        more = len(counts) - len(named)
        return printable(", ".join(named) + f" and {more} more" * bool(more))

    def _against_the_code(self, item: StoredEntry) -> list[str]:
        """Remark on what is outdated. Where that is not checked, give the entry's condition."""
        if item.holds_while and not self._checks.for_this_tree:
            return [plain_remark(f"only while {item.holds_while}")]
        return outdated(mask(self._checks.outdated(item) or ""))

    def _bullets(self, groups: list[Group]) -> Iterator[tuple[StoredEntry, str]]:
        """Make a bullet of each entry. What worked stands under the failures that it mended."""
        items = [item for group in groups for item in group]
        nested = {id(group[-1]) for group in groups if len(group) > 1 and group[0].outcome}
        lines = [self._line(item) for item in items]
        # In a committed block, a line with no id would pass for one that a person typed.
        leads = ["" if self.audience.committed else split_lead(item)[0] for item in items]
        for item, bullet in zip(items, bullets(lines, leads), strict=True):
            yield item, f"  {bullet}" if id(item) in nested else bullet

    def _line(self, item: StoredEntry) -> str:
        return str(self._entry(item)["line"])

    def _entry(self, item: StoredEntry) -> dict[str, object]:
        """Build what a template sees of one entry, but for its bullet."""
        key = id(item)
        if key not in self._entries:
            item = masked(item)  # before any part of it is clipped
            remarks = self._against_the_code(item)
            opening = ""
            if news := self._news.get(key):
                opening, remarks = news.opening, [*news.remarks, *remarks]
            line = opening + entry_line(item, self.day, self.config, self.audience, remarks)
            if self.audience.in_file:
                line = _IMPORT.sub(lambda found: found[1] or "\\@", line)
            self._entries[key] = {
                "line": line,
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
