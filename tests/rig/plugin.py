"""A copy of the plugin, so that no test runs in the checkout or installs its ignored files."""

import shutil
import tomllib

from support import ROOT

PLUGIN_ONLY = (".claude-plugin", ".codex-plugin", "bin", "hooks", "requirements.lock")


def packaged():
    """The files and folders that pyproject.toml builds the wheel from."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    project, wheel = settings["project"], settings["tool"]["hatch"]["build"]["targets"]["wheel"]
    sources = [*wheel["packages"], *wheel["force-include"]]
    return [project["readme"], *project["license-files"], *sources]


def copy_plugin(target):
    for name in (*PLUGIN_ONLY, *packaged()):
        if (ROOT / name).is_dir():
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(ROOT / name, target / name, ignore=ignore)
        else:
            shutil.copy(ROOT / name, target / name)
    return target


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
