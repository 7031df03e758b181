"""Where backups lie and what they are called: `<day>-<time>-<series>-<kind>.zip`."""

from __future__ import annotations

import os
from zlib import crc32

from memroute.project.identity import file_name_for
from memroute.project.stores import Project, cache_folder

DAILY, MANUAL, BEFORE_RESTORE = "daily", "manual", "before-restore"
NO_PROJECT = "global"
_STAMP = len("2026-12-01-235959999-")


def series_and_kind(name: str) -> tuple[str, str]:
    """Both are empty for a file that someone has renamed."""
    stamp, rest = name[:_STAMP], name[_STAMP:]
    for kind in (DAILY, MANUAL, BEFORE_RESTORE):
        if rest.endswith(f"-{kind}.zip") and stamp.replace("-", "").isdigit():
            return rest.removesuffix(f"-{kind}.zip"), kind
    return "", ""


class Shelf:
    """Each checkout has a series of its own, so that a busy one never rotates another's away."""

    def __init__(self, project: Project) -> None:
        self.folder = project.store("global").path(".backups")
        self.series = file_name_for(project.folder, longest=30) if project.folder else NO_PROJECT
        mark = crc32(os.fsencode(self.folder + self.series))
        self._note = os.path.join(cache_folder(), f"backup-{mark:08x}")

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def names(self) -> list[str]:
        """Every backup, newest first."""
        try:
            return sorted((n for n in os.listdir(self.folder) if n.endswith(".zip")), reverse=True)
        except OSError:
            return []

    def own(self, *kinds: str) -> list[str]:
        wanted = [(self.series, kind) for kind in kinds]
        return [name for name in self.names() if series_and_kind(name) in wanted]

    def covers(self, day: str) -> bool:
        """Whether that day has had its backup, or needed none."""
        try:
            with open(self._note, "rb") as file:
                if file.read() == day.encode():
                    return True
        except OSError:
            pass
        return any(name.startswith(day) for name in self.own(DAILY))

    def note_covered(self, day: str) -> None:
        """The note is in the cache: losing it costs another look, and nothing else."""
        os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
        with open(self._note, "wb") as file:
            file.write(day.encode())
