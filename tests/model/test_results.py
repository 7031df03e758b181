"""The classes that `Memory` returns."""

import pytest

from memroute import Entity


def test_a_result_refuses_a_field_that_it_does_not_have():
    with pytest.raises(TypeError, match="no field 'nam'"):
        Entity(nam="Redis", type="Technology")
    with pytest.raises(TypeError, match="no field 'kind'"):
        Entity(name="Redis", type="Technology").replace(kind="Agent")
