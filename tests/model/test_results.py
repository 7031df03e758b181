"""The classes that `Memory` returns."""

from typing import get_type_hints

import pytest

import memroute
from memroute import Entity


def test_a_result_refuses_a_field_that_it_does_not_have():
    with pytest.raises(TypeError, match="no field 'nam'"):
        Entity(nam="Redis", type="Technology")
    with pytest.raises(TypeError, match="no field 'kind'"):
        Entity(name="Redis", type="Technology").replace(kind="Agent")


def test_the_public_annotations_can_be_read_at_run_time():
    """Libraries that make an agent's tool of a function read them."""
    classes = [getattr(memroute, name) for name in memroute.__all__]
    methods = [method for name, method in vars(memroute.Memory).items() if name[0] != "_"]
    hints = {each.__name__: get_type_hints(each) for each in [*classes, *methods]}

    assert (hints["Entity"]["name"], hints["show"]) == (str, {"id": str, "return": memroute.Entry})
    assert set(memroute.__all__) <= set(dir(memroute))
