import pytest

from traitgraph.errors import InputError
from traitgraph.intake import staging
from traitgraph.message import Message
from traitgraph.scratch import scratch_database


def test_an_input_that_fills_the_temporary_disk_is_an_error_that_says_what_to_do(monkeypatch):
    def small_database(owner):
        database = scratch_database(owner)
        database.execute("PRAGMA max_page_count = 50")
        return database

    monkeypatch.setattr(staging, "scratch_database", small_database)
    messages = (Message(id=str(number), content="word " * 2000) for number in range(100))

    with pytest.raises(InputError, match=r"disk is full.*Point TMPDIR at a larger disk"):
        staging.StagedMessages(messages, lambda *_: None)
