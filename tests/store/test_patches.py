"""A patch holds all that is needed to get a file's old bytes back, and no other lines."""

from hypothesis import given
from hypothesis import strategies as st

from memroute.model.store import Store
from memroute.store.journal import Write
from memroute.store.undo.patches import applied, patch_of, reverted

LINES = [b"\n", b"\r\n", b"- a\n", b"- b\r\n", b"- c\r", b"## d\n", b"\xff\0\n", b"e", b"- f\n"]
files = st.none() | st.lists(st.sampled_from(LINES), max_size=12).map(b"".join)


def patch(old, new):
    return patch_of(Write(store=Store(scope="global", folder="/"), file="a.md", old=old, new=new))


@given(files, files)
def test_any_change_of_bytes_is_reverted_exactly(old, new):
    assert reverted(patch(old, new), new) == old
    assert applied(patch(old, new), old) == (new or b"")


def test_lines_between_changes_are_left_out():
    old = b"".join(b"- %d\n" % number for number in range(1000))

    hunks = patch(old, old.replace(b"7\n", b"7 again\n")).hunks

    assert [hunk.removed for hunk in hunks] == [[f"- {number}\n"] for number in range(7, 1000, 10)]
