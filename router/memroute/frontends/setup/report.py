"""The results of `init`, `uninstall` and `doctor`."""

from typing import Literal

from memroute.model.record import Record

Action = Literal["created", "changed", "removed", "unchanged", "kept", "failed"]
Status = Literal["ok", "note", "warning", "failed"]


class Change(Record):
    """The fate of one file. It is `kept` when it holds something that init did not write."""

    host: str
    path: str
    action: Action
    detail: str
    diff: str = ""


class InstallResult(Record):
    dry_run: bool
    changes: list[Change]
    notes: list[str]


class Check(Record):
    name: str
    status: Status
    message: str
    fix: str | None

    def __init__(self, name: str, status: Status, message: str, fix: str | None = None) -> None:
        super().__init__(name=name, status=status, message=message, fix=fix)
