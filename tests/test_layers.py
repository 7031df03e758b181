"""Each package may import only what its job allows."""

import ast

import pytest

from support import ROOT

PACKAGE = ROOT / "router" / "memroute"
IO = {"os", "io", "sys", "pathlib", "subprocess", "sqlite3", "shutil", "socket", "time", "open"}
FRONT_ENDS = {"cli", "server", "hooks", "hosts", "memory", "hosted", "background"}
BELOW_MEMORY = {"files", "index", "ops", "templates", "git", "codebase", "shipped"}
FORBIDDEN = {
    "routing": IO | BELOW_MEMORY | FRONT_ENDS | {"brief", "rules"},
    "rules": IO | BELOW_MEMORY | FRONT_ENDS | {"brief"},
    "files": FRONT_ENDS | {"sqlite3", "index", "ops"},
    "index": FRONT_ENDS | {"ops"},
    "brief": FRONT_ENDS | {"sqlite3", "index", "ops"},
    "ops": FRONT_ENDS | {"sqlite3", "click", "mcp"},
    "cli": {"ops", "rules", "index", "sqlite3"},
    "hooks": {"ops", "rules", "index", "sqlite3", "files", "click", "mcp"},
    "server": {"ops", "rules", "index", "sqlite3", "files", "click"},
}


def reached(path):
    """The top-level names of all that a module imports, and `open` if it calls that."""
    depth = len(path.relative_to(PACKAGE).parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level in (0, depth):
            names = [node.module] if node.module else [alias.name for alias in node.names]
            if names == ["lean"]:  # it stands in for the modules of these names
                names = [alias.name for alias in node.names]
            yield from (name.partition(".")[0] for name in names)
        elif isinstance(node, ast.Name) and node.id == "open":
            yield "open"


@pytest.mark.parametrize("package", FORBIDDEN)
def test_imports_keep_to_their_layer(package):
    modules = sorted((PACKAGE / package).rglob("*.py"))
    assert len(modules) > 2

    assert [(m.name, n) for m in modules for n in reached(m) if n in FORBIDDEN[package]] == []
