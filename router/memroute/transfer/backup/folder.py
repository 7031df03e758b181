"""The folder of backups, whose names are `<day>-<time>-<series>-<kind>.zip`."""

import os
from contextlib import suppress
from zlib import crc32

from memroute.project.identity import file_name_for
from memroute.project.stores import Project, cache_folder

DAILY, MANUAL, BEFORE_RESTORE = "daily", "manual", "before-restore"
NO_PROJECT = "global"
_STAMP_LENGTH = len("2026-12-01-235959999-")


def parse_name(name: str) -> tuple[str, str]:
    """Return a backup's series and kind. Both are empty for a file that someone has renamed."""
    stamp, rest = name[:_STAMP_LENGTH], name[_STAMP_LENGTH:]
    for kind in (DAILY, MANUAL, BEFORE_RESTORE):
        if rest.endswith(f"-{kind}.zip") and stamp.replace("-", "").isdigit():
            return rest.removesuffix(f"-{kind}.zip"), kind
    return "", ""


class BackupFolder:
    """All backups. Each checkout has its own series, so a busy one rotates no other's away."""

    def __init__(self, project: Project) -> None:
        self.folder = project.store("global").path(".backups")
        self.series = file_name_for(project.folder, longest=30) if project.folder else NO_PROJECT
        checksum = crc32(os.fsencode(self.folder + self.series))
        self._marker = os.path.join(cache_folder(), f"backup-{checksum:08x}")

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def names(self) -> list[str]:
        """List every backup, newest first."""
        try:
            return sorted((n for n in os.listdir(self.folder) if n.endswith(".zip")), reverse=True)
        except OSError:
            return []

    def in_series(self, kinds: tuple[str, ...] = (DAILY, MANUAL)) -> list[str]:
        """List this checkout's backups of these kinds, newest first."""
        wanted = [(self.series, kind) for kind in kinds]
        return [name for name in self.names() if parse_name(name) in wanted]

    def covers(self, day: str) -> bool:
        """Tell whether that day has had its backup, or needed none."""
        with suppress(OSError), open(self._marker, "rb") as file:
            if file.read() == day.encode():
                return True
        return any(name.startswith(day) for name in self.in_series((DAILY,)))

    def mark_covered(self, day: str) -> None:
        """Note that the day is covered. The marker is in the cache: losing it costs one look."""
        os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
        with open(self._marker, "wb") as file:
            file.write(day.encode())
