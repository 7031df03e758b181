"""The warning that an answer lacks what could not be read."""

from memroute.model.results import GARBLED
from memroute.store.workspace import Workspace


def warn_of_skipped(workspace: Workspace) -> None:
    """Warn of files that an answer lacks, in whole or in part."""
    problems = workspace.index.problems()
    skipped = [problem for problem in problems if problem.message.startswith(GARBLED)]
    skipped += [problem for problem in problems if problem.kind in ("skipped", "source")]
    if skipped:
        more = f" (and {len(skipped) - 1} more; see `memroute check`)" if skipped[1:] else ""
        workspace.warn(f"{skipped[0].path} {skipped[0].message}{more}")
