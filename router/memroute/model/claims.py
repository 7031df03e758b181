"""What an entry says about the code, and what the code says against it."""

from collections.abc import Sequence

from memroute.model.record import Record


class Claims(Record):
    """What can be checked of one entry. It is worked out while indexing, and checked when shown."""

    holds_while: str | None = None
    files: Sequence[str] = ()  # paths that it is tied to, which must exist
    paths: Sequence[str] = ()  # further paths that it relies on, if git ever tracked them
    folders: Sequence[str] = ()  # where those may start, apart from the root
    constants: Sequence[Sequence[str]] = ()  # each name, and the spelling of its value
    places: Sequence[str] = ()  # the files that may define the constants

    def spellings(self, path: str) -> list[str]:
        """List what a path of this entry may be from the root, the likeliest first."""
        return [*(f"{folder}/{path}" for folder in self.folders if path not in self.files), path]


class Fate(Record):
    """What became of a path that is not in the work tree."""

    state: str  # "renamed", "deleted", "ignored", "untracked", or "unsure" if git took too long
    was: str = ""  # its whole path when git last tracked it
    now: str = ""  # its path after the renames
    alike: Sequence[str] = ()  # a few existing paths that end with it


class Outdated(Record):
    """One thing that the code says against an entry."""

    kind: str  # as `audit` reports it
    subject: str  # the path, name or condition, as the entry spells it
    sentence: str
    path: str = ""  # the file that it is about, or was
    now: str = ""  # a renamed file's new path


def split_condition(holds_while: str) -> tuple[str, str]:
    """Split PATH:TEXT into its path, with forward slashes, and its text, which may be empty."""
    drive = 2 * (holds_while[:1].isalpha() and holds_while[1:3] in (":\\", ":/"))
    path, _, text = holds_while[drive:].partition(":")
    return (holds_while[:drive] + path).strip().replace("\\", "/"), text.strip()
