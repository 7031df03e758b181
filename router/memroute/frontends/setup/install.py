"""`init` and `uninstall`: edit each of a host's files in turn, and report what became of it."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from memroute.frontends.setup import git_driver, parts, receipt, unadopted
from memroute.frontends.setup.launch import Chooser, Launch, choose, this_installation
from memroute.frontends.setup.own_files import NotOursError
from memroute.frontends.setup.report import Action, Change, InstallResult
from memroute.frontends.setup.settings import HostFile, safe_diff
from memroute.hosts import claude_settings
from memroute.hosts.adapter import DEFAULT
from memroute.hosts.table import ALL, HOSTS, SKILLS, HostConfig, home_of
from memroute.model.errors import MemrouteError
from memroute.model.store import is_within
from memroute.project.stores import Project, claude_folder, locate
from memroute.store import durable

_ATTEMPTS = 3  # a running host rewrites its own settings now and then
_WRITTEN = ("created", "changed", "removed")

Edit = Callable[[HostFile], None]


def init(folder: str, hosts: Sequence[str], *, user: bool, dry_run: bool) -> InstallResult:
    project = locate(folder)
    others = [name for name in HOSTS if name != DEFAULT]
    found = [config for config in _configs(project, others, user) if _is_in_use(config)]
    configs = _configs(project, _meant(project, hosts, found), user)
    launch = choose(project, shared=not user)

    def chooser(old: Launch | None) -> Launch:
        # A teammate's spelling stays if it works here too, so that two people don't take turns.
        if user or old is None or os.path.isabs(old.argv[0]):
            return launch
        return old if old.is_current(project, without_venvs=True) else launch

    edits = {
        (path, detail): (config, detail, edit)
        for config in configs
        for path, detail, edit in _additions(config, chooser)
    }
    changes = [_apply(path, *rest, dry_run=dry_run) for (path, _), rest in edits.items()]
    notes = list(_advice(project, configs, launch)) if configs else []
    notes += _skipped(configs) if ALL in hosts else ()
    if not hosts and (waiting := [c.host.title for c in found if not _has_memroute(c)]):
        command = f"memroute init --host {ALL}{' --user' if user else ''}"
        notes.append(f"Also found: {', '.join(waiting)}. `{command}` gives each the same memory.")
    if files := unadopted.describe(folder):
        notes.append(f"Rule files {files}. {unadopted.ADVICE}")
    if not dry_run and any(change.action in _WRITTEN for change in changes):
        notes.append("Start a new session to use it. `memroute doctor` checks the set-up.")
    return InstallResult(dry_run=dry_run, changes=changes, notes=notes)


def _meant(project: Project, hosts: Sequence[str], found: list[HostConfig]) -> list[str]:
    """Name the hosts to set up. `all` adds those `found`, and leaves Claude Code to its plugin."""
    named = [name for name in hosts if name != ALL]
    if ALL in hosts:
        named += [] if claude_settings.enabled_plugins(project) else [DEFAULT]
        named += [config.host.name for config in found]
    return named if hosts else [DEFAULT]


def _skipped(configs: list[HostConfig]) -> Iterator[str]:
    """Name the hosts that `all` has left out."""
    left = [name for name in HOSTS if all(config.host.name != name for config in configs)]
    if DEFAULT in left:
        yield f"{HOSTS[DEFAULT].title} is skipped, as it has the plugin."
    if absent := ", ".join(HOSTS[name].title for name in left if name != DEFAULT):
        yield f"Not found, so skipped: {absent}. `--host NAME` sets one up all the same."


def _is_in_use(config: HostConfig) -> bool:
    """Tell whether the host is on this machine, or this project has settings for it."""
    name = config.host.name
    signs = [home_of(name)]
    if config.project:
        signs += [config.server_file, os.path.join(config.project, f".{name}")]
    return bool(shutil.which(name)) or any(map(os.path.exists, signs))


def _has_memroute(config: HostConfig) -> bool:
    return parts.is_installed(config) or parts.is_installed(config.replace(project=None))


def init_git(folder: str, hosts: Sequence[str], *, user: bool, dry_run: bool) -> InstallResult:
    """Add the merge by entry to this clone, and set up only the hosts that are asked for."""
    changes = git_driver.add(locate(folder), dry_run=dry_run)
    notes = ["That is for this clone only, and there is nothing to commit."]
    if hosts or user:
        others = init(folder, hosts, user=user, dry_run=dry_run)
        changes, notes = [*changes, *others.changes], others.notes
    return InstallResult(dry_run=dry_run, changes=changes, notes=notes)


def uninstall(
    folder: str, hosts: Sequence[str], *, user: bool, dry_run: bool, git: bool = False
) -> InstallResult:
    project = locate(folder)
    is_everything = not (hosts or git)
    configs = _configs(project, HOSTS if is_everything or ALL in hosts else hosts, user)
    others = [config for config in _configs(project, HOSTS, user) if config not in configs]
    staying = filter(parts.is_installed, others)
    needed = {config.skill_file(name) for config in staying for name in SKILLS}
    edits = {
        (path, detail): (config, detail, edit)
        for config in configs
        for path, detail, edit in _removals(config)
        if path not in needed and parts.mentions_memroute(config, path)
    }
    changes = [_apply(path, *rest, dry_run=dry_run) for (path, _), rest in edits.items()]
    if git or (is_everything and not user):
        changes += git_driver.remove(project, dry_run=dry_run)
    changes = [change for change in changes if change.action != "unchanged"]
    notes = ["The memory itself is kept."]
    if not changes:
        other = "Without --user it looks at this project" if user else "--user looks at your own"
        notes = [f"Nothing that init wrote is in these settings. {other}."]
    if any(config.host.name == DEFAULT for config in configs):
        notes += [
            f"The plugin is separate: `claude plugin uninstall {plugin}` removes it."
            for plugin in claude_settings.enabled_plugins(project)
        ]
    return InstallResult(dry_run=dry_run, changes=changes, notes=notes)


def _configs(project: Project, names: Iterable[str], user: bool) -> list[HostConfig]:
    if not user and not project.folder:
        raise MemrouteError("this folder is no project. Use --user, or name a project with -C DIR.")
    folder = None if user else project.folder
    return [HostConfig(host=HOSTS[name], project=folder) for name in dict.fromkeys(names)]


def _additions(config: HostConfig, chooser: Chooser) -> Iterator[tuple[str, str, Edit]]:
    """Yield each file that init edits, with what goes into it and the edit."""
    yield config.server_file, "the server", partial(parts.add_server, choose=chooser)
    yield config.hook_file, "the hooks", partial(parts.add_hooks, choose=chooser)
    for name in SKILLS:
        yield config.skill_file(name), "a skill", partial(parts.add_skill, name=name)


def _removals(config: HostConfig) -> Iterator[tuple[str, str, Edit]]:
    for path in config.server_files:
        yield path, "the server", parts.remove_server
    yield config.hook_file, "the hooks", parts.remove_hooks
    for name in SKILLS:
        yield config.skill_file(name), "a skill", parts.remove_skill


def _apply(path: str, config: HostConfig, detail: str, edit: Edit, *, dry_run: bool) -> Change:
    """Edit one file and report what became of it. Try again if the host writes it meanwhile."""
    change = partial(Change, host=config.host.name, path=path)
    for _ in range(_ATTEMPTS):
        try:
            file = HostFile(config, path, receipt.load(path))
            edit(file)
            if not dry_run and file.text != file.before:
                _write(file)
            return change(action=_action(file), detail=detail, diff=safe_diff(file))
        except NotOursError as reason:
            return change(action="kept", detail=str(reason))
        except MemrouteError as error:
            return change(action="failed", detail=f"{error}. Fix that and run this again.")
        except durable.ChangedError:
            continue
    return change(action="failed", detail=f"it keeps changing. Quit {config.host.title} first.")


def _write(file: HostFile) -> None:
    if file.raw is None:
        receipt.note_empty_folder(file.path)
    durable.commit(file.path, file.raw, file.encoded())
    if file.raw is None and file.path == file.config.server_file and not file.config.project:
        os.chmod(file.path, 0o600)  # the host will keep tokens there
    receipt.save(file.path, {} if file.text is None else file.blanks)
    if file.text is None:
        receipt.remove_empty_folders(file.path, file.config.project or os.path.expanduser("~"))


def _action(file: HostFile) -> Action:
    if file.text == file.before:
        return "unchanged"
    if file.before is None:
        return "created"
    return "removed" if file.text is None else "changed"


def _advice(project: Project, configs: list[HostConfig], launch: Launch) -> Iterator[str]:
    is_shared = configs[0].project is not None
    yield f"memroute is started as: {launch}"
    if is_shared and os.path.isabs(launch.argv[0]):
        yield (
            "That path is this machine's, so don't commit these settings. Install memroute on "
            "your PATH (with pipx or `uv tool install`) and run init again, or use --user."
        )
    elif launch.folder:
        yield "Its folder is named as it is not on your usual PATH. Teammates need it on theirs."
    if is_within(this_installation()[0], os.path.join(claude_folder(), "plugins")):
        yield "That is the plugin's copy, which moves with each update: run init again after one."
    for config in configs:
        if is_shared and config.host.first_use:
            yield f"{config.host.title} {config.host.first_use}."
        if config.host.review:
            yield f"{config.host.title} {config.host.review}."
        if config.host.name == DEFAULT and claude_settings.enabled_plugins(project):
            yield f"The plugin does all this already. {config.command('uninstall')} undoes init."
