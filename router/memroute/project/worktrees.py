"""The other work trees of this repository. Git's own files are read directly, as hooks wait."""

import os

from memroute.model.record import Record
from memroute.model.store import Store
from memroute.project.identity import common_folder, current_branch, git_folder, read_small
from memroute.project.stores import Project


class Sibling(Record):
    """Another work tree of the same repository."""

    folder: str
    git_folder: str  # where its HEAD lies
    head: str  # how git names that HEAD from any work tree

    @property
    def branch(self) -> str:
        """Its branch or, on a detached head, its folder's name."""
        return current_branch(self.folder) or os.path.basename(self.folder)

    @property
    def is_there(self) -> bool:
        """Git goes on listing a work tree that was deleted, or replaced by something else."""
        return git_folder(self.folder) == self.git_folder

    def stores(self, project: Project) -> list[Store]:
        """List its counterparts of this tree's project stores. They may not exist."""
        places = (s.folder.removeprefix(s.boundary or "") for s in project.stores if s.committed)
        return [
            Store(scope="project", folder=self.folder + place, boundary=self.folder)
            for place in places
        ]


def siblings(project: Project) -> list[Sibling]:
    if not project.work_tree:
        return []
    own = git_folder(project.work_tree)
    common = common_folder(own)
    main, last = os.path.split(common)
    found = [Sibling(folder=main, git_folder=common, head="main-worktree/HEAD")] * (last == ".git")
    try:
        names = sorted(os.listdir(os.path.join(common, "worktrees")))
    except OSError:
        names = []
    for name in names:
        kept_in = f"{common}{os.sep}worktrees{os.sep}{name}"
        if pointer := read_small(f"{kept_in}/gitdir").strip():
            folder = os.path.normpath(f"{os.path.join(kept_in, pointer)}/..")
            found.append(Sibling(folder=folder, git_folder=kept_in, head=f"worktrees/{name}/HEAD"))
    return [sibling for sibling in found if sibling.git_folder != own]
