"""What hooks use in place of `json` and `re` gives what those would."""

import json
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memroute import lean
from memroute.routing.words import split_identifiers, words
from support import ROOT

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@given(value=values, ensure_ascii=st.booleans())
def test_json_is_written_and_read_alike(value, ensure_ascii):
    text = lean.dumps(value, ensure_ascii)

    assert text == json.dumps(value, ensure_ascii=ensure_ascii)
    assert lean.loads(f"\r\n {text}\n") == value


@pytest.mark.parametrize("text", ["", "{", '\n\n{"a": 1,}', "[1] x", '"\\x"', "\ufeff{}"])
def test_bad_json_is_named_alike_before_json_is_imported(text):
    with pytest.raises(ValueError) as expected:
        json.loads(text)
    code = f"from memroute.lean import loads; loads({text!a})"

    done = subprocess.run(
        [sys.executable, "-S", "-c", code], cwd=ROOT / "router", capture_output=True
    )

    assert done.stderr.decode().strip().endswith(f"JSONDecodeError: {expected.value}")


@given(st.text("abAB1' _.|", max_size=16))
def test_words_and_joints_are_those_of_their_patterns(text):
    joint = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"

    assert words(text) == re.findall(r"[a-z0-9]+(?:'[a-z]+)?", text.lower())
    assert split_identifiers(text) == re.sub(joint, " ", text)
