import os

import pytest
from hypothesis import HealthCheck, settings

from memroute.hosts.table import HOSTS
from support import ROOT, TODAY, Project

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=1200)
settings.load_profile("long" if os.environ.get("MEMROUTE_LONG_TESTS") else "quick")
pytest.register_assert_rewrite("rig.moments")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    """No test sees the real home, cache or agent settings."""
    for name in [name for name in os.environ if name.startswith(("MEMROUTE_", "CLAUDE", "GIT_"))]:
        monkeypatch.delenv(name)
    moving_settings = [name for host in HOSTS.values() for name, _ in host.moved_by]
    for name in ("NO_COLOR", "EDITOR", "VISUAL", "XDG_DATA_HOME", "OPENCODE_DB", *moving_settings):
        monkeypatch.delenv(name, raising=False)
    folders = {
        "HOME": "home",
        "USERPROFILE": "home",
        "XDG_CACHE_HOME": "cache",
        "MEMROUTE_HOME": "global",
        "CLAUDE_CONFIG_DIR": "claude",
    }
    for name, folder in folders.items():
        monkeypatch.setenv(name, str(tmp_path / folder))
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
    )
    monkeypatch.setenv("MEMROUTE_TODAY", TODAY)
    monkeypatch.setenv("MEMROUTE_HOOK_SECONDS", "60")  # a busy machine must not fail a test
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "router"))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "shop")


@pytest.fixture
def memory(project):
    return project.memory


@pytest.fixture
def on(monkeypatch):
    """Set today's date."""
    return lambda day: monkeypatch.setenv("MEMROUTE_TODAY", day)
