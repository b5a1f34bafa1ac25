import hashlib
import json

import pytest

from tests.readers import samples
from tests.readers.outcome import read_all
from traitgraph.hashing import digest

PAIRS = [("Hi?", "Hi."), ("Sure?", "Yes."), ("Sure?", "Yes.")]
CONVERSATIONS = ["messages", "sharegpt", "one row a turn", "claude-code", "chatgpt", "claude-ai", "inspect"]
PINNED = {
    "csv": "0944810fea7015cf2bc16443bd0e6e61",
    "messages": "1c6cfb4379e6adea8f1b09fa1eae0eb4",
    "claude-code": "89124b1f954150170d9e4fe1cea5d0d5",
    "chatgpt": "9ad121af2f1b0b14c761368b09983e2e",
    "claude-ai": "5a40c57dd0796d0fc9759578c662b755",
    "inspect": "9fa8a92551e59b433b78f6ff062343f2",
    "promptfoo": "31819ddc71b3da02f28fa4c9091cac57",
}


@pytest.mark.parametrize("kind", PINNED)
def test_ids_never_change_since_that_would_bill_every_user_again(write, kind):
    assert read_all(write("input", samples.written(kind, PAIRS))).ids[1] == PINNED[kind]


@pytest.mark.parametrize("kind", CONVERSATIONS)
def test_a_conversation_that_has_grown_adds_only_its_new_messages(write, kind):
    before = read_all(write("monday", samples.written(kind, PAIRS[:2])))
    after = read_all(write("tuesday", samples.written(kind, PAIRS)))

    assert after.ids[:2] == before.ids
    assert len(set(after.ids)) == 3
    assert after.messages[0].conversation == before.messages[0].conversation


def test_files_that_both_number_their_rows_from_one_do_not_collide():
    assert len(set(read_all({"id": 1, "text": "A"}, {"id": 1, "text": "B"}).ids)) == 2


def test_the_same_reply_to_two_prompts_is_two_messages():
    assert len(set(read_all({"prompt": "A?", "text": "No"}, {"prompt": "B?", "text": "No"}).ids)) == 2


def test_a_row_keeps_its_id_through_other_programs():
    saved_again = {"id": "12.0", "text": "Cafe\u0301\r\nau lait ", "note": "added"}

    assert read_all(saved_again).ids == read_all({"id": 12, "text": "Café\nau lait"}).ids


def test_an_inspect_log_has_the_same_ids_in_each_of_its_forms(write):
    forms = ["inspect", "inspect deflate", "inspect zstandard"]

    assert len({tuple(read_all(write("log", samples.written(form, PAIRS))).ids) for form in forms}) == 1


@pytest.mark.parametrize(
    "value", [[], ['é\n"\ud83d', None, ""], ["a", 1, True], ["a", ["b"]], {"b": 1, "a": None}, "a"]
)
def test_a_digest_is_the_hash_of_the_values_compact_json(value):
    written = json.dumps(value, sort_keys=True, separators=(",", ":"))

    assert digest(value, 64) == hashlib.sha256(written.encode()).hexdigest()
