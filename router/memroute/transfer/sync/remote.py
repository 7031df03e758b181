"""Which remotes may get private memory, and how one is named to the user."""

from __future__ import annotations

import re

from memroute.model.errors import MemrouteError, UsageError
from memroute.project.identity import origin, plain_remote
from memroute.store.workspace import Workspace
from memroute.text.credentials import mask


class NotMemoryError(MemrouteError):
    def __init__(self, remote: str, sign: str) -> None:
        super().__init__(
            f"{without_credentials(remote)} {sign}, so your private memory was not sent there. "
            "Name an empty repository that only you can read."
        )


def checked_url(workspace: Workspace, remote: str) -> str:
    url = remote.strip()
    if not url or url.startswith("-") or not url.isprintable():
        raise UsageError("the remote must be the URL or path of a git repository")
    if not re.match(r"[^/\\]{2,}:", url):  # a path, which git would take from the store's folder
        url = workspace.user_path(url)
    tree = workspace.project.work_tree
    if tree and plain_remote(url, tree) in (tree, origin(tree)):
        raise NotMemoryError(url, "is this project's own repository")
    return url


def without_credentials(text: str) -> str:
    text = re.sub(r"(?<=://)\S*@", "", text)
    return mask(re.sub(r"(://[^\s?]*)\?[^\s']*", r"\1", text))
