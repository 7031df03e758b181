"""Recall at a prompt."""

from collections.abc import Iterator

from memroute.model.record import Record
from memroute.recall.loaded import loaded_ids
from memroute.recall.search import keywords
from memroute.recall.sections import overlaps, spelt
from memroute.recall.triggers import Accept, Match
from memroute.store.workspace import Workspace
from memroute.text.display import encodable
from memroute.text.search.rarity import EVERYDAY, FAMILIAR, rarity_of
from memroute.text.stemming import root
from memroute.text.words import words

_PROMPT_END = 600  # characters read at each end: the request comes before or after what was pasted
_PROMPT_WORDS = 30
_BY_WORDS, _BY_HEADING_WORD = 5, 2  # the scores of a `Match`
_LEAST_RARITY = 1.0  # at which words in the text alone call for an entry


class PromptTrigger(Record):
    """A prompt or a subagent's task. It matches the few clearly relevant entries, mostly none."""

    prompt: str
    host: str | None = None  # what it has loaded by itself is left out

    def matches(self, workspace: Workspace, accept: Accept) -> list[Match]:
        prompt = encodable(self.prompt)
        if len(prompt) > 2 * _PROMPT_END:
            prompt = f"{prompt[:_PROMPT_END]}\n{prompt[-_PROMPT_END:]}"
        found = [
            Match(item=item, why=f"the prompt says {', '.join(said)}", score=_BY_WORDS, sought=said)
            for item, said in keywords.relevant_to(workspace.index, prompt, accept)
        ]
        found += (match for match in _in_documents(workspace, prompt) if accept(match.item))
        loaded = set(loaded_ids(workspace, self.host) if found else ())
        return [match for match in found if match.item.id not in loaded]


def _in_documents(workspace: Workspace, prompt: str) -> Iterator[Match]:
    """Match the sections that are about a word of the prompt, and texts with several rare ones."""
    by_rarity = sorted(dict.fromkeys(words(prompt)), key=rarity_of, reverse=True)[:_PROMPT_WORDS]
    said = {root(word): word for word in by_rarity if rarity_of(word) >= EVERYDAY}
    telling = {term for term, word in said.items() if rarity_of(word) >= FAMILIAR}
    if not telling:
        return
    for found in overlaps(workspace.index, set(said), telling, _LEAST_RARITY).values():
        score = found.score
        if telling.intersection(found.in_heading):
            score += _BY_HEADING_WORD * min(len(found.in_heading), 2)
            why = f"its section is about {spelt(found.in_heading, said)}"
        elif len(found.in_text) > 1 and found.rarity >= _LEAST_RARITY:
            why = f"the prompt says {spelt(found.in_text, said)}"
        else:
            continue
        yield Match(item=found.item, why=why, score=score, sought=found.in_text)
