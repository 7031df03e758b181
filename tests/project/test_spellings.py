"""The spellings of a path on Windows, shown with its rules for paths and a made-up disk."""

import ntpath
from types import SimpleNamespace

import pytest

from memroute.project import paths

LISTINGS = {"c:\\shop": ["db"], "c:\\shop\\db": ["Applied"], "c:\\shop\\db\\applied": ["Init.sql"]}


@pytest.fixture
def windows(monkeypatch):
    def listdir(folder):
        return LISTINGS.get(folder.lower(), [])

    def lexists(path):
        folder, name = ntpath.split(path.lower())
        return name in map(str.lower, listdir(folder))

    path = SimpleNamespace(join=ntpath.join, relpath=ntpath.relpath, lexists=lexists)
    system = SimpleNamespace(name="nt", sep="\\", path=path, listdir=listdir)
    monkeypatch.setattr(paths, "os", system)


@pytest.mark.parametrize(
    ("given", "spelt"),
    [
        (r"C:\Shop\db\Applied\Init.sql", "db/Applied/Init.sql"),
        ("c:/shop/DB/APPLIED/init.sql", "db/Applied/Init.sql"),
        (r"\\?\C:\Shop\db\applied\New.sql", "db/Applied/New.sql"),
        ("/c/Shop/DB/New/a.sql", "db/New/a.sql"),
    ],
)
def test_each_spelling_of_a_file_gives_the_one_on_disk(windows, given, spelt):
    assert paths.as_on_disk(paths.plain(given), r"C:\Shop") == spelt


def test_a_path_on_another_drive_stays_whole(windows):
    assert paths.relative(r"D:\Notes\a.md", r"C:\Shop") == "D:/Notes/a.md"


def test_where_case_counts_a_file_is_not_taken_for_its_twin(project):
    project.put({"notes.md": ""})
    if (project.root / "NOTES.MD").exists():
        pytest.skip("this disk ignores letter case")

    entry = project.memory.remember("Keep it short", file="NOTES.MD").entry

    assert entry.files == ["NOTES.MD"]
