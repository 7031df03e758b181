"""Which commands a memory is about, and which names it bans from code."""

import re
from collections.abc import Iterable

from memroute.model.entry import FILLER, StoredEntry
from memroute.model.ties import Tie, command_key, name_key, word_key
from memroute.text import deeds, warnings
from memroute.text.command_patterns import matches, program_of
from memroute.text.force import ADVISES, force_of
from memroute.text.shell import commands
from memroute.text.stances import Sentence, read_sentences

# How surely each origin means the command. A longer pattern adds to it.
_SPECIFICITY = {
    "on": 100,
    "ban": 60,  # never `git stash`
    "rival": 55,  # use pnpm
    "variant": 45,  # always run `go test -race`
    "caution": 45,  # `make reset` drops the database
    "deed": 30,  # never force-push
    "word": 30,  # never run the migrations
    "verb": 25,  # never close a PR
    "form": 20,  # commit messages start with a verb
}
_PER_WORD = 5
_OPENING = 40  # characters by which the sentence of a tie is found again


def command_ties(item: StoredEntry) -> list[Tie]:
    """List an entry's ties to commands and names. `on` takes the place of what its prose says."""
    if item.on:
        return [_tie(pattern, "on") for pattern in item.on if program_of(pattern)]
    if item.weight <= FILLER or item.work or item.handoff or item.on_request:
        return []
    sentences = list(read_sentences(item.text, item.lead))
    advised = [
        each for one in sentences for each in warnings.commands_with("advised", one.mentions)
    ]
    insisted = list(warnings.insisted_forms(sentences))
    advised += [form for _, form in insisted if form not in advised]
    ties = [
        _tie(name, origin).replace(
            literal=sentence.text[:_OPENING].lower(), unless=_exceptions(name, advised)
        )
        for sentence in sentences
        for origin, names in _warned_of(sentence, item, insisted).items()
        for name in dict.fromkeys(names)
    ]
    if item.document and max(item.force, force_of(item.lead)) >= ADVISES:
        about = deeds.deeds_of_heading(f"{item.headings[-1]}. {item.lead}")
        ties += (_tie(name, "form") for name in dict.fromkeys(about))
    return ties


def _warned_of(
    sentence: Sentence, item: StoredEntry, insisted: list[tuple[Sentence, str]]
) -> dict[str, Iterable[str]]:
    """List what one sentence warns of, by the origin of its ties."""
    prose = f"never {sentence.text}" if sentence.is_under_ban else sentence.text
    forms = [form for said_in, form in insisted if said_in is sentence]
    return {
        "ban": warnings.banned_commands(sentence.mentions),
        "rival": warnings.replaced_commands(sentence.mentions, item.text.lower()),
        "variant": filter(None, map(warnings.lesser_variant, forms)),
        "caution": warnings.commands_with("cautioned", sentence.mentions),
        "deed": deeds.banned_deeds(prose),
        "word": deeds.banned_jobs(prose),
        "verb": deeds.ruled_verbs(prose),
        "form": deeds.regulated_deeds(prose),
        "name": warnings.banned_names(sentence.mentions),
    }


def _tie(name: str, origin: str) -> Tie:
    if origin == "name":
        return Tie(name=name, origin=origin, key=name_key(name), specificity=_SPECIFICITY["ban"])
    origin = "word" if re.fullmatch(r"[A-Z_]+", name) else origin  # a variable, such as RUST_LOG
    if origin in ("word", "verb"):
        return Tie(name=name, origin=origin, key=word_key(name), specificity=_SPECIFICITY[origin])
    specificity = _SPECIFICITY[origin] + _PER_WORD * min(name.count(" "), 3)
    program = warnings.ANY_PROGRAM if name.startswith(warnings.ANY_PROGRAM) else program_of(name)
    return Tie(name=name, origin=origin, key=command_key(program), specificity=specificity)


def _exceptions(warned: str, advised: list[str]) -> list[str]:
    """Keep the advised commands, but not one of which the warned command is a special case."""
    return [each for each in advised if not any(matches(each, one) for one in commands(warned))]
