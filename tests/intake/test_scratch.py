from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from traitgraph import scratch


@given(st.lists(st.text("abc", max_size=2)))
def test_a_set_that_outgrows_memory_is_still_one_ordered_set(texts):
    with mock.patch.object(scratch, "_TEXTS_IN_MEMORY", 3):
        held = scratch.ScratchSet()
        were_new = [held.add(text) for text in texts]

    assert were_new == [text not in texts[:at] for at, text in enumerate(texts)]
    assert (list(held), len(held)) == (list(dict.fromkeys(texts)), len(set(texts)))
    assert all(text in held for text in texts) and "d" not in held
